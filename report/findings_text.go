package report

import (
	"io"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

func severityStyle(severity diag.Severity) textStyle {
	return [...]textStyle{diag.Note: cyan, diag.Warning: yellow, diag.Error: red}[severity]
}

// FindingsText writes findings for people, and nothing else.
func FindingsText(w io.Writer, findings []result.Finding) error {
	t := newTerminal(w)
	t.findings(findings)
	return t.Flush()
}

// findings prints each finding with its source line, its related places and its help, and leaves
// an empty line after each.
func (t *terminal) findings(findings []result.Finding) {
	for i := range findings {
		t.finding(&findings[i])
		t.Gap()
	}
}

func (t *terminal) finding(f *result.Finding) {
	style := severityStyle(f.Severity)
	t.place(f.Place)
	t.Print(style, f.Severity.String(), ": ")
	t.Print(bold, f.Message)
	t.Line(faint, " [", string(f.Code), "]")
	t.excerpt(f.Line, f.Excerpt, style, "^")
	for _, related := range f.Related {
		t.pad(2)
		t.place(related.Place)
		t.Line(plain, related.Message)
		t.excerpt(related.Line, related.Excerpt, cyan, "-")
	}
	if f.Help != "" {
		t.Print(green, "  help: ")
		for line := range strings.Lines(f.Help) {
			t.Line(plain, strings.TrimSuffix(line, "\n"))
			if strings.HasSuffix(line, "\n") {
				t.pad(len("  help: "))
			}
		}
	}
	if f.Fix != nil && f.Fix.Safe {
		t.Print(green, "  fix: ")
		t.Line(plain, f.Fix.Title)
	}
}

// place prints `path:line:column: `, the form that editors and terminals make a link of.
func (t *terminal) place(at result.Place) {
	t.Print(plain, at.File)
	for _, n := range [...]int{at.Line, at.Column} {
		if n > 0 {
			t.line = strconv.AppendInt(append(t.line, ':'), int64(n), 10)
		}
	}
	t.write(plain, ": ")
}

// excerpt prints a source line, and marks under the part of it that is meant.
func (t *terminal) excerpt(line int, e result.Excerpt, style textStyle, mark string) {
	if e == (result.Excerpt{}) {
		return
	}
	before, within := sourceText(e.Before), sourceText(e.Within)
	number := strconv.Itoa(line)
	gutter := max(len(number), 5)
	t.pad(gutter - len(number))
	t.Print(faint, number, " | ")
	t.Line(plain, before, within, sourceText(e.After))
	t.pad(gutter)
	t.Print(faint, " | ")
	t.pad(width(before))
	t.Line(style, strings.Repeat(mark, max(width(within), 1)))
}

// sourceText gives tabs a fixed width, so that marks line up wherever the terminal's stops are.
func sourceText(text string) string { return Inert(strings.ReplaceAll(text, "\t", "    ")) }
