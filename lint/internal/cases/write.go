package cases

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

func mapping() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode} }

func sequence(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

func add(to *yaml.Node, key string, value *yaml.Node) {
	name := text(key)
	if name.Style == yaml.LiteralStyle {
		name.Style = yaml.DoubleQuotedStyle
	}
	to.Content = append(to.Content, name, value)
}

func addUnlessEmpty(to *yaml.Node, key string, value *yaml.Node) {
	if len(value.Content) > 0 {
		add(to, key, value)
	}
}

func nameList(names []string) *yaml.Node {
	list := sequence()
	list.Style = yaml.FlowStyle
	for _, name := range names {
		list.Content = append(list.Content, text(name))
	}
	return list
}

// text writes ordinary text bare, or as a block if it has several lines. All else gets double quotes,
// the one style that can hold anything and that no editor's trimming of white space changes.
func text(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	first, _ := utf8.DecodeRuneInString(value)
	switch odd := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }; {
	case strings.ContainsFunc(value, odd), strings.Contains(value, " \n"), strings.HasSuffix(value, "\n\n"), unicode.IsSpace(first):
		node.Style = yaml.DoubleQuotedStyle
	case strings.Contains(value, "\n"):
		node.Style = yaml.LiteralStyle
	case !unicode.IsLetter(first):
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// fieldsNode writes the declared fields of an object, in their order. With nulls, it writes null for
// those that are not there.
func fieldsNode(object run.Object, fields *syntax.Fields, nulls bool) *yaml.Node {
	node := mapping()
	for _, field := range fields.List {
		if value, present := object[field.Name.Name]; present || nulls {
			add(node, field.Name.Name, valueNode(value, typeFor(value, field.Type), nulls))
		}
	}
	return node
}

func valueNode(value any, t *syntax.Type, nulls bool) *yaml.Node {
	switch value := value.(type) {
	case string:
		return text(value)
	case []any:
		list := sequence()
		for _, item := range value {
			list.Content = append(list.Content, valueNode(item, elemOf(t), nulls))
		}
		return list
	case run.Object:
		if t != nil && t.Base().Kind == syntax.StructType {
			return fieldsNode(value, &t.Base().Fields, nulls)
		}
		entries := mapping()
		for _, key := range slices.Sorted(maps.Keys(value)) {
			add(entries, key, valueNode(value[key], elemOf(t), nulls))
		}
		return entries
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: run.JSON(value)}
}

// CheckAppend reports why a case with that name could not be added to a file.
func CheckAppend(file *diag.File, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	_, err := Append(file, name, "- name: stand-in\n")
	return err
}

// Append returns the text of a file with one more case, as Recording.Case gives it. It adds lines
// at the end, so comments and layout stay as they are.
func Append(file *diag.File, name, item string) (string, error) {
	r := newReader(file.Name)
	list := r.list(file.Text)
	before := r.items(list)
	for _, old := range before {
		r.Mapping(old, func(key *yaml.Node, value yamlfile.Value) {
			if key.Value == "name" && strings.TrimSpace(value.Value) == name {
				r.Fail(key, "there is already a case %s; choose another name, or delete that one", yamlfile.Quote(name))
			}
		})
	}
	if err := r.Err(); err != nil {
		return "", err
	}
	old, added, margin := file.Text, "", "  "
	if old != "" && !strings.HasSuffix(old, "\n") {
		added = "\n"
	}
	switch {
	case list.Node == nil:
		added += "cases:\n"
	case len(before) > 0:
		margin = strings.Repeat(" ", list.Column-1)
		if !strings.HasSuffix(strings.ReplaceAll(old, "\r", ""), "\n\n") {
			added += "\n"
		}
	default:
		if at := placeOf(file, list.Line, list.Column); strings.HasPrefix(file.Slice(at.Span), "[]") {
			old = strings.TrimRight(old[:at.Start], " ") + old[int(at.Start)+len("[]"):]
		}
	}
	for line := range strings.Lines(item) {
		if line != "\n" {
			added += margin
		}
		added += line
	}
	if strings.Contains(old, "\r\n") {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return old + added, checkAppended(file.Name, before, old+added)
}

var errLayout = errors.New("a case cannot be added at its end; write `cases` as a list of `- name:` items, and end the file with a line break and no `---` or `...`")

// checkAppended makes sure that a text has the cases from before, unchanged, and one more.
func checkAppended(name string, before []yamlfile.Value, text string) error {
	r := newReader(name)
	if err := r.CheckSize(text); err != nil {
		return fmt.Errorf("%s: with one more case, %w", name, err)
	}
	after := r.items(r.list(text))
	if len(after) != len(before)+1 || len(before) > 0 && !slices.Equal(scalars(before[len(before)-1].Node), scalars(after[len(before)-1].Node)) {
		return fmt.Errorf("%s: %w", name, errLayout)
	}
	return nil
}

func scalars(node *yaml.Node) []string {
	values := []string{node.Value}
	for _, inner := range node.Content {
		values = append(values, scalars(inner)...)
	}
	return values
}
