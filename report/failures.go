package report

import (
	"fmt"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// FailureMessage says why a gate failed. Names stand in `backticks`.
func FailureMessage(f *result.Failure) string {
	if f.Gate != result.GateFindings {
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

func graphFailure(f *result.Failure) string {
	base, head := &f.Base, &f.Head
	switch f.Gate {
	case result.GateLostBudget:
		return fmt.Sprintf("lost its budget of %s tokens", base.Budget)
	case result.GateUnbounded:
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
		return fmt.Sprintf("grew by %s tokens, from %s; `max-increase` is %s", head.Worst-base.Worst, base.Worst, f.Limit)
	case result.GateCostIncrease:
		if head.WorstUSD.Unknown() {
			return "now uses a model that has no price at the base; `max-cost-increase` is " + f.Limit
		}
		return fmt.Sprintf("costs $%.4f a run, up from $%.4f; `max-cost-increase` is %s", head.WorstUSD, base.WorstUSD, f.Limit)
	}
	return "can no longer be estimated"
}
