package prompt

import (
	"strings"
	"unicode/utf8"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Message is the data of one call. It is sent as one JSON object, so that no value in it can pass
// for part of the prompt:
//
//	{"reads":{"Ticket":{…},"Sorter = Triage":{…}},"absent":["Patch"],"items":{"task":…},"retry":"…"}
type Message struct {
	Reads, Items []Entry
	Absent       []string
	Refused      string // why the answer before this call did not fit
}

// An Entry is a value, as JSON, with all the names that it has in the call.
type Entry struct {
	Names []string
	JSON  string
}

// The text around the values.
const (
	openReads, openAbsent, openItems = `{"reads":{`, `,"absent":[`, `,"items":{`
	openRetry                        = `,"retry":"Your last answer was refused: `

	messageBytes = len(openReads + "}" + openAbsent + "]" + "}")
	// entryBytes is the most that an entry adds to its name. The brackets are for a value that is
	// empty, which even truncate(0) or a loop with no passes leaves.
	entryBytes = len(`"":{},`)
)

// InputName is the name under which a graph with no header passes its input. Being a keyword, it
// is the name of nothing else.
const InputName = "input"

// The most bytes that the input of a graph with no header, and a retry, add to a call.
const (
	InputBytes = len(InputName) + entryBytes
	RetryBytes = 200
)

// ReadBytes returns the most bytes, besides the value, that the reads of one name add to a call.
func ReadBytes(read *syntax.Read) int { return nameBytes(read.Name.Name) + entryBytes }

// ItemBytes returns the most bytes, besides the item itself, that a loop adds to each call in it.
// The item may have become null, and its name may have a number to tell it from an inner loop's.
func ItemBytes(loop *check.Step) int {
	return nameBytes(loop.Decl.Loop.Binding.Name) + len(openItems+`"#9999":null}`)
}

func (m *Message) String() string {
	w := writer{keep: true}
	w.entries(openReads, m.Reads)
	if len(m.Absent) > 0 {
		w.putAll(openAbsent, `"`, strings.Join(m.Absent, `","`), `"]`)
	}
	if len(m.Items) > 0 {
		w.entries(openItems, m.Items)
	}
	if m.Refused != "" {
		w.putAll(openRetry, escapedWithin(m.Refused, RetryBytes-len(openRetry+`"`)), `"`)
	}
	w.put("}")
	return string(w.text)
}

func (w *writer) entries(open string, entries []Entry) {
	w.put(open)
	separator := `"`
	for _, entry := range entries {
		w.putAll(separator, strings.Join(entry.Names, " = "), `":`, entry.JSON)
		separator = `,"`
	}
	w.put("}")
}

// escapedWithin escapes as much of a text as fits in some bytes.
func escapedWithin(text string, bytes int) string {
	if whole := escaped(text); len(whole) <= bytes {
		return whole
	}
	for text = text[:min(len(text), bytes)]; len(escaped(text+"…")) > bytes; {
		_, size := utf8.DecodeLastRuneInString(text)
		text = text[:len(text)-size]
	}
	return escaped(text + "…")
}
