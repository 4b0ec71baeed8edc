package run

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
)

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
	Branch int

	output    Object
	variables Variables // those that the edge tests
}

func newRouted(route *check.Route, output Object, scope Variables) Routed {
	routed := Routed{Route: route, Branch: Choose(route, output, scope), output: output}
	for i := range route.Branches {
		if branch := &route.Branches[i]; len(branch.Vars) > 0 {
			if routed.variables == nil {
				routed.variables = Variables{}
			}
			name := branch.Decl.When.Name.Name
			routed.variables[name] = scope[name]
		}
	}
	return routed
}

// Reasons returns the first few values that decided the route, such as `Triage.score = 0.4`.
func (r Routed) Reasons() []string {
	const most = 4
	var names, reasons []string
	branches := r.Route.Branches
	if r.Branch < len(branches) && branches[r.Branch].Decl.When != nil {
		branches = branches[r.Branch : r.Branch+1]
	}
	for _, branch := range branches {
		when := branch.Decl.When
		if when == nil || len(names) == most || slices.Contains(names, when.Name.Name) {
			continue
		}
		name := when.Name.Name
		if names = append(names, name); r.variables[name] != nil {
			reasons = append(reasons, name+" = "+Brief(r.variables[name].Value))
		} else {
			reasons = append(reasons, r.Route.From.Name+"."+name+" = "+Brief(r.output[name]))
		}
	}
	return reasons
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
