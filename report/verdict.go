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

// A level says how much attention a change, or one graph in it, needs from a reviewer.
type level uint8

const (
	fine   level = iota
	notice       // it passes, but deserves a look
	approved
	failed
)

// A verdict is the gate's judgement of a diff, in words.
type verdict struct {
	level   level
	title   string   // such as "1 pipeline over budget"
	details []string // the totals, and what else the headline must say
	gated   map[result.GraphID]level
}

func judge(d *result.Diff) *verdict {
	v := &verdict{details: totals(d), gated: map[result.GraphID]level{}}
	for _, failure := range d.Failures {
		key, outcome := failure.GraphID(), failed
		if failure.Waived {
			outcome = approved
		}
		v.gated[key] = max(v.gated[key], outcome)
	}
	remarks, findings := remarksOn(d), severityCounts(d.NewFindings, "new ")
	if d.Passed() && slices.ContainsFunc(d.NewFindings, func(f result.Finding) bool { return f.Severity == diag.Error }) {
		remarks, findings = append(remarks, findings[0]), findings[1:] // let through by `fail-on: never`
	}
	waived := strings.Join(trippedGates(d, true), ", ")
	switch {
	case !d.Passed():
		reasons := trippedGates(d, false)
		if failsOnFindings(d) && len(findings) > 0 {
			reasons, findings = append(reasons, findings[0]), findings[1:]
		}
		v.level, v.title = failed, strings.Join(reasons, ", ")
		if waived != "" {
			remarks = append(remarks, approvedBy(d)+": "+waived)
		}
	case waived != "":
		v.level, v.title = approved, approvedBy(d)+", with "+waived
	case len(remarks) > 0:
		v.level, v.title, remarks = notice, "passed, but "+someOf(remarks, len(remarks)), nil
	case d.Base == "":
		v.title = "passed, with no baseline to compare with"
	case len(d.Graphs) == 0:
		v.title = "passed, no budget changes"
	default:
		v.title = "passed"
	}
	v.details = slices.Concat(v.details, addedAndRemoved(d), remarks, findings)
	if len(d.Config) > 0 {
		v.details = append(v.details, "configuration changed")
	}
	if v.level == failed && d.ReportOnly {
		v.details = append(v.details, "report only")
	}
	return v
}

func approvedBy(d *result.Diff) string {
	if len(d.ApprovedBy) == 0 {
		return "approved"
	}
	return "approved by `" + strings.Join(d.ApprovedBy, "` and `") + "`"
}

// detail returns what follows the title in the headline.
func (v *verdict) detail() string {
	if len(v.details) == 0 {
		return ""
	}
	return " · " + strings.Join(v.details, " · ")
}

func (v *verdict) levelOf(g *result.GraphChange) level {
	if gated := v.gated[g.ID()]; gated != fine {
		return gated
	}
	tokens, cost := growth(g)
	if notable(tokens) || notable(cost) || budgetRaised(g) || len(raisedNodeBudgets(g)) > 0 || costLost(g) || newAndUnbounded(g) ||
		g.Status == result.Broken || g.Head != nil && g.Head.OverBudget() {
		return notice
	}
	return fine
}

// budgetGates describes each budget gate, in the order of the headline.
var budgetGates = [...]struct {
	gate          result.Gate
	state, remedy string
}{
	{result.GateOverBudget, "over budget", "lower the worst case, or raise `budget:` on the graph"},
	{result.GateUnbounded, "unbounded", "bound each loop with a realistic `max_iterations`"},
	{result.GateLostFigures, "broken", "mend what keeps the pipeline from being estimated"},
	{result.GateLostBudget, "left without a budget", "give the graph its `budget:` back"},
	{result.GateIncrease, "past the limit on growth", "keep the growth within `max-increase`"},
	{result.GateCostIncrease, "past the limit on cost growth", "keep the cost within `max-cost-increase`"},
}

// tripped counts the failures of a gate that are waived, or those that are not.
func tripped(d *result.Diff, gate result.Gate, waived bool) (count int) {
	for _, failure := range d.Failures {
		if failure.Gate == gate && failure.Waived == waived {
			count++
		}
	}
	return count
}

// trippedGates describes the budget gates that are waived, or those that are not.
func trippedGates(d *result.Diff, waived bool) (parts []string) {
	for _, g := range budgetGates {
		switch count := tripped(d, g.gate, waived); {
		case count > 0 && len(parts) == 0:
			parts = append(parts, diag.Plural(count, "pipeline")+" "+g.state)
		case count > 0:
			parts = append(parts, diag.Thousands(int64(count))+" "+g.state)
		}
	}
	return parts
}

func failsOnFindings(d *result.Diff) bool { return tripped(d, result.GateFindings, false) > 0 }

// remarksOn returns the changes that trip no gate but are worth a place in the headline.
func remarksOn(d *result.Diff) []string {
	var raised, unpriced, unbounded int
	var grown, dearer []float64
	raisedNodes := map[result.Place]bool{}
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
		for _, place := range raisedNodeBudgets(g) {
			raisedNodes[place] = true
		}
		if newAndUnbounded(g) && !g.Head.HasBudget { // with one, it is over it
			unbounded++
		}
		if costLost(g) {
			unpriced++
		}
	}
	var remarks []string
	if raised > 0 {
		remarks = append(remarks, diag.Plural(raised, "budget")+" raised")
	}
	if len(raisedNodes) > 0 {
		remarks = append(remarks, diag.Plural(len(raisedNodes), "node budget")+" raised")
	}
	// Growth is not repeated if the title names it, or if the totals are those of one failing pipeline.
	limited := tripped(d, result.GateIncrease, false) + tripped(d, result.GateIncrease, true)
	if len(grown) > limited && (len(d.Graphs) > 1 || len(d.Failures) == 0) {
		remarks = append(remarks, diag.Plural(len(grown), "pipeline")+" grew "+largest(grown))
	}
	if len(dearer) > 0 {
		remarks = append(remarks, "the cost of "+diag.Plural(len(dearer), "pipeline")+" rose "+largest(dearer))
	}
	if unpriced > 0 {
		remarks = append(remarks, "the cost of "+diag.Plural(unpriced, "pipeline")+" became unknown")
	}
	if unbounded > 0 {
		remarks = append(remarks, diag.Plural(unbounded, "new pipeline")+" unbounded")
	}
	if len(d.Unmeasured) > 0 {
		remarks = append(remarks, diag.Plural(len(d.Unmeasured), "file")+" not estimated")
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

// growth returns how much a graph grew, as a ratio. It is zero if a figure is missing or unbounded.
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

// remedies says how to get past a failed gate. label, if not empty, approves budget gates.
// approver, if not empty, is who must put it on.
func remedies(d *result.Diff, label, approver string) string {
	var steps []string
	if failsOnFindings(d) {
		steps = append(steps, "fix the findings that this change brings")
	}
	waivable := false
	for _, g := range budgetGates {
		if tripped(d, g.gate, false) > 0 {
			waivable = true
			if g.gate != result.GateLostFigures || !failsOnFindings(d) { // else the findings are the cause
				steps = append(steps, g.remedy)
			}
		}
	}
	text := strings.Join(steps, "; ") + "."
	if label != "" && waivable {
		if approver != "" {
			approver += " must "
		}
		text += " To accept these figures as they are, " + approver + "add the label `" + label + "`."
		if failsOnFindings(d) {
			text += " It never waives findings."
		}
	}
	return text
}
