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
}

func pipelineName(g *result.Graph) string { return config.PipelineName(g.File, g.Name) }

// expected returns the mean run of a graph with figures, or nil if entry is nil.
func (u *usageFiles) expected(g *graph, entry *config.Pipeline) *result.Expected {
	expected := lint.Expected(g.in.Estimate, g.estimate.Graph, entry, u.prices)
	if expected != nil && expected.USD.Unknown() {
		expected.GatedUSD = g.in.Estimate.Expected(g.estimate.Graph, &entry.Usage, freeIfUnpriced(g.in.Program, u.prices)).USD
	}
	return expected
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
	if c.Base.Expected = u.expected(pair.base, entry); entry == nil || c.Head == nil {
		return false, nil
	}
	w := u.weighing(pair, entry, renamed)
	c.Head.Expected = u.expectedAtHead(w)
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
}

func (u *usageFiles) weighing(pair sides[graph], entry *config.Pipeline, renamed *renames) *weighing {
	names := newNamesOf(pair.base, pair.head, renamed)
	w := &weighing{sides: pair, entries: sides[config.Pipeline]{entry, entryAtHead(entry, names, pair.head.in.Program)}, names: names, prices: u.prices}
	w.lowered = w.loweredLimits()
	return w
}

func (w *weighing) means() (before, after budget.Mean) {
	return w.base.in.Estimate.Expected(w.base.estimate.Graph, &w.entries.base.Usage, w.prices),
		w.head.in.Estimate.Expected(w.head.estimate.Graph, &w.entries.head.Usage, w.prices)
}

// expectedAtHead returns the head's mean run. Sizes are shares, so a lower limit lowers the figure. But
// runs that never filled the limit spend as before, so the gate lets no such saving pay for a rise.
func (u *usageFiles) expectedAtHead(w *weighing) *result.Expected {
	expected := u.expected(w.head, w.entries.head)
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

// entryAtHead returns an entry as it applies to the head's program.
func entryAtHead(entry *config.Pipeline, names config.Renames, head *check.Program) *config.Pipeline {
	renamed := names.Entry(entry)
	// A list that its node no longer has goes to the node's lists that have no lengths.
	for _, list := range slices.Sorted(maps.Keys(renamed.Items)) {
		source, field, _ := strings.Cut(list, ".")
		if node := head.Node(source); node != nil && node.Decl.Fields.Find(field) == nil {
			for other := range node.Decl.Fields.Names() {
				if renamed.Items[source+"."+other] == nil {
					renamed.Items[source+"."+other] = renamed.Items[list]
				}
			}
		}
	}
	return renamed
}
