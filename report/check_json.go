package report

import (
	"encoding/json"
	"io"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// CheckJSON writes a check for programs. Its keys are a public contract.
func CheckJSON(w io.Writer, check *result.Check) error {
	counts := result.CountSeverities(check.Findings)
	return writeJSON(w, struct {
		Version     int           `json:"version"`
		Files       int           `json:"files"`
		Errors      int           `json:"errors"`
		Warnings    int           `json:"warnings"`
		Fixed       int           `json:"fixed"`
		Withheld    []string      `json:"withheld"`
		Diagnostics []jsonFinding `json:"diagnostics"`
		Graphs      []jsonGraph   `json:"graphs"`
	}{
		jsonVersion, check.Files, counts[diag.Error], counts[diag.Warning], check.Fixed,
		orEmpty(check.Withheld), mapped(check.Findings, findingJSON), mapped(check.Graphs, graphJSON),
	})
}

type jsonPlace struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

// A jsonNote is a message about a place.
type jsonNote struct {
	jsonPlace
	Message string `json:"message"`
}

type jsonFinding struct {
	Code     diag.Code `json:"code"`
	Severity string    `json:"severity"`
	Message  string    `json:"message"`
	jsonPlace
	Help    string     `json:"help"`
	Related []jsonNote `json:"related"`
	Fix     *jsonFix   `json:"fix"`
}

func findingJSON(f *result.Finding) jsonFinding {
	related := mapped(f.Related, func(r *result.Related) jsonNote { return jsonNote{jsonPlace(r.Place), r.Message} })
	return jsonFinding{f.Code, f.Severity.String(), f.Message, jsonPlace(f.Place), f.Help, related, optional(f.Fix, fixJSON)}
}

type jsonFix struct {
	Title string     `json:"title"`
	Safe  bool       `json:"safe"`
	Edits []jsonEdit `json:"edits"`
}

type jsonEdit struct {
	jsonPlace
	Text string `json:"text"`
}

func fixJSON(fix *result.Fix) jsonFix {
	return jsonFix{fix.Title, fix.Safe, mapped(fix.Edits, func(e *result.Edit) jsonEdit { return jsonEdit{jsonPlace(e.Place), e.Text} })}
}

// A jsonGraphID says which graph an object is about.
type jsonGraphID struct {
	File string `json:"file"`
	Name string `json:"name"`
	Line int    `json:"line"`
}

type jsonGraph struct {
	jsonGraphID
	jsonFigures
	Called bool         `json:"called"`
	Nodes  []jsonNode   `json:"nodes"`
	Advice []jsonAdvice `json:"advice"`
}

func graphJSON(g *result.Graph) jsonGraph {
	return jsonGraph{jsonGraphID{g.File, g.Name, g.Line}, figuresJSON(&g.Figures), g.Called, mapped(g.Nodes, nodeJSON), mapped(g.Advice, adviceJSON)}
}

type jsonFigures struct {
	Budget      *budget.Tokens `json:"budget"`
	Best        *budget.Tokens `json:"best"`
	Worst       *budget.Tokens `json:"worst"`
	BestUSD     *json.Number   `json:"best_usd"`
	WorstUSD    *json.Number   `json:"worst_usd"`
	UpperBound  bool           `json:"upper_bound"`
	Tools       bool           `json:"tools"`
	Expected    *budget.Tokens `json:"expected"`
	ExpectedUSD *json.Number   `json:"expected_usd"`
	MonthlyUSD  *json.Number   `json:"monthly_usd"`
}

func figuresJSON(f *result.Figures) jsonFigures {
	out := jsonFigures{
		Budget: orNull(f.Budget, f.HasBudget), Best: tokensJSON(f.Best), Worst: tokensJSON(f.Worst),
		BestUSD: dollarsJSON(f.BestUSD), WorstUSD: dollarsJSON(f.WorstUSD), UpperBound: f.UpperBound, Tools: f.Tools,
	}
	if f.Expected != nil {
		out.Expected, out.ExpectedUSD = tokensJSON(f.Expected.Tokens), dollarsJSON(f.Expected.USD)
	}
	if cost, ok := f.MonthlyUSD(); ok {
		out.MonthlyUSD = dollarsJSON(cost)
	}
	return out
}

type jsonNode struct {
	Name  string         `json:"name"`
	Model string         `json:"model"`
	In    *budget.Tokens `json:"in"`
	Out   *budget.Tokens `json:"out"`
	Calls *budget.Tokens `json:"calls"`
	Worst *budget.Tokens `json:"worst"`
}

func nodeJSON(n *result.Node) jsonNode {
	return jsonNode{n.Name, n.Model, tokensJSON(n.In), tokensJSON(n.Out), tokensJSON(n.Calls), tokensJSON(n.Worst)}
}

type jsonAdvice struct {
	jsonNote
	Saving *budget.Tokens `json:"saving"`
}

func adviceJSON(a *result.Advice) jsonAdvice {
	return jsonAdvice{jsonNote{jsonPlace(a.Place), a.Message}, tokensJSON(a.Saving)}
}
