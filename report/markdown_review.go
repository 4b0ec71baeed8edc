package report

import (
	"cmp"
	"strings"

	"github.com/graft-lang/graft-action/lint/result"
)

// ReasonComment returns the inline review comment for the edits on one line, each with the
// pipelines that it reaches.
func ReasonComment(reasons ...Reason) string {
	const mostReasons, mostPipelines = 5, 10
	c := &comment{rows: mostPipelines}
	columns := []tableColumn{{"Pipeline", false}, {"From this edit", true}, {"Worst case", true}, {"Budget", true}}
	for _, r := range reasons[:min(len(reasons), mostReasons)] {
		lead := "**Graft:** "
		if r.Delta != 0 {
			lead = "**Graft: " + caseChange("worst", r.Delta) + "** from "
		} else if r.BestDelta != 0 {
			lead = "**Graft: " + caseChange("best", r.BestDelta) + "** from "
		}
		c.block(lead + markdownText(edit(&r.Cause)+r.readers()))
		c.list(tabulate(r.effects, "pipeline", 0, columns, func(e *effect) []string {
			g := e.graph
			return []string{markdownCode(g.Name) + " in " + markdownCode(g.File), signed(cmp.Or(e.delta, e.best)), worstCell(g), budgetCell(g)}
		}))
	}
	return c.out.String()
}

// FindingComment returns the inline review comment for a finding. suggestion holds the commented
// lines as its fix leaves them: nil for no suggestion, and empty to delete them.
func FindingComment(f *result.Finding, suggestion []string) string {
	c := new(comment)
	c.block(severityIcon(f.Severity) + " **Graft " + f.Severity.String() + ":** " + messageWithCode(f))
	if f.Help != "" {
		c.block(markdownHelp(f.Help))
	}
	if suggestion == nil {
		return c.out.String()
	}
	if f.Fix != nil && !f.Fix.Safe {
		c.block("This suggestion is a guess, so check it before you commit it.")
	}
	var lines strings.Builder
	for _, line := range suggestion {
		lines.WriteString(line + "\n")
	}
	c.block(fenced("suggestion", lines.String()))
	return c.out.String()
}
