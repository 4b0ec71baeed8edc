package compare

// Renaming, wrapping, splitting and inlining all remove some pipelines and add others. The gate does
// not ask which became which: it compares the totals of the two sets.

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

// alone returns the group of one graph and its old self, if it has one with figures.
func (c *change) alone() *group {
	g := &group{head: []*summary{c.head}, judged: []*change{c}}
	if c.Base != nil {
		g.base = []*summary{c.base}
	}
	return g
}

// kept reports whether a graph is surely its old self: it has the same name, or the same figures.
func (c *change) kept() bool {
	return c.Base != nil && c.Head != nil && (c.base.Name == c.head.Name || sameFigures(c.Base, c.Head))
}

// continues reports whether a graph is a pipeline on both sides.
func (c *change) continues() bool { return c.kept() && c.base.isPipeline() && c.head.isPipeline() }

// removesPipeline and addsPipeline also hold for a graph that gains its first caller, or loses its last.
func (c *change) removesPipeline() bool {
	return c.base.isPipeline() && !c.continues() && c.Status != result.Broken
}

func (c *change) addsPipeline() bool { return c.head.isPipeline() && !c.continues() && !c.NoBaseline }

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

// hasLost reports whether a graph runs fewer nodes than it did with one of some keys.
func (c *change) hasLost(keys map[string]bool) bool {
	now := c.head.nodeKeys()
	for key, count := range c.base.nodeKeys() {
		if keys[key] && now[key] < count {
			return true
		}
	}
	return false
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
