package github

import (
	"fmt"
	"io"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/report"
)

// Check writes a check for a workflow's log: an annotation for each finding and then, because
// GitHub shows only a few of those, a plain line for each.
func Check(w io.Writer, check *result.Check) error {
	if err := (Runner{Log: w}).Annotate(FindingAnnotations(check.Findings)...); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "%s%s checked: %s\n", FindingLines(check.Findings), diag.Plural(check.Files, "file"), report.CountFindings(check.Findings))
	return err
}

// FindingAnnotations returns an annotation for each finding.
func FindingAnnotations(findings []result.Finding) []Annotation {
	levels := [...]Level{diag.Note: Notice, diag.Warning: Warning, diag.Error: Error}
	annotations := make([]Annotation, len(findings))
	for i, f := range findings {
		message := report.Inert(f.Message)
		if f.Help != "" {
			message += "\n" + report.Inert(f.Help)
		}
		annotations[i] = Annotation{levels[f.Severity], string(f.Code), message, f.Place}
	}
	return annotations
}

// FindingLines returns a line for each finding, starting path:line:column. None is a command.
func FindingLines(findings []result.Finding) string {
	var out strings.Builder
	for _, f := range findings {
		line := fmt.Sprintf("%s:%d:%d: %s: %s [%s]", f.File, f.Line, f.Column, f.Severity, f.Message, f.Code)
		out.WriteString(report.LogLine(line) + "\n")
	}
	return out.String()
}

// GateAnnotations returns an error for each budget gate that stops a change, at its graph.
func GateAnnotations(d *result.Diff) []Annotation {
	lines := map[result.GraphID]int{}
	for i := range d.Graphs {
		lines[d.Graphs[i].ID()] = d.Graphs[i].Line
	}
	level := Error
	if d.ReportOnly {
		level = Warning
	}
	var annotations []Annotation
	for _, failure := range d.Failures {
		if !failure.Waived && failure.Gate != result.GateFindings {
			line := lines[failure.GraphID()]
			at := result.Place{File: failure.File, Line: line, EndLine: line}
			annotations = append(annotations, Annotation{level, "Graft: " + string(failure.Gate), report.Inert(report.FailureMessage(d, &failure)), at})
		}
	}
	return annotations
}

// GrowthAnnotations returns a notice for each edit that raised a worst case. They stand in for a
// review that cannot be posted.
func GrowthAnnotations(d *result.Diff) []Annotation {
	var annotations []Annotation
	for _, reason := range report.Growth(d) {
		annotations = append(annotations, Annotation{Notice, "Graft: worst case grew", report.Inert(reason.String()), reason.Place})
	}
	return annotations
}
