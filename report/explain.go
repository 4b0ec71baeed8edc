package report

import (
	"io"
	"strings"

	"github.com/graft-lang/graft-action/lint/rules"
)

// proseWidth is where explanations wrap.
const proseWidth = 80

// CodeList writes a line for each code.
func CodeList(w io.Writer, entries []*rules.Entry) error {
	table := Table{Columns: []Column{{Title: "Code"}, {Title: "Level"}, {Title: "Meaning"}}}
	for _, entry := range entries {
		table.Add(Plain, string(entry.Code), entry.Severity.String(), entry.Summary)
	}
	t := NewTerminal(w)
	t.Table(&table)
	return t.Flush()
}

// Explanation writes a code's documentation.
func Explanation(w io.Writer, entry *rules.Entry) error {
	t := NewTerminal(w)
	t.Line(Bold, string(entry.Code))
	for _, paragraph := range []string{entry.Summary, entry.Why, entry.Handling()} {
		t.Gap()
		t.paragraph(paragraph)
	}
	t.example(Red, "Bad:", entry, rules.Example.Bad)
	t.example(Green, "Good:", entry, rules.Example.Good)
	return t.Flush()
}

func (t *Terminal) paragraph(text string) {
	var line string
	for word := range strings.FieldsSeq(text) {
		switch {
		case line == "":
			line = word
		case len(line)+1+len(word) > proseWidth:
			t.Line(Plain, line)
			line = word
		default:
			line += " " + word
		}
	}
	t.Line(Plain, line)
}

func (t *Terminal) example(style Style, title string, entry *rules.Entry, version func(rules.Example) string) {
	t.Gap()
	t.Line(style, title)
	for line := range strings.SplitSeq(strings.TrimSuffix(entry.Listing(version), "\n"), "\n") {
		if line != "" {
			line = "    " + line
		}
		t.Line(Plain, line)
	}
}
