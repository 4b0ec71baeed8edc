package report

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// Noteworthy reports whether a diff holds anything that a reviewer should be told.
func Noteworthy(d *result.Diff) bool {
	return len(d.Graphs)+len(d.NewFindings)+len(d.Config)+len(d.Failures)+len(d.Notices) > 0
}

// A mood is how a reviewer should take a change, or one graph's part in it.
type mood uint8

const (
	fine      mood = iota
	worthNote      // it passes, but deserves a look
	approved
	failed
)

// A verdict is the gate's judgement of a diff, in words.
type verdict struct {
	mood    mood
	title   string   // such as "1 pipeline over budget"
	details []string // the totals, and what else the headline must say
	gated   map[graphKey]mood
}

type graphKey struct{ file, name string }

func judge(d *result.Diff) *verdict {
	v := &verdict{details: totals(d), gated: map[graphKey]mood{}}
	for _, failure := range d.Failures {
		key, outcome := graphKey{failure.File, failure.Graph}, failed
		if failure.Waived {
			outcome = approved
		}
		v.gated[key] = max(v.gated[key], outcome)
	}
	remarks := remarksOn(d)
	waived := trippedGates(d, true)
	switch {
	case !d.Passed():
		v.mood, v.title = failed, trippedGates(d, false)
		if waived != "" {
			remarks = append(remarks, "approved: "+waived)
		}
	case waived != "":
		v.mood, v.title = approved, "approved, with "+waived
	case len(remarks) > 0:
		v.mood, v.title, remarks = worthNote, "passed, but "+someOf(remarks, len(remarks)), nil
	case d.Base == "":
		v.title = "passed, with no baseline to compare with"
	case len(d.Graphs) == 0:
		v.title = "passed, no budget changes"
	default:
		v.title = "passed"
	}
	v.details = append(v.details, remarks...)
	if len(d.NewFindings) > 0 && !failsOnFindings(d) {
		v.details = append(v.details, countFindings(d.NewFindings, "new "))
	}
	if len(d.Config) > 0 {
		v.details = append(v.details, "configuration changed")
	}
	if v.mood == failed && d.ReportOnly {
		v.details = append(v.details, "report only")
	}
	return v
}

// detail returns what follows the title in the headline.
func (v *verdict) detail() string {
	if len(v.details) == 0 {
		return ""
	}
	return " · " + strings.Join(v.details, " · ")
}

func (v *verdict) moodOf(g *result.GraphChange) mood {
	if gated := v.gated[graphKey{g.File, g.Name}]; gated != fine {
		return gated
	}
	tokens, cost := growth(g)
	if notable(tokens) || notable(cost) || budgetRaised(g) || costLost(g) ||
		g.Status == result.Broken || g.Head != nil && g.Head.OverBudget() {
		return worthNote
	}
	return fine
}

func totals(d *result.Diff) []string {
	var parts []string
	if d.WorstDelta != 0 {
		parts = append(parts, "worst case "+signed(d.WorstDelta)+" tokens"+relative(d.WorstDelta, d.WorstBefore))
	}
	// Less than this would print as nothing, and is often only rounding.
	if d.CostDelta.Finite() && max(d.CostDelta, -d.CostDelta) >= leastMoney {
		parts = append(parts, signedMoney(d.CostDelta)+" a run")
	}
	return parts
}

// trippedGates counts the failures that are waived, or those that are not, gate by gate.
func trippedGates(d *result.Diff, waived bool) string {
	var gates []result.Gate
	counts := map[result.Gate]int{}
	for _, failure := range d.Failures {
		if failure.Waived == waived {
			if counts[failure.Gate]++; counts[failure.Gate] == 1 {
				gates = append(gates, failure.Gate)
			}
		}
	}
	parts := make([]string, len(gates))
	for i, gate := range gates {
		if gate == result.GateFindings {
			parts[i] = countFindings(d.NewFindings, "new ")
		} else {
			parts[i] = diag.Plural(counts[gate], "pipeline") + " " + gateWords(gate)
		}
	}
	return strings.Join(parts, ", ")
}

func gateWords(gate result.Gate) string {
	switch gate {
	case result.GateOverBudget:
		return "over budget"
	case result.GateLostBudget:
		return "left without a budget"
	case result.GateLostFigures:
		return "broken"
	case result.GateUnbounded:
		return "unbounded"
	case result.GateIncrease:
		return "past the limit on growth"
	case result.GateCostIncrease:
		return "past the limit on cost growth"
	}
	return "failing " + string(gate)
}

func failsOnFindings(d *result.Diff) bool {
	return slices.ContainsFunc(d.Failures, func(f result.Failure) bool { return f.Gate == result.GateFindings })
}

func failsOnBudget(d *result.Diff) bool {
	return slices.ContainsFunc(d.Failures, func(f result.Failure) bool { return f.Gate != result.GateFindings && !f.Waived })
}

// remarksOn returns what no gate stops but the headline says all the same.
func remarksOn(d *result.Diff) []string {
	var raised, unpriced int
	var grown, dearer []float64
	for i := range d.Graphs {
		g := &d.Graphs[i]
		tokens, cost := growth(g)
		if notable(tokens) {
			grown = append(grown, tokens)
		}
		// Cost that merely follows the tokens is no news.
		if notable(cost) && (!notable(tokens) || cost > 2*tokens) {
			dearer = append(dearer, cost)
		}
		if budgetRaised(g) {
			raised++
		}
		if costLost(g) {
			unpriced++
		}
	}
	var remarks []string
	if raised > 0 {
		remarks = append(remarks, diag.Plural(raised, "budget")+" raised")
	}
	// Beside a tripped gate, the total already tells a lone pipeline's growth.
	if len(grown) > 0 && (len(d.Graphs) > 1 || len(d.Failures) == 0) {
		remarks = append(remarks, diag.Plural(len(grown), "pipeline")+" grew "+largest(grown))
	}
	if len(dearer) > 0 {
		remarks = append(remarks, "the cost of "+diag.Plural(len(dearer), "pipeline")+" rose "+largest(dearer))
	}
	if unpriced > 0 {
		remarks = append(remarks, "the cost of "+diag.Plural(unpriced, "pipeline")+" became unknown")
	}
	return remarks
}

func largest(ratios []float64) string {
	if len(ratios) == 1 {
		return "by " + percent(ratios[0])
	}
	return "by up to " + percent(slices.Max(ratios))
}

// notable reports whether growth is 10% or more, allowing for the rounding in dollars.
func notable(growth float64) bool { return growth >= 0.1-1e-12 }

// growth returns by what part of itself a graph grew; zero where that has no answer.
func growth(g *result.GraphChange) (tokens, cost float64) {
	if g.Base == nil || g.Head == nil {
		return 0, 0
	}
	if delta, known := g.Delta(); known && g.Base.Worst > 0 {
		tokens = float64(delta) / float64(g.Base.Worst)
	}
	if before, after := g.Base.WorstUSD, g.Head.WorstUSD; before.Finite() && after.Finite() && before > 0 {
		cost = float64((after - before) / before)
	}
	return tokens, cost
}

func budgetRaised(g *result.GraphChange) bool {
	return g.Base != nil && g.Head != nil && g.Base.HasBudget && g.Head.HasBudget && g.Head.Budget > g.Base.Budget
}

func costLost(g *result.GraphChange) bool {
	return g.Base != nil && g.Head != nil && !g.Base.WorstUSD.Unknown() && g.Head.WorstUSD.Unknown()
}

// remedies says how to get past a failed gate. label, if not empty, approves budget gates.
func remedies(d *result.Diff, label string) string {
	var steps []string
	tripped := func(gates ...result.Gate) bool {
		return slices.ContainsFunc(d.Failures, func(f result.Failure) bool { return !f.Waived && slices.Contains(gates, f.Gate) })
	}
	for _, remedy := range []struct {
		gates []result.Gate
		step  string
	}{
		{[]result.Gate{result.GateFindings, result.GateLostFigures}, "fix the findings that this change brings"},
		{[]result.Gate{result.GateOverBudget}, "lower the worst case, or raise `budget:` on the graph"},
		{[]result.Gate{result.GateLostBudget}, "give the graph its `budget:` back"},
		{[]result.Gate{result.GateUnbounded}, "bound each loop with a realistic `max_iterations`"},
		{[]result.Gate{result.GateIncrease, result.GateCostIncrease}, "keep the growth within the limit"},
	} {
		if tripped(remedy.gates...) {
			steps = append(steps, remedy.step)
		}
	}
	text := strings.Join(steps, "; ") + "."
	if label != "" && failsOnBudget(d) {
		text += " To accept these figures as they are, add the label `" + label + "`."
		if failsOnFindings(d) {
			text += " It never waives findings."
		}
	}
	return text
}
