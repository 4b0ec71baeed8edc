package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// Removal returns the edit that deletes a declaration or a comment, and leaves neither an empty
// line nor trailing blanks in its place.
func Removal(at diag.Place) diag.Edit {
	const blanks = " \t"
	file := at.File
	start := int32(len(strings.TrimRight(file.Text[:at.Start], blanks)))
	end := int32(len(file.Text) - len(strings.TrimLeft(file.Text[at.End:], blanks)))
	lastLine := file.Line(at.End)
	opensLine, closesLine := start == file.LineSpan(file.Line(at.Start)).Start, end == file.LineSpan(lastLine).End
	switch {
	case opensLine && closesLine:
		return diag.Edit{Span: diag.Span{Start: start, End: file.WholeLine(lastLine).End}}
	case opensLine:
		return diag.Edit{Span: diag.Span{Start: at.Start, End: end}}
	case closesLine:
		return diag.Edit{Span: diag.Span{Start: start, End: end}}
	}
	return diag.Edit{Span: diag.Span{Start: start, End: end}, Text: " "}
}

// replacement returns the edit that puts text in place of a span, after the comments that stood
// in the span.
func (p *pass) replacement(at diag.Span, text string) diag.Edit {
	var kept strings.Builder
	source := p.File.Source.Text
	for _, comment := range p.commentsIn(at) {
		end := len(source) - len(strings.TrimLeft(source[comment.End:], " \t\r\n"))
		kept.WriteString(source[comment.Start:end])
	}
	return diag.Edit{Span: at, Text: kept.String() + text}
}

func (p *pass) commentsIn(at diag.Span) []diag.Span {
	byStart := func(comment diag.Span, offset int32) int { return cmp.Compare(comment.Start, offset) }
	first, _ := slices.BinarySearchFunc(p.File.Comments, at.Start, byStart)
	end, _ := slices.BinarySearchFunc(p.File.Comments, at.End, byStart)
	return p.File.Comments[first:end]
}
