package flow_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/check"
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

// The interpreter is the judge of what has been produced. Some gaps are excused: those of a loop's
// first pass, and those in a routing cycle.
func TestAnalysisAgreesWithRuns(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		cycles := rapid.Bool().Draw(t, "cycles")
		source := gfttest.Draw(t, gfttest.Shape{Cycles: cycles}).String()
		source = strings.ReplaceAll(source, "produces Out1 {", "produces Out1 { extra: Int") // so that it cannot stand in
		p := gfttest.Program(t, source)
		analysis := gfttest.Analysis(p)
		// With several graphs or branches, a read may have a gap at one step and none at another.
		oneContext := len(p.Graphs) == 1 && !strings.Contains(source, "parallel")
		gaps, never := map[*check.Read]bool{}, map[*check.Read]bool{}
		for _, gap := range analysis.Gaps {
			gaps[gap.Read], never[gap.Read] = true, oneContext && gap.Cause.Certain() && !gap.MetLater
		}
		result := run.Run(t.Context(), run.Options{
			Program: p, Graph: p.Graphs[0], Agent: &fickleAgent{t: t}, Memory: new(run.Scratch), Parallel: run.Sequential,
		})
		for _, call := range result.Calls {
			if !cycles && call.Replaces == nil && !analysis.Starts(call.Node) {
				t.Fatalf("%s ran, though nothing starts it:\n%s", call.Node.Name, source)
			}
			for i, input := range call.Inputs {
				if !input.Absent && never[&call.Node.Reads[i]] && len(call.Iterations) == 0 {
					t.Fatalf("%s had %s, which nothing can have produced:\n%s", call.Node.Name, input.Read.Name.Name, source)
				}
				if !cycles && input.Absent && input.Store == nil && len(call.Iterations) == 0 && !gaps[&call.Node.Reads[i]] {
					t.Fatalf("%s lacked %s, with no gap:\n%s", call.Node.Name, input.Read.Name.Name, source)
				}
			}
		}
		// A fallback of another shape has a rule of its own.
		fellBack := slices.ContainsFunc(result.Calls, func(call *run.Record) bool { return call.Replaces != nil })
		if !cycles && !fellBack && result.Err == nil && result.Output == nil && analysis.NullResult(p.Graphs[0]) == nil {
			t.Fatalf("the result is null, with no warning:\n%s", source)
		}
		if graph := p.Graphs[0]; analysis.LacksOutput(graph) {
			for _, call := range result.Calls {
				if call.Node.Symbols[1] == graph.Output {
					t.Fatalf("%s produced the output that %s lacks:\n%s", call.Node.Name, graph.Name, source)
				}
			}
		}
	})
}
