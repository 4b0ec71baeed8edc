package report

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// Noteworthy reports whether a diff holds anything that a reviewer should be told.
func Noteworthy(d *result.Diff) bool {
	return len(d.Graphs)+len(d.NewFindings)+len(d.Config)+len(d.Failures)+len(d.Cautions)+len(d.Breaks)+len(d.Notices) > 0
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
	failsFindings := failsOnFindings(d)
	for i := range d.Graphs {
		if g := &d.Graphs[i]; failsFindings && g.Status == result.Broken && g.Base == nil { // a new graph with an error
			v.gated[g.ID()] = failed
		}
	}
	age := "new "
	if d.Base == "" { // then nothing is known to be new
		age = ""
	}
	remarks, findings := remarksOn(d), severityCounts(d.NewFindings, age)
	if d.Passed() && slices.ContainsFunc(d.NewFindings, func(f result.Finding) bool { return f.Severity == diag.Error }) {
		remarks, findings = append(remarks, findings[0]), findings[1:] // let through by `fail-on: never`
	}
	waived := strings.Join(trippedGates(d, true), ", ")
	switch {
	case !d.Passed():
		reasons := trippedGates(d, false)
		if failsFindings && len(findings) > 0 {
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
	if monthly := monthlyTotal(d); monthly != "" {
		v.title = monthly + " · " + v.title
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
	if growthOf(g).any(notable) || len(raisedNodeBudgets(g)) > 0 || costLost(g) || newAndUnbounded(g) ||
		g.Status == result.Broken || g.Head != nil && g.Head.OverBudget() {
		return notice
	}
	return fine
}

// tripped counts the failures of a gate, waived or not.
func tripped(d *result.Diff, gate result.Gate) (count int) {
	for i := range d.Failures {
		if d.Failures[i].Gate == gate {
			count++
		}
	}
	return count
}

func failsOnFindings(d *result.Diff) bool { return tripped(d, result.GateFindings) > 0 }

// remarksOn returns the changes that trip no gate but are worth a place in the headline.
func remarksOn(d *result.Diff) []string {
	remarks := slices.Concat(cautions(d), breakRemarks(d))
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

// cautions names what would need an approval if there were approvers.
func cautions(d *result.Diff) (parts []string) {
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

// remedies says how to get past a failed gate. label, if not empty, approves budget gates.
// approver, if not empty, is who must put it on.
func remedies(d *result.Diff, label, approver string) string {
	var steps []string
	if failsOnFindings(d) {
		steps = append(steps, "fix the findings that this change brings")
	}
	waivable := false
	for _, g := range budgetGates {
		ofFindings := g.gate == result.GateLostFigures && failsOnFindings(d) // which are then the cause
		for i := range d.Failures {
			if f := &d.Failures[i]; f.Gate == g.gate && !f.Waived {
				waivable = true
				if step := remedy(d, f, g.remedy); !ofFindings && !slices.Contains(steps, step) {
					steps = append(steps, step)
				}
			}
		}
	}
	text := strings.Join(steps, "; ") + "."
	switch {
	case !waivable || label == "" && len(d.Approvers) == 0:
		return text
	case label == "":
		text += " If the figures are intended, one of the `approvers` can accept them with a label on the pull request."
	default:
		if approver != "" {
			approver += " must "
		}
		what := "these figures as they are"
		if len(d.Graphs) == 0 {
			what = "the change as it is"
		}
		text += " To accept " + what + ", " + approver + "add the label `" + label + "`."
	}
	if failsOnFindings(d) {
		text += " It never waives findings."
	}
	return text
}
