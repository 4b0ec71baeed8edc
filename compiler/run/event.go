package run

import "github.com/graft-lang/graft-action/compiler/check"

// An Event is one of the types in this file, or the *Call that starts, or the *Record that ends.
type Event any

// ChainStarted says that a step is about to run a node, and to follow its routing.
type ChainStarted struct {
	Node      *check.Node
	Variables Variables // valid only during the event
}

// Routed says which way a routing edge went.
type Routed struct {
	Route *check.Route
	// Branch is an index into the route's branches, or their number if none matched.
	Branch    int
	Output    Object
	Variables Variables // valid only during the event
}

// Skipped says that a node failed, and that the run goes on without its output.
type Skipped struct{ Node *check.Node }

// LoopStarted says how many items a loop takes, and how many it leaves.
type LoopStarted struct {
	Step        *check.Step
	Source      *check.Node
	NoOutput    bool // the source has none, so the body is skipped
	Taken, Left int
	Iterations  Iterations // of the loops around this one
}

// Assigned says that a `let` has given a variable its value.
type Assigned struct {
	Name  string
	Value any
}

// GraphCalled says that a step enters another graph.
type GraphCalled struct{ Graph *check.Graph }

// Remembered says that some fields of a memory have been replaced.
type Remembered struct {
	Memory *check.Store
	Fields Object
}
