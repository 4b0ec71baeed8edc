package usage

// Records and the usage file know a node by the name that it had. A renamed node is recognized where
// that is certain. Where it is not, its measurements stay in the file under the old name.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/lint/config"
)

// findRenames pairs each recorded node that is gone with the one node, if there is just one, that has
// its digest and was not recorded while it was still running. runs are oldest first.
func findRenames(p *check.Program, graph *check.Graph, runs []*record.Run) config.Renames {
	firstRun, lastRun, digests := map[string]int{}, map[string]int{}, map[string]string{}
	for i, r := range runs {
		for _, c := range r.Calls {
			firstRun[c.Node], lastRun[c.Node] = cmp.Or(firstRun[c.Node], i+1), i+1
			if p.Node(c.Node) == nil {
				digests[c.Node] = c.Digest
			}
		}
	}
	if len(digests) == 0 {
		return nil
	}
	alike := map[string][]string{}
	for _, node := range flow.Nodes(p, graph) {
		digest := record.NodeDigest(node)
		alike[digest] = append(alike[digest], node.Name)
	}
	found := config.Renames{}
	for old, digest := range digests {
		ranAlongside := func(name string) bool { return firstRun[name] > 0 && firstRun[name] <= lastRun[old] }
		if newer := slices.DeleteFunc(slices.Clone(alike[digest]), ranAlongside); len(newer) == 1 {
			found[old] = newer[0]
		}
	}
	return found
}

// renameCalls gives records the present names. Routes need none, since a branch is found by its condition.
func renameCalls(runs []*record.Run, n config.Renames) {
	if len(n) == 0 {
		return
	}
	for _, r := range runs {
		r.Items, r.Needed = config.RenameKeys(r.Items, n.Path), config.RenameKeys(r.Needed, n.Path)
		for i := range r.Calls {
			c := &r.Calls[i]
			c.Node, c.For, c.Reads = n.Path(c.Node), n.Path(c.For), config.RenameKeys(c.Reads, n.Path)
		}
	}
}

// keepUnmeasured copies into a new entry the values of the old one that the records do not replace.
func keepUnmeasured(entry, old *config.Pipeline, p *check.Program, graph *check.Graph, n config.Renames) {
	old = n.Entry(old)
	var nodes, limits []string
	for _, node := range flow.Nodes(p, graph) {
		nodes = append(nodes, node.Name)
		now, measured := entry.Nodes[node.Name]
		if !measured {
			continue
		}
		var reads []string
		for _, read := range node.Reads {
			reads = append(reads, read.Decl.Name.Name)
		}
		keep(now.Reads, old.Nodes[node.Name].Reads, reads)
		if now.Routes == nil && node.Route != nil {
			now.Routes = old.Nodes[node.Name].Routes
		}
		entry.Nodes[node.Name] = now
	}
	keep(entry.Nodes, old.Nodes, nodes)
	keep(entry.Items, old.Items, slices.Collect(maps.Keys(budget.PassLimits(p))))
	if len(old.Needed) == 0 {
		return
	}
	for _, limit := range record.Limits(p, graph) {
		limits = append(limits, limit.Key)
	}
	needed := config.RenameKeys(old.Needed, n.Path)
	for key, needs := range needed {
		needed[key] = scaleNeeds(needs, old.MeasuredRuns, entry.MeasuredRuns)
	}
	keep(entry.Needed, needed, limits)
}

// keep copies the old values that were not measured again. A value under a name that is gone may belong to
// something that was renamed, so it is kept too, until every declared name has a value of its own.
func keep[T any](measured, old map[string]T, declared []string) {
	has := func(all map[string]T, name string) bool {
		_, ok := all[name]
		return ok
	}
	lacking := slices.ContainsFunc(declared, func(name string) bool { return !has(measured, name) && !has(old, name) })
	for name, value := range old {
		if !has(measured, name) && (lacking || slices.Contains(declared, name)) {
			measured[name] = value
		}
	}
}

// scaleNeeds turns counts out of some runs into counts out of fewer, so that none passes `measured-runs`.
func scaleNeeds(needs config.Needs, from, to int64) config.Needs {
	needs = slices.Clone(needs)
	for i := range needs {
		if to < from {
			needs[i].Runs = (needs[i].Runs*to + from - 1) / from
		}
	}
	return needs
}
