package flow

import (
	"iter"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// MaxHops is how many times routing may pass on from one step.
const MaxHops = 10

// Attempts yields a node and then its chain of fallbacks.
func Attempts(node *check.Node) iter.Seq[*check.Node] {
	return func(yield func(*check.Node) bool) {
		for n := node; n != nil && yield(n); {
			n = n.Fallback
		}
	}
}

// Skips reports whether the flow goes on once a node and all its fallbacks have failed.
func Skips(node *check.Node) bool {
	for node.Fallback != nil {
		node = node.Fallback
	}
	return node.Decl.Failure.Skip
}

// Targets yields the target of each branch of a node's routing edge, if it has one, but for `done`.
func Targets(node *check.Node) iter.Seq[*check.Node] {
	return func(yield func(*check.Node) bool) {
		for _, branch := range branchesOf(node) {
			if branch.Target != nil && !yield(branch.Target) {
				return
			}
		}
	}
}

func branchesOf(node *check.Node) []check.Branch {
	if node.Route == nil {
		return nil
	}
	return node.Route.Branches
}

// chainOrder returns the nodes that routing can lead to from start, in reverse postorder, and the
// position of each. So a branch leads to a later node, unless it closes a cycle.
func chainOrder(start *check.Node) ([]*check.Node, map[*check.Node]int) {
	order, position := make([]*check.Node, 0, 8), map[*check.Node]int{}
	var visit func(*check.Node)
	visit = func(node *check.Node) {
		if _, seen := position[node]; seen || node == nil {
			return
		}
		position[node] = 0
		for _, branch := range slices.Backward(branchesOf(node)) {
			visit(branch.Target)
		}
		order = append(order, node)
	}
	visit(start)
	slices.Reverse(order)
	for i, node := range order {
		position[node] = i
	}
	return order, position
}

// A Reach collects the nodes that can run once some have started: those, whatever they route to
// within MaxHops, and the fallbacks of all of them. It follows infeasible branches too.
type Reach struct {
	Nodes []*check.Node // in order of first use
	state []reachState  // by node
}

type reachState struct {
	runs   bool
	length int8 // of the longest chains that have been followed from here
}

// NewReach returns an empty Reach for the nodes of a program.
func NewReach(p *check.Program) *Reach {
	return &Reach{Nodes: make([]*check.Node, 0, len(p.Nodes)), state: make([]reachState, len(p.Nodes))}
}

// Start adds a node that a step runs.
func (r *Reach) Start(node *check.Node) { r.add(node, MaxHops+1) }

func (r *Reach) add(node *check.Node, length int8) {
	if r.state[node.Index].length >= length {
		return
	}
	r.state[node.Index].length = length
	for attempt := range Attempts(node) {
		if r.state[attempt.Index].runs {
			break
		}
		r.state[attempt.Index].runs, r.Nodes = true, append(r.Nodes, attempt)
	}
	for target := range Targets(node) {
		r.add(target, length-1)
	}
}

// Reset empties r, at a cost that depends only on what it held.
func (r *Reach) Reset() {
	for _, node := range r.Nodes {
		r.state[node.Index] = reachState{}
	}
	r.Nodes = r.Nodes[:0]
}

// Nodes returns every node that a run of graph can call.
func Nodes(p *check.Program, graph *check.Graph) []*check.Node {
	reach, visited := NewReach(p), map[FrameKey]bool{}
	var visit func(*Frame)
	visit = func(frame *Frame) {
		if visited[frame.Key()] {
			return
		}
		visited[frame.Key()] = true
		for step := range check.Walk(frame.Graph.Steps) {
			switch step.Decl.Kind {
			case syntax.CallStep:
				visit(frame.Enter(step))
			case syntax.RunStep:
				reach.Start(frame.Node(step.Ref))
			}
		}
	}
	visit(Root(graph))
	return reach.Nodes
}
