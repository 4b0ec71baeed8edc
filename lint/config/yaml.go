package config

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

const (
	maxSize   = 256 << 10
	maxValues = 50_000 // counted through aliases, which can multiply a small file
)

// An Error is a mistake in a configuration file.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// A reader walks YAML and keeps the first mistake. After one, it visits nothing more.
type reader struct {
	file    string
	visited int
	written []setting
	err     error
}

// A value is a YAML node, with its dotted path for messages.
type value struct {
	*yaml.Node
	path string
}

func (v value) absent() bool { return v.Node == nil || v.ShortTag() == "!!null" }

func (r *reader) fail(line int, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{File: r.file, Line: line, Message: fmt.Sprintf(format, args...)}
	}
}

// check records err, if there is one, as the mistake in v.
func (r *reader) check(v value, err error) {
	if err != nil {
		r.fail(v.Line, "%s: %v", v.path, err)
	}
}

// document returns the top of a file, which is absent if the file is empty.
func (r *reader) document(text string) value {
	if len(text) > maxSize {
		r.fail(1, "the file is larger than 256 KiB")
		return value{}
	}
	documents, err := decode(text)
	if err != nil {
		r.failSyntax(err, text)
	}
	var top value
	for _, document := range documents {
		if next := (value{Node: document.Content[0]}); top.absent() {
			top = next
		} else if !next.absent() {
			r.fail(document.Line, "a second YAML document starts here; remove the `---`")
		}
	}
	return top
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
func (r *reader) failSyntax(err error, text string) {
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
		if i := slices.IndexFunc(lines[:line], func(l string) bool { return strings.Contains(l, ":\u00a0") }); i >= 0 {
			line, message = i+1, "a no-break space follows the colon; type a space instead"
		}
	}
	r.fail(line, "not valid YAML: %s", message)
}

// visit follows an alias, and counts the value against maxValues.
func (r *reader) visit(node *yaml.Node, path string) value {
	if r.visited++; r.visited > maxValues {
		r.fail(node.Line, "the file has more than %s values once its aliases are expanded", diag.Thousands(maxValues))
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return value{node, path}
}

// mapping calls each for every entry, and for those merged in with `<<` that it does not replace.
func (r *reader) mapping(v value, each func(key *yaml.Node, entry value)) {
	r.entries(v, map[string]bool{}, each)
}

func (r *reader) entries(v value, given map[string]bool, each func(key *yaml.Node, entry value)) {
	if v.absent() || r.err != nil {
		return
	}
	if v.Kind != yaml.MappingNode {
		r.fail(v.Line, "expected `key: value` pairs%s", within(v.path))
		return
	}
	var merged []value
	lines := map[string]int{}
	for pair := range slices.Chunk(v.Content, 2) {
		key := r.visit(pair[0], v.path).Node
		if first, twice := lines[key.Value]; twice {
			r.fail(key.Line, "%s is given twice%s, first on line %d", quote(key.Value), within(v.path), first)
		}
		lines[key.Value] = key.Line
		if key.ShortTag() == "!!merge" {
			merged = r.list(r.visit(pair[1], v.path))
		} else if r.err == nil && !given[key.Value] {
			given[key.Value] = true
			each(key, r.visit(pair[1], strings.TrimPrefix(v.path+"."+key.Value, ".")))
		}
	}
	for _, other := range merged {
		r.entries(other, given, each)
	}
}

// A field is a key that a mapping may have.
type field struct {
	key  string
	read func(value)
}

// fields reads a mapping whose keys are fixed. A key with no value is as good as none.
func (r *reader) fields(v value, fields ...field) {
	r.mapping(v, func(key *yaml.Node, entry value) {
		var keys []string
		for _, field := range fields {
			keys = append(keys, field.key)
		}
		if i := slices.Index(keys, key.Value); i < 0 {
			r.fail(key.Line, "%s%v", strings.TrimPrefix(v.path+": ", ": "), unknown("key", key.Value, keys))
		} else if !entry.absent() {
			fields[i].read(entry)
		}
	})
}

// list returns the items of a sequence. Anything else stands for a list of one.
func (r *reader) list(v value) []value {
	if v.Kind != yaml.SequenceNode {
		return []value{v}
	}
	if len(v.Content) == 0 {
		r.written = append(r.written, setting{v.path, "[]"})
	}
	var items []value
	for i := 0; i < len(v.Content) && r.err == nil; i++ {
		items = append(items, r.visit(v.Content[i], v.path))
	}
	return items
}

// scalar hands the text of a single value to set.
func (r *reader) scalar(v value, set func(string) error) {
	if v.Kind != yaml.ScalarNode {
		r.fail(v.Line, "%s: expected a single value, not a list or a mapping", v.path)
		return
	}
	r.check(v, set(v.Value))
	r.written = append(r.written, setting{v.path, v.Value})
}

func within(path string) string {
	if path == "" {
		return ""
	}
	return " under " + quote(path)
}

// unknown says that text is none of the choices, and offers the nearest.
func unknown(kind, text string, choices []string) error {
	const fewChoices = 16
	advice := "`graft explain` lists them"
	if len(choices) <= fewChoices {
		advice = "expected one of " + strings.Join(choices, ", ")
	}
	guess := diag.Nearest(text, choices)
	for _, choice := range choices {
		if guess == "" && len(text) > 2 && strings.HasPrefix(choice, text) { // `warn`
			guess = choice
		}
	}
	if guess != "" {
		advice = "did you mean `" + guess + "`?"
	}
	return fmt.Errorf("unknown %s %s; %s", kind, quote(text), advice)
}

// quote puts a user's text in a message: short, on one line and in backticks.
func quote(text string) string {
	if !strconv.CanBackquote(text) {
		return fmt.Sprintf("%.80q", text)
	}
	return fmt.Sprintf("`%.80s`", text)
}
