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
// within MaxHops, and the fallbacks of all of them. It follows infeasible branches too. The zero value is empty.
type Reach struct {
	Nodes []*check.Node // in order of first use
	state []reachState  // by node
}

type reachState struct {
	runs   bool
	length int8 // of the longest chains that have been followed from here
}

// Start adds a node that a step runs.
func (r *Reach) Start(node *check.Node) { r.add(node, MaxHops+1) }

func (r *Reach) add(node *check.Node, length int8) {
	if r.of(node).length >= length {
		return
	}
	r.of(node).length = length
	for attempt := range Attempts(node) {
		if r.of(attempt).runs {
			break
		}
		r.of(attempt).runs, r.Nodes = true, append(r.Nodes, attempt)
	}
	for target := range Targets(node) {
		r.add(target, length-1)
	}
}

func (r *Reach) of(node *check.Node) *reachState {
	if missing := node.Index + 1 - len(r.state); missing > 0 {
		r.state = append(r.state, make([]reachState, missing)...)
	}
	return &r.state[node.Index]
}

// Reset empties r, at a cost that depends only on what it held.
func (r *Reach) Reset() {
	for _, node := range r.Nodes {
		r.state[node.Index] = reachState{}
	}
	clear(r.Nodes)
	r.Nodes = r.Nodes[:0]
}

// Nodes returns every node that a run of graph can call.
func Nodes(p *check.Program, graph *check.Graph) []*check.Node {
	reach, visited := Reach{state: make([]reachState, len(p.Nodes))}, map[FrameKey]bool{}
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
