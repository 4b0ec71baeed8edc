package rules

import (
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
