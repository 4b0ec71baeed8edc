package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
)

// A Gate decides whether a change passes.
type Gate struct {
	// Base is the base's configuration, which gives the budget gates their thresholds and files.
	// Without it they do not run.
	Base   *config.Config
	Limits config.Budget // these override the configuration
	FailOn config.FailOn
}

// Judge fills in a diff's failures and totals, and puts its graphs in order, the gravest first.
func (gate Gate) Judge(d *result.Diff) {
	failures := map[*result.GraphChange][]result.Failure{}
	graphs := pointers(d.Graphs)
	for _, g := range graphs {
		failures[g] = gate.budgetFailures(g)
	}
	slices.SortFunc(graphs, func(a, b *result.GraphChange) int {
		return cmp.Or(
			cmp.Compare(min(len(failures[b]), 1), min(len(failures[a]), 1)),
			cmp.Compare(growth(b), growth(a)),
			cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name),
		)
	})
	d.Graphs = make([]result.GraphChange, len(graphs))
	for i, g := range graphs {
		d.Graphs[i] = *g
		d.Failures = append(d.Failures, failures[g]...)
	}
	d.Failures = append(d.Failures, gate.findingFailures(d.NewFindings)...)
	addUp(d)
}

// growth ranks a graph by how much it can newly spend.
func growth(g *result.GraphChange) budget.Tokens {
	delta, known := g.Delta()
	if !known && g.Head != nil && !g.Head.Worst.Bounded() && (g.Base == nil || g.Base.Worst.Bounded()) {
		return budget.Unbounded
	}
	return delta
}

func (gate Gate) budgetFailures(g *result.GraphChange) (failures []result.Failure) {
	// A graph answers to the settings of where it was, so that moving it loosens nothing.
	file := g.File
	if gate.Base != nil && g.OldFile != "" && gate.Base.Includes(g.OldFile) {
		file = g.OldFile
	}
	if gate.Base == nil || !gate.Base.Includes(file) || g.Status == result.Removed {
		return nil
	}
	fail := func(tripped result.Gate, format string, args ...any) {
		message := "`" + g.Name + "` " + fmt.Sprintf(format, args...)
		failures = append(failures, result.Failure{Gate: tripped, File: g.File, Graph: g.Name, Message: message})
	}
	base, head := g.Base, g.Head
	if head == nil {
		if base != nil {
			fail(result.GateLostFigures, "can no longer be estimated")
		}
		return failures
	}
	if base != nil && base.HasBudget && !head.HasBudget {
		fail(result.GateLostBudget, "lost its budget of %s tokens", base.Budget)
	}
	if base != nil && base.Worst.Bounded() && !head.Worst.Bounded() {
		fail(result.GateUnbounded, "is now unbounded; its worst case was %s tokens", base.Worst)
		return failures
	}
	switch was, is := excess(base), excess(head); {
	case is <= was:
	case !is.Bounded():
		fail(result.GateOverBudget, "is unbounded, so over its budget of %s tokens", head.Budget)
	case was > 0:
		fail(result.GateOverBudget, "is %s tokens over its budget of %s, up from %s over", is, head.Budget, was)
	default:
		fail(result.GateOverBudget, "is %s tokens over its budget of %s", is, head.Budget)
	}
	if base == nil {
		return failures
	}
	limits := gate.Base.Budget(file).With(gate.Limits)
	if limits.ExceedsTokens(base.Worst, head.Worst) {
		fail(result.GateIncrease, "grew by %s tokens, from %s; `max-increase` is %s", head.Worst-base.Worst, base.Worst, limits.MaxIncrease)
	}
	if limits.ExceedsCost(base.WorstUSD, head.WorstUSD) {
		if head.WorstUSD.Unknown() {
			fail(result.GateCostIncrease, "now uses a model that has no price at the base; `max-cost-increase` is %s", limits.MaxCostIncrease)
		} else {
			fail(result.GateCostIncrease, "costs $%.4f a run, up from $%.4f; `max-cost-increase` is %s", head.WorstUSD, base.WorstUSD, limits.MaxCostIncrease)
		}
	}
	return failures
}

// excess returns how far a graph is over its budget.
func excess(f *result.Figures) budget.Tokens {
	switch {
	case f == nil || !f.OverBudget():
		return 0
	case !f.Worst.Bounded():
		return budget.Unbounded
	}
	return f.Worst - f.Budget
}

func (gate Gate) findingFailures(findings []result.Finding) []result.Failure {
	counts := result.CountSeverities(findings)
	var counted []string
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		if counts[severity] > 0 && gate.FailOn.Fails(severity) {
			counted = append(counted, diag.Plural(counts[severity], "new "+severity.String()))
		}
	}
	if counted == nil {
		return nil
	}
	return []result.Failure{{Gate: result.GateFindings, Message: "the change brings " + strings.Join(counted, " and ")}}
}

func addUp(d *result.Diff) {
	var before, change float64
	for _, g := range pointers(d.Graphs) {
		delta, known := g.Delta()
		if !known || g.Called {
			continue
		}
		base, head := sides[result.Figures]{g.Base, g.Head}.or(new(result.Figures))
		before, change = before+float64(base.Worst), change+float64(delta)
		if base.WorstUSD.Finite() && head.WorstUSD.Finite() {
			d.CostDelta += head.WorstUSD - base.WorstUSD
		}
	}
	d.WorstBefore, d.WorstDelta = tokens(before), tokens(change)
}
