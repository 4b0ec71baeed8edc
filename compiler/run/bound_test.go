package run_test

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
)

// A strategy decides a call to a node of a random program: its route, its items, or that it fails.
type strategy func(*run.Call) (pick, items int, fails bool)

func spend(p *check.Program, e *budget.Estimate, graph *check.Graph, decide strategy) (spent budget.Tokens) {
	mock := run.Mock{Estimate: e}
	agent := func(_ context.Context, call *run.Call) (run.Reply, error) {
		spent = spent.Plus(e.Call(call.Node).Total())
		pick, items, fails := decide(call)
		if fails {
			return run.Reply{}, errors.New("down")
		}
		output := run.With(mock.Output(call.Node), "pick", float64(pick))
		return run.Reply{Output: run.With(output, "items", slices.Repeat([]any{run.Object{"n": 1.0}}, items))}, nil
	}
	run.Run(context.Background(), run.Options{Program: p, Graph: graph, Agent: agentFunc(agent), Memory: new(run.Scratch), Parallel: run.Sequential})
	return spent
}

// beforeLastChance reports whether on_failure has another call in store.
func beforeLastChance(call *run.Call) bool {
	return call.Node.Fallback != nil || call.Attempt <= call.Node.Decl.Failure.Retries.Value
}

func TestNoRunSpendsMoreThanTheWorstCase(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		source := gfttest.Draw(t, gfttest.Shape{Cycles: true}).String()
		p := gfttest.Program(t, source)
		e := budget.Of(p, budget.DefaultPrices())
		draw := func(most int) int { return rapid.IntRange(0, most).Draw(t, "") }
		for _, g := range e.Graphs {
			for range 4 {
				spent := spend(p, e, g.Graph, func(call *run.Call) (int, int, bool) {
					return draw(3), 4 - draw(4), beforeLastChance(call) && draw(3) < 3 || draw(20) == 20
				})
				if spent > g.Worst {
					t.Fatalf("%s spent %s, above its worst case of %s\n%s", g.Graph.Name, spent, g.Worst, source)
				}
			}
		}
	})
}

// dearest returns the branch on which a chain from a node spends most, and what it then spends.
func dearest(e *budget.Estimate, node *check.Node) (pick int, spent budget.Tokens) {
	if node.Route != nil {
		for i, branch := range node.Route.Branches {
			if branch.Target == nil {
				continue
			}
			if _, onward := dearest(e, branch.Target); onward > spent {
				pick, spent = i, onward
			}
		}
	}
	for attempt := range flow.Attempts(node) {
		spent += e.Call(attempt).Total() * budget.Tokens(1+attempt.Decl.Failure.Retries.Value)
	}
	return pick, spent
}

func TestSomeRunSpendsExactlyTheWorstCase(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		source := gfttest.Draw(t, gfttest.Shape{}).String()
		p := gfttest.Program(t, source)
		e := budget.Of(p, budget.DefaultPrices())
		for _, g := range e.Graphs {
			spent := spend(p, e, g.Graph, func(call *run.Call) (int, int, bool) {
				pick, _ := dearest(e, cmp.Or(call.Replaces, call.Node))
				return pick, 4, beforeLastChance(call)
			})
			if spent != g.Worst {
				t.Fatalf("%s spent %s, not its worst case of %s\n%s", g.Graph.Name, spent, g.Worst, source)
			}
		}
	})
}
