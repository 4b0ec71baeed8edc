package compare

import (
	"slices"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/tools"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
)

// A use is a node's model, or one of its tools, that trips a gate unless the base has it too.
type use struct {
	gate       result.Gate
	node, name string
}

func (u use) failure(limit string) result.Failure {
	return result.Failure{Gate: u.gate, Limit: limit, Node: u.node, Uses: u.name, Subject: u.node + " " + u.name}
}

// usesOf yields a node's uses, each with the limit that forbids it, if one does. A model with no price is
// one, since it would take the node's spending out of sight of the gates on cost.
func (j *judge) usesOf(node *nodeSummary, policies []config.Policy, yield func(u use, limit string)) {
	if node.library != "" { // its library's limits go with it
		if p := j.policy(node.library); p.Included {
			policies = append(slices.Clip(policies), p)
		}
	}
	_, priced := j.gate.Prices[node.model]
	for _, p := range policies {
		if !p.Limits.Models.Has(node.model) {
			yield(use{result.GateModelLimit, node.name, node.model}, p.Limits.Models.String())
		}
		if !priced && p.Limits.Cost.IsSet() {
			yield(use{result.GateCostLimit, node.name, node.model}, p.Limits.Cost.String())
		}
		if !priced {
			yield(use{result.GateCostIncrease, node.name, node.model}, p.MaxCostIncrease.String())
		}
		for tool := range strings.FieldsSeq(node.tools) {
			if !p.Limits.Tools.Has(tool) {
				yield(use{result.GateToolLimit, node.name, tool}, p.Limits.Tools.String())
			}
		}
	}
	for tool := range strings.FieldsSeq(node.tools) {
		if tools.CanWrite(tool) {
			yield(use{result.GateWritingTool, node.name, tool}, "")
		}
	}
}

// checkUses fails a group for each use that it did not have. A node with a new name may take over a
// use from one whose name is gone, so a rename is nothing new, but a swap between two nodes is.
// hasOldCost says whether the threshold on cost applies. A graph with no policies is not judged.
func (j *judge) checkUses(g *group, hasOldCost bool, policiesOf func(*summary) []config.Policy) {
	before, after := j.nodeNames(g.base), j.nodeNames(g.head)
	had, freed := map[use]bool{}, map[use]int{} // the second by gate and name alone
	for _, old := range g.base {
		policies := j.policiesOf([]*summary{old})
		for _, node := range pointers(old.runs) {
			j.usesOf(node, policies, func(u use, _ string) {
				if !had[u] && !after()[u.node] {
					freed[use{u.gate, "", u.name}]++
				}
				had[u] = true
			})
		}
	}
	for _, s := range g.head {
		policies := policiesOf(s)
		if len(policies) == 0 {
			continue
		}
		for _, node := range pointers(s.runs) {
			if node.leftToPipeline {
				continue
			}
			j.usesOf(node, policies, func(u use, limit string) {
				switch unnamed := (use{u.gate, "", u.name}); {
				case had[u], had[use{u.gate, j.replaced.oldName[node], u.name}]:
				case u.gate == result.GateCostIncrease && (limit == "" || !hasOldCost):
				case !before()[u.node] && freed[unnamed] > 0:
					freed[unnamed]--
					had[u] = true
				default:
					j.fail(j.replaced.changeOf[s], u.failure(limit))
				}
			})
		}
	}
}

// checkDeclarations covers the nodes that no graph runs, such as a library's. Each edited file's new
// uses fail, if the edited files together have more of that model or tool than they had.
func (j *judge) checkDeclarations() {
	told, gained := map[use]bool{}, map[use]int{} // the second by gate and name alone
	for _, failures := range j.tripped {
		for _, f := range pointers(failures) {
			told[use{f.Gate, f.Node, f.Uses}] = true
		}
	}
	var fresh []result.Failure
	for _, file := range j.trees.edited {
		had := map[use]bool{}
		for _, f := range j.declaredUses(file.base, file.base) {
			had[use{f.Gate, f.Node, f.Uses}] = true
			gained[use{f.Gate, "", f.Uses}]--
		}
		for _, f := range j.declaredUses(file.head, file.base, file.head) {
			if u := (use{f.Gate, f.Node, f.Uses}); had[u] || !told[u] {
				if gained[use{f.Gate, "", f.Uses}]++; !had[u] {
					fresh = append(fresh, f)
				}
			}
		}
	}
	j.unrun = slices.DeleteFunc(fresh, func(f result.Failure) bool { return gained[use{f.Gate, "", f.Uses}] <= 0 })
}

// declaredUses returns a failure for each use in a file, under the policies of some files. A node has no cost by itself.
func (j *judge) declaredUses(file *summary, under ...*summary) (all []result.Failure) {
	policies, seen := j.policiesOf(under), map[use]bool{}
	for i := 0; file != nil && len(policies) > 0 && i < len(file.runs); i++ {
		j.usesOf(&file.runs[i], policies, func(u use, limit string) {
			if f := u.failure(limit); !seen[u] && u.gate != result.GateCostIncrease && u.gate != result.GateCostLimit {
				f.File = file.File
				all, seen[u] = append(all, f), true
			}
		})
	}
	return all
}

// nodeNames lists the names that some graphs' nodes have or had, when it is first asked, since most changes have no uses.
func (j *judge) nodeNames(graphs []*summary) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		all := map[string]bool{}
		for _, g := range graphs {
			for _, node := range pointers(g.runs) {
				all[node.name], all[j.replaced.oldName[node]] = true, true
			}
		}
		return all
	})
}
