package flow

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// InputSteps returns the steps that get a run's input when its graph has no header, with the node
// of each. That is the graph's first step, not counting `let`. A graph call passes the input on to
// its own first step, and a parallel block to each branch that begins with a node.
func InputSteps(graph *check.Graph) (steps []*check.Step, nodes []*check.Node) {
	if graph.Decl.HasHeader {
		return nil, nil
	}
	frame, first := Root(graph), firstStep(graph.Steps)
	for first != nil && first.Callee != nil {
		frame, first = frame.Enter(first), firstStep(first.Callee.Steps)
	}
	add := func(step *check.Step) {
		if step != nil && step.Decl.Kind == syntax.RunStep {
			steps, nodes = append(steps, step), append(nodes, frame.Node(step.Ref))
		}
	}
	if add(first); first != nil {
		for _, branch := range first.Branches {
			add(firstStep(branch))
		}
	}
	return steps, nodes
}

// InputNodes returns the nodes of InputSteps.
func InputNodes(graph *check.Graph) []*check.Node {
	_, nodes := InputSteps(graph)
	return nodes
}

func firstStep(steps []check.Step) *check.Step {
	for i := range steps {
		if steps[i].Decl.Kind != syntax.LetStep {
			return &steps[i]
		}
	}
	return nil
}
