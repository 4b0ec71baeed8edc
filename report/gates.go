package report

// This file names the gates that failed, for the headline, and says how to pass them.

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
)

// budgetGates describes the budget gates, in the order of the headline. Neighbours with the same state
// are counted together, as in "2 pipelines outside the limits".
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
	{result.GateMonthlyIncrease, "past the limit on dollars a month", "keep the dollars a month within `max-monthly-increase`"},
	{result.GateBudgetLimit, "outside the limits", "declare a budget within `limits.budget`"},
	{result.GateCostLimit, "outside the limits", "keep the cost within `limits.cost`"},
	{result.GateModelLimit, "outside the limits", "use a model in `limits.models`"},
	{result.GateToolLimit, "outside the limits", "use only tools in `limits.tools`"},
	{result.GateRaisedBudget, "with a raised budget", "leave the budget as it was"},
	{result.GateWritingTool, "with a new shell or writing tool", "take the new tool away"},
	{result.GateLoosened, looser, "keep the settings as strict as they were"},
}

const looser, weakerMonthly = "looser settings", "a weaker gate on dollars a month"

// loosensUsage reports whether the gate is weakened through the usage file, and not the configuration.
// That can happen with no edit to the file, as when a pipeline is renamed and its entry is not.
func loosensUsage(f *result.Failure) bool {
	return f.Gate == result.GateLoosened && f.File == config.UsageFileName
}

// remedy says what mends a failure, where the usual words for its gate would mislead.
func remedy(d *result.Diff, f *result.Failure, usual string) string {
	switch {
	case f.Gate == result.GateOverBudget && len(d.Approvers) > 0: // raising the budget would fail too
		return "lower the worst case"
	case f.NoRuns:
		return "give the pipeline an entry with `runs-per-month` in `" + config.UsageFileName + "`, or rename its old one"
	case loosensUsage(f):
		return "keep the pipeline's dollars a month in `" + config.UsageFileName + "` as high as they were"
	}
	return usual
}

// trippedGates describes the budget gates that are waived, or those that are not. The nodes that no
// graph runs come last.
func trippedGates(d *result.Diff, waived bool) []string {
	var parts, ofNodes []string
	weakens := false
	graphs, nodes := map[result.GraphID]bool{}, map[[2]string]bool{}
	for i, g := range budgetGates {
		for k := range d.Failures {
			switch f := &d.Failures[k]; {
			case f.Gate != g.gate || f.Waived != waived:
			case loosensUsage(f):
				weakens = true
			case f.Graph == "" && f.Node != "":
				nodes[[2]string{f.File, f.Node}] = true
			default:
				graphs[f.GraphID()] = true
			}
		}
		if i+1 < len(budgetGates) && budgetGates[i+1].state == g.state {
			continue
		}
		switch count := len(graphs); {
		case count == 0:
		case g.state == looser:
			parts = append(parts, looser)
		case len(parts) == 0:
			parts = append(parts, diag.Plural(count, "pipeline")+" "+g.state)
		default:
			parts = append(parts, diag.Thousands(int64(count))+" "+g.state)
		}
		if len(nodes) > 0 {
			ofNodes = append(ofNodes, diag.Plural(len(nodes), "node")+" "+g.state)
		}
		clear(graphs)
		clear(nodes)
	}
	if weakens {
		parts = append(parts, weakerMonthly)
	}
	return append(parts, ofNodes...)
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

// remedies says how to get past a failed gate. label, if not empty, approves budget gates.
// approver, if not empty, is who must put it on.
func remedies(d *result.Diff, label, approver string) string {
	var steps []string
	if failsOnFindings(d) && d.Base == "" {
		steps = append(steps, "fix the findings")
	} else if failsOnFindings(d) {
		steps = append(steps, "fix the findings that this change brings")
	}
	waivable := false
	for _, g := range budgetGates {
		causedByFindings := g.gate == result.GateLostFigures && failsOnFindings(d) // fixing the findings mends this too
		for i := range d.Failures {
			if f := &d.Failures[i]; f.Gate == g.gate && !f.Waived {
				waivable = true
				if step := remedy(d, f, g.remedy); !causedByFindings && !slices.Contains(steps, step) {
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
