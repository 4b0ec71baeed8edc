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
	remarks, findings := remarksOn(d), newFindingCounts(d)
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
	v.details = slices.Concat(v.details, addedAndRemoved(d), newPrices(d), newUsage(d), remarks, findings)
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
