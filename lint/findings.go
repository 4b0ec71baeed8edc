package lint

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/suppress"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// Findings makes sorted findings of more diagnostics about a file, such as those of a Visit. Like a
// check, it obeys the file's ignore comments and the configuration.
func Findings(w *workspace.Workspace, file *syntax.File, found diag.List) []result.Finding {
	if len(found) == 0 {
		return nil
	}
	return levelled(w, file, suppress.Of(file).Filter(found))
}

func severityOf(w *workspace.Workspace, d *diag.Diagnostic) diag.Severity {
	return w.Config.Severity(d.File.Name, d.Code, d.Severity)
}

// levelled makes sorted findings of diagnostics, at their configured severities.
func levelled(w *workspace.Workspace, file *syntax.File, found diag.List) []result.Finding {
	if len(found) == 0 {
		return nil
	}
	findings := make([]result.Finding, 0, len(found))
	for _, d := range inOrder(found) {
		if severity := severityOf(w, d); severity != diag.Off {
			findings = append(findings, findingOf(file, d, severity))
		}
	}
	return findings
}

// inOrder returns diagnostics by position and code, each once.
func inOrder(found diag.List) diag.List {
	order := func(a, b *diag.Diagnostic) int {
		if a.Start != b.Start {
			return cmp.Compare(a.Start, b.Start)
		}
		return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.End, b.End), cmp.Compare(a.Message, b.Message))
	}
	found = slices.Clone(found)
	slices.SortStableFunc(found, order)
	return slices.CompactFunc(found, func(a, b *diag.Diagnostic) bool { return order(a, b) == 0 })
}

// findingOf copies every string, since the file's text will not outlast its arena.
func findingOf(file *syntax.File, d *diag.Diagnostic, severity diag.Severity) result.Finding {
	finding := result.Finding{
		Code: d.Code, Severity: severity, Message: strings.Clone(d.Message), Help: strings.Clone(d.Help),
		Place: result.PlaceOf(d.Place), Excerpt: excerptOf(d.Place),
	}
	if d.File == file.Source {
		finding.Subject = subjectAt(file, d.Start)
	}
	for _, related := range d.Related {
		finding.Related = append(finding.Related, result.Related{
			Place: result.PlaceOf(related.Place), Excerpt: excerptOf(related.Place), Message: strings.Clone(related.Message),
		})
	}
	if d.Fix != nil {
		safe := d.Fix.Safe && !file.Diagnostics.HasErrors()
		finding.Fix = &result.Fix{Title: strings.Clone(d.Fix.Title), Safe: safe, Edits: make([]result.Edit, len(d.Fix.Edits))}
		for i, edit := range d.Fix.Edits {
			finding.Fix.Edits[i] = result.Edit{Place: result.PlaceOf(d.File.At(edit.Span)), Bytes: edit.Span, Text: strings.Clone(edit.Text)}
		}
	}
	return finding
}

// maxExcerptPart is how many bytes are kept of each part of an excerpt.
const maxExcerptPart = 160

func excerptOf(at diag.Place) result.Excerpt {
	line := at.File.LineSpan(at.File.Line(at.Start))
	start, end := min(at.Start, line.End), min(at.End, line.End)
	text := at.File.Text
	excerpt := result.Excerpt{Before: clipStart(text[line.Start:start]), Within: clipEnd(text[start:end])}
	if end-start <= maxExcerptPart {
		excerpt.After = clipEnd(text[end:line.End])
	}
	return excerpt
}

func clipStart(text string) string {
	if len(text) <= maxExcerptPart {
		return strings.Clone(text)
	}
	return "…" + text[runeBoundary(text, len(text)-maxExcerptPart):]
}

func clipEnd(text string) string {
	if len(text) <= maxExcerptPart {
		return strings.Clone(text)
	}
	return text[:runeBoundary(text, maxExcerptPart)] + "…"
}

// runeBoundary returns the start of the rune that holds byte i. The text need not be valid.
func runeBoundary(text string, i int) int {
	for range utf8.UTFMax - 1 {
		if i > 0 && !utf8.RuneStart(text[i]) {
			i--
		}
	}
	return i
}

// subjectAt names the declaration that holds an offset, or returns "".
func subjectAt(file *syntax.File, offset int32) string {
	if decl := holding(file.Imports, offset, func(d *syntax.Import) diag.Span { return d.Span }); decl != nil {
		return "import " + clipEnd(path.Base(decl.Path))
	}
	if file.Diagnostics.HasErrors() {
		return ""
	}
	storeSpan := func(d *syntax.Store) diag.Span { return d.Span }
	if decl := holding(file.Contexts, offset, storeSpan); decl != nil {
		return "context " + clipEnd(decl.Name.Name)
	}
	if decl := holding(file.Memories, offset, storeSpan); decl != nil {
		return "memory " + clipEnd(decl.Name.Name)
	}
	if decl := holding(file.Nodes, offset, func(d *syntax.Node) diag.Span { return d.Span }); decl != nil {
		return "node " + clipEnd(decl.Name.Name)
	}
	if decl := holding(file.Graphs, offset, func(d *syntax.Graph) diag.Span { return d.Span }); decl != nil {
		return "graph " + clipEnd(decl.Name.Name)
	}
	switch decl := holding(file.Edges, offset, func(d *syntax.Edge) diag.Span { return d.Span }); {
	case decl == nil:
		return ""
	case decl.Routing():
		return "edge " + clipEnd(decl.From.Name)
	default:
		return "edge " + clipEnd(decl.From.Name) + " -> " + clipEnd(decl.To.Name)
	}
}

// holding returns the one of some declarations in source order that holds an offset, or nil.
func holding[T any](decls []T, offset int32, span func(*T) diag.Span) *T {
	i := sort.Search(len(decls), func(i int) bool { return span(&decls[i]).End > offset })
	if i < len(decls) && span(&decls[i]).Start <= offset {
		return &decls[i]
	}
	return nil
}
