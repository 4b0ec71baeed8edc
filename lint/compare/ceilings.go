package compare

// A graph's own budget and the configured limits are ceilings: each bounds one figure. A graph fails only
// if it is further above one than it was. A new graph may inherit the excess of the graphs that the change
// removes, so that a rename, a split or a merge is no new breach.

import (
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/limits"
	"github.com/graft-lang/graft-action/lint/result"
)

// A ceiling returns how far a graph is above it under a policy, which may be infinite, and the
// failure to report if that is too far.
type ceiling func(g *summary, p config.Policy) (float64, result.Failure)

func (j *judge) checkCeilings() {
	j.checkCeiling(unbounded, func(c *change) bool {
		return c.Base != nil || !c.Called && (j.replaces(c) || slices.ContainsFunc(j.policies(c), config.Policy.HasThreshold))
	})
	j.checkCeiling(overBudget, func(c *change) bool { return len(j.tripped[c]) == 0 }) // "unbounded" says it all
	if j.gate.HasLimits() {
		for _, limit := range []ceiling{budgetLimit, j.costLimit} {
			j.checkCeiling(limit, func(*change) bool { return true })
		}
	}
}

func unbounded(g *summary, _ config.Policy) (excess float64, f result.Failure) {
	if !g.Worst.Bounded() {
		excess = math.Inf(1)
	}
	return excess, result.Failure{Gate: result.GateUnbounded}
}

func overBudget(g *summary, _ config.Policy) (float64, result.Failure) {
	return g.Excess().Float(), result.Failure{Gate: result.GateOverBudget}
}

func budgetLimit(g *summary, p config.Policy) (float64, result.Failure) {
	tokens := limits.Budget(&g.Figures)
	return p.Limits.Budget.Excess(tokens.Float()), result.Failure{Gate: result.GateBudgetLimit, Limit: p.Limits.Budget.String(), Subject: "budget", Amount: tokens}
}

func (j *judge) costLimit(g *summary, p config.Policy) (float64, result.Failure) {
	f := result.Failure{Gate: result.GateCostLimit, Limit: p.Limits.Cost.String(), Cost: limits.Cost(&g.Graph, j.gate.Prices)}
	if g.Tools { // this cost follows the budget, so an approval of growth does not cover it
		f.Subject, f.Amount = "tools", budget.TokensOf(math.Round(float64(f.Cost)*1e6))
	}
	return p.Limits.Cost.Excess(float64(f.Cost)), f
}

// checkCeiling fails each graph that is further above a ceiling than before, if the ceiling applies to it.
func (j *judge) checkCeiling(above ceiling, applies func(*change) bool) {
	// Each side is measured under its own file's policy, so a graph that moves under a lower limit is newly above it.
	excessOf := func(g *summary) float64 {
		if g == nil || !g.measured {
			return 0
		}
		p := j.policy(g.File)
		if !p.Included {
			p.Limits = config.Limits{}
		}
		excess, _ := above(g, p)
		return excess
	}
	// A pipeline inherits only from its own part, or deleting any graph would excuse another.
	freed, parts := new(excessPool), map[*group]*excessPool{}
	for _, part := range j.replaced.parts {
		parts[part] = new(excessPool)
	}
	free := func(old *summary, excess float64) {
		if freed.add(excess); parts[j.replaced.partOf[old]] != nil {
			parts[j.replaced.partOf[old]].add(excess)
		}
	}
	inherits := func(s *summary, excess float64) bool {
		own := parts[j.replaced.partOf[s]]
		return (own == nil || own.take(excess)) && freed.take(excess)
	}
	for _, c := range j.changes {
		switch {
		case c.Status == result.Broken:
		case !c.kept() || c.removesPipeline():
			free(c.base, excessOf(c.base))
		case j.replaced.split[c]:
			free(c.base, max(0, minus(excessOf(c.base), excessOf(c.head))))
		}
	}
	for _, c := range j.changes {
		if c.Head == nil || !applies(c) {
			continue
		}
		var most float64
		var failure result.Failure
		for _, p := range j.policies(c) {
			if excess, f := above(c.head, p); excess > most {
				most, failure = excess, f
			}
		}
		old := 0.0
		if c.kept() {
			old = excessOf(c.base)
		}
		if most <= old*(1+budget.RoundingError) {
			continue
		}
		if takesOver := !c.kept() || j.replaces(c) || j.replaced.merged[c] != nil; !takesOver || !inherits(c.head, most-old) {
			failure.Head = *c.Head
			if c.Base != nil {
				failure.Base = *c.Base
			}
			j.fail(c, failure)
		}
	}
}

// An excessPool holds the excess of the graphs that a change removes.
type excessPool struct {
	finite   float64
	infinite int // each covers one graph, however far above the ceiling
}

func (p *excessPool) add(excess float64) {
	if math.IsInf(excess, 1) {
		p.infinite++
	} else {
		p.finite += excess
	}
}

func (p *excessPool) take(excess float64) bool {
	switch {
	case excess <= p.finite*(1+budget.RoundingError):
		p.finite = max(0, p.finite-excess)
	case p.infinite > 0:
		p.infinite--
	default:
		return false
	}
	return true
}
