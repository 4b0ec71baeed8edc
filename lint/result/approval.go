package result

import (
	"fmt"
	"math"

	"github.com/graft-lang/graft-action/compiler/budget"
)

// An Approval is what a change asks for, and so what a reviewer accepts by approving it. It holds the
// change's own growth, not the totals, which other changes move. It can be stored as JSON.
type Approval struct {
	Growth map[string]Growth        `json:"growth,omitempty"` // by graph
	Gates  map[string]budget.Tokens `json:"gates,omitempty"`  // the Amount of each failure that is not mere growth
}

// Growth is how much a change adds to a graph's figures. A new graph counts whole, a saving counts as
// zero, and a figure that became unbounded counts as math.MaxFloat64. Costs are their priced parts.
type Growth struct {
	Worst        float64 `json:"worst,omitempty"`
	Best         float64 `json:"best,omitempty"`
	MicroUSD     float64 `json:"micro_usd,omitempty"` // in the worst case
	BestMicroUSD float64 `json:"best_micro_usd,omitempty"`
	Unpriced     int     `json:"unpriced,omitempty"`       // nodes
	MeanMicroUSD float64 `json:"mean_micro_usd,omitempty"` // of the expected run
}

// Approval returns the approval that waives every budget gate that the change trips, and no more.
func (d *Diff) Approval() Approval {
	a := Approval{map[string]Growth{}, map[string]budget.Tokens{}}
	failing := map[GraphID]bool{}
	for i := range d.Failures {
		f := &d.Failures[i]
		if failing[f.GraphID()] = true; f.Gate != GateFindings && !f.isGrowth() {
			a.Gates[f.key()] = f.Amount
		}
	}
	for i := range d.Graphs {
		if g := &d.Graphs[i]; failing[g.ID()] || g.growth() != (Growth{}) {
			a.Growth[g.key()] = g.growth()
		}
	}
	return a
}

// Waive lifts the budget gates that an approval covers, and reports whether there were any. Growth may
// exceed what was approved by margin, a ratio such as 0.1. GateFindings is never lifted.
func (d *Diff) Waive(a Approval, margin float64) (waived bool) {
	tokens, cost, mean := map[GraphID]bool{}, map[GraphID]bool{}, map[GraphID]bool{} // whose growth is covered
	for i := range d.Graphs {
		g := &d.Graphs[i]
		approved, seen := a.Growth[g.key()]
		growth, id := g.growth(), g.ID()
		if g.Status == Removed { // an added graph may have its ID
			continue
		}
		tokens[id] = seen && growth.Worst <= approved.Worst*(1+margin) && growth.Best <= approved.Best*(1+margin)
		cost[id] = tokens[id] && growth.Unpriced <= approved.Unpriced &&
			growth.MicroUSD <= approved.MicroUSD*(1+margin)+1 && growth.BestMicroUSD <= approved.BestMicroUSD*(1+margin)+1 // one for rounding
		mean[id] = cost[id] && growth.MeanMicroUSD <= approved.MeanMicroUSD*(1+margin)+1
	}
	for i := range d.Failures {
		f := &d.Failures[i]
		amount, seen := a.Gates[f.key()]
		covered := f.isGrowth() || seen && f.Amount <= amount
		switch {
		case f.Subject != "":
		case f.Gate == GateCostIncrease || f.Gate == GateCostLimit:
			covered = covered && cost[f.GraphID()]
		case f.Gate == GateMonthlyIncrease:
			covered = covered && mean[f.GraphID()]
		default:
			covered = covered && tokens[f.GraphID()]
		}
		if covered {
			f.Waived, waived = true, true
		}
	}
	return waived
}

// isGrowth reports whether a gate is tripped by growth alone. Which of these gates some growth trips
// depends on the base, so an approval of the growth covers them all.
func (f *Failure) isGrowth() bool {
	return f.Gate == GateOverBudget || f.Gate == GateIncrease || f.Gate == GateMonthlyIncrease ||
		(f.Gate == GateCostIncrease || f.Gate == GateCostLimit) && f.Subject == ""
}

func (f *Failure) key() string { return fmt.Sprintf("%s %q %q %q", f.Gate, f.File, f.Graph, f.Subject) }

// key identifies a change by both of its sides, so that approving a new graph does not also approve
// that much growth in an existing one.
func (g *GraphChange) key() string {
	return fmt.Sprintf("%q %q %t %q %q", g.File, g.Name, g.Base != nil, g.OldFile, g.OldName)
}

func (g *GraphChange) growth() Growth {
	if g.Head == nil {
		return Growth{}
	}
	var base Figures
	if g.Base != nil {
		base = *g.Base
	}
	rise := func(from, to float64, wasFinite, isFinite bool) float64 {
		switch {
		case !wasFinite:
			return 0
		case !isFinite:
			return math.MaxFloat64
		}
		return max(0, math.Round(to-from))
	}
	tokens := func(from, to budget.Tokens) float64 {
		return rise(float64(from), float64(to), from.Bounded(), to.Bounded())
	}
	dollars := func(from, to budget.Dollars) float64 {
		return rise(float64(from)*1e6, float64(to)*1e6, from.Finite(), to.Finite())
	}
	was, is := base.Priced, g.Head.Priced
	return Growth{
		tokens(base.Worst, g.Head.Worst), tokens(base.Best, g.Head.Best),
		dollars(was.Worst, is.Worst), dollars(was.Best, is.Best), max(0, is.Missing-was.Missing),
		dollars(base.Expected.gated(), g.Head.Expected.gated()),
	}
}
