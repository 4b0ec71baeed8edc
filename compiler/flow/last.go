package flow

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Endings finds where runs end. The zero value is ready. The graphs of a file should share one, since it
// judges each routing edge once.
type Endings struct {
	canEnd map[*check.Route]bool
}

// LastNodes returns the nodes whose output can be the last of a run in which no call fails. That output is
// the result of a graph with no header. The graph must be Standalone.
func (e *Endings) LastNodes(graph *check.Graph) []*check.Node {
	if e.canEnd == nil {
		e.canEnd = map[*check.Route]bool{}
	}
	return e.steps(Root(graph), graph.Steps)
}

func (e *Endings) steps(frame *Frame, steps []check.Step) (last []*check.Node) {
	for i := len(steps) - 1; i >= 0 && last == nil; i-- {
		switch step := &steps[i]; step.Decl.Kind {
		case syntax.RunStep:
			last = e.chain(frame.Node(step.Ref), 0, map[*check.Node]int{})
		case syntax.CallStep:
			last = e.steps(frame.Enter(step), step.Callee.Steps)
		case syntax.ParallelStep: // the last branch's output counts as the latest
			for k := len(step.Branches) - 1; k >= 0 && last == nil; k-- {
				last = e.steps(frame, step.Branches[k])
			}
		case syntax.ForeachStep:
			last = e.steps(frame, step.Body)
		}
	}
	return last
}

// chain returns the nodes at which routing from a node can stop, each after those that it leads to.
// fewest holds the fewest hops by which each node has been reached so far.
func (e *Endings) chain(node *check.Node, hops int, fewest map[*check.Node]int) (ends []*check.Node) {
	before, seen := fewest[node]
	if hops > MaxHops || seen && before <= hops {
		return nil
	}
	fewest[node] = hops
	for next := range Targets(node) {
		ends = append(ends, e.chain(next, hops+1, fewest)...)
	}
	if !seen && (node.Route == nil || e.endsAt(node.Route)) {
		ends = append(ends, node)
	}
	return ends
}

func (e *Endings) endsAt(route *check.Route) bool {
	if _, known := e.canEnd[route]; !known {
		e.canEnd[route] = Outcomes(route).canEnd(route)
	}
	return e.canEnd[route]
}
