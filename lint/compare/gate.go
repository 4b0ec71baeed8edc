package compare

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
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
	base, head := sides[result.Figures]{g.Base, g.Head}.or(new(result.Figures))
	limits := gate.Base.Budget(file).With(gate.Limits)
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

func (gate Gate) findingFailures(findings []result.Finding) []result.Failure {
	failing := slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool { return !gate.FailOn.Fails(f.Severity) })
	if len(failing) == 0 {
		return nil
	}
	return []result.Failure{{Gate: result.GateFindings, Findings: result.CountSeverities(failing)}}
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
