package report

import (
	"io"
	"strings"

	"github.com/graft-lang/graft-action/lint/codes"
)

// proseWidth is where explanations wrap.
const proseWidth = 80

// CodeList writes a line for each code.
func CodeList(w io.Writer, entries []*codes.Entry) error {
	table := textTable{columns: []tableColumn{{Title: "Code"}, {Title: "Level"}, {Title: "Meaning"}}}
	for _, entry := range entries {
		table.Add(plain, string(entry.Code), entry.Severity.String(), entry.Summary)
	}
	t := newTerminal(w)
	t.table(&table)
	return t.Flush()
}

// Explanation writes a code's documentation.
func Explanation(w io.Writer, entry *codes.Entry) error {
	t := newTerminal(w)
	t.Line(bold, string(entry.Code))
	for _, paragraph := range []string{entry.Summary, entry.Why, entry.Handling()} {
		t.Gap()
		t.paragraph(paragraph)
	}
	t.example(red, "Bad:", entry, codes.Example.Bad)
	t.example(green, "Good:", entry, codes.Example.Good)
	return t.Flush()
}

func (t *terminal) paragraph(text string) {
	var line string
	for word := range strings.FieldsSeq(text) {
		switch {
		case line == "":
			line = word
		case len(line)+1+len(word) > proseWidth:
			t.Line(plain, line)
			line = word
		default:
			line += " " + word
		}
	}
	t.Line(plain, line)
}

func (t *terminal) example(style textStyle, title string, entry *codes.Entry, version func(codes.Example) string) {
	t.Gap()
	t.Line(style, title)
	for line := range strings.SplitSeq(strings.TrimSuffix(entry.Listing(version), "\n"), "\n") {
		if line != "" {
			line = "    " + line
		}
		t.Line(plain, line)
	}
}
