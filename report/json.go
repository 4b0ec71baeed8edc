package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/graft-lang/graft-action/compiler/budget"
)

// jsonVersion changes only when a key goes or changes its meaning.
const jsonVersion = 1

// A jsonWriter streams one JSON object, with each of its keys and each item of its lists on a line.
// It appends numbers and plain strings itself: on a large repository, encoding/json's reflection
// takes a quarter as long as the whole check. Keys are constants, and are not escaped.
type jsonWriter struct {
	out     io.Writer
	pending []byte
	depth   int  // of open objects and lists
	empty   bool // the innermost has no member yet
	err     error
}

// writeJSON writes an object with a version and the keys that members adds.
func writeJSON(w io.Writer, members func(j *jsonWriter)) error {
	j := &jsonWriter{out: w}
	j.open('{')
	j.int("version", jsonVersion)
	members(j)
	j.close('}')
	j.pending = append(j.pending, '\n')
	j.flush()
	return j.err
}

// jsonList adds a list with an object for each item.
func jsonList[Item any](j *jsonWriter, key string, items []Item, members func(*jsonWriter, *Item)) {
	j.key(key)
	j.open('[')
	for i := range items {
		j.next()
		j.open('{')
		members(j, &items[i])
		j.close('}')
		if len(j.pending) >= outputBuffer {
			j.flush()
		}
	}
	j.close(']')
}

// jsonObject adds an object for item, or null if there is none.
func jsonObject[Item any](j *jsonWriter, key string, item *Item, members func(*jsonWriter, *Item)) {
	if item == nil {
		j.null(key)
		return
	}
	j.key(key)
	j.open('{')
	members(j, item)
	j.close('}')
}

func (j *jsonWriter) null(key string) {
	j.key(key)
	j.pending = append(j.pending, "null"...)
}

func (j *jsonWriter) bool(key string, value bool) {
	j.key(key)
	j.pending = strconv.AppendBool(j.pending, value)
}

func (j *jsonWriter) int(key string, value int) { j.tokens(key, budget.Tokens(value)) }

// tokens adds a figure, or null if it is unbounded.
func (j *jsonWriter) tokens(key string, value budget.Tokens) {
	j.tokensIf(key, value, max(value, -value).Bounded())
}

func (j *jsonWriter) tokensIf(key string, value budget.Tokens, known bool) {
	if !known {
		j.null(key)
		return
	}
	j.key(key)
	j.pending = strconv.AppendInt(j.pending, int64(value), 10)
}

// dollars adds a cost, or null if it is unbounded or unknown. Fourteen digits leave out the noise of
// adding in binary.
func (j *jsonWriter) dollars(key string, value budget.Dollars) {
	if !value.Finite() {
		j.null(key)
		return
	}
	j.key(key)
	j.pending = strconv.AppendFloat(j.pending, float64(value), 'g', 14, 64)
}

func (j *jsonWriter) string(key, value string) {
	j.key(key)
	j.quote(value)
}

func (j *jsonWriter) strings(key string, values []string) {
	j.key(key)
	j.open('[')
	for _, value := range values {
		j.next()
		j.quote(value)
	}
	j.close(']')
}

func (j *jsonWriter) quote(text string) {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(text) // a string always can be
			j.pending = appendInertJSON(j.pending, quoted)
			return
		}
	}
	j.pending = append(append(append(j.pending, '"'), text...), '"')
}

// appendInertJSON appends JSON, with an escape for each character that a terminal would act on.
func appendInertJSON(out, text []byte) []byte {
	for {
		i := bytes.IndexFunc(text, func(r rune) bool { return r > '~' && active(r) })
		if i < 0 {
			return append(out, text...)
		}
		r, size := utf8.DecodeRune(text[i:])
		out, text = append(out, text[:i]...), text[i+size:]
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
}

func (j *jsonWriter) key(key string) {
	j.next()
	j.pending = append(append(append(j.pending, '"'), key...), `": `...)
}

// linedDepth is the deepest level whose members each have a line.
const linedDepth = 2

// next starts a member.
func (j *jsonWriter) next() {
	switch {
	case j.depth <= linedDepth:
		if !j.empty {
			j.pending = append(j.pending, ',')
		}
		j.newLine(j.depth)
	case !j.empty:
		j.pending = append(j.pending, ", "...)
	}
	j.empty = false
}

func (j *jsonWriter) newLine(depth int) { j.pending = append(j.pending, "\n    "[:1+2*depth]...) }

func (j *jsonWriter) open(bracket byte) {
	j.pending, j.depth, j.empty = append(j.pending, bracket), j.depth+1, true
}

func (j *jsonWriter) close(bracket byte) {
	if j.depth <= linedDepth && !j.empty {
		j.newLine(j.depth - 1)
	}
	j.pending, j.depth, j.empty = append(j.pending, bracket), j.depth-1, false
}

func (j *jsonWriter) flush() {
	if j.err == nil {
		_, j.err = j.out.Write(j.pending)
	}
	j.pending = j.pending[:0]
}
