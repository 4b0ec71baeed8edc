package report

import (
	"encoding/json"
	"io"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/result"
)

type jsonDiff struct {
	Version         int               `json:"version"`
	Base            *string           `json:"base"`
	Passed          bool              `json:"passed"`
	ReportOnly      bool              `json:"report_only"`
	ApprovedBy      []string          `json:"approved_by,omitempty"`
	Headline        string            `json:"headline"`
	Notices         []string          `json:"notices"`
	Files           int               `json:"files"`
	WorstDelta      *budget.Tokens    `json:"worst_delta"`
	BestDelta       *budget.Tokens    `json:"best_delta"`
	WorstUSDDelta   *json.Number      `json:"worst_usd_delta"`
	MonthlyUSDDelta *json.Number      `json:"monthly_usd_delta,omitempty"`
	Failures        []jsonFailure     `json:"failures"`
	Cautions        []jsonFailure     `json:"cautions"`
	Breaks          []jsonBreak       `json:"breaks"`
	Repriced        []jsonRepricing   `json:"repriced"`
	Graphs          []jsonGraphChange `json:"graphs"`
	Causes          []jsonCause       `json:"causes"`
	Config          []string          `json:"config"`
	Diagnostics     []jsonFinding     `json:"diagnostics"`
	OldDiagnostics  int               `json:"old_diagnostics"`
	DryRuns         []jsonTestedGraph `json:"dry_runs,omitzero"`
}

// DiffJSON writes a diff for programs. Its keys are a public contract.
func DiffJSON(w io.Writer, d *result.Diff) error {
	v := judge(d)
	out := jsonDiff{
		Version: jsonVersion, Base: orNull(d.Base, d.Base != ""), Passed: d.Passed(), ReportOnly: d.ReportOnly, ApprovedBy: d.ApprovedBy,
		Headline: v.title + v.detail(), Notices: orEmpty(caveats(d)), Files: d.Files, WorstDelta: tokensJSON(d.WorstDelta),
		Failures: failuresJSON(d, d.Failures), Graphs: mapped(d.Graphs, graphChangeJSON),
		BestDelta: tokensJSON(d.BestDelta), Cautions: failuresJSON(d, d.Cautions), Repriced: mapped(d.Repriced, repricingJSON),
		Breaks: mapped(d.Breaks, breakJSON),
		Causes: mapped(allReasons(d), func(r *Reason) jsonCause { return causeJSON(&r.Cause) }),
		Config: orEmpty(d.Config), Diagnostics: mapped(d.NewFindings, findingJSON), OldDiagnostics: d.OldFindings,
	}
	if countGraphs(d, costUncounted) == 0 {
		out.WorstUSDDelta = dollarsJSON(d.CostDelta)
	}
	if delta, known := d.MonthlyDelta(); known {
		out.MonthlyUSDDelta = dollarsJSON(delta)
	}
	if d.Test != nil {
		out.DryRuns = mapped(d.Test.Graphs, testedGraphJSON)
	}
	return writeJSON(w, out)
}

type jsonFailure struct {
	Gate    result.Gate `json:"gate"`
	File    string      `json:"file"`
	Graph   string      `json:"graph"`
	Message string      `json:"message"`
	Waived  bool        `json:"waived"`
}

func failuresJSON(d *result.Diff, failures []result.Failure) []jsonFailure {
	return mapped(failures, func(f *result.Failure) jsonFailure {
		return jsonFailure{f.Gate, f.File, f.Graph, FailureMessage(d, f), f.Waived}
	})
}

type jsonBreak struct {
	jsonNote
	Kind result.BreakKind `json:"kind"`
}

func breakJSON(b *result.Break) jsonBreak {
	return jsonBreak{jsonNote{jsonPlace(b.Place), b.Message}, b.Kind}
}

type jsonRepricing struct {
	jsonGraphID
	Before *json.Number `json:"before_usd"`
	After  *json.Number `json:"after_usd"`
}

func repricingJSON(r *result.Repricing) jsonRepricing {
	return jsonRepricing{jsonGraphID{r.File, r.Name, r.Line}, dollarsJSON(r.Before), dollarsJSON(r.After)}
}

type jsonGraphChange struct {
	jsonGraphID
	Status     result.Status    `json:"status"`
	OldFile    string           `json:"old_file,omitempty"`
	OldName    string           `json:"old_name,omitempty"`
	Base       *jsonFigures     `json:"base"`
	Head       *jsonFigures     `json:"head"`
	Delta      *budget.Tokens   `json:"delta"`
	NoBaseline bool             `json:"no_baseline"`
	Called     bool             `json:"called"`
	WasCalled  bool             `json:"was_called"`
	Nodes      []jsonNodeChange `json:"nodes"`
	Notes      []jsonCause      `json:"notes"`
	Advice     []jsonAdvice     `json:"advice"`

	Monthly []jsonMonthlyCause `json:"monthly_causes,omitempty"`
}

func graphChangeJSON(g *result.GraphChange) jsonGraphChange {
	out := jsonGraphChange{
		jsonGraphID: jsonGraphID{g.File, g.Name, g.Line}, Status: g.Status,
		Base: optional(g.Base, figuresJSON), Head: optional(g.Head, figuresJSON), Delta: orNull(g.Delta()),
		NoBaseline: g.NoBaseline, Called: g.Called, WasCalled: g.WasCalled,
		Nodes: mapped(g.Nodes, nodeChangeJSON), Notes: mapped(g.Notes, causeJSON), Advice: mapped(g.Advice, adviceJSON),
		Monthly: mapped(g.Monthly, monthlyCauseJSON),
	}
	if g.Status == result.Moved {
		out.OldFile, out.OldName = g.OldFile, g.OldName
	}
	return out
}

type jsonNodeChange struct {
	Name      string         `json:"name"`
	Delta     *budget.Tokens `json:"delta"`
	BestDelta *budget.Tokens `json:"best_delta"`
	Base      *jsonNode      `json:"base"`
	Head      *jsonNode      `json:"head"`
	Causes    []jsonCause    `json:"causes"`
}

func nodeChangeJSON(n *result.NodeChange) jsonNodeChange {
	return jsonNodeChange{n.Name, orNull(n.Delta, counted(n)), tokensJSON(n.BestDelta), optional(n.Base, nodeJSON), optional(n.Head, nodeJSON), mapped(n.Causes, causeJSON)}
}

type jsonCause struct {
	jsonNote
	Delta     *budget.Tokens `json:"delta"`
	BestDelta *budget.Tokens `json:"best_delta"`
}

func causeJSON(c *result.Cause) jsonCause {
	return jsonCause{jsonNote{jsonPlace(c.Place), edit(c)}, tokensJSON(c.Delta), tokensJSON(c.BestDelta)}
}

type jsonMonthlyCause struct {
	jsonNote
	Node  string       `json:"node"`
	Delta *json.Number `json:"monthly_usd_delta"`
}

func monthlyCauseJSON(c *result.MonthlyCause) jsonMonthlyCause {
	return jsonMonthlyCause{jsonNote{jsonPlace(c.Place), c.Message}, c.Node, dollarsJSON(c.Delta)}
}
