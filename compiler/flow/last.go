package flow

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// LastNodes returns the nodes whose output can be the last of a run in which no call fails. That output is
// the result of a graph with no header. The graph must be Standalone.
func LastNodes(graph *check.Graph) []*check.Node { return lastNodes(Root(graph), graph.Steps) }

func lastNodes(frame *Frame, steps []check.Step) (last []*check.Node) {
	for i := len(steps) - 1; i >= 0 && last == nil; i-- {
		switch step := &steps[i]; step.Decl.Kind {
		case syntax.RunStep:
			last = chainEnds(frame.Node(step.Ref), map[*check.Node]bool{})
		case syntax.CallStep:
			last = lastNodes(frame.Enter(step), step.Callee.Steps)
		case syntax.ParallelStep: // the last branch's output counts as the latest
			for k := len(step.Branches) - 1; k >= 0 && last == nil; k-- {
				last = lastNodes(frame, step.Branches[k])
			}
		case syntax.ForeachStep:
			last = lastNodes(frame, step.Body)
		}
	}
	return last
}

// chainEnds returns the nodes at which routing from a node can stop, each after those that it leads to.
func chainEnds(node *check.Node, seen map[*check.Node]bool) (ends []*check.Node) {
	seen[node] = true
	for next := range Targets(node) {
		if !seen[next] {
			ends = append(ends, chainEnds(next, seen)...)
		}
	}
	if node.Route == nil || Outcomes(node.Route).canEnd(node.Route) {
		ends = append(ends, node)
	}
	return ends
}
