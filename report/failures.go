package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
)

// budgetGates describes the budget gates, in the order of the headline. Those with one state count together.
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

// loosensUsage reports whether it is the usage file that weakens the gate. That takes no edit to
// any setting: renaming a pipeline is enough.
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

// failureMessages returns the messages of those among some of d's failures that are waived, or that are
// not. Pipelines that were judged together share one, and a name that is not unique gets its file.
func failureMessages(d *result.Diff, failures []result.Failure, waived bool) (messages []string) {
	named, told := countNames(d.Graphs), map[string]bool{}
	for i := range failures {
		f := &failures[i]
		if f.Waived != waived {
			continue
		}
		message := FailureMessage(f)
		if named[f.Graph] > 1 && len(f.Added) == 0 {
			message += " (`" + f.File + "`)"
		}
		if !told[message] {
			messages, told[message] = append(messages, message), true
		}
	}
	return messages
}

// cautionMessages returns those of the cautions that no cause tells of already. A graph or a node
// that is on both sides has a cause for its raised budget or its new tool.
func cautionMessages(d *result.Diff) []string {
	graphs := map[result.GraphID]*result.GraphChange{}
	for i := range d.Graphs {
		graphs[d.Graphs[i].ID()] = &d.Graphs[i]
	}
	return failureMessages(d, slices.DeleteFunc(slices.Clone(d.Cautions), func(f result.Failure) bool {
		g := graphs[f.GraphID()]
		return g != nil && g.Base != nil && (f.Gate == result.GateRaisedBudget && g.Base.Budget != g.Head.Budget ||
			slices.ContainsFunc(g.Nodes, func(n result.NodeChange) bool { return n.Name == f.Node && n.Base != nil }))
	}), false)
}

// FailureMessage says why a gate failed. Names stand in `backticks`.
func FailureMessage(f *result.Failure) string {
	switch {
	case loosensUsage(f):
		return "the gate on dollars a month gets weaker: " + f.Subject
	case f.Gate == result.GateLoosened && f.Graph == "":
		return "the configuration is looser: " + f.Subject
	case f.Node != "" && f.Graph == "":
		return "`" + f.Node + "` is declared with `" + f.Uses + "`" + useLimit(f)
	case f.Node != "" && f.Gate != result.GateWritingTool:
		return "`" + f.Graph + "` runs `" + f.Node + "` with `" + f.Uses + "`" + useLimit(f)
	case len(f.Added) > 0:
		return someNames(f.Added) + ", in place of " + someNames(f.Removed) + ", " + graphFailure(f)
	case f.Gate != result.GateFindings:
		return "`" + f.Graph + "` " + graphFailure(f)
	}
	var counts []string
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		if f.Findings[severity] > 0 {
			counts = append(counts, diag.Plural(f.Findings[severity], "new "+severity.String()))
		}
	}
	return "the change brings " + strings.Join(counts, " and ")
}

// useLimit names the setting that forbids a node's model or tool.
func useLimit(f *result.Failure) string {
	switch f.Gate {
	case result.GateWritingTool:
		return ""
	case result.GateCostIncrease, result.GateCostLimit:
		return fmt.Sprintf(", which has no price at the base; `%s` is %s", f.Gate, f.Limit)
	}
	return fmt.Sprintf("; `%s` is `%s`", f.Gate, f.Limit)
}

func graphFailure(f *result.Failure) string {
	base, head := &f.Base, &f.Head
	switch f.Gate {
	case result.GateLostBudget:
		return fmt.Sprintf("lost its budget of %s tokens", base.Budget)
	case result.GateUnbounded:
		if base.Worst == 0 {
			return "is new, and has an unbounded worst case"
		}
		return fmt.Sprintf("is now unbounded; its worst case was %s tokens", base.Worst)
	case result.GateOverBudget:
		if !head.Worst.Bounded() {
			return fmt.Sprintf("is unbounded, so over its budget of %s tokens", head.Budget)
		}
		over := fmt.Sprintf("is %s tokens over its budget of %s", head.Excess(), head.Budget)
		if base.OverBudget() {
			over += fmt.Sprintf(", up from %s over", base.Excess())
		}
		return over
	case result.GateIncrease:
		before, after, where := base.Worst, head.Worst, ""
		if f.BestCase {
			before, after, where = base.Best, head.Best, " in the best case"
		}
		return fmt.Sprintf("grew by %s tokens%s, from %s; `max-increase` is %s", after-before, where, before, f.Limit)
	case result.GateCostIncrease:
		return costIncrease(f) + "; `max-cost-increase` is " + f.Limit
	case result.GateMonthlyIncrease:
		if f.NoRuns {
			return copyIncrease(f) + "; `max-monthly-increase` is " + f.Limit
		}
		return monthlyIncrease(f) + "; `max-monthly-increase` is " + f.Limit
	case result.GateBudgetLimit:
		if !head.HasBudget {
			return "declares no budget; `limits.budget` is " + f.Limit
		}
		return fmt.Sprintf("has a budget of %s tokens; `limits.budget` is %s", head.Budget, f.Limit)
	case result.GateCostLimit:
		return costPastLimit(f) + "; `limits.cost` is " + f.Limit
	case result.GateRaisedBudget:
		return fmt.Sprintf("raises its budget from %s to %s tokens", budgetOrNone(base), head.Budget)
	case result.GateWritingTool:
		return fmt.Sprintf("gives `%s` the tool `%s`", f.Node, f.Uses)
	case result.GateLoosened:
		return "moves to a file where " + f.Subject
	}
	return "can no longer be estimated"
}

// copyIncrease says what a new pipeline with no run count could add, by replacing the one whose nodes it has.
func copyIncrease(f *result.Failure) string {
	rise := monthlyMoney(f.Cost) + " a month more"
	if f.Head.Priced.Missing > 0 || !f.Cost.Finite() {
		rise = "an unknown amount"
	}
	return "has no `runs-per-month`, and would cost " + rise + " if it took over the runs of `" + f.Removed[0] + "`, with which it shares a node"
}

func budgetOrNone(f *result.Figures) string {
	if !f.HasBudget {
		return "the default"
	}
	return f.Budget.String()
}

func costIncrease(f *result.Failure) string {
	was, is := f.Base.Priced, f.Head.Priced
	before, after, where := was.Worst, is.Worst, ""
	if f.BestCase {
		before, after, where = was.Best, is.Best, " in the best case"
	}
	if is.Missing > 0 {
		where += ", counting the models that have a price"
	}
	return fmt.Sprintf("went from $%.4f to $%.4f a run%s", before, after, where)
}

func costPastLimit(f *result.Failure) string {
	switch {
	case !f.Cost.Finite():
		return "has an unbounded cost"
	case f.Head.Tools:
		return fmt.Sprintf("can use tools, and its whole budget can cost $%.4f", f.Cost)
	}
	return fmt.Sprintf("can cost $%.4f a run", f.Cost)
}

// someNames lists the first few names in backticks, and counts the rest.
func someNames(names []string) string {
	const few = 3
	if len(names) > few {
		return "`" + strings.Join(names[:few], "`, `") + "` and " + diag.Thousands(int64(len(names)-few)) + " more"
	}
	return someOf(mapped(names, func(name *string) string { return "`" + *name + "`" }), few)
}
