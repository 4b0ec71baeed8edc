package report

import (
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// A growth holds how much a pipeline's figures grew, as ratios. One that is missing or unbounded is zero.
type growth struct{ worst, best, worstUSD, bestUSD float64 }

// growthOf is all zero for a called graph, whose callers show what matters.
func growthOf(g *result.GraphChange) (ratios growth) {
	if g.Base == nil || g.Head == nil || g.Called || g.WasCalled {
		return ratios
	}
	ratio := func(before, after float64) float64 {
		if before == 0 || math.IsInf(before, 0) || math.IsInf(after, 0) {
			return 0
		}
		return (after - before) / before
	}
	ratios.worst, ratios.best = ratio(g.Base.Worst.Float(), g.Head.Worst.Float()), ratio(g.Base.Best.Float(), g.Head.Best.Float())
	if was, is := g.Base.Priced, g.Head.Priced; was.Missing == is.Missing {
		ratios.worstUSD, ratios.bestUSD = ratio(float64(was.Worst), float64(is.Worst)), ratio(float64(was.Best), float64(is.Best))
	}
	return ratios
}

func (g growth) any(test func(ratio float64) bool) bool {
	return test(g.worst) || test(g.best) || test(g.worstUSD) || test(g.bestUSD)
}

// notable reports whether growth is 10% or more, allowing for the rounding in dollars.
func notable(ratio float64) bool { return ratio >= 0.1-1e-12 }

// growthRemarks tells of the pipelines that grew notably, unless the title or the totals do.
func growthRemarks(d *result.Diff) (remarks []string) {
	var tokens, cost [2][]float64 // in the worst case, and in the best
	for i := range d.Graphs {
		g := growthOf(&d.Graphs[i])
		for k, ratios := range [...][2]float64{{g.worst, g.worstUSD}, {g.best, g.bestUSD}} {
			if notable(ratios[0]) {
				tokens[k] = append(tokens[k], ratios[0])
			}
			// Cost that merely follows the tokens is no news.
			if notable(ratios[1]) && (!notable(ratios[0]) || ratios[1] > 2*ratios[0]) {
				cost[k] = append(cost[k], ratios[1])
			}
		}
	}
	add := func(grown [2][]float64, gate result.Gate, before, verb string) {
		ratios, after := grown[0], ""
		if len(ratios) == 0 {
			ratios, after = grown[1], " in the best case"
		}
		if len(ratios) > tripped(d, gate) {
			remarks = append(remarks, before+diag.Plural(len(ratios), "pipeline")+verb+largest(ratios)+after)
		}
	}
	if len(d.Graphs) > 1 || len(d.Failures) == 0 {
		add(tokens, result.GateIncrease, "", " grew ")
	}
	add(cost, result.GateCostIncrease, "the cost of ", " rose ")
	return remarks
}

func largest(ratios []float64) string {
	if len(ratios) == 1 {
		return "by " + percent(ratios[0])
	}
	return "by up to " + percent(slices.Max(ratios))
}
