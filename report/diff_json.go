package report

import (
	"io"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/result"
)

// DiffJSON writes a diff for programs. Its keys are a public contract.
func DiffJSON(w io.Writer, d *result.Diff) error {
	v := judge(d)
	o := newJSONObject(w)
	o.field("version", jsonVersion)
	if d.Base == "" {
		o.field("base", nil)
		o.field("no_base", d.NoBase)
	} else {
		o.field("base", d.Base)
	}
	o.field("passed", d.Passed())
	o.field("headline", v.title+v.detail())
	o.field("files", d.Files)
	o.field("worst_delta", deltaOrNull(&d.WorstDelta))
	o.field("worst_usd_delta", dollarsOrNull(&d.CostDelta))
	jsonList(o, "failures", d.Failures, func(j *jsonFailure, f *result.Failure) { *j = jsonFailure(*f) })
	jsonList(o, "graphs", d.Graphs, (*jsonGraphChange).fill)
	jsonList(o, "causes", Reasons(d), func(j *jsonCause, r *Reason) { *j = causeJSON(&r.Cause) })
	o.field("config", listOf(d.Config))
	jsonList(o, "diagnostics", d.NewFindings, (*jsonFinding).fill)
	o.field("old_diagnostics", d.OldFindings)
	return o.close()
}

type jsonFailure struct {
	Gate    result.Gate `json:"gate"`
	File    string      `json:"file,omitempty"`
	Graph   string      `json:"graph,omitempty"`
	Message string      `json:"message"`
	Waived  bool        `json:"waived"`
}

type jsonGraphChange struct {
	File       string           `json:"file"`
	Name       string           `json:"name"`
	Line       int              `json:"line"`
	Status     result.Status    `json:"status"`
	OldFile    string           `json:"old_file,omitempty"`
	OldName    string           `json:"old_name,omitempty"`
	Base       *jsonFigures     `json:"base"`
	Head       *jsonFigures     `json:"head"`
	Delta      *budget.Tokens   `json:"delta"`
	NoBaseline bool             `json:"no_baseline"`
	Called     bool             `json:"called"`
	Nodes      []jsonNodeChange `json:"nodes"`
	Notes      []jsonCause      `json:"notes"`
	Advice     []jsonAdvice     `json:"advice"`
}

func (j *jsonGraphChange) fill(g *result.GraphChange) {
	*j = jsonGraphChange{
		File: g.File, Name: g.Name, Line: g.Line, Status: g.Status, OldFile: g.OldFile, OldName: g.OldName,
		Base: sideJSON(g.Base, figuresJSON), Head: sideJSON(g.Head, figuresJSON),
		NoBaseline: g.NoBaseline, Called: g.Called,
		Nodes:  mapInto(j.Nodes, g.Nodes, nodeChangeJSON),
		Notes:  mapInto(j.Notes, g.Notes, causeJSON),
		Advice: mapInto(j.Advice, g.Advice, adviceJSON),
	}
	if delta, known := worstDelta(g); known {
		j.Delta = &delta
	}
}

type jsonNodeChange struct {
	Name   string         `json:"name"`
	Delta  *budget.Tokens `json:"delta"`
	Base   *jsonNode      `json:"base"`
	Head   *jsonNode      `json:"head"`
	Causes []jsonCause    `json:"causes"`
}

func nodeChangeJSON(n *result.NodeChange) jsonNodeChange {
	return jsonNodeChange{
		n.Name, deltaOrNull(&n.Delta), sideJSON(n.Base, nodeJSON), sideJSON(n.Head, nodeJSON),
		mapInto(nil, n.Causes, causeJSON),
	}
}

type jsonCause struct {
	jsonPlace
	Message string         `json:"message"`
	Delta   *budget.Tokens `json:"delta"`
}

func causeJSON(c *result.Cause) jsonCause {
	return jsonCause{jsonPlace(c.Place), edit(c), deltaOrNull(&c.Delta)}
}

// sideJSON converts one side of a change, or returns nil if there is none.
func sideJSON[Side, Form any](side *Side, convert func(*Side) Form) *Form {
	if side == nil {
		return nil
	}
	form := convert(side)
	return &form
}

func deltaOrNull(delta *budget.Tokens) *budget.Tokens {
	if *delta == -budget.Unbounded {
		return nil
	}
	return tokensOrNull(delta)
}
