package budget_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// An oracle estimates by walking every call and every path, with nothing remembered.
type oracle struct {
	call  func(*check.Node) float64
	worst bool
}

func (o oracle) steps(frame *flow.Frame, steps []check.Step) (sum float64) {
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
			if o.worst {
				body *= float64(step.Decl.Loop.Max.Value)
			}
			sum += body
		}
	}
	return sum
}

func (o oracle) chain(path []*check.Node) float64 {
	node := path[len(path)-1]
	own, pick := o.call(node), slices.Min[[]float64]
	if o.worst {
		own, pick = 0, slices.Max[[]float64]
		for attempt := range flow.Attempts(node) {
			own += float64(1+attempt.Decl.Failure.Retries.Value) * o.call(attempt)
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
	gfttest.Property(t, func(t *rapid.T) {
		source := gfttest.Draw(t, gfttest.Shape{Cycles: true}).String()
		e := budget.Of(gfttest.Program(t, source), budget.DefaultPrices())
		tokens := func(n *check.Node) float64 { return float64(e.Call(n).Total()) }
		dollars := func(n *check.Node) float64 { return float64(e.Call(n).Cost) }
		for _, g := range e.Graphs {
			walk := func(o oracle) float64 { return o.steps(flow.Root(g.Graph), g.Graph.Steps) }
			if best, worst := walk(oracle{tokens, false}), walk(oracle{tokens, true}); float64(g.Best) != best || float64(g.Worst) != worst || g.UpperBound {
				t.Fatalf("%s: %s..%s, want exactly %v..%v\n%s", g.Graph.Name, g.Best, g.Worst, best, worst, source)
			}
			if best, worst := walk(oracle{dollars, false}), walk(oracle{dollars, true}); !near(g.BestUSD, budget.Dollars(best)) || !near(g.WorstUSD, budget.Dollars(worst)) {
				t.Fatalf("%s: $%v..$%v, want $%v..$%v\n%s", g.Graph.Name, g.BestUSD, g.WorstUSD, best, worst, source)
			}
		}
	})
}
