package compare

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/limits"
	"github.com/graft-lang/graft-action/lint/result"
)

// checkReplacement applies the thresholds to the totals of the removed and the added pipelines. But 10% of
// a large total would let a small pipeline double, so they also apply to each part, less any saving in the
// other parts.
func (j *judge) checkReplacement(g *group) {
	j.failAll(g, j.pastThresholds(g, total(g.head)))
	parts := slices.DeleteFunc(g.parts(), func(part *group) bool {
		return !total(part.base).Worst.Bounded() || !total(part.head).Worst.Bounded()
	})
	var all group
	for _, part := range parts {
		all.add(part)
	}
	before, after := total(all.base), total(all.head)
	for _, part := range parts {
		net := j.pastThresholds(part, shifted(total(part.base), &before, &after))
		j.failAll(part, slices.DeleteFunc(j.pastThresholds(part, total(part.head)), func(f result.Failure) bool {
			return !slices.ContainsFunc(net, func(other result.Failure) bool { return other.Gate == f.Gate })
		}))
	}
}

// shifted returns f, with the difference between two bounded totals added to what the thresholds compare.
func shifted(f result.Figures, before, after *result.Figures) result.Figures {
	f.Best, f.Worst = f.Best+after.Best-before.Best, f.Worst+after.Worst-before.Worst
	f.Priced.Best += after.Priced.Best - before.Priced.Best
	f.Priced.Worst += after.Priced.Worst - before.Priced.Worst
	return f
}

// failAll fails the added pipelines of a group.
func (j *judge) failAll(g *group, failures []result.Failure) {
	for _, f := range failures {
		f.Removed, f.Added = graphNames(g.base), graphNames(g.head)
		for _, c := range g.judged {
			j.fail(c, f)
		}
	}
}

// pastThresholds returns the thresholds, of any of a group's policies, that its base passes by growing to head.
func (j *judge) pastThresholds(g *group, head result.Figures) (failures []result.Failure) {
	grown := result.Failure{Base: total(g.base), Head: head}
	if len(g.base) == 0 || grown.Base.Worst.Bounded() && !grown.Head.Worst.Bounded() { // that has a gate of its own
		return nil
	}
	var price budget.Dollars
	for _, old := range g.base {
		price = max(price, limits.HighestPrice(&old.Graph, j.gate.Prices, old.largestInput))
	}
	for _, p := range j.policiesOf(slices.Concat(g.base, g.head)) {
		failures = append(failures, exceeded(p.Budget, grown, price)...)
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
