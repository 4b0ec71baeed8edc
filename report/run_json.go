package report

import (
	"io"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/run"
)

type jsonRun struct {
	Version    int        `json:"version"`
	Success    bool       `json:"success"`
	Graph      string     `json:"graph"`
	DryRun     bool       `json:"dry_run"`
	DurationMS int64      `json:"duration_ms"`
	Nodes      []jsonCall `json:"nodes"`
	Usage      jsonUsage  `json:"token_usage"`
	Output     any        `json:"output"`
	Errors     []string   `json:"errors"`
	Warnings   []string   `json:"warnings"`
}

type jsonTokens struct {
	Input  *budget.Tokens `json:"input"`
	Output *budget.Tokens `json:"output"`
}

type jsonUsage struct {
	jsonTokens
	Total  *budget.Tokens `json:"total"`
	Budget *int64         `json:"budget"`
}

// RunJSON writes a run for programs. Its keys are a public contract.
func RunJSON(w io.Writer, ran *run.Result, dryRun bool) error {
	in, out := spent(ran)
	doc := jsonRun{
		Version: jsonVersion, Success: ran.Err == nil, Graph: ran.Graph.Name, DryRun: dryRun, DurationMS: ran.Duration.Milliseconds(),
		Nodes: mapped(ran.Calls, callJSON), Output: ran.Output, Errors: []string{}, Warnings: orEmpty(ran.Warnings),
		Usage: jsonUsage{jsonTokens{tokensJSON(in), tokensJSON(out)}, tokensJSON(in.Plus(out)), orNull(ran.Graph.Decl.Budget.Value, ran.Graph.Decl.HasHeader)},
	}
	if ran.Err != nil {
		doc.Errors = append(doc.Errors, runError(ran.Err))
	}
	return writeJSON(w, doc)
}

type jsonCall struct {
	Node       string     `json:"node"`
	Success    bool       `json:"success"`
	DurationMS int64      `json:"duration_ms"`
	Tokens     jsonTokens `json:"tokens"`
	Error      *string    `json:"error"`
	Attempt    int64      `json:"attempt"`
	Iterations []int      `json:"iterations"`
	Output     any        `json:"output"`
}

func callJSON(record **run.Record) jsonCall {
	call := *record
	out := jsonCall{
		Node: call.Node.Name, Success: call.Err == nil, DurationMS: call.Duration.Milliseconds(), Attempt: call.Attempt, Output: call.Output,
		Tokens:     jsonTokens{tokensJSON(budget.Tokens(call.Tokens.Input)), tokensJSON(budget.Tokens(call.Tokens.Output))},
		Iterations: mapped(call.Iterations, func(loop *run.Iteration) int { return loop.Number }),
	}
	if call.Err != nil {
		out.Error = orNull(call.Err.Error(), true)
	}
	return out
}
