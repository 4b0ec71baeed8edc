package flow_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
)

// A fickleAgent fails, routes and fills lists at random.
type fickleAgent struct {
	t    *rapid.T
	mock run.Mock
}

func (a *fickleAgent) Call(_ context.Context, call *run.Call) (run.Reply, error) {
	if policy := call.Node.Decl.Failure; (policy.Skip || call.Node.Fallback != nil) && rapid.Bool().Draw(a.t, "fails") {
		return run.Reply{}, errors.New("failed")
	}
	output := maps.Clone(a.mock.Output(call.Node))
	output["pick"] = float64(rapid.IntRange(0, 3).Draw(a.t, "pick"))
	output["items"] = output["items"].([]any)[:rapid.IntRange(0, 2).Draw(a.t, "items")]
	return run.Reply{Output: output}, nil
}

func routingOf(node *check.Node) *flow.Routing { return flow.Outcomes(node.Route) }

// The interpreter is the judge of what has been produced. Loops' bodies are left out, since a
// first iteration may lack what the trace excuses.
func TestTraceAgreesWithRuns(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		source := gfttest.Draw(t, gfttest.Shape{}).String()
		p := gfttest.Program(t, source)
		trace := flow.Follow(p, routingOf)
		gaps := map[*check.Read]bool{}
		for _, gap := range trace.Gaps {
			gaps[gap.Read] = true
		}
		result := run.Run(t.Context(), run.Options{
			Program: p, Graph: p.Graphs[0], Agent: &fickleAgent{t: t}, Memory: new(run.Scratch), Parallel: run.Sequential,
		})
		for _, call := range result.Calls {
			if call.Replaces == nil && !trace.Starts(call.Node) {
				t.Fatalf("%s ran, though nothing starts it:\n%s", call.Node.Name, source)
			}
			for i, input := range call.Inputs {
				if input.Absent && input.Store == nil && len(call.Iterations) == 0 && !gaps[&call.Node.Reads[i]] {
					t.Fatalf("%s lacked %s, with no gap:\n%s", call.Node.Name, input.Read.Name.Name, source)
				}
			}
		}
		if graph := p.Graphs[0]; trace.LacksOutput(graph) {
			for _, call := range result.Calls {
				if call.Node.Symbols[1] == graph.Output {
					t.Fatalf("%s produced the output that %s lacks:\n%s", call.Node.Name, graph.Name, source)
				}
			}
		}
	})
}

func TestShortcutsFindTheSameGaps(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		source := gfttest.Draw(t, gfttest.Shape{}).String()
		p := gfttest.Program(t, source)
		full, short := flow.Follow(p, routingOf), flow.FollowWithShortcuts(p, routingOf)
		if !slices.EqualFunc(full.Gaps, short.Gaps, func(a, b flow.Gap) bool { return a.Need == b.Need && a.Cause.Certain() == b.Cause.Certain() }) {
			t.Fatalf("shortcuts change the gaps of:\n%s", source)
		}
		for _, repeat := range short.Repeats {
			if !slices.ContainsFunc(full.Repeats, func(r flow.Repeat) bool { return r.Node == repeat.Node }) {
				t.Fatalf("only shortcuts find that %s runs twice:\n%s", repeat.Node.Name, source)
			}
		}
	})
}
