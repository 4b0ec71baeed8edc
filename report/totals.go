package report

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// totals describes a diff's sums for the headline, with what they could not count.
func totals(d *result.Diff) (parts []string) {
	if d.WorstDelta != 0 {
		parts = append(parts, caseChange("worst", d.WorstDelta)+shareOfAll(d))
	}
	if bestIsNews(d.BestDelta, d.WorstDelta) {
		parts = append(parts, caseChange("best", d.BestDelta))
	}
	unpriced := countGraphs(d, costUncounted)
	ofUnknownCost := diag.Plural(unpriced, "pipeline") + " of unknown cost"
	costMoved := showsAsMoney(d.CostDelta)
	switch {
	case costMoved && unpriced > 0:
		parts = append(parts, signedMoney(d.CostDelta)+" a run, and "+ofUnknownCost)
	case costMoved:
		parts = append(parts, signedMoney(d.CostDelta)+" a run")
	case unpriced > countGraphs(d, costLost): // those have a remark of their own
		parts = append(parts, ofUnknownCost)
	}
	if left := countGraphs(d, uncounted); left > 0 && (d.WorstDelta != 0 || costMoved) {
		parts = append(parts, "totals leave out "+diag.Plural(left, "pipeline"))
	}
	if len(parts) == 0 && monthlyTotal(d) == "" && slices.ContainsFunc(d.Graphs, restructured) && unpriced+countGraphs(d, uncounted) == 0 {
		parts = append(parts, "total unchanged")
	}
	return parts
}

// caseChange writes a change in the "worst" or the "best" case.
func caseChange(which string, delta budget.Tokens) string {
	switch delta {
	case budget.Unbounded:
		return which + " case now unbounded"
	case -budget.Unbounded:
		return which + " case no longer unbounded"
	}
	return which + " case " + signed(delta) + " tokens"
}

// shareOfAll writes the change in the worst case as a share of all the base's pipelines.
func shareOfAll(d *result.Diff) string {
	if max(d.WorstDelta, -d.WorstDelta) == budget.Unbounded {
		return ""
	}
	text := relative(d.WorstDelta, d.WorstBefore)
	if text != "" && d.Unchanged > 0 {
		return strings.TrimSuffix(text, ")") + " of all pipelines)"
	}
	return text
}

func restructured(g result.GraphChange) bool {
	return g.Status != result.Changed || g.Called != g.WasCalled
}

// newPrices adds up what the head's prices do to one run of each pipeline.
func newPrices(d *result.Diff) []string {
	if len(d.Repriced) == 0 {
		return nil
	}
	var delta budget.Dollars
	for _, r := range d.Repriced {
		if !r.Called && r.Before.Finite() && r.After.Finite() {
			delta += r.After - r.Before
		}
	}
	text := "new prices for " + diag.Plural(len(d.Repriced), "pipeline")
	if showsAsMoney(delta) {
		text += ": " + signedMoney(delta) + " a run"
	}
	return []string{text}
}

// newUsage says what the edits to the usage file do to the dollars a month.
func newUsage(d *result.Diff) []string {
	if change := monthlyChange(d.UsageDelta); change != noMonthlyChange {
		return []string{"new usage figures: " + change + " a month"}
	}
	return nil
}

// countGraphs counts the graphs that match. Like the totals, it leaves out those that are called on both sides.
func countGraphs(d *result.Diff, matches func(*result.GraphChange) bool) (count int) {
	for i := range d.Graphs {
		if g := &d.Graphs[i]; (!g.Called || !g.WasCalled) && matches(g) {
			count++
		}
	}
	return count
}

// uncounted reports whether a graph is in neither total.
func uncounted(g *result.GraphChange) bool {
	_, _, counted := g.Counted()
	return !counted
}

// costUncounted reports whether a graph's cost may have changed, by an amount that is unknown.
func costUncounted(g *result.GraphChange) bool {
	unknown := func(f *result.Figures) bool { return f != nil && f.WorstUSD.Unknown() }
	return unknown(g.Base) != unknown(g.Head) || unknown(g.Head) && len(g.Nodes) > 0
}

// addedAndRemoved counts the pipelines that are on one side only. Their whole figures are in the totals.
func addedAndRemoved(d *result.Diff) (parts []string) {
	counts := map[result.Status]int{}
	for i := range d.Graphs {
		if g := &d.Graphs[i]; !g.NoBaseline && !g.Called {
			counts[g.Status]++
		}
	}
	for _, status := range []result.Status{result.Added, result.Removed} {
		if counts[status] > 0 {
			parts = append(parts, diag.Plural(counts[status], "pipeline")+" "+string(status))
		}
	}
	return parts
}
