package compare

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/tools"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
)

// A use is a node's model, or one of its tools, that trips a gate unless the base has it too.
type use struct {
	gate       result.Gate
	node, name string
}

// usesOf yields a node's uses, each with the limit that forbids it, if one does.
func (j *judge) usesOf(node *check.Node, policies []config.Policy, yield func(u use, limit string)) {
	if node.Imported() { // its library's limits go with it
		if p := j.policy(node.File.Name); p.Included {
			policies = append(slices.Clip(policies), p)
		}
	}
	for _, p := range policies {
		if model := node.Decl.Model.Name; !p.Limits.Models.Has(model) {
			yield(use{result.GateModelLimit, node.Name, model}, p.Limits.Models.String())
		}
		for _, tool := range node.Decl.Tools {
			if !p.Limits.Tools.Has(tool.Name) {
				yield(use{result.GateToolLimit, node.Name, tool.Name}, p.Limits.Tools.String())
			}
		}
	}
	for _, tool := range node.Decl.Tools {
		if tools.CanWrite(tool.Name) {
			yield(use{result.GateWritingTool, node.Name, tool.Name}, "")
		}
	}
}

// checkUses fails a group for each use that it did not have. A node with a new name may take over a
// use from one whose name is gone, so a rename is nothing new, but a swap between two nodes is.
func (j *judge) checkUses(g *group) {
	before, after := nodeNames(g.base), nodeNames(g.head)
	had, freed := map[use]bool{}, map[use]int{} // the second by gate and name alone
	for _, old := range g.base {
		policies := j.policiesOf([]*graph{old})
		for _, node := range old.runs() {
			j.usesOf(node, policies, func(u use, _ string) {
				if !had[u] && !after[u.node] {
					freed[use{u.gate, "", u.name}]++
				}
				had[u] = true
			})
		}
	}
	for _, c := range g.judged {
		policies := j.policies(c)
		if len(policies) == 0 {
			continue
		}
		for _, node := range j.ownNodes(c.head) {
			j.usesOf(node, policies, func(u use, limit string) {
				switch unnamed := (use{u.gate, "", u.name}); {
				case had[u]:
				case !before[u.node] && freed[unnamed] > 0:
					freed[unnamed]--
					had[u] = true
				default:
					j.fail(c, result.Failure{Gate: u.gate, Head: *c.Head, Limit: limit, Node: u.node, Uses: u.name, Subject: u.node + " " + u.name})
				}
			})
		}
	}
}

func nodeNames(graphs []*graph) map[string]bool {
	all := map[string]bool{}
	for _, g := range graphs {
		for i := range g.Nodes {
			all[g.Nodes[i].Name] = true
		}
	}
	return all
}

// takesNodes reports whether a graph has a Node parameter, whose default no caller need use.
func (g *graph) takesNodes() bool {
	return slices.ContainsFunc(g.estimate.Graph.Params, (*check.Var).IsNode)
}

// ownNodes returns the nodes that a graph answers for. A called graph leaves to the pipelines of its file what they run.
func (j *judge) ownNodes(g *graph) []*check.Node {
	if !g.Called {
		return g.runs()
	}
	if j.pipelineNodes[g.in] == nil {
		j.pipelineNodes[g.in] = nodeNames(slices.DeleteFunc(g.in.graphs(), func(other *graph) bool { return !other.isPipeline() }))
	}
	return slices.DeleteFunc(g.runs(), func(node *check.Node) bool { return j.pipelineNodes[g.in][node.Name] })
}
