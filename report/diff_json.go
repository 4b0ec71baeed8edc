package report

import (
	"io"

	"github.com/graft-lang/graft-action/lint/result"
)

// DiffJSON writes a diff for programs. Its keys are a public contract.
func DiffJSON(w io.Writer, d *result.Diff) error {
	return writeJSON(w, func(j *jsonWriter) {
		if d.Base == "" {
			j.null("base")
		} else {
			j.string("base", d.Base)
		}
		v := judge(d)
		j.bool("passed", d.Passed())
		j.bool("report_only", d.ReportOnly)
		j.string("headline", v.title+v.detail())
		j.strings("notices", caveats(d))
		j.int("files", d.Files)
		j.tokens("worst_delta", d.WorstDelta)
		if countGraphs(d, costUncounted) > 0 {
			j.null("worst_usd_delta")
		} else {
			j.dollars("worst_usd_delta", d.CostDelta)
		}
		jsonList(j, "failures", d.Failures, failureJSON)
		jsonList(j, "graphs", d.Graphs, graphChangeJSON)
		jsonList(j, "causes", Reasons(d), func(j *jsonWriter, r *Reason) { causeJSON(j, &r.Cause) })
		j.strings("config", d.Config)
		jsonList(j, "diagnostics", d.NewFindings, findingJSON)
		j.int("old_diagnostics", d.OldFindings)
		if d.Test != nil {
			jsonList(j, "dry_runs", d.Test.Graphs, testedGraphJSON)
		}
	})
}

func failureJSON(j *jsonWriter, f *result.Failure) {
	j.string("gate", string(f.Gate))
	j.string("file", f.File)
	j.string("graph", f.Graph)
	j.string("message", f.Message)
	j.bool("waived", f.Waived)
}

func graphChangeJSON(j *jsonWriter, g *result.GraphChange) {
	j.string("file", g.File)
	j.string("name", g.Name)
	j.int("line", g.Line)
	j.string("status", string(g.Status))
	if g.Status == result.Moved {
		j.string("old_file", g.OldFile)
		j.string("old_name", g.OldName)
	}
	jsonObject(j, "base", g.Base, figuresJSON)
	jsonObject(j, "head", g.Head, figuresJSON)
	delta, known := g.Delta()
	j.tokensIf("delta", delta, known)
	j.bool("no_baseline", g.NoBaseline)
	j.bool("called", g.Called)
	jsonList(j, "nodes", g.Nodes, nodeChangeJSON)
	jsonList(j, "notes", g.Notes, causeJSON)
	jsonList(j, "advice", g.Advice, adviceJSON)
}

func nodeChangeJSON(j *jsonWriter, n *result.NodeChange) {
	j.string("name", n.Name)
	j.tokensIf("delta", n.Delta, counted(n))
	jsonObject(j, "base", n.Base, nodeJSON)
	jsonObject(j, "head", n.Head, nodeJSON)
	jsonList(j, "causes", n.Causes, causeJSON)
}

func causeJSON(j *jsonWriter, c *result.Cause) {
	placeJSON(j, &c.Place)
	j.string("message", edit(c))
	j.tokens("delta", c.Delta)
}
