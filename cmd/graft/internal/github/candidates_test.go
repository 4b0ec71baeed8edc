package github

import (
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

func TestASuggestionReplacesWholeLines(t *testing.T) {
	file := &diag.File{Name: "a.gft", Text: "é one\r\ntwo\r\nthree"}
	edit := func(line, start, endLine, end int, text string) result.Edit { // start and end count bytes in their lines
		span := diag.Span{Start: file.WholeLine(line).Start + int32(start), End: file.WholeLine(endLine).Start + int32(end)}
		return result.Edit{Place: result.PlaceOf(file.At(span)), Bytes: span, Text: text}
	}
	for _, c := range []struct {
		edits         []result.Edit
		line, endLine int
		want          string
	}{
		{[]result.Edit{edit(1, 3, 1, 6, "1")}, 11, 11, "é 1\n"},
		{[]result.Edit{edit(2, 0, 3, 0, "")}, 12, 12, ""},
		{[]result.Edit{edit(1, 6, 2, 0, " ")}, 11, 12, "é one two\n"},
		{[]result.Edit{edit(2, 0, 2, 0, "new\r\n")}, 12, 12, "new\ntwo\n"},
		{[]result.Edit{edit(1, 0, 1, 3, ""), edit(3, 5, 3, 5, "!")}, 11, 13, "one\ntwo\nthree!\n"},
	} {
		finding := &result.Finding{Fix: &result.Fix{Safe: true, Edits: c.edits}}
		got, ok := suggest(file, finding, func(_ string, line int) int { return line + 10 })
		if !ok || got.line != c.line || got.endLine != c.endLine || !strings.Contains(got.body, "```suggestion\n"+c.want+"```") {
			t.Errorf("%v gives %+v", c.edits, got)
		}
		if _, ok := suggest(file, finding, func(_ string, line int) int { return line * 2 }); ok != (c.line == c.endLine) {
			t.Errorf("%v, where the head has other lines between: %t", c.edits, ok)
		}
	}
}

func TestOnlyLinesInOneHunkTakeAComment(t *testing.T) {
	d := &pullDiff{lines: map[string]map[int]hunkLine{}, patches: map[string]string{
		"a.gft": "@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n@@ -20 +20,2 @@ node A\n-last\n\\ No newline at end of file\n+last\n+more\n\\ No newline at end of file",
	}}
	lines, _ := d.linesOf("a.gft")
	for span, want := range map[[2]int]int{{1, 3}: 2, {3, 9}: 3, {4, 19}: 0, {3, 25}: 20, {21, 21}: 21, {22, 22}: 0} {
		if got := bestLine(lines, span[0], span[1]); got != want {
			t.Errorf("lines %v get a comment on %d, want %d", span, got, want)
		}
	}
	within := inline{"a.gft", 1, 3, "fix"}
	placed, unknown := d.place([]Candidate{{inline: inline{"a.gft", 3, 20, "fix"}}, {inline: within}, {inline: inline{"b.gft", 1, 1, "fix"}}})
	if len(placed) != 1 || placed[0] != within || unknown != 0 {
		t.Errorf("placed %v, with %d unknown", placed, unknown)
	}
}
