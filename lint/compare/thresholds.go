package compare

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/limits"
	"github.com/graft-lang/graft-action/lint/result"
)

// checkThresholds fails a group whose totals grow by more than any of its policies allows.
func (j *judge) checkThresholds(g *group) {
	replaced := g == j.replaced
	if replaced {
		g = g.withoutEquals()
	}
	grown := result.Failure{Base: total(g.base), Head: total(g.head)}
	if len(g.base) == 0 || grown.Base.Worst.Bounded() && !grown.Head.Worst.Bounded() { // that has a gate of its own
		return
	}
	if replaced {
		grown.Removed, grown.Added = graphNames(g.base), graphNames(g.head)
	}
	var price budget.Dollars
	for _, old := range g.base {
		price = max(price, limits.HighestPrice(&old.Graph, j.gate.Prices, old.largestInput))
	}
	for _, p := range j.policiesOf(slices.Concat(g.base, g.head)) {
		for _, f := range exceeded(p.Budget, grown, price) {
			for _, c := range g.judged {
				j.fail(c, f)
			}
		}
	}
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
	test(result.GateCostIncrease, b.MaxCostIncrease.String(),
		b.ExceedsCost(was.Worst, is.Worst, price) || b.MaxCostIncrease.IsSet() && is.Missing > was.Missing, b.ExceedsCost(was.Best, is.Best, price))
	return failures
}
