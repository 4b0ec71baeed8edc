package compare

// The mean run, on both sides of a change.
//
// Both sides use the base's usage file, so a change cannot make itself look cheap. That file has the
// base's names, so an entry is mapped to its graph's new name or file, and its measurements to their
// nodes' new names.

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
)

// usageFiles are the usage files of a comparison.
type usageFiles struct {
	gate       config.Usage // the base's, with any newer entries of the base branch
	base, head config.Usage
	prices     budget.Prices // the base's
	renamed    sync.Map      // see before; it holds only the entries that a rename affects
}

// before returns the base's entry for one of the head's pipelines, with the head's names for its nodes,
// reads and lists. renamed says that the change has renamed some of those.
func (u *usageFiles) before(name string) (entry *config.Pipeline, renamed bool) {
	if entry, renamed := u.renamed.Load(name); renamed {
		return entry.(*config.Pipeline), true
	}
	return u.base[name], false
}

func pipelineName(g *result.Graph) string { return config.PipelineName(g.File, g.Name) }

// expected returns the mean run of a graph with figures, or nil if entry is nil.
func (u *usageFiles) expected(g *graph, entry *config.Pipeline) *result.Expected {
	if entry == nil {
		return nil
	}
	return u.figuresOf(g, entry, g.mean(entry, u.prices))
}

// figuresOf is expected for a mean run that is worked out already.
func (u *usageFiles) figuresOf(g *graph, entry *config.Pipeline, mean budget.Mean) *result.Expected {
	expected := lint.Expected(mean, entry)
	if expected.USD.Unknown() {
		expected.GatedUSD = g.mean(entry, freeIfUnpriced(g.in.Program, u.prices)).USD
	}
	return expected
}

func (g *graph) mean(entry *config.Pipeline, prices budget.Prices) budget.Mean {
	return g.in.Estimate.Expected(g.estimate.Graph, &entry.Usage, prices)
}

// weigh gives both sides of a graph their mean runs, and reports whether those differ. It also
// returns the sizes that have become too small for recorded runs.
func (u *usageFiles) weigh(c *result.GraphChange, pair sides[graph], renamed *renames) (differs bool, breaks []result.Break) {
	if c.Base == nil {
		if c.Head != nil { // a new graph's own entry can only add to the total
			c.Head.Expected = u.expected(pair.head, cmp.Or(u.gate[pipelineName(&pair.head.Graph)], u.head[pipelineName(&pair.head.Graph)]))
			if expected := c.Head.Expected; expected != nil {
				expected.LostPrice = expected.USD.Unknown()
			}
		}
		return false, nil
	}
	entry := u.gate[pipelineName(&pair.base.Graph)]
	if entry == nil || c.Head == nil {
		c.Base.Expected = u.expected(pair.base, entry)
		return false, nil
	}
	w := u.weighing(pair, entry, renamed)
	c.Base.Expected, c.Head.Expected = u.figuresOf(pair.base, entry, w.before()), u.expectedAtHead(w)
	if len(w.names) > 0 || !maps.EqualFunc(w.entries.head.Items, entry.Items, slices.Equal) {
		if name := pipelineName(&pair.base.Graph); u.base[name] != nil && name == pipelineName(&pair.head.Graph) {
			u.renamed.Store(name, entryAtHead(u.base[name], w.names, pair))
		}
	}
	was, is := c.Base.Expected, c.Head.Expected
	differs = was.Tokens != is.Tokens || math.Abs(float64(is.GatedUSD-was.GatedUSD)) > budget.RoundingError*float64(was.GatedUSD)
	if delta, known := c.MonthlyDelta(); known && delta != 0 {
		c.Monthly = w.monthlyCauses()
	}
	return differs, w.tooSmall()
}

// A weighing is a graph on both sides, with the base's entry as it applies to each.
type weighing struct {
	sides[graph]
	entries sides[config.Pipeline]
	names   config.Renames
	prices  budget.Prices
	lowered []loweredLimit
	means   sides[budget.Mean] // see before and after
}

func (u *usageFiles) weighing(pair sides[graph], entry *config.Pipeline, renamed *renames) *weighing {
	names := newNamesOf(pair.base, pair.head, renamed)
	w := &weighing{sides: pair, entries: sides[config.Pipeline]{entry, entryAtHead(entry, names, pair)}, names: names, prices: u.prices}
	w.lowered = w.loweredLimits()
	return w
}

// before returns the mean run at the base, which it works out once.
func (w *weighing) before() budget.Mean {
	if w.means.base == nil {
		mean := w.base.mean(w.entries.base, w.prices)
		w.means.base = &mean
	}
	return *w.means.base
}

// after is before for the head.
func (w *weighing) after() budget.Mean {
	if w.means.head == nil {
		mean := w.head.mean(w.entries.head, w.prices)
		w.means.head = &mean
	}
	return *w.means.head
}

// expectedAtHead returns the head's mean run. Sizes are shares, so a lower limit lowers the figure. But
// runs that never filled the limit spend as before, so the gate lets no such saving pay for a rise.
func (u *usageFiles) expectedAtHead(w *weighing) *result.Expected {
	expected := u.figuresOf(w.head, w.entries.head, w.after())
	expected.LostPrice = expected.USD.Unknown() && w.losesPrice()
	if len(w.lowered) > 0 {
		expected.GatedUSD = u.expected(w.head, w.sameSizes()).GatedUSD
	}
	return expected
}

// losesPrice reports whether a node has a model with no price that it did not have at the base.
func (w *weighing) losesPrice() bool {
	models := map[string]string{}
	for _, node := range w.base.runs() {
		models[w.names.Path(node.Name)] = node.Decl.Model.Name
	}
	return slices.ContainsFunc(w.head.runs(), func(node *check.Node) bool {
		_, priced := w.prices[node.Decl.Model.Name]
		return !priced && models[node.Name] != node.Decl.Model.Name
	})
}

// runsOf returns a graph's runs a month, or -1 if they are not known.
func runsOf(f *result.Figures) float64 {
	if _, known := f.MonthlyUSD(); !known {
		return -1
	}
	return f.Expected.RunsPerMonth
}

// newNamesOf returns what the head calls a graph's declarations. It also pairs the nodes that the graph has
// lost with those that it has gained, in the order of their first use. Else a node that is renamed along
// with an edit would shed its measurements.
func newNamesOf(was, is *graph, renamed *renames) config.Renames {
	names, gained := config.Renames{}, is.runs()
	add := func(old, now *check.Node) {
		names[old.OutputName()], names[old.Name] = now.OutputName(), now.Name
	}
	var lost []*check.Node
	runs := map[*check.Node]bool{}
	for _, node := range gained {
		runs[node] = true
	}
	for _, node := range was.runs() {
		if now := renamed.versions(node).head; runs[now] {
			add(node, now)
			delete(runs, now)
		} else {
			lost = append(lost, node)
		}
	}
	gained = slices.DeleteFunc(gained, func(node *check.Node) bool { return !runs[node] })
	for i := range min(len(lost), len(gained)) {
		add(lost[i], gained[i])
	}
	for _, store := range slices.Concat(was.in.Program.Contexts, was.in.Program.Memories) {
		names[store.Name] = renamed.storeName(store)
	}
	maps.DeleteFunc(names, func(old, now string) bool { return old == now })
	return names
}

// entryAtHead returns an entry of the base as it applies to the head's graph.
func entryAtHead(entry *config.Pipeline, names config.Renames, pair sides[graph]) *config.Pipeline {
	renamed := names.Entry(entry)
	var inEffect map[string]bool // by their names at the head: the lists whose lengths the base used
	for _, list := range slices.Sorted(maps.Keys(renamed.Items)) {
		source, field, _ := strings.Cut(list, ".")
		node := pair.head.in.Program.Node(source)
		if node == nil || node.Decl.Fields.Find(field) != nil {
			continue
		}
		if inEffect == nil {
			inEffect = measuredLists(entry, names, pair.base.in.Program)
		}
		if !inEffect[list] { // a stale key had no effect before the change, so it has none after it
			continue
		}
		// The node has lost this list, perhaps by a rename. Its lists that had no lengths take these.
		for other := range node.Decl.Fields.Names() {
			if other = source + "." + other; !inEffect[other] {
				renamed.Items[other], inEffect[other] = renamed.Items[list], true
			}
		}
		delete(renamed.Items, list)
	}
	return renamed
}

// measuredLists returns the head's name for each list that has lengths in an entry, and that a loop of
// the base can iterate.
func measuredLists(entry *config.Pipeline, names config.Renames, base *check.Program) map[string]bool {
	lists := map[string]bool{}
	for list := range budget.PassLimits(base) {
		if entry.Items[list] != nil {
			lists[names.Path(list)] = true
		}
	}
	return lists
}
