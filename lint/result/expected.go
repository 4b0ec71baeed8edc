package result

import "github.com/graft-lang/graft-action/compiler/budget"

// Expected is the mean run of a graph that has an entry in the usage file.
type Expected struct {
	Tokens       budget.Tokens
	USD          budget.Dollars
	HasRuns      bool // the entry gives RunsPerMonth
	RunsPerMonth float64
	// GatedUSD is USD as the gate counts it: without the models that have no price, and
	// without the saving from lowered limits that recorded runs did not fill.
	GatedUSD  budget.Dollars
	LostPrice bool // in a Diff, at the head: a node has come to use a model with no price
}

// A MonthlyCause is one node's part of a graph's change in dollars a month.
type MonthlyCause struct {
	Place
	Node    string
	Message string // such as "0.2 → 0.7 calls a run"; names stand in `backticks`
	Delta   budget.Dollars
}

func (e *Expected) gated() budget.Dollars {
	if e == nil {
		return 0
	}
	return e.GatedUSD
}

// MonthlyUSD returns what a graph costs in a month, if the usage file says how often it runs. f may be nil.
func (f *Figures) MonthlyUSD() (cost budget.Dollars, ok bool) {
	if f == nil || f.Expected == nil || !f.Expected.HasRuns {
		return 0, false
	}
	return budget.Dollars(budget.Product(float64(f.Expected.USD), f.Expected.RunsPerMonth)), true
}

// GatedMonthlyUSD returns a graph's dollars a month as the gate counts them; zero if it has none. f may be nil.
func (f *Figures) GatedMonthlyUSD() budget.Dollars {
	if _, known := f.MonthlyUSD(); !known {
		return 0
	}
	return budget.Dollars(budget.Product(float64(f.Expected.GatedUSD), f.Expected.RunsPerMonth))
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
