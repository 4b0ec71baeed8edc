package usage

// Records and the usage file know a node by the name that it had. A renamed node is recognized where
// that is certain. Where it is not, its measurements stay in the file under the old name.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/lint/config"
)

// renames holds the present name of each node that records know under another.
type renames map[string]string

// findRenames pairs each recorded node that is gone with the one node, if there is just one, that has
// its digest and was not recorded while it was still running. runs are oldest first.
func findRenames(p *check.Program, graph *check.Graph, runs []*record.Run) renames {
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
	found := renames{}
	for old, digest := range digests {
		ranAlongside := func(name string) bool { return firstRun[name] > 0 && firstRun[name] <= lastRun[old] }
		if newer := slices.DeleteFunc(slices.Clone(alike[digest]), ranAlongside); len(newer) == 1 {
			found[old] = newer[0]
		}
	}
	return found
}

// of renames the node that a name, or a path such as "Grouper.changes", begins with.
func (n renames) of(path string) string {
	node, _, _ := strings.Cut(path, ".")
	return cmp.Or(n[node], node) + path[len(node):]
}

// apply gives records the present names. Routes need none, since a branch is found by its condition.
func (n renames) apply(runs []*record.Run) {
	if len(n) == 0 {
		return
	}
	for _, r := range runs {
		r.Items, r.Needed = renameKeys(n, r.Items), renameKeys(n, r.Needed)
		for i := range r.Calls {
			c := &r.Calls[i]
			c.Node, c.For, c.Reads = n.of(c.Node), n.of(c.For), renameKeys(n, c.Reads)
		}
	}
}

func renameKeys[T any](n renames, all map[string]T) map[string]T {
	renamed := make(map[string]T, len(all))
	for _, key := range slices.Sorted(maps.Keys(all)) {
		renamed[n.of(key)] = all[key]
	}
	return renamed
}

// keepUnmeasured copies into a new entry the values of the old one that the records do not replace.
func keepUnmeasured(entry, old *config.Pipeline, p *check.Program, graph *check.Graph, n renames) {
	oldNodes := renameKeys(n, old.Nodes)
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
		keep(now.Reads, renameKeys(n, oldNodes[node.Name].Reads), reads)
		if now.Routes == nil && node.Route != nil {
			now.Routes = oldNodes[node.Name].Routes
		}
		entry.Nodes[node.Name] = now
	}
	keep(entry.Nodes, oldNodes, nodes)
	keep(entry.Items, renameKeys(n, old.Items), slices.Collect(maps.Keys(passLimits(p))))
	if len(old.Needed) == 0 {
		return
	}
	for _, limit := range record.Limits(p, graph) {
		limits = append(limits, limit.Key)
	}
	oldNeeds := renameKeys(n, old.Needed)
	for key, needs := range oldNeeds {
		oldNeeds[key] = scaleNeeds(needs, old.MeasuredRuns, entry.MeasuredRuns)
	}
	keep(entry.Needed, oldNeeds, limits)
}

// keep copies the old values that were not measured again. That of a name which is no longer declared is
// dropped once every declared name has a value, since it can then no longer be the old name of one.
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
