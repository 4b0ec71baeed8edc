// Package jsonobject edits a JSON object in a user's file. Members keep their order,
// and a value that is not replaced keeps its text, so no number is rounded or respelt.
package jsonobject

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// An Object is the members of a JSON object. If a key is repeated, the last value wins.
type Object struct {
	members []member
	last    map[string]int // in members
}

type member struct {
	key   string
	value json.RawMessage
}

// Parse reads text, which must be one JSON object and nothing else.
func Parse(text []byte) (*Object, error) {
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		var syntax *json.SyntaxError
		if errors.As(err, &syntax) {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n")), err)
		}
		return nil, err
	}
	if !utf8.Valid(text) { // decoding would silently replace the bad bytes
		return nil, errors.New("it is not UTF-8 text")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return nil, errors.New("it is not a JSON object")
	}
	object := new(Object)
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		object.add(key.(string), value)
	}
	return object, nil
}

// Unmarshal decodes text, which must be one JSON object, with numbers as json.Number.
func Unmarshal(text []byte, value any) error {
	if _, err := Parse(text); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(value)
}

// DecodeKnown reads the next value that another program wrote. It skips a field whose type is not the one
// expected, since records of kinds that we do not read may use our keys in their own way.
func DecodeKnown(decoder *json.Decoder, value any) error {
	if err := decoder.Decode(value); !errors.As(err, new(*json.UnmarshalTypeError)) {
		return err
	}
	return nil
}

// Get returns the text of a member's value, or nil.
func (o *Object) Get(key string) json.RawMessage {
	if i, ok := o.last[key]; ok {
		return o.members[i].value
	}
	return nil
}

// Set replaces a member's value where it stands, or adds the member at the end.
func (o *Object) Set(key string, value json.RawMessage) {
	if i, ok := o.last[key]; ok {
		o.members[i].value = value
	} else {
		o.add(key, value)
	}
}

func (o *Object) add(key string, value json.RawMessage) {
	if o.last == nil {
		o.last = make(map[string]int)
	}
	o.last[key] = len(o.members)
	o.members = append(o.members, member{key, value})
}

// A Layout says how to indent a value.
type Layout struct {
	Indent string // one level
	Depth  int    // how many objects and lists enclose the value
}

// Inner returns the layout of the members or items of a value laid out by l.
func (l Layout) Inner() Layout { return Layout{l.Indent, l.Depth + 1} }

func (l Layout) margin() string { return strings.Repeat(l.Indent, l.Depth) }

// Value encodes v, leaving characters such as < and & readable.
func (l Layout) Value(v any) (json.RawMessage, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(l.margin(), l.Indent)
	err := encoder.Encode(v)
	return bytes.TrimSpace(text.Bytes()), err
}

// Object writes o with a member on each line.
func (l Layout) Object(o *Object) json.RawMessage {
	lines := make([]json.RawMessage, len(o.members))
	for i, member := range o.members {
		key, _ := l.Value(member.key) // a string always encodes
		lines[i] = slices.Concat(key, []byte(": "), member.value)
	}
	return l.block("{", lines, "}")
}

// List writes a list with an item on each line.
func (l Layout) List(items []json.RawMessage) json.RawMessage { return l.block("[", items, "]") }

func (l Layout) block(open string, lines []json.RawMessage, end string) json.RawMessage {
	text := []byte(open)
	for i, line := range lines {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(text, "\n"+l.Inner().margin()...), line...)
	}
	if len(lines) > 0 {
		text = append(text, "\n"+l.margin()...)
	}
	return append(text, end...)
}
