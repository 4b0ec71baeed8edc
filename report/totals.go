package report

import (
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// totals describes a diff's sums for the headline, with what they could not count.
func totals(d *result.Diff) []string {
	var parts []string
	if d.WorstDelta != 0 {
		parts = append(parts, "worst case "+signed(d.WorstDelta)+" tokens"+relative(d.WorstDelta, d.WorstBefore))
	}
	unpriced := countGraphs(d, costUncounted)
	ofUnknownCost := diag.Plural(unpriced, "pipeline") + " of unknown cost"
	// Less than this would print as nothing, and is often only rounding.
	costMoved := d.CostDelta.Finite() && max(d.CostDelta, -d.CostDelta) >= leastMoney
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
	return parts
}

// countGraphs counts those that match among the graphs that a diff's totals are about.
func countGraphs(d *result.Diff, matches func(*result.GraphChange) bool) (count int) {
	for i := range d.Graphs {
		if g := &d.Graphs[i]; !g.Called && matches(g) {
			count++
		}
	}
	return count
}

// uncounted reports whether a graph is in neither total.
func uncounted(g *result.GraphChange) bool {
	_, known := g.Delta()
	return !known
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
		if g := &d.Graphs[i]; !g.NoBaseline {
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
