package prompt

import (
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// BytesPerToken converts between declared sizes and bytes of text or of compact JSON.
const BytesPerToken = 4

// Allowance is the tokens that Claude Code may add to a call without tools.
const Allowance = 800

// A Size is the text that is written around the values of a call.
type Size struct {
	Bytes        int
	Instructions int // the part of Bytes that is there because of /// comments
	Schema       int // the part of Bytes that is the schema, without its share of Instructions
}

// Measure returns the most bytes of a node's system part, its schema and an empty message. Each name
// that it reads adds ReadBytes, each loop around it ItemBytes, and a retry RetryBytes.
func Measure(node *check.Node) Size {
	var w writer
	w.schema(&node.Decl.Fields)
	w.Schema = w.Bytes - w.Instructions
	w.system(node)
	w.Bytes += messageBytes
	return w.Size
}

// Declared names and token counts are measured as at least this long, so that renaming something, or
// going from 900 tokens to 1k, does not change the size of a prompt.
const (
	leastNameBytes  = 32
	leastCountBytes = len("1000000 tokens")
)

func nameBytes(name string) int { return max(len(name), leastNameBytes) }

// NumberBytes is the most JSON of an Int or a Float. Every float64 fits in it.
const NumberBytes = len("-0.0000012345678901234567")

// TokenLimit returns the least limit of the TokenBounded wrappers around a type, if it has any.
func TokenLimit(t *syntax.Type) (tokens int64, limited bool) {
	for ; t.Kind == syntax.OptionalType || t.Kind == syntax.BoundedType; t = t.Elem {
		if t.Kind == syntax.BoundedType && (!limited || t.Limit < tokens) {
			tokens, limited = t.Limit, true
		}
	}
	return tokens, limited
}

// MaxBytes returns the most JSON that a run accepts for a value of type t, if there is a most.
func MaxBytes(t *syntax.Type) (bytes int64, bounded bool) {
	switch t.Kind {
	case syntax.IntType, syntax.FloatType:
		return int64(NumberBytes), true
	case syntax.BoolType:
		return int64(len("false")), true
	case syntax.EnumType:
		for _, value := range t.Values {
			bytes = max(bytes, int64(len(value.Name)+len(`""`)))
		}
		return bytes, true
	case syntax.OptionalType:
		bytes, bounded = MaxBytes(t.Elem)
		return max(bytes, int64(len("null"))), bounded
	case syntax.BoundedType:
		limit := max(t.Limit, 1) * BytesPerToken // null is accepted at any limit
		if bytes, bounded = MaxBytes(t.Elem); bounded {
			return min(bytes, limit), true
		}
		return limit, true
	case syntax.StructType:
		bytes = int64(len("{}"))
		for i := range t.Fields.List {
			field, bounded := FieldBytes(&t.Fields.List[i])
			if bytes += field; !bounded || bytes > 1<<60 {
				return 0, false
			}
		}
		return bytes, true
	}
	return 0, false
}

// FieldBytes is MaxBytes for a member of an object, with its name and a comma.
func FieldBytes(field *syntax.Field) (bytes int64, bounded bool) {
	bytes, bounded = MaxBytes(field.Type)
	return bytes + int64(len(field.Name.Name)+len(`"":,`)), bounded
}

// A writer counts the text that it is given, and also collects it if keep is set.
type writer struct {
	Size
	keep bool
	text []byte
}

func (w *writer) put(text string) {
	if w.Bytes += len(text); w.keep {
		w.text = append(w.text, text...)
	}
}

func (w *writer) putAll(parts ...string) {
	for _, part := range parts {
		w.put(part)
	}
}

// quoted writes a name as the next string of a JSON list or object.
func (w *writer) quoted(first bool, name string) {
	if !first {
		w.put(",")
	}
	w.put(`"`)
	w.put(name)
	w.put(`"`)
}

func (w *writer) integer(n int64) {
	var digits [20]byte
	w.put(string(strconv.AppendInt(digits[:0], n, 10)))
}

func (w *writer) float(n float64) {
	if whole := int64(n); float64(whole) == n { // as most bounds are, and far quicker to write
		w.integer(whole)
		return
	}
	var digits [NumberBytes]byte
	w.put(string(strconv.AppendFloat(digits[:0], n, 'f', -1, 64)))
}

func (w *writer) name(name string) {
	w.put(name)
	w.Bytes += nameBytes(name) - len(name)
}

func (w *writer) tokens(n int64) {
	before := w.Bytes
	w.integer(n)
	if w.put(" token"); n != 1 {
		w.put("s")
	}
	w.Bytes = max(w.Bytes, before+leastCountBytes)
}

// doc writes text that is there because of a /// comment.
func (w *writer) doc(parts ...string) {
	before := w.Bytes
	w.putAll(parts...)
	w.Instructions += w.Bytes - before
}

// escaped returns a text as it stands between the quotes of a JSON string.
func escaped(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return text
	}
	quoted, _ := jsonobject.Layout{}.Value(text) // a string always encodes
	return string(quoted[1 : len(quoted)-1])
}
