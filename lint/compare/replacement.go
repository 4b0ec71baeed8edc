package compare

// Renaming, wrapping, splitting and inlining all remove some pipelines and add others. The gate compares
// the totals of the two sets, so it need not know which became which.

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/lint/internal/limits"
	"github.com/graft-lang/graft-action/lint/result"
)

// A group is some graphs of the base, and those that stand in their place at the head.
type group struct {
	base, head []*summary
	judged     []*change // those that fail if the group does

	// These are set in a replacement only.
	split   map[*change]bool // the pipelines that are on both sides
	largest *result.Figures  // of the graph in base with the largest budget
}

// alone returns the group of one graph and its base version, if it has one with figures.
func (c *change) alone() *group {
	g := &group{head: []*summary{c.head}, judged: []*change{c}}
	if c.Base != nil {
		g.base = []*summary{c.base}
	}
	return g
}

// kept reports whether a graph is surely its base version: it has the same name, or the same figures.
func (c *change) kept() bool {
	return c.Base != nil && c.Head != nil && (c.base.Name == c.head.Name || sameFigures(c.Base, c.Head))
}

// continues reports whether a graph is a pipeline on both sides.
func (c *change) continues() bool { return c.kept() && c.base.isPipeline() && c.head.isPipeline() }

// removesPipeline and addsPipeline also hold for a graph that gains its first caller, or loses its last.
func (c *change) removesPipeline() bool {
	return c.base.isPipeline() && !c.continues() && c.Status != result.Broken
}

func (c *change) addsPipeline() bool { return c.head.isPipeline() && !c.continues() && !c.mended }

// replacement returns the pipelines that a change removes and those that it adds, or nil unless it
// does both. A pipeline that hands a node over to an added one was split, and is on both sides.
func replacement(changes []*change) *group {
	g, added := &group{split: map[*change]bool{}}, map[string]bool{}
	for _, c := range changes {
		if c.addsPipeline() {
			g.head, g.judged = append(g.head, c.head), append(g.judged, c)
			for key := range c.head.nodeKeys() {
				added[key] = true
			}
		}
	}
	if len(g.head) == 0 {
		return nil
	}
	for _, c := range changes {
		if c.removesPipeline() {
			g.base = append(g.base, c.base)
		} else if c.continues() && c.hasLost(added) {
			g.base, g.head, g.split[c] = append(g.base, c.base), append(g.head, c.head), true
		}
	}
	if len(g.base) == 0 {
		return nil
	}
	g.largest = &slices.MaxFunc(g.base, func(a, b *summary) int { return cmp.Compare(limits.Budget(&a.Figures), limits.Budget(&b.Figures)) }).Figures
	return g
}

// withoutEquals leaves out each removed pipeline whose figures an added one has too. Otherwise wrapping
// a large pipeline would make any growth of a small one a small share of the total.
func (g *group) withoutEquals() *group {
	split := map[*summary]bool{}
	for c := range g.split {
		split[c.base], split[c.head] = true, true
	}
	figures := func(g *summary) string {
		if split[g] {
			return ""
		}
		return spending(&g.Figures)
	}
	p := newPairing(g.base, g.head)
	pairBy(p, figures, figures)
	rest, left := new(group), map[*summary]bool{}
	for pair := range p.all() {
		if pair.head == nil {
			rest.base = append(rest.base, pair.base)
		} else if pair.base == nil {
			rest.head, left[pair.head] = append(rest.head, pair.head), true
		}
	}
	rest.judged = slices.DeleteFunc(slices.Clone(g.judged), func(c *change) bool { return !left[c.head] })
	return rest
}

// parts divides a group into the pipelines that share nodes, which are known by their names or their
// figures. Those whose nodes cannot all be traced in this way make one last part together.
func (g *group) parts() []*group {
	all := slices.Concat(g.base, g.head)
	leader := make([]int, len(all)) // a union-find forest
	find := func(i int) int {
		for ; leader[i] != i; i = leader[i] {
			leader[i] = leader[leader[i]]
		}
		return i
	}
	first := map[result.Node]int{}
	for i, s := range all {
		leader[i] = i
		for _, node := range s.Nodes {
			for _, key := range []result.Node{{Name: node.Name}, {Model: node.Model, In: node.In, Out: node.Out}} {
				if other, seen := first[key]; seen {
					leader[find(i)] = find(other)
				} else {
					first[key] = i
				}
			}
		}
	}
	judged := map[*summary]*change{}
	for _, c := range g.judged {
		judged[c.head] = c
	}
	linked, nodesLost := make([]group, len(all)), make([]int, len(all))
	for i, s := range all {
		at := find(i)
		if part := &linked[at]; i < len(g.base) {
			part.base, nodesLost[at] = append(part.base, s), nodesLost[at]+len(s.Nodes)
		} else {
			part.head, nodesLost[at] = append(part.head, s), nodesLost[at]-len(s.Nodes)
			if judged[s] != nil {
				part.judged = append(part.judged, judged[s])
			}
		}
	}
	var parts []*group
	rest := new(group)
	for i, part := range pointers(linked) {
		if len(part.base) > 0 && nodesLost[i] <= 0 {
			parts = append(parts, part)
		} else {
			rest.add(part)
		}
	}
	return append(parts, rest)
}

func (g *group) add(other *group) {
	g.base, g.head, g.judged = append(g.base, other.base...), append(g.head, other.head...), append(g.judged, other.judged...)
}

// hasLost reports whether a graph no longer runs a node that has one of some keys.
func (c *change) hasLost(keys map[string]bool) bool {
	before, now := c.base.nodeKeys(), c.head.nodeKeys()
	return slices.ContainsFunc(c.base.runs, func(node nodeSummary) bool {
		return now[node.name] == 0 && (keys[node.name] || keys[node.fields] && now[node.fields] < before[node.fields])
	})
}

// nodeKeys counts the nodes that a graph can run by name and, since those can be renamed, by their fields.
func (g *summary) nodeKeys() map[string]int {
	keys := map[string]int{}
	for _, node := range g.runs {
		keys[node.name]++
		keys[node.fields]++
	}
	return keys
}

// total adds up the figures of some graphs.
func total(graphs []*summary) (sum result.Figures) {
	for _, g := range graphs {
		sum.Best, sum.Worst = sum.Best.Plus(g.Best), sum.Worst.Plus(g.Worst)
		sum.BestUSD, sum.WorstUSD = sum.BestUSD+g.BestUSD, sum.WorstUSD+g.WorstUSD
		sum.Priced = result.Priced{Missing: sum.Priced.Missing + g.Priced.Missing, Best: sum.Priced.Best + g.Priced.Best, Worst: sum.Priced.Worst + g.Priced.Worst}
	}
	return sum
}

func graphNames(graphs []*summary) []string {
	all := make([]string, len(graphs))
	for i, g := range graphs {
		all[i] = g.Name
	}
	return all
}
