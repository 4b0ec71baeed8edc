package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// failureMessages describes either the waived failures or the others. Pipelines that were judged
// together share one message, and a name that is not unique gets its file.
func failureMessages(d *result.Diff, failures []result.Failure, waived bool) (messages []string) {
	named, told := countNames(d.Graphs), map[string]bool{}
	for i := range failures {
		f := &failures[i]
		if f.Waived != waived {
			continue
		}
		message := FailureMessage(d, f)
		if named[f.Graph] > 1 && len(f.Added) == 0 {
			message += " (`" + f.File + "`)"
		}
		if !told[message] {
			messages, told[message] = append(messages, message), true
		}
	}
	return messages
}

// cautionMessages describes the cautions that are not listed under "Why" already, as a raised budget
// or a new tool is if its graph or node is on both sides.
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

// FailureMessage says why one of a diff's gates failed. Names stand in `backticks`.
func FailureMessage(d *result.Diff, f *result.Failure) string {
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
	subject, adjective := "the change brings ", "new "
	if d.Base == "" { // no finding is known to be new
		subject, adjective = "the files have ", ""
	}
	var counts []string
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		if f.Findings[severity] > 0 {
			counts = append(counts, diag.Plural(f.Findings[severity], adjective+severity.String()))
		}
	}
	return subject + strings.Join(counts, " and ")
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

// monthlyIncrease says how a graph passed max-monthly-increase.
func monthlyIncrease(f *result.Failure) string {
	before, _ := f.Base.MonthlyUSD()
	switch after, _ := f.Head.MonthlyUSD(); {
	case f.Head.Expected.LostPrice:
		return "came to use a model that has no price at the base"
	case !f.Cost.Finite():
		return "has no bound on its dollars a month"
	case after.Unknown():
		return "is in a rise of " + monthlyMoney(f.Cost) + " a month, counting the models that have a price"
	case monthlyMoney(f.Head.GatedMonthlyUSD()-before) != monthlyMoney(f.Cost):
		return "is one of several pipelines that together cost " + monthlyMoney(f.Cost) + " a month more"
	case f.Head.GatedMonthlyUSD() > after:
		return "costs " + monthlyMoney(f.Cost) + " a month more, up from " + monthlyMoney(before) + ", if its lower limits do not make its runs smaller"
	}
	return "costs " + monthlyMoney(f.Cost) + " a month more, up from " + monthlyMoney(before)
}
