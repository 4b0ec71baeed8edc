package session

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Nodes returns every node that a run of graph can call.
func Nodes(p *check.Program, graph *check.Graph) []*check.Node {
	reach, visited := flow.NewReach(p), map[flow.FrameKey]bool{}
	var visit func(*flow.Frame)
	visit = func(frame *flow.Frame) {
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
	visit(flow.Root(graph))
	return reach.Nodes
}
