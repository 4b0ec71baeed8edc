package compare

import (
	"slices"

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
func (j *judge) usesOf(node *nodeSummary, policies []config.Policy, yield func(u use, limit string)) {
	if node.library != "" { // its library's limits go with it
		if p := j.policy(node.library); p.Included {
			policies = append(slices.Clip(policies), p)
		}
	}
	for _, p := range policies {
		if model := node.model; !p.Limits.Models.Has(model) {
			yield(use{result.GateModelLimit, node.name, model}, p.Limits.Models.String())
		}
		for _, tool := range node.tools {
			if !p.Limits.Tools.Has(tool) {
				yield(use{result.GateToolLimit, node.name, tool}, p.Limits.Tools.String())
			}
		}
	}
	for _, tool := range node.tools {
		if tools.CanWrite(tool) {
			yield(use{result.GateWritingTool, node.name, tool}, "")
		}
	}
}

// checkUses fails a group for each use that it did not have. A node with a new name may take over a
// use from one whose name is gone, so a rename is nothing new, but a swap between two nodes is.
func (j *judge) checkUses(g *group) {
	before, after := nodeNames(g.base), nodeNames(g.head)
	had, freed := map[use]bool{}, map[use]int{} // the second by gate and name alone
	for _, old := range g.base {
		policies := j.policiesOf([]*summary{old})
		for _, node := range pointers(old.runs) {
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
		for _, node := range pointers(c.head.runs) {
			if node.leftToPipeline {
				continue
			}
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

func nodeNames(graphs []*summary) map[string]bool {
	all := map[string]bool{}
	for _, g := range graphs {
		for i := range g.Nodes {
			all[g.Nodes[i].Name] = true
		}
	}
	return all
}
