package report

import (
	"encoding/json"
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
	Resume     *string    `json:"resume"`
}

type jsonTokens struct {
	Input  *budget.Tokens `json:"input"`
	Output *budget.Tokens `json:"output"`
}

type jsonUsage struct {
	jsonTokens
	CacheRead int64          `json:"cache_read"`
	Total     *budget.Tokens `json:"total"`
	Budget    *int64         `json:"budget"`
	USD       *json.Number   `json:"usd"`
}

// RunJSON writes a run for programs. Its keys are a public contract.
func RunJSON(w io.Writer, ran Run) error {
	spent := ran.Spent
	doc := jsonRun{
		Version: jsonVersion, Success: ran.Err == nil, Graph: ran.Graph.Name, DryRun: ran.DryRun, DurationMS: ran.Duration.Milliseconds(),
		Nodes: mapped(ran.Calls, ran.callJSON), Output: ran.Output, Errors: []string{}, Warnings: orEmpty(ran.Warnings),
		Usage: jsonUsage{
			countsJSON(spent.Input, spent.Output), spent.CacheRead, tokensJSON(ran.total()), orNull(ran.Limit, ran.Limit > 0), ran.dollarsJSON(spent.Dollars),
		},
		Resume: orNull(ran.Resume, ran.Resume != ""),
	}
	if ran.Err != nil {
		doc.Errors = append(doc.Errors, runError(ran.Err.Place.File.Name, ran.Err))
	}
	return writeJSON(w, doc)
}

type jsonCall struct {
	Node       string       `json:"node"`
	Success    bool         `json:"success"`
	DurationMS int64        `json:"duration_ms"`
	Tokens     jsonTokens   `json:"tokens"`
	Error      *string      `json:"error"`
	Attempt    int64        `json:"attempt"`
	Iterations []int        `json:"iterations"`
	Output     any          `json:"output"`
	USD        *json.Number `json:"usd"`
	Replayed   bool         `json:"replayed"`
}

func countsJSON(input, output int64) jsonTokens {
	return jsonTokens{tokensJSON(budget.Tokens(input)), tokensJSON(budget.Tokens(output))}
}

// dollarsJSON is null in a dry run, which spends nothing.
func (r Run) dollarsJSON(dollars float64) *json.Number {
	if r.DryRun {
		return nil
	}
	return dollarsJSON(budget.Dollars(dollars))
}

func (r Run) callJSON(record **run.Record) jsonCall {
	call := *record
	out := jsonCall{
		Node: call.Node.Name, Success: call.Err == nil, DurationMS: call.Duration.Milliseconds(), Attempt: call.Attempt, Output: call.Output,
		Tokens: countsJSON(call.Spent.Input, call.Spent.Output), USD: r.dollarsJSON(call.Spent.Dollars), Replayed: call.Replayed,
		Iterations: mapped(call.Iterations, func(loop *run.Iteration) int { return loop.Number }),
	}
	if call.Err != nil {
		out.Error = orNull(call.Err.Error(), true)
	}
	return out
}
