package report

import (
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

func severityStyle(severity diag.Severity) Style {
	return [...]Style{diag.Note: Cyan, diag.Warning: Yellow, diag.Error: Red}[severity]
}

// Findings prints each finding with its source line, its related places and its help, and leaves
// an empty line after each.
func (t *Terminal) Findings(findings []result.Finding) {
	for i := range findings {
		t.finding(&findings[i])
		t.Gap()
	}
}

func (t *Terminal) finding(f *result.Finding) {
	style := severityStyle(f.Severity)
	t.place(f.Place)
	t.Print(style, f.Severity.String(), ": ")
	t.Print(Bold, f.Message)
	t.Line(Faint, " [", string(f.Code), "]")
	t.excerpt(f.Line, f.Excerpt, style, "^")
	for _, related := range f.Related {
		t.pad(2)
		t.place(related.Place)
		t.Line(Plain, related.Message)
		t.excerpt(related.Line, related.Excerpt, Cyan, "-")
	}
	if f.Help != "" {
		t.Print(Green, "  help: ")
		for line := range strings.Lines(f.Help) {
			t.Line(Plain, strings.TrimSuffix(line, "\n"))
			if strings.HasSuffix(line, "\n") {
				t.pad(len("  help: "))
			}
		}
	}
	if f.Fix != nil && f.Fix.Safe {
		t.Print(Green, "  fix: ")
		t.Line(Plain, f.Fix.Title)
	}
}

// place prints `path:line:column: `, the form that editors and terminals make a link of.
func (t *Terminal) place(at result.Place) {
	t.Print(Plain, at.File)
	for _, n := range [...]int{at.Line, at.Column} {
		if n > 0 {
			t.write(Plain, ":")
			t.number(n)
		}
	}
	t.write(Plain, ": ")
}

// excerpt prints a source line, and marks under the part of it that is meant.
func (t *Terminal) excerpt(line int, e result.Excerpt, style Style, mark string) {
	if e == (result.Excerpt{}) {
		return
	}
	before, within := sourceText(e.Before), sourceText(e.Within)
	number := strconv.Itoa(line)
	gutter := max(len(number), 5)
	t.pad(gutter - len(number))
	t.Print(Faint, number, " | ")
	t.Line(Plain, before, within, sourceText(e.After))
	t.pad(gutter)
	t.Print(Faint, " | ")
	t.pad(width(before))
	t.Line(style, strings.Repeat(mark, max(width(within), 1)))
}

// sourceText gives tabs a fixed width, so that marks line up wherever the terminal's stops are.
func sourceText(text string) string { return Inert(strings.ReplaceAll(text, "\t", "    ")) }
