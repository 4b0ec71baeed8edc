package report

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// expectedCells writes a graph's expected tokens and its dollars a month, for a table.
func expectedCells(f *result.Figures) [2]string {
	tokens, monthly := none, none
	if f.Expected != nil {
		tokens = f.Expected.Tokens.String()
	}
	if cost, ok := f.MonthlyUSD(); ok {
		monthly = monthlyMoney(cost)
	}
	return [2]string{tokens, monthly}
}

// expectedColumns are the columns of expectedCells.
func expectedColumns() []tableColumn { return []tableColumn{{"Expected", true}, {"A month", true}} }

// expectedCount says how many of expectedColumns have a figure in f, which may be nil. A table shows
// only the columns that some row has.
func expectedCount(f *result.Figures) int {
	if f == nil || f.Expected == nil {
		return 0
	} else if _, known := f.MonthlyUSD(); !known {
		return 1
	}
	return 2
}

// expectedChangeCount is expectedCount for a table of changes.
func expectedChangeCount(graphs []result.GraphChange) (count int) {
	for i := range graphs {
		count = max(count, expectedCount(graphs[i].Base), expectedCount(graphs[i].Head))
	}
	return count
}

// monthlyTotal writes the figure that the headline leads with, if there is one.
func monthlyTotal(d *result.Diff) string {
	delta, known := d.MonthlyDelta()
	if !known || monthlyChange(delta) == noMonthlyChange {
		return ""
	}
	text := monthlyChange(delta) + " a month"
	if left := countGraphs(d, lacksMonthly); left > 0 {
		text += ", not counting " + diag.Plural(left, "pipeline")
	}
	return text
}

func lacksMonthly(g *result.GraphChange) bool {
	_, known := g.MonthlyDelta()
	return !known && !g.Called
}

// A monthlyReason is one node's part of a graph's change in dollars a month.
type monthlyReason struct {
	graph *result.GraphChange
	*result.MonthlyCause
}

// monthlyReasons returns the nodes behind the change in dollars a month, the largest change first.
func monthlyReasons(d *result.Diff) (reasons []monthlyReason) {
	for i := range d.Graphs {
		for g, j := &d.Graphs[i], 0; j < len(g.Monthly); j++ {
			if monthlyChange(g.Monthly[j].Delta) != noMonthlyChange {
				reasons = append(reasons, monthlyReason{g, &g.Monthly[j]})
			}
		}
	}
	slices.SortStableFunc(reasons, func(a, b monthlyReason) int { return cmp.Compare(max(b.Delta, -b.Delta), max(a.Delta, -a.Delta)) })
	return reasons
}
