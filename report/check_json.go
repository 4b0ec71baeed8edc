package report

import (
	"io"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// CheckJSON writes a check for programs. Its keys are a public contract.
func CheckJSON(w io.Writer, check *result.Check) error {
	counts := countSeverities(check.Findings)
	o := newJSONObject(w)
	o.field("version", jsonVersion)
	o.field("files", check.Files)
	o.field("errors", counts[diag.Error])
	o.field("warnings", counts[diag.Warning])
	o.field("fixed", check.Fixed)
	o.field("withheld", listOf(check.Withheld))
	jsonList(o, "diagnostics", check.Findings, (*jsonFinding).fill)
	jsonList(o, "graphs", check.Graphs, (*jsonGraph).fill)
	return o.close()
}

// jsonPlace is result.Place with its keys.
type jsonPlace struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

type jsonFinding struct {
	Code     diag.Code `json:"code"`
	Severity string    `json:"severity"`
	Message  string    `json:"message"`
	jsonPlace
	Help    string        `json:"help,omitempty"`
	Related []jsonRelated `json:"related"`
	Fix     *jsonFix      `json:"fix,omitempty"`
}

type jsonRelated struct {
	jsonPlace
	Message string `json:"message"`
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

func (j *jsonFinding) fill(f *result.Finding) {
	*j = jsonFinding{
		Code: f.Code, Severity: f.Severity.String(), Message: f.Message, jsonPlace: jsonPlace(f.Place), Help: f.Help,
		Related: mapInto(j.Related, f.Related, func(r *result.Related) jsonRelated {
			return jsonRelated{jsonPlace(r.Place), r.Message}
		}),
	}
	if f.Fix != nil {
		j.Fix = &jsonFix{f.Fix.Title, f.Fix.Safe, mapInto(nil, f.Fix.Edits, func(e *result.Edit) jsonEdit {
			return jsonEdit{jsonPlace(e.Place), e.Text}
		})}
	}
}

type jsonFigures struct {
	Budget     *budget.Tokens  `json:"budget"`
	Best       *budget.Tokens  `json:"best"`
	Worst      *budget.Tokens  `json:"worst"`
	BestUSD    *budget.Dollars `json:"best_usd"`
	WorstUSD   *budget.Dollars `json:"worst_usd"`
	UpperBound bool            `json:"upper_bound"`
}

func figuresJSON(f *result.Figures) jsonFigures {
	j := jsonFigures{
		Best: tokensOrNull(&f.Best), Worst: tokensOrNull(&f.Worst),
		BestUSD: dollarsOrNull(&f.BestUSD), WorstUSD: dollarsOrNull(&f.WorstUSD),
		UpperBound: f.UpperBound,
	}
	if f.HasBudget {
		j.Budget = &f.Budget
	}
	return j
}

type jsonGraph struct {
	File string `json:"file"`
	Name string `json:"name"`
	Line int    `json:"line"`
	jsonFigures
	Called bool         `json:"called"`
	Nodes  []jsonNode   `json:"nodes"`
	Advice []jsonAdvice `json:"advice"`
}

func (j *jsonGraph) fill(g *result.Graph) {
	*j = jsonGraph{
		File: g.File, Name: g.Name, Line: g.Line, jsonFigures: figuresJSON(&g.Figures), Called: g.Called,
		Nodes:  mapInto(j.Nodes, g.Nodes, nodeJSON),
		Advice: mapInto(j.Advice, g.Advice, adviceJSON),
	}
}

type jsonNode struct {
	Name  string         `json:"name"`
	Model string         `json:"model"`
	In    *budget.Tokens `json:"in"`
	Out   *budget.Tokens `json:"out"`
	Calls *budget.Tokens `json:"calls"`
}

func nodeJSON(n *result.Node) jsonNode {
	return jsonNode{n.Name, n.Model, tokensOrNull(&n.In), tokensOrNull(&n.Out), tokensOrNull(&n.Calls)}
}

type jsonAdvice struct {
	jsonPlace
	Message string         `json:"message"`
	Saving  *budget.Tokens `json:"saving"`
}

func adviceJSON(a *result.Advice) jsonAdvice {
	return jsonAdvice{jsonPlace(a.Place), a.Message, tokensOrNull(&a.Saving)}
}
