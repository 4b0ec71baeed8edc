package result

import "github.com/graft-lang/graft-action/compiler/budget"

// Expected is the mean run of a graph that has an entry in the usage file.
type Expected struct {
	Tokens       budget.Tokens
	USD          budget.Dollars
	PricedUSD    budget.Dollars // the part of an unknown USD that has a price, in a Diff; else USD
	HasRuns      bool           // the entry gives RunsPerMonth
	RunsPerMonth float64
}

func (e *Expected) priced() budget.Dollars {
	if e == nil {
		return 0
	}
	return e.PricedUSD
}

// MonthlyUSD returns what a graph costs in a month, if the usage file says how often it runs. f may be nil.
func (f *Figures) MonthlyUSD() (cost budget.Dollars, ok bool) {
	if f == nil || f.Expected == nil || !f.Expected.HasRuns {
		return 0, false
	}
	return budget.Dollars(budget.Product(float64(f.Expected.USD), f.Expected.RunsPerMonth)), true
}

// MonthlyDelta returns the change in dollars a month, with an added or a removed graph counted whole.
// There is none without a run count, or if either side's cost is unknown, unbounded or withheld.
func (g *GraphChange) MonthlyDelta() (delta budget.Dollars, ok bool) {
	before, wasKnown := g.Base.MonthlyUSD()
	after, isKnown := g.Head.MonthlyUSD()
	if !wasKnown && !isKnown || g.Status == Broken || g.NoBaseline || !before.Finite() || !after.Finite() {
		return 0, false
	}
	return after - before, true
}

// MonthlyDelta adds up the graphs' changes in dollars a month, if any has one. A called graph counts
// too, since its run count is of the runs that start with it.
func (d *Diff) MonthlyDelta() (total budget.Dollars, ok bool) {
	for i := range d.Graphs {
		delta, known := d.Graphs[i].MonthlyDelta()
		total, ok = total+delta, ok || known
	}
	return total, ok
}
