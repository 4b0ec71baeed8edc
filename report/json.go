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

// maxIndented is the size up to which JSON is indented. Only a program reads more, and indenting takes
// twice as long as encoding.
const maxIndented = 1 << 20

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(indentedJSON{inertJSON{w}})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// indentedJSON indents each JSON text that is written to it, up to maxIndented.
type indentedJSON struct{ out io.Writer }

func (w indentedJSON) Write(text []byte) (int, error) {
	if len(text) > maxIndented {
		return w.out.Write(text)
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, text, "", "  "); err != nil {
		return 0, err
	}
	_, err := indented.WriteTo(w.out)
	return len(text), err
}

// inertJSON escapes each character of a JSON text that a terminal would act on, and the bracket of
// `##[`, which a GitHub runner would. An encoder writes a value in one piece, so no character is split between writes.
type inertJSON struct{ out io.Writer }

func (w inertJSON) Write(text []byte) (int, error) {
	var escaped []byte
	rest := text
	if command := []byte("##["); bytes.Contains(rest, command) { // else ReplaceAll would copy it all
		rest = bytes.ReplaceAll(rest, command, []byte(`##\u005b`))
	}
	copied := 0
	for i, b := range rest {
		if b <= '~' {
			continue
		}
		if r, size := utf8.DecodeRune(rest[i:]); active(r) { // the middle of a character decodes to U+FFFD, which is inert
			escaped, copied = append(escaped, rest[copied:i]...), i+size
			for _, unit := range utf16.AppendRune(nil, r) {
				escaped = fmt.Appendf(escaped, `\u%04x`, unit)
			}
		}
	}
	if escaped != nil {
		rest = append(escaped, rest[copied:]...)
	}
	_, err := w.out.Write(rest)
	return len(text), err
}

// orNull returns a value that is encoded as null unless it is known.
func orNull[T any](value T, known bool) *T {
	if !known {
		return nil
	}
	return &value
}

// optional converts an item that may be missing.
func optional[From, To any](item *From, convert func(*From) To) *To {
	if item == nil {
		return nil
	}
	return orNull(convert(item), true)
}

// orEmpty keeps a list from being encoded as null.
func orEmpty(list []string) []string { return append([]string{}, list...) }

// tokensJSON is null for an unbounded figure.
func tokensJSON(value budget.Tokens) *budget.Tokens {
	return orNull(value, max(value, -value).Bounded())
}

// dollarsJSON is null for an unbounded or unknown cost. Fourteen digits leave out the noise of
// adding in binary.
func dollarsJSON(value budget.Dollars) *json.Number {
	return orNull(json.Number(strconv.FormatFloat(float64(value), 'g', 14, 64)), value.Finite())
}
