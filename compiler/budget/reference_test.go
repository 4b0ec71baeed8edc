package budget_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A reference estimates by walking every call and every path, with nothing remembered. It takes each
// node to cost the same wherever it runs.
type reference struct {
	try   func(*check.Node) float64
	retry func(*check.Node) float64 // what a retry adds to a try; nil for the best case
}

func (o reference) steps(frame *flow.Frame, steps []check.Step) (sum float64) {
	for i := range steps {
		switch step := &steps[i]; step.Decl.Kind {
		case syntax.RunStep:
			sum += o.chain([]*check.Node{frame.Node(step.Ref)})
		case syntax.CallStep:
			sum += o.steps(frame.Enter(step), step.Callee.Steps)
		case syntax.ParallelStep:
			sum += o.steps(frame, slices.Concat(step.Branches...))
		case syntax.ForeachStep:
			body := o.steps(frame, step.Body)
			if o.retry != nil {
				body *= float64(step.Decl.Loop.Max.Value)
			}
			sum += body
		}
	}
	return sum
}

func (o reference) chain(path []*check.Node) float64 {
	node := path[len(path)-1]
	own, pick := o.try(node), slices.Min[[]float64]
	if o.retry != nil {
		own, pick = 0, slices.Max[[]float64]
		for attempt := range flow.Attempts(node) {
			own += o.try(attempt) + float64(attempt.Decl.Failure.Retries.Value)*(o.try(attempt)+o.retry(attempt))
		}
	}
	if node.Route == nil {
		return own
	}
	ways := make([]float64, len(node.Route.Branches))
	for i, branch := range node.Route.Branches {
		if branch.Target != nil && len(path) <= 10 && !slices.Contains(path, branch.Target) {
			ways[i] = o.chain(append(path, branch.Target))
		}
	}
	return own + pick(ways)
}

func TestEstimateAgreesWithEnumeration(t *testing.T) {
	prices := budget.DefaultPrices()
	cost := func(n *check.Node, in, out budget.Tokens) float64 {
		return float64(prices.Cost(n.Decl.Model.Name, in, out))
	}
	always := func(amount float64) func(*check.Node) float64 { return func(*check.Node) float64 { return amount } }
	gfttest.Property(t, func(t *rapid.T) {
		source := gfttest.Draw(t, gfttest.Shape{Cycles: true, Sizes: rapid.Bool().Draw(t, "")}).String()
		e := gfttest.Estimate(gfttest.Program(t, source), prices)
		references := map[budget.Metric]reference{
			budget.Best:    {try: func(n *check.Node) float64 { return float64(e.Call(n).Total()) }},
			budget.BestUSD: {try: func(n *check.Node) float64 { return cost(n, e.Call(n).In, e.Call(n).Out) }},
			budget.Calls:   {always(1), always(0)},
		}
		for _, g := range e.Graphs {
			// Loops and a graph's own input make sizes differ from place to place.
			if delete(references, budget.Worst); !strings.Contains(source, "foreach") && g.Graph.Decl.HasHeader {
				references[budget.Worst] = reference{func(n *check.Node) float64 { return float64(e.Call(n).WorstIn + e.Call(n).Out) }, always(50)}
			}
			for m, o := range references {
				if got, want := g.Tree.Total[m], o.steps(flow.Root(g.Graph), g.Graph.Steps); !near(budget.Dollars(got), budget.Dollars(want)) || g.UpperBound {
					t.Fatalf("%s: metric %d is %v, want exactly %v\n%s", g.Graph.Name, m, got, want, source)
				}
			}
			var shares budget.Tokens
			for _, share := range g.Shares {
				shares += share.Worst
			}
			if shares != g.Worst || g.Worst < g.Best || g.WorstUSD < g.BestUSD {
				t.Fatalf("%s: %s..%s, $%v..$%v, with shares of %s\n%s", g.Graph.Name, g.Best, g.Worst, g.BestUSD, g.WorstUSD, shares, source)
			}
		}
	})
}
