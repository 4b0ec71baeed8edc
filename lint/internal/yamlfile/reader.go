// Package yamlfile reads the YAML files that users write, and names the line of each mistake.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// The limits of a file of settings.
const (
	maxSize   = 256 << 10
	maxValues = 50_000 // counted through aliases, which can multiply a small file
)

// maxMistakes is how many mistakes a Reader names at most.
const maxMistakes = 20

// An Error is a mistake in a file.
type Error struct {
	File    string
	Line    int
	Column  int // 0 if the whole line is meant
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Errors holds several mistakes in one file. errors.As finds the first as an *Error.
type Errors []*Error

func (e Errors) Error() string {
	lines := make([]string, len(e))
	for i, mistake := range e {
		lines[i] = mistake.Error()
	}
	return strings.Join(lines, "\n")
}

func (e Errors) Unwrap() error { return e[0] }

// A Reader walks YAML and keeps the first mistake. After one, it visits nothing more.
type Reader struct {
	File string
	// GoesOn makes it go on to the next key or item after a mistake, and keep the first in each. It
	// keeps none for what holds that key or item, which would mostly follow from the first.
	GoesOn bool
	// Scale, if set, multiplies the limits on the file's size and on its number of values.
	Scale int
	// Written, if set, is told of each scalar and each empty list that is read.
	Written func(path, text string)

	visited  int
	mistakes Errors
	stopped  bool // the part that is being read has a mistake
}

// Err returns nil, an *Error, or Errors in the order of their lines.
func (r *Reader) Err() error {
	switch len(r.mistakes) {
	case 0:
		return nil
	case 1:
		return r.mistakes[0]
	}
	slices.SortStableFunc(r.mistakes, func(a, b *Error) int { return a.Line - b.Line })
	return r.mistakes
}

// Take returns the first mistake, if any, and lets the reader go on to the file's next part.
func (r *Reader) Take() (mistake *Error) {
	if r.stopped {
		mistake = r.mistakes[0]
	}
	r.mistakes, r.stopped = nil, false
	return mistake
}

// Part reads one key or item. With GoesOn, a mistake in an earlier one does not stop it.
func (r *Reader) Part(read func()) {
	earlier := r.stopped
	if r.GoesOn && len(r.mistakes) < maxMistakes && !r.Exhausted() {
		r.stopped = false
	}
	read()
	r.stopped = r.stopped || earlier
}

// Exhausted reports whether the file has too many values for any more to be read.
func (r *Reader) Exhausted() bool { return r.visited > r.limit(maxValues) }

func (r *Reader) limit(usual int) int { return usual * max(r.Scale, 1) }

// CheckSize reports a text that is too large to be read.
func (r *Reader) CheckSize(text string) error {
	if limit := r.limit(maxSize); len(text) > limit {
		return fmt.Errorf("the file is larger than %s KiB", diag.Thousands(int64(limit>>10)))
	}
	return nil
}

func (r *Reader) note(path, text string) {
	if r.Written != nil {
		r.Written(path, text)
	}
}

// A Value is a YAML node, with its dotted path for messages.
type Value struct {
	*yaml.Node
	Path string
}

// Absent reports whether there is no value, or null.
func (v Value) Absent() bool { return v.Node == nil || v.ShortTag() == "!!null" }

// Fail records a mistake at a node.
func (r *Reader) Fail(at *yaml.Node, format string, args ...any) {
	// An alias can lead to one mistake many times.
	if !r.stopped && !slices.ContainsFunc(r.mistakes, func(e *Error) bool { return e.Line == at.Line && e.Column == at.Column }) {
		r.mistakes = append(r.mistakes, &Error{File: r.File, Line: at.Line, Column: at.Column, Message: fmt.Sprintf(format, args...)})
	}
	r.stopped = true
}

// Check records err, if there is one, as the mistake in v.
func (r *Reader) Check(v Value, err error) {
	if err != nil {
		r.Fail(v.Node, "%s: %v", v.Path, err)
	}
}

// Document returns the top of a file, which is absent if the file is empty.
func (r *Reader) Document(text string) Value { return Top(r.Root(text)) }

// Top returns the value in a document, which may be nil.
func Top(document *yaml.Node) Value {
	if document == nil {
		return Value{}
	}
	return Value{Node: document.Content[0]}
}

// Root returns a file's document node, which holds the comments above and below all else. It is nil
// if the file is empty.
func (r *Reader) Root(text string) (root *yaml.Node) {
	if err := r.CheckSize(text); err != nil {
		r.Fail(&yaml.Node{Line: 1}, "%v", err)
		return nil
	}
	documents, err := decode(text)
	if err != nil {
		r.failSyntax(err, text)
	}
	for _, document := range documents {
		switch {
		case Top(document).Absent():
		case root == nil:
			root = document
		default:
			r.Fail(document, "a second YAML document starts here; remove the `---`")
		}
	}
	return root
}

// Encode writes a node with an indentation of two spaces.
func Encode(node *yaml.Node) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(node), encoder.Close())
	return text.String(), err
}

func decode(text string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// failSyntax blames the first line that the text cannot be read up to. The library's own line is
// often that of the enclosing block, or is missing.
func (r *Reader) failSyntax(err error, text string) {
	lines := strings.SplitAfter(text, "\n")
	line := 1 + sort.Search(len(lines), func(last int) bool {
		_, early := decode(strings.Join(lines[:last+1], ""))
		return early != nil && early.Error() == err.Error()
	})
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(message, "line ") {
		_, message, _ = strings.Cut(message, ": ")
	}
	switch blamed := lines[line-1]; {
	case strings.Contains(message, "alphabetic or numeric") && strings.Contains(blamed, "*"):
		message += "; a glob that starts with `*` needs quotes"
	case strings.HasPrefix(strings.TrimLeft(blamed, " "), "\t"):
		message += "; indent with spaces, not tabs"
	case strings.Contains(message, "cannot start any token") && strings.Contains(blamed, "@"):
		message += "; leave out the `@`, or put the text in quotes"
	case strings.HasPrefix(blamed, "```"):
		message += "; remove the Markdown fence"
	default:
		// A key that runs into its value is noticed only on a later line.
		if i := slices.IndexFunc(lines[:line], func(l string) bool { return strings.Contains(l, gluedColon) }); i >= 0 {
			line, message = i+1, gluedColonMessage
		}
	}
	r.Fail(&yaml.Node{Line: line}, "not valid YAML: %s", message)
}

// YAML takes a colon with a no-break space after it for part of a word.
const gluedColon, gluedColonMessage = ":\u00a0", "a no-break space follows the colon; type a space instead"

// visit follows an alias, and counts the value against maxValues.
func (r *Reader) visit(node *yaml.Node, path string) Value {
	const bytesPerValue = 64 // a long text counts as several
	written := node
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if r.visited += 1 + (len(node.Value)+len(path))/bytesPerValue; r.Exhausted() {
		r.Fail(written, "the file has more than %s values once its aliases are expanded", diag.Thousands(int64(r.limit(maxValues))))
	}
	return Value{node, path}
}

// Mapping calls each for every entry, and for those merged in with `<<` that it does not replace.
func (r *Reader) Mapping(v Value, each func(key *yaml.Node, entry Value)) {
	r.entries(v, map[string]bool{}, nil, each)
}

func (r *Reader) entries(v Value, given map[string]bool, merging []*yaml.Node, each func(key *yaml.Node, entry Value)) {
	if v.Absent() || r.stopped {
		return
	}
	if v.Kind != yaml.MappingNode {
		cause := ""
		if strings.Contains(v.Value, gluedColon) {
			cause = ": " + gluedColonMessage
		}
		r.Fail(v.Node, "expected `key: value` pairs%s%s", within(v.Path), cause)
		return
	}
	var merged []Value
	lines := map[string]int{}
	for pair := range slices.Chunk(v.Content, 2) {
		r.Part(func() {
			key := r.visit(pair[0], v.Path).Node
			if first, twice := lines[key.Value]; twice {
				r.Fail(key, "%s is given twice%s, first on line %d", Quote(key.Value), within(v.Path), first)
			}
			lines[key.Value] = key.Line
			if key.ShortTag() == "!!merge" {
				merged = r.List(r.visit(pair[1], v.Path))
			} else if !r.stopped && !given[key.Value] {
				given[key.Value] = true
				each(key, r.visit(pair[1], strings.TrimPrefix(v.Path+"."+key.Value, ".")))
			}
		})
	}
	merging = append(merging, v.Node)
	for _, other := range merged {
		if slices.Contains(merging, other.Node) {
			r.Fail(other.Node, "the mapping merges itself through its aliases")
		}
		r.entries(other, given, merging, each)
	}
}

// A Field is a key that a mapping may have.
type Field struct {
	key       string
	read      func(Value)
	takesNull bool
}

// Key returns the field for a key, whose value is handed to read.
func Key(key string, read func(Value)) Field { return Field{key: key, read: read} }

// Into returns the field for a key whose value is stored as it is, even if it is null.
func Into(key string, to *Value) Field { return Field{key, func(v Value) { *to = v }, true} }

// Fields reads a mapping whose keys are fixed. A Key with no value is as good as none.
func (r *Reader) Fields(v Value, fields ...Field) {
	r.Mapping(v, func(key *yaml.Node, entry Value) {
		if i := slices.IndexFunc(fields, func(f Field) bool { return f.key == key.Value }); i < 0 {
			var keys []string
			for _, field := range fields {
				keys = append(keys, field.key)
			}
			r.FailUnknown(v, key, "key", keys)
		} else if !entry.Absent() || fields[i].takesNull {
			fields[i].read(entry)
		}
	})
}

// FailUnknown records that a name under parent is none of the choices.
func (r *Reader) FailUnknown(parent Value, name *yaml.Node, kind string, choices []string) {
	r.Fail(name, "%s%v", strings.TrimPrefix(parent.Path+": ", ": "), Unknown(kind, name.Value, choices))
}

// List returns the items of a sequence. Anything else stands for a list of one.
func (r *Reader) List(v Value) []Value {
	if v.Kind != yaml.SequenceNode {
		return []Value{v}
	}
	if len(v.Content) == 0 {
		r.note(v.Path, "[]")
	}
	var items []Value
	for i := 0; i < len(v.Content) && !r.stopped; i++ {
		items = append(items, r.visit(v.Content[i], v.Path))
	}
	return items
}

// Scalar hands the text of a single value to set.
func (r *Reader) Scalar(v Value, set func(string) error) {
	if v.Kind != yaml.ScalarNode {
		r.Fail(v.Node, "%s: expected a single value, not a list or a mapping", v.Path)
		return
	}
	r.Check(v, set(v.Value))
	r.note(v.Path, v.Value)
}

// Scalars hands the text of each item of a List to add.
func (r *Reader) Scalars(v Value, add func(string) error) {
	for _, item := range r.List(v) {
		r.Part(func() { r.Scalar(item, add) })
	}
}

func within(path string) string {
	if path == "" {
		return ""
	}
	return " under " + Quote(path)
}

// Unknown says that text is none of the choices, and offers the nearest.
func Unknown(kind, text string, choices []string) error {
	const fewChoices = 16
	var advice string
	if len(choices) > 0 && len(choices) <= fewChoices {
		advice = "; expected one of " + strings.Join(choices, ", ")
	}
	guess := diag.Nearest(text, choices)
	for _, choice := range choices {
		if guess == "" && len(text) > 2 && strings.HasPrefix(choice, text) { // `warn`
			guess = choice
		}
	}
	if guess != "" {
		advice = "; did you mean `" + guess + "`?"
	}
	return fmt.Errorf("unknown %s %s%s", kind, Quote(text), advice)
}

// Quote puts a user's text in a message: short, on one line and in backticks.
func Quote(text string) string {
	if !strconv.CanBackquote(text) {
		return fmt.Sprintf("%.80q", text)
	}
	return fmt.Sprintf("`%.80s`", text)
}
