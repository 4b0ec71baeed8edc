package run_test

import (
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
)

func TestTransformsCountAsStepsOnlyWhereInputsAreMade(t *testing.T) {
	p := gfttest.Program(t, `
node A(model: haiku, budget: 9k/1k) { produces AOut { text: String } }
node B(model: haiku, budget: 9k/1k) { reads: [AOut] produces BOut { text: String } }
edge A -> B `+strings.Repeat("| compact ", 1000)+`
graph G { A B }`)
	options := run.Options{
		Program: p, Graph: p.Graphs[0], Agent: &run.Mock{Estimate: gfttest.Estimate(p, nil)}, Memory: new(run.Scratch), Parallel: run.Sequential, MaxSteps: 100,
	}
	if err := run.Run(t.Context(), options).Err; err == nil || err.Cause != run.OverLimit {
		t.Errorf("with inputs: got %v, want the limit on steps", err)
	}
	options.NoInputs = true
	if ran := run.Run(t.Context(), options); ran.Err != nil || len(ran.Calls) != 2 || ran.Calls[1].Inputs != nil {
		t.Errorf("without inputs: got %v, after %d calls", ran.Err, len(ran.Calls))
	}
}
