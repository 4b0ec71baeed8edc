package compare

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
)

// judge fills in the diff's failures and totals, and puts its graphs in order, the gravest first.
func (c *run) judge() {
	d, failOn := c.diff, cmp.Or(c.FailOn, c.Head.Config.FailOn)
	// `fail-on: never` lifts the budget gates only once the base has it too.
	d.ReportOnly = failOn == config.FailNever && cmp.Or(c.FailOn, c.gate.FailOn) == config.FailNever
	d.OldFindings, d.Unmeasured = len(d.Head.Findings)-len(d.NewFindings), c.unmeasured()
	d.Approvers = c.gate.Approvers
	failures := map[*result.GraphChange][]result.Failure{}
	graphs := pointers(d.Graphs)
	for _, g := range graphs {
		failures[g] = c.budgetFailures(g)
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
	if failing := slices.DeleteFunc(slices.Clone(d.NewFindings), func(f result.Finding) bool { return !failOn.Fails(f.Severity) }); len(failing) > 0 {
		d.Failures = append(d.Failures, result.Failure{Gate: result.GateFindings, Findings: result.CountSeverities(failing)})
	}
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

// budgetFailures applies the base's thresholds. With no baseline there are none to apply.
func (c *run) budgetFailures(g *result.GraphChange) (failures []result.Failure) {
	// A graph answers to the settings of where it was, so that moving it loosens nothing.
	file := g.File
	if g.OldFile != "" && c.gate.Includes(g.OldFile) {
		file = g.OldFile
	}
	if c.base == nil && !c.Base.First || !c.gate.Includes(file) || g.Status == result.Removed {
		return nil
	}
	base, head := sides[result.Figures]{g.Base, g.Head}.or(new(result.Figures))
	limits := c.gate.Budget(file).With(c.Limits)
	fail := func(tripped result.Gate, limit string) {
		failures = append(failures, result.Failure{Gate: tripped, File: g.File, Graph: g.Name, Base: *base, Head: *head, Limit: limit})
	}
	if g.Head == nil {
		if g.Base != nil {
			fail(result.GateLostFigures, "")
		}
		return failures
	}
	if base.HasBudget && !head.HasBudget {
		fail(result.GateLostBudget, "")
	}
	if g.Base != nil && base.Worst.Bounded() && !head.Worst.Bounded() {
		fail(result.GateUnbounded, "")
		return failures
	}
	if head.Excess() > base.Excess() {
		fail(result.GateOverBudget, "")
	}
	if g.Base != nil && limits.ExceedsTokens(base.Worst, head.Worst) {
		fail(result.GateIncrease, limits.MaxIncrease.String())
	}
	if g.Base != nil && limits.ExceedsCost(base.WorstUSD, head.WorstUSD) {
		fail(result.GateCostIncrease, limits.MaxCostIncrease.String())
	}
	return failures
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
	d.WorstBefore, d.WorstDelta = budget.TokensOf(before), budget.TokensOf(change)
}
