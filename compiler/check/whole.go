package check

import "github.com/graft-lang/graft-action/compiler/syntax"

// flowIsWhole reports whether everything that can run is bound, and to only one declaration. It looks at
// the bound program and not at the errors, so a new kind of error cannot let a gap through to the flow analysis.
func (c *checker) flowIsWhole() bool {
	if c.File.Diagnostics.HasErrors() {
		return false
	}
	for _, node := range c.Nodes {
		if node.Fallback == nil && node.Decl.Failure.Fallback.Name != "" {
			return false
		}
	}
	for i := range c.File.Edges {
		if edge := &c.File.Edges[i]; edge.Routing() && !c.routeIsWhole(edge) {
			return false
		}
	}
	for _, graph := range c.Graphs {
		if c.Graph(graph.Name) != graph {
			return false
		}
		for step := range Walk(graph.Steps) {
			if !c.stepIsWhole(step) {
				return false
			}
		}
	}
	return true
}

func (c *checker) routeIsWhole(decl *syntax.Edge) bool {
	from := c.Node(decl.From.Name)
	if from == nil || from.Route.Decl != decl {
		return false
	}
	for _, branch := range from.Route.Branches {
		if branch.Target == nil && !branch.Decl.Done() {
			return false
		}
	}
	return true
}

func (c *checker) stepIsWhole(step *Step) bool {
	switch step.Decl.Kind {
	case syntax.RunStep, syntax.ForeachStep:
		return step.Ref != NodeRef{}
	case syntax.CallStep:
		if step.Callee == nil || !c.spend(len(step.Callee.Params)) {
			return false
		}
		for _, ref := range step.NodeArgs() {
			if ref == (NodeRef{}) {
				return false
			}
		}
	}
	return true
}
