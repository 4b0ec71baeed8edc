package report

import (
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// remarksOn returns the changes that trip no gate but are worth a place in the headline.
func remarksOn(d *result.Diff) []string {
	remarks := slices.Concat(cautionRemarks(d), breakRemarks(d))
	add := func(count int, before, noun, after string) {
		if count > 0 {
			remarks = append(remarks, before+diag.Plural(count, noun)+after)
		}
	}
	raisedNodes := map[result.Place]bool{}
	for i := range d.Graphs {
		for _, place := range raisedNodeBudgets(&d.Graphs[i]) {
			raisedNodes[place] = true
		}
	}
	add(len(raisedNodes), "", "node budget", " raised")
	remarks = append(remarks, growthRemarks(d)...)
	add(countGraphs(d, costLost), "the cost of ", "pipeline", " became unknown")
	if tripped(d, result.GateUnbounded) == 0 {
		// One with a budget is over it, which the title says.
		add(countGraphs(d, func(g *result.GraphChange) bool { return newAndUnbounded(g) && !g.Head.HasBudget }), "", "new pipeline", " unbounded")
	}
	add(len(d.Unmeasured), "", "file", " not estimated")
	return remarks
}

func breakRemarks(d *result.Diff) (remarks []string) {
	if slices.ContainsFunc(d.Breaks, func(b result.Break) bool { return b.Kind == result.SizeBreak }) {
		remarks = append(remarks, "recorded runs would have failed")
	}
	var kinds []string
	for _, kind := range []result.BreakKind{result.InputBreak, result.OutputBreak, result.RoutingBreak, result.MemoryBreak} {
		if slices.ContainsFunc(d.Breaks, func(b result.Break) bool { return b.Kind == kind }) {
			kinds = append(kinds, string(kind))
		}
	}
	if len(kinds) == 0 {
		return remarks
	}
	return append(remarks, someOf(kinds, len(kinds))+" changed")
}

// cautionRemarks names what would need an approval if there were approvers.
func cautionRemarks(d *result.Diff) (parts []string) {
	count, gains := map[result.Gate]int{}, map[string]*result.Failure{}
	weakens := false
	for i := range d.Cautions {
		f := &d.Cautions[i]
		if loosensUsage(f) {
			weakens = true
		} else if count[f.Gate]++; f.Gate == result.GateWritingTool {
			gains[f.Node] = f
		}
	}
	if raised := count[result.GateRaisedBudget]; raised > 0 {
		parts = append(parts, diag.Plural(raised, "budget")+" raised")
	}
	if count[result.GateWritingTool] > 1 {
		parts = append(parts, diag.Plural(len(gains), "node")+" gained a shell or a writing tool")
	} else {
		for _, f := range gains {
			parts = append(parts, markdownCode(f.Node)+" gained the tool "+markdownCode(f.Uses))
		}
	}
	if count[result.GateLoosened] > 0 {
		parts = append(parts, "settings loosened")
	}
	if weakens {
		parts = append(parts, "the gate on dollars a month weakened")
	}
	return parts
}

func raisedNodeBudgets(g *result.GraphChange) (places []result.Place) {
	for _, node := range g.Nodes {
		for _, cause := range node.Causes {
			if cause.RaisesNodeBudget {
				places = append(places, cause.Place)
			}
		}
	}
	return places
}

func newAndUnbounded(g *result.GraphChange) bool {
	return g.Status == result.Added && !g.NoBaseline && !g.Head.Worst.Bounded()
}

func costLost(g *result.GraphChange) bool {
	return g.Base != nil && g.Head != nil && !g.Base.WorstUSD.Unknown() && g.Head.WorstUSD.Unknown()
}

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

// A notableGrowth collects the ratios by which pipelines grew notably, in the worst case or in the best.
type notableGrowth struct{ tokens, cost []float64 }

// add leaves out a rise in cost that only follows from more tokens.
func (n *notableGrowth) add(tokens, cost float64) {
	if notable(tokens) {
		n.tokens = append(n.tokens, tokens)
	}
	if notable(cost) && (!notable(tokens) || cost > 2*tokens) {
		n.cost = append(n.cost, cost)
	}
}

// growthRemarks tells of the pipelines that grew notably, unless the title or the totals do.
func growthRemarks(d *result.Diff) (remarks []string) {
	var worst, best notableGrowth
	for i := range d.Graphs {
		g := growthOf(&d.Graphs[i])
		worst.add(g.worst, g.worstUSD)
		best.add(g.best, g.bestUSD)
	}
	add := func(inWorst, inBest []float64, gate result.Gate, before, verb string) {
		ratios, after := inWorst, ""
		if len(ratios) == 0 {
			ratios, after = inBest, " in the best case"
		}
		if len(ratios) > tripped(d, gate) {
			remarks = append(remarks, before+diag.Plural(len(ratios), "pipeline")+verb+largest(ratios)+after)
		}
	}
	if len(d.Graphs) > 1 || len(d.Failures) == 0 {
		add(worst.tokens, best.tokens, result.GateIncrease, "", " grew ")
	}
	add(worst.cost, best.cost, result.GateCostIncrease, "the cost of ", " rose ")
	return remarks
}

func largest(ratios []float64) string {
	if len(ratios) == 1 {
		return "by " + percent(ratios[0])
	}
	return "by up to " + percent(slices.Max(ratios))
}
