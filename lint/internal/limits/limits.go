// Package limits finds what breaches the `limits` of a configuration. `check` warns of every breach,
// and the gate fails a change for one that is new or larger.
package limits

import (
	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/run/meter"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
)

// Budget returns the figure that `limits.budget` bounds. A graph that declares no budget is above any limit.
func Budget(f *result.Figures) budget.Tokens {
	if !f.HasBudget {
		return budget.Unbounded
	}
	return f.Budget
}

// RunLimit returns the tokens at which a run of a graph is stopped.
func RunLimit(f *result.Figures) budget.Tokens {
	if !f.HasBudget {
		return meter.DefaultLimit
	}
	return f.Budget
}

// Cost returns the figure that `limits.cost` bounds, without the models that have no price. The worst
// case leaves out tool calls, so a graph with tools counts its whole budget at its highest price.
func Cost(g *result.Graph, prices budget.Prices) budget.Dollars {
	if g.Tools {
		return budget.Dollars(RunLimit(&g.Figures)) * HighestPrice(g, prices, RunLimit(&g.Figures))
	}
	return g.Priced.Worst
}

// HighestPrice returns the most that one token can cost with any of a graph's models that have a
// price, in a call with so much input or less.
func HighestPrice(g *result.Graph, prices budget.Prices, in budget.Tokens) (highest budget.Dollars) {
	for i := range g.Nodes {
		if price := prices.Highest(g.Nodes[i].Model, in); price > highest {
			highest = price
		}
	}
	return highest
}

// Check returns a warning for each breach in a program, given the figures of its graphs.
func Check(l config.Limits, p *check.Program, graphs []result.Graph, prices budget.Prices) diag.List {
	c := checker{Limits: l, program: p}
	runs := map[string]bool{}
	for i := range graphs {
		c.graph(&graphs[i], prices)
		for _, node := range graphs[i].Nodes {
			runs[node.Name] = true
		}
	}
	for _, node := range p.Nodes {
		if node.Imported() && !runs[node.Name] {
			continue
		}
		c.use(node, "model", node.Decl.Model, l.Models)
		for _, tool := range check.Distinct(node.Decl.Tools) {
			c.use(node, "tool", tool, l.Tools)
		}
	}
	return c.found
}

type checker struct {
	config.Limits
	program *check.Program
	found   diag.List
}

func (c *checker) graph(g *result.Graph, prices budget.Prices) {
	decl := c.program.Graph(g.Name).Decl
	name := c.program.At(decl.Name.Span)
	switch {
	case c.Budget.Excess(Budget(&g.Figures).Float()) == 0:
	case g.HasBudget:
		c.found.Warnf(codes.LimitExceeded, c.program.At(decl.Budget.Span), "graph `%s` has a budget of %s tokens, and `limits.budget` is %s", g.Name, g.Budget, c.Budget)
	default:
		c.found.Warnf(codes.LimitExceeded, name, "graph `%s` declares no budget, and `limits.budget` is %s", g.Name, c.Budget).
			WithHelp("give it a header with `input`, `output` and `budget`")
	}
	switch cost := Cost(g, prices); {
	case c.Cost.IsSet() && g.Priced.Missing > 0:
		c.found.Warnf(codes.LimitExceeded, name, "graph `%s` has an unknown cost, and `limits.cost` is %s", g.Name, c.Cost).
			WithHelp("give each of its models a price under `models` in .graft.yml")
	case c.Cost.Excess(float64(cost)) == 0:
	case !cost.Finite():
		c.found.Warnf(codes.LimitExceeded, name, "graph `%s` has an unbounded cost, and `limits.cost` is %s", g.Name, c.Cost)
	default:
		d := c.found.Warnf(codes.LimitExceeded, name, "graph `%s` can cost $%.4f a run, and `limits.cost` is %s", g.Name, cost, c.Cost)
		if g.Tools {
			d.WithHelp("it can use tools, so its whole budget of %s tokens counts, at its highest price", RunLimit(&g.Figures))
		}
	}
}

// use checks a node's model, or one of its tools.
func (c *checker) use(node *check.Node, kind string, used syntax.Ident, allowed *config.Allowed) {
	if allowed.Has(used.Name) {
		return
	}
	declared := node.File.At(used.Span)
	d := c.found.Warnf(codes.LimitExceeded, declared, "node `%s` uses the %s `%s`, and `limits.%ss` is %s", node.Name, kind, used.Name, kind, allowed)
	if node.Imported() {
		d.Place = node.Local
		d.WithRelated(declared, "in the declaration of `%s`", node.Name)
	}
}
