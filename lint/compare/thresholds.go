package compare

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/limits"
	"github.com/graft-lang/graft-action/lint/result"
)

// checkGrowth applies the thresholds to one graph, and reports whether it has anything to be compared with.
func (j *judge) checkGrowth(c *change) (compared bool) {
	g := &group{j.replaced.predecessors(c), []*summary{c.head}}
	for _, f := range j.pastThresholds(g, *c.Head, j.budgetsOf(g)...) {
		if len(g.base) > 1 || g.base[0] != c.base {
			f.Removed, f.Added = graphNames(g.base), graphNames(g.head)
		}
		j.fail(c, f)
	}
	return len(g.base) > 0
}

// checkTotals applies each set of thresholds to the totals of the removed and the added pipelines that it covers.
func (j *judge) checkTotals() {
	var budgets []config.Budget
	under := map[config.Budget]*group{}
	for _, part := range j.replaced.parts {
		for _, b := range j.budgetsOf(part) {
			if under[b] == nil {
				under[b], budgets = new(group), append(budgets, b)
			}
			under[b].base, under[b].head = append(under[b].base, part.base...), append(under[b].head, part.head...)
		}
	}
	for _, b := range budgets {
		j.failAdded(under[b], j.pastThresholds(under[b], total(under[b].head), b))
	}
}

// checkParts applies the thresholds to each part, since 10% of a large total would let a small pipeline
// double. A saving in the other parts can pay for the growth.
func (j *judge) checkParts() {
	parts := slices.DeleteFunc(slices.Clone(j.replaced.parts), func(part *group) bool {
		return !total(part.base).Worst.Bounded() || !total(part.head).Worst.Bounded()
	})
	var before, after result.Figures
	for _, part := range parts {
		was, is := total(part.base), total(part.head)
		before, after = plus(before, &was), plus(after, &is)
	}
	net := rise(&before, &after)
	for _, part := range parts {
		budgets := j.budgetsOf(part)
		unpaid := j.pastThresholds(part, plus(total(part.base), &net), budgets...)
		j.failAdded(part, slices.DeleteFunc(j.pastThresholds(part, total(part.head), budgets...), func(f result.Failure) bool {
			return !slices.ContainsFunc(unpaid, func(other result.Failure) bool { return other.Gate == f.Gate })
		}))
	}
}

// failAdded fails the added pipelines of a group.
func (j *judge) failAdded(g *group, failures []result.Failure) {
	for _, f := range failures {
		f.Removed, f.Added = graphNames(g.base), graphNames(g.head)
		for _, s := range g.head {
			if c := j.replaced.changeOf[s]; c.addsPipeline() {
				j.fail(c, f)
			}
		}
	}
}

// budgetsOf returns the thresholds for the files of a group, each set once.
func (j *judge) budgetsOf(g *group) (budgets []config.Budget) {
	for _, p := range j.policiesOf(slices.Concat(g.base, g.head)) {
		if !slices.Contains(budgets, p.Budget) {
			budgets = append(budgets, p.Budget)
		}
	}
	return budgets
}

// pastThresholds returns the thresholds that a group's base passes by growing to head.
func (j *judge) pastThresholds(g *group, head result.Figures, budgets ...config.Budget) (failures []result.Failure) {
	grown := result.Failure{Base: total(g.base), Head: head}
	if len(g.base) == 0 || grown.Base.Worst.Bounded() && !grown.Head.Worst.Bounded() { // that has a gate of its own
		return nil
	}
	var price budget.Dollars
	for _, old := range g.base {
		price = max(price, limits.HighestPrice(&old.Graph, j.gate.Prices, old.largestInput))
	}
	for _, b := range budgets {
		failures = append(failures, exceeded(b, grown, price)...)
	}
	return failures
}

// exceeded returns a copy of grown for each threshold that it is past. price is that of a token of the allowance.
func exceeded(b config.Budget, grown result.Failure, price budget.Dollars) (failures []result.Failure) {
	test := func(gate result.Gate, limit string, worst, best bool) {
		if f := grown; worst || best {
			f.Gate, f.Limit, f.BestCase = gate, limit, !worst
			failures = append(failures, f)
		}
	}
	base, head := &grown.Base, &grown.Head
	test(result.GateIncrease, b.MaxIncrease.String(), b.ExceedsTokens(base.Worst, head.Worst), b.ExceedsTokens(base.Best, head.Best))
	was, is := base.Priced, head.Priced
	test(result.GateCostIncrease, b.MaxCostIncrease.String(), b.ExceedsCost(was.Worst, is.Worst, price), b.ExceedsCost(was.Best, is.Best, price))
	return failures
}

// total adds up the figures of some graphs.
func total(graphs []*summary) (sum result.Figures) {
	for _, g := range graphs {
		sum = plus(sum, &g.Figures)
	}
	return sum
}

func plus(sum result.Figures, f *result.Figures) result.Figures {
	sum.Best, sum.Worst = sum.Best.Plus(f.Best), sum.Worst.Plus(f.Worst)
	sum.BestUSD, sum.WorstUSD = sum.BestUSD+f.BestUSD, sum.WorstUSD+f.WorstUSD
	sum.Priced = result.Priced{Missing: sum.Priced.Missing + f.Priced.Missing, Best: sum.Priced.Best + f.Priced.Best, Worst: sum.Priced.Worst + f.Priced.Worst}
	return sum
}

// rise returns how much each figure that has a threshold grew. before must be bounded.
func rise(before, after *result.Figures) result.Figures {
	tokens := func(from, to budget.Tokens) budget.Tokens { return budget.TokensOf(max(0, to.Float()-from.Float())) }
	return result.Figures{
		Best: tokens(before.Best, after.Best), Worst: tokens(before.Worst, after.Worst),
		Priced: result.Priced{Best: max(0, after.Priced.Best-before.Priced.Best), Worst: max(0, after.Priced.Worst-before.Priced.Worst)},
	}
}

// graphNames returns the names of some graphs, the largest first, since a message shows only a few.
func graphNames(graphs []*summary) (names []string) {
	for _, g := range slices.SortedStableFunc(slices.Values(graphs), func(a, b *summary) int { return cmp.Compare(b.Worst, a.Worst) }) {
		names = append(names, g.Name)
	}
	return names
}
