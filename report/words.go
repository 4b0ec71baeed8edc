// Package report turns results into what people and programs read: terminal text, JSON, SARIF,
// Markdown and Mermaid. Any string in a result may be a user's text, and every format keeps it
// text. The same result always gives the same bytes.
package report

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

const none = "-" // stands in a table where there is no figure

// worstCase writes a worst case with its marks, which figureNotes explains.
func worstCase(f *result.Figures) string { return worstFigure(f) + toolsMark(f) }

func worstFigure(f *result.Figures) string {
	if f.UpperBound && f.Worst.Bounded() {
		return "≤ " + f.Worst.String()
	}
	return f.Worst.String()
}

func toolsMark(f *result.Figures) string {
	if f.Tools {
		return " + tools"
	}
	return ""
}

func fileLine(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// CountFindings writes how many findings there are of each severity, or "no findings".
func CountFindings(findings []result.Finding) string {
	return cmp.Or(strings.Join(severityCounts(findings, ""), ", "), "no findings")
}

// newFindingCounts is severityCounts for a diff. With no base, no finding is known to be new.
func newFindingCounts(d *result.Diff) []string {
	if d.Base == "" {
		return severityCounts(d.NewFindings, "")
	}
	return severityCounts(d.NewFindings, "new ")
}

// severityCounts describes the count of each severity that occurs, the gravest first.
func severityCounts(findings []result.Finding, adjective string) (parts []string) {
	counts := result.CountSeverities(findings)
	for severity := diag.Error; severity > diag.Off; severity-- {
		if counts[severity] > 0 {
			parts = append(parts, diag.Plural(counts[severity], adjective+severity.String()))
		}
	}
	return parts
}

// someOf joins the first few names, and counts the rest.
func someOf(names []string, few int) string {
	if len(names) > few {
		return strings.Join(names[:few], ", ") + " and " + diag.Thousands(int64(len(names)-few)) + " more"
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// mapped converts each item. It never returns nil, which JSON would write as null.
func mapped[Item, Form any](items []Item, convert func(*Item) Form) []Form {
	forms := make([]Form, len(items))
	for i := range items {
		forms[i] = convert(&items[i])
	}
	return forms
}

func outOf(part, whole int) string {
	return diag.Thousands(int64(part)) + " of " + diag.Thousands(int64(whole))
}

// someNames lists the first few names in backticks, and counts the rest.
func someNames(names []string) string {
	const few = 3
	if len(names) > few {
		return "`" + strings.Join(names[:few], "`, `") + "` and " + diag.Thousands(int64(len(names)-few)) + " more"
	}
	return someOf(mapped(names, func(name *string) string { return "`" + *name + "`" }), few)
}
