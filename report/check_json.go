package report

import (
	"io"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// CheckJSON writes a check for programs. Its keys are a public contract.
func CheckJSON(w io.Writer, check *result.Check) error {
	return writeJSON(w, func(j *jsonWriter) {
		counts := result.CountSeverities(check.Findings)
		j.int("files", check.Files)
		j.int("errors", counts[diag.Error])
		j.int("warnings", counts[diag.Warning])
		j.int("fixed", check.Fixed)
		j.strings("withheld", check.Withheld)
		jsonList(j, "diagnostics", check.Findings, findingJSON)
		jsonList(j, "graphs", check.Graphs, graphJSON)
	})
}

func placeJSON(j *jsonWriter, at *result.Place) {
	j.string("file", at.File)
	j.int("line", at.Line)
	j.int("column", at.Column)
	j.int("end_line", at.EndLine)
	j.int("end_column", at.EndColumn)
}

func findingJSON(j *jsonWriter, f *result.Finding) {
	j.string("code", string(f.Code))
	j.string("severity", f.Severity.String())
	j.string("message", f.Message)
	placeJSON(j, &f.Place)
	j.string("help", f.Help)
	jsonList(j, "related", f.Related, func(j *jsonWriter, related *result.Related) {
		placeJSON(j, &related.Place)
		j.string("message", related.Message)
	})
	jsonObject(j, "fix", f.Fix, fixJSON)
}

func fixJSON(j *jsonWriter, fix *result.Fix) {
	j.string("title", fix.Title)
	j.bool("safe", fix.Safe)
	jsonList(j, "edits", fix.Edits, func(j *jsonWriter, edit *result.Edit) {
		placeJSON(j, &edit.Place)
		j.string("text", edit.Text)
	})
}

func graphJSON(j *jsonWriter, g *result.Graph) {
	j.string("file", g.File)
	j.string("name", g.Name)
	j.int("line", g.Line)
	figuresJSON(j, &g.Figures)
	j.bool("called", g.Called)
	jsonList(j, "nodes", g.Nodes, nodeJSON)
	jsonList(j, "advice", g.Advice, adviceJSON)
}

func figuresJSON(j *jsonWriter, f *result.Figures) {
	j.tokensIf("budget", f.Budget, f.HasBudget)
	j.tokens("best", f.Best)
	j.tokens("worst", f.Worst)
	j.dollars("best_usd", f.BestUSD)
	j.dollars("worst_usd", f.WorstUSD)
	j.bool("upper_bound", f.UpperBound)
}

func nodeJSON(j *jsonWriter, n *result.Node) {
	j.string("name", n.Name)
	j.string("model", n.Model)
	j.tokens("in", n.In)
	j.tokens("out", n.Out)
	j.tokens("calls", n.Calls)
}

func adviceJSON(j *jsonWriter, a *result.Advice) {
	placeJSON(j, &a.Place)
	j.string("message", a.Message)
	j.tokens("saving", a.Saving)
}
