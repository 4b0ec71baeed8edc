package report

import (
	"math"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// Noteworthy reports whether a diff holds anything that a reviewer should be told.
func Noteworthy(d *result.Diff) bool {
	return len(d.Graphs)+len(d.NewFindings)+len(d.Config)+len(d.Failures)+len(d.Breaks)+len(d.Notices) > 0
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
	for i := range d.Cautions {
		v.gated[d.Cautions[i].GraphID()] = notice
	}
	for i := range d.Failures {
		failure := &d.Failures[i]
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
	case len(d.Graphs) == 0 && len(d.Repriced) == 0:
		v.title = "passed, no budget changes"
	default:
		v.title = "passed"
	}
	v.details = slices.Concat(v.details, addedAndRemoved(d), newPrices(d), remarks, findings)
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
	if notable(tokens) || notable(cost) || len(raisedNodeBudgets(g)) > 0 || costLost(g) || newAndUnbounded(g) ||
		g.Status == result.Broken || g.Head != nil && g.Head.OverBudget() {
		return notice
	}
	return fine
}

// tripped counts the failures of a gate that are waived, or those that are not.
func tripped(d *result.Diff, gate result.Gate, waived bool) (count int) {
	for i := range d.Failures {
		if failure := &d.Failures[i]; failure.Gate == gate && failure.Waived == waived {
			count++
		}
	}
	return count
}

func failsOnFindings(d *result.Diff) bool { return tripped(d, result.GateFindings, false) > 0 }

// remarksOn returns the changes that trip no gate but are worth a place in the headline.
func remarksOn(d *result.Diff) []string {
	var unpriced, unbounded int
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
		for _, place := range raisedNodeBudgets(g) {
			raisedNodes[place] = true
		}
		if newAndUnbounded(g) && !g.Head.HasBudget && tripped(d, result.GateUnbounded, false) == 0 { // with a budget, it is over it
			unbounded++
		}
		if costLost(g) {
			unpriced++
		}
	}
	remarks := cautions(d)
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
	if len(d.Breaks) > 0 {
		remarks = append(remarks, diag.Plural(len(d.Breaks), "change")+" to inputs, outputs, routing or memory")
	}
	if len(d.Unmeasured) > 0 {
		remarks = append(remarks, diag.Plural(len(d.Unmeasured), "file")+" not estimated")
	}
	return remarks
}

// cautions names what would need an approval if there were approvers.
func cautions(d *result.Diff) (parts []string) {
	count, gains := map[result.Gate]int{}, map[string]*result.Failure{}
	for i := range d.Cautions {
		f := &d.Cautions[i]
		if count[f.Gate]++; f.Gate == result.GateWritingTool {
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
	return parts
}

func largest(ratios []float64) string {
	if len(ratios) == 1 {
		return "by " + percent(ratios[0])
	}
	return "by up to " + percent(slices.Max(ratios))
}

// notable reports whether growth is 10% or more, allowing for the rounding in dollars.
func notable(growth float64) bool { return growth >= 0.1-1e-12 }

// growth returns how much a pipeline grew, as a ratio, in the worst case or, if only that is notable, in the
// best. It is zero for a called graph, and if a figure is missing or unbounded.
func growth(g *result.GraphChange) (tokens, cost float64) {
	if g.Base == nil || g.Head == nil || g.Called || g.WasCalled {
		return 0, 0
	}
	ratio := func(before, after float64) float64 {
		if before == 0 || math.IsInf(before, 0) || math.IsInf(after, 0) {
			return 0
		}
		return (after - before) / before
	}
	either := func(worst, best float64) float64 {
		if notable(best) && !notable(worst) {
			return best
		}
		return worst
	}
	tokens = either(ratio(g.Base.Worst.Float(), g.Head.Worst.Float()), ratio(g.Base.Best.Float(), g.Head.Best.Float()))
	if was, is := g.Base.Priced, g.Head.Priced; was.Missing == is.Missing {
		cost = either(ratio(float64(was.Worst), float64(is.Worst)), ratio(float64(was.Best), float64(is.Best)))
	}
	return tokens, cost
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
