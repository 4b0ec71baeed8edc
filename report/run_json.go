package report

import (
	"io"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/run"
)

// RunJSON writes a run for programs. Its keys are a public contract.
func RunJSON(w io.Writer, ran *run.Result, dryRun bool) error {
	var errors []string
	if ran.Err != nil {
		errors = append(errors, runError(ran.Err))
	}
	return writeJSON(w, func(j *jsonWriter) {
		j.bool("success", ran.Err == nil)
		j.string("graph", ran.Graph.Name)
		j.bool("dry_run", dryRun)
		j.int("duration_ms", int(ran.Duration.Milliseconds()))
		jsonList(j, "nodes", ran.Calls, callJSON)
		jsonObject(j, "token_usage", ran, usageJSON)
		j.value("output", ran.Output)
		j.strings("errors", errors)
		j.strings("warnings", ran.Warnings)
	})
}

func callJSON(j *jsonWriter, record **run.Record) {
	call := *record
	j.string("node", call.Node.Name)
	j.bool("success", call.Err == nil)
	j.int("duration_ms", int(call.Duration.Milliseconds()))
	jsonObject(j, "tokens", &call.Tokens, func(j *jsonWriter, tokens *run.Tokens) {
		j.tokens("input", budget.Tokens(tokens.Input))
		j.tokens("output", budget.Tokens(tokens.Output))
	})
	if call.Err != nil {
		j.string("error", call.Err.Error())
	} else {
		j.null("error")
	}
	j.int("attempt", int(call.Attempt))
	iterations := make([]int, len(call.Iterations))
	for i, loop := range call.Iterations {
		iterations[i] = loop.Number
	}
	j.value("iterations", iterations)
	j.value("output", call.Output)
}

func usageJSON(j *jsonWriter, ran *run.Result) {
	in, out := spent(ran)
	j.tokens("input", in)
	j.tokens("output", out)
	j.tokens("total", in.Plus(out))
	j.tokensIf("budget", budget.Tokens(ran.Graph.Decl.Budget.Value), ran.Graph.Decl.HasHeader)
}

// value writes a run-time value.
func (j *jsonWriter) value(key string, value any) {
	j.key(key)
	j.pending = appendInertJSON(j.pending, []byte(run.JSON(value)))
}
