package harness

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// A steady agent gives each node the same answer every time, and notes what it was asked.
type steady struct {
	fails map[string]bool
	asked []string
}

func (a *steady) Call(_ context.Context, call *run.Call) (run.Reply, error) {
	a.asked = append(a.asked, call.Node.Name+call.Iterations.String())
	if a.fails[call.Node.Name] {
		return run.Reply{}, errors.New("failed")
	}
	return run.Reply{Output: new(run.Mock).Output(call.Node)}, nil
}

// However the agents' answers arrive, replaying the journal makes the calls of a direct run.
func TestReplayMakesTheCallsOfADirectRun(t *testing.T) {
	dir := must(store.Open(t.TempDir()))
	defer dir.Close()
	gfttest.Property(t, func(t *rapid.T) {
		program := gfttest.Program(t, gfttest.Draw(t, gfttest.Shape{}).String())
		fails := make(map[string]bool)
		for _, node := range program.Nodes {
			recovers := node.Fallback != nil || node.Decl.Failure.Skip
			fails[node.Name] = recovers && rapid.Bool().Draw(t, "fails")
		}
		direct, replayed := &steady{fails: fails}, &steady{fails: fails}
		session := NewSession(program, dir)
		want := run.Run(t.Context(), run.Options{
			Program: program, Graph: session.graph, Agent: direct, Memory: new(run.Scratch), Parallel: run.Sequential, MaxSteps: 300,
		})
		if want.Err != nil && want.Err.Cause == run.OverLimit {
			t.Skip("too long")
		}
		session.journal.Answers = make(map[string]answer)
		due, got := session.replay(t.Context(), nil)
		for ; len(due) > 0; due, got = session.replay(t.Context(), nil) {
			call := due[rapid.IntRange(0, len(due)-1).Draw(t, "first to answer")]
			reply, err := replayed.Call(t.Context(), call.Call)
			given := answer{Node: call.Node.Name, Output: reply.Output}
			if err != nil {
				given.Error = err.Error()
			}
			session.journal.Answers[call.key] = given
		}
		if got.Err != nil || !cmp.Equal(want.Output, got.Output) {
			t.Fatalf("got %v, %v; want %v", got.Output, got.Err, want.Output)
		}
		slices.Sort(direct.asked)
		slices.Sort(replayed.asked)
		if diff := cmp.Diff(direct.asked, replayed.asked); diff != "" {
			t.Fatalf("calls (-direct +replayed):\n%s", diff)
		}
	})
}
