package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"

	"github.com/graft-lang/graft-action/compiler/budget"
)

// jsonVersion changes only when a key goes or changes its meaning.
const jsonVersion = 1

// A jsonObject streams a JSON object with each key, and each item of a list, on a line of its own.
// A large report is never held whole, and can be read with grep.
type jsonObject struct {
	out     io.Writer
	pending bytes.Buffer
	encoder *json.Encoder // into pending
	keys    int
	err     error
}

func newJSONObject(w io.Writer) *jsonObject {
	o := &jsonObject{out: w}
	o.encoder = json.NewEncoder(&o.pending)
	o.encoder.SetEscapeHTML(false)
	o.pending.WriteByte('{')
	return o
}

// field adds a key and its value.
func (o *jsonObject) field(key string, value any) {
	o.key(key)
	o.value(value)
}

// jsonList adds a key whose value is a list. fill overwrites its first argument, which is reused,
// with an item's JSON form.
func jsonList[Item, Form any](o *jsonObject, key string, items []Item, fill func(*Form, *Item)) {
	o.key(key)
	o.pending.WriteByte('[')
	var form Form
	for i := range items {
		if i > 0 {
			o.pending.WriteByte(',')
		}
		o.pending.WriteString("\n    ")
		fill(&form, &items[i])
		o.value(&form)
	}
	if len(items) > 0 {
		o.pending.WriteString("\n  ")
	}
	o.pending.WriteByte(']')
}

// close ends the object, and returns the first error.
func (o *jsonObject) close() error {
	o.pending.WriteString("\n}\n")
	o.flush()
	return o.err
}

func (o *jsonObject) key(key string) {
	if o.keys++; o.keys > 1 {
		o.pending.WriteByte(',')
	}
	fmt.Fprintf(&o.pending, "\n  %q: ", key)
}

func (o *jsonObject) value(value any) {
	if o.err != nil {
		return
	}
	if o.err = o.encoder.Encode(value); o.err != nil {
		return
	}
	o.pending.Truncate(o.pending.Len() - len("\n"))
	if o.pending.Len() >= outputBuffer {
		o.flush()
	}
}

func (o *jsonObject) flush() {
	if o.err == nil {
		_, o.err = o.out.Write(inertJSON(o.pending.Bytes()))
	}
	o.pending.Reset()
}

// inertJSON escapes the characters that JSON allows in a string but that a terminal would act on.
func inertJSON(text []byte) []byte {
	var out []byte
	copied := 0
	for i, r := range string(text) {
		if r > '~' && active(r) {
			out = append(out, text[copied:i]...)
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
			copied = i + len(string(r))
		}
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}

// tokensOrNull returns t, or nil if it is unbounded.
func tokensOrNull(t *budget.Tokens) *budget.Tokens {
	if t.Bounded() {
		return t
	}
	return nil
}

// dollarsOrNull returns d, or nil if it is unbounded or unknown.
func dollarsOrNull(d *budget.Dollars) *budget.Dollars {
	if d.Finite() {
		return d
	}
	return nil
}

// mapInto converts items into reuse, and never returns nil, which JSON would write as null.
func mapInto[Item, Form any](reuse []Form, items []Item, convert func(*Item) Form) []Form {
	if reuse == nil {
		reuse = make([]Form, 0, len(items))
	}
	reuse = reuse[:0]
	for i := range items {
		reuse = append(reuse, convert(&items[i]))
	}
	return reuse
}

func listOf(texts []string) []string { return append([]string{}, texts...) }
