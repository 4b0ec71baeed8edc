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
	runner := Runner{Log: w}
	if err := runner.Annotate(FindingAnnotations(check.Findings)...); err != nil {
		return err
	}
	return runner.Print(FindingLines(check.Findings) +
		diag.Plural(check.Files, "file") + " checked: " + report.CountFindings(check.Findings) + "\n")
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
		annotations[i] = AnnotationAt(f.Place, levels[f.Severity], string(f.Code), message)
	}
	return annotations
}

// AnnotationAt returns an annotation on a range of text.
func AnnotationAt(at result.Place, level Level, title, message string) Annotation {
	return Annotation{
		Level: level, Title: title, Message: message,
		File: at.File, Line: at.Line, Column: at.Column, EndLine: at.EndLine, EndColumn: at.EndColumn,
	}
}

// FindingLines returns a line for each finding, starting path:line:column.
func FindingLines(findings []result.Finding) string {
	var out strings.Builder
	for _, f := range findings {
		line := fmt.Sprintf("%s:%d:%d: %s: %s [%s]", f.File, f.Line, f.Column, f.Severity, f.Message, f.Code)
		out.WriteString(report.Inert(line) + "\n")
	}
	return out.String()
}
