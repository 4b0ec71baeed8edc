package syntax

// Text that is copied from a chat, a web page or a diff brings a wrapping with it. The syntax errors
// that follow say nothing of the cause, so one finding about the wrapping replaces them all.

import (
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// wrapping returns the finding about the wrapping of a file with syntax errors, or nil if it has none.
func wrapping(f *File) *diag.Diagnostic {
	src := f.Source
	var lines []diag.Span // those with text, with their line ends
	for n, last := 1, src.Line(int32(len(src.Text))); n <= last; n++ {
		if line := src.WholeLine(n); strings.TrimSpace(src.Slice(line)) != "" {
			lines = append(lines, line)
		}
	}
	report := func(at diag.Span, cause, fix string, edits []diag.Edit) *diag.Diagnostic {
		return diag.New(diag.ParseInvalidToken, diag.Error, src.At(at), "%s", cause).WithHelp("%s", fix).WithFix(fix, edits...)
	}
	if fence, edits := unfenced(f, lines); edits != nil {
		return report(fence, "this is a Markdown code fence, and a `.gft` file holds only the code", "remove the fences and any text around them", edits)
	}
	for _, margin := range [...]struct{ chars, cause string }{
		{">", "every line starts with `>`, as in a quoted message"},
		{"+", "every line starts with `+`, as in a diff"},
		{"0123456789", "every line starts with a line number"},
	} {
		if edits := withoutMargin(src, lines, margin.chars); len(edits) > 1 {
			return report(edits[0].Span, margin.cause, "remove it from each line", edits)
		}
	}
	first := f.Diagnostics[0].Start
	entities := []string{"&gt;", ">", "&lt;", "<", "&quot;", `"`, "&amp;", "&", "&nbsp;", " "}
	for i := 0; i < len(entities); i += 2 {
		if rest := strings.TrimPrefix(src.Text[first:], "-"); strings.HasPrefix(rest, entities[i]) {
			start := len(src.Text) - len(rest)
			edit := diag.Edit{Span: spanOf(start, len(src.Text)), Text: strings.NewReplacer(entities...).Replace(rest)}
			return report(spanOf(start, start+len(entities[i])), "`"+entities[i]+"` is HTML for `"+entities[i+1]+"`", "write the characters themselves", []diag.Edit{edit})
		}
	}
	return nil
}

// unfenced returns the first Markdown fence, and the edits that leave only the fenced code.
func unfenced(f *File, lines []diag.Span) (first diag.Span, edits []diag.Edit) {
	comments := f.Comments
	for _, line := range lines {
		for len(comments) > 0 && comments[0].End <= line.Start {
			comments = comments[1:]
		}
		text := strings.TrimSpace(f.Source.Slice(line))
		if (strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")) && (len(comments) == 0 || comments[0].Start > line.Start) {
			edits = append(edits, diag.Edit{Span: line})
		}
	}
	if edits == nil {
		return first, nil
	}
	first = f.Source.LineSpan(f.Source.Line(edits[0].Start))
	if len(edits)%2 == 0 { // in pairs, they also tell the code from the prose
		var end int32
		for i := 0; i < len(edits); i += 2 {
			edits[i].Start, end = end, edits[i+1].End
		}
		edits[len(edits)-1].End = int32(len(f.Source.Text))
	}
	return first, edits
}

// withoutMargin returns the edits that remove a run of chars from the start of every line, or nil
// if some line has none.
func withoutMargin(src *diag.File, lines []diag.Span, chars string) []diag.Edit {
	var edits []diag.Edit
	for _, line := range lines {
		text := strings.TrimLeft(src.Slice(line), " \t")
		rest := strings.TrimLeft(text, chars)
		if len(rest) == len(text) {
			return nil
		}
		if chars != "+" { // a diff puts no space after its mark
			rest = strings.TrimPrefix(rest, " ")
		}
		edits = append(edits, diag.Edit{Span: diag.Span{Start: line.Start, End: line.End - int32(len(rest))}})
	}
	return edits
}
