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
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/suppress"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// Findings makes findings of more diagnostics about a file. Like a check, it obeys the file's ignore
// comments and the configuration.
func Findings(w *workspace.Workspace, file *syntax.File, found diag.List) []result.Finding {
	return outlineOf(file).findings(w.Config, suppress.Of(file).Filter(found))
}

func severityOf(settings *config.Config, d *diag.Diagnostic) diag.Severity {
	return settings.Severity(d.File.Name, d.Code, d.Severity)
}

// findings makes sorted findings of diagnostics, at their configured severities.
func (o outline) findings(settings *config.Config, found diag.List) []result.Finding {
	findings := make([]result.Finding, 0, len(found))
	for _, d := range inOrder(found) {
		if severity := severityOf(settings, d); severity != diag.Off {
			findings = append(findings, o.finding(d, severity))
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

func (o outline) finding(d *diag.Diagnostic, severity diag.Severity) result.Finding {
	finding := result.Finding{
		Code: d.Code, Severity: severity, Message: d.Message, Help: d.Help,
		Place: result.PlaceOf(d.Place), Excerpt: excerptOf(d.Place),
	}
	finding.Subject, finding.Declaration = o.declarationAt(d.Place)
	for _, related := range d.Related {
		finding.Related = append(finding.Related, result.Related{
			Place: result.PlaceOf(related.Place), Excerpt: excerptOf(related.Place), Message: related.Message,
		})
	}
	if d.Fix != nil {
		safe := d.Fix.Safe && o.parsed
		finding.Fix = &result.Fix{Title: d.Fix.Title, Safe: safe, Source: d.File.Text, Edits: make([]result.Edit, len(d.Fix.Edits))}
		for i, edit := range d.Fix.Edits {
			finding.Fix.Edits[i] = result.Edit{Place: result.PlaceOf(d.File.At(edit.Span)), Bytes: edit.Span, Text: edit.Text}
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

// clipStart and clipEnd copy, since a part of a file's text would keep all of it in memory.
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

// An outline says which declaration holds each place in a file. Unlike the tree, it can be kept.
type outline struct {
	source       *diag.File
	parsed       bool
	declarations []declaration // in source order
}

type declaration struct {
	diag.Span
	kind, name string
}

func outlineOf(file *syntax.File) outline {
	o := outline{source: file.Source, parsed: !file.Diagnostics.HasErrors()}
	add := func(span diag.Span, kind, name string) {
		o.declarations = append(o.declarations, declaration{span, kind, name})
	}
	for _, d := range file.Imports {
		add(d.Span, "import", path.Base(d.Path))
	}
	if !o.parsed {
		return o
	}
	o.declarations = slices.Grow(o.declarations, len(file.Contexts)+len(file.Memories)+len(file.Nodes)+len(file.Graphs)+len(file.Edges))
	for _, d := range file.Contexts {
		add(d.Span, "context", d.Name.Name)
	}
	for _, d := range file.Memories {
		add(d.Span, "memory", d.Name.Name)
	}
	for _, d := range file.Nodes {
		add(d.Span, "node", d.Name.Name)
	}
	for _, d := range file.Graphs {
		add(d.Span, "graph", d.Name.Name)
	}
	for _, d := range file.Edges {
		add(d.Span, "edge", strings.TrimSuffix(d.From.Name+" -> "+d.To.Name, " -> "))
	}
	slices.SortFunc(o.declarations, func(a, b declaration) int { return cmp.Compare(a.Start, b.Start) })
	return o
}

// declarationAt returns the Subject and the Declaration of a finding at a place.
func (o outline) declarationAt(at diag.Place) (subject, name string) {
	i := sort.Search(len(o.declarations), func(i int) bool { return o.declarations[i].End > at.Start })
	if at.File != o.source || i == len(o.declarations) || o.declarations[i].Start > at.Start {
		return "", ""
	}
	d := o.declarations[i]
	name = clipEnd(d.name)
	subject = d.kind + " " + name
	if d.kind == "import" { // the finding is on an imported name, or else on the path
		if name = clipEnd(at.File.Slice(at.Span)); strings.Contains(name, `"`) {
			name = ""
		}
	}
	return subject, name
}
