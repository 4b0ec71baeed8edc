package run

import (
	"context"
	"slices"
	"strconv"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Mock is the Agent of dry runs. It gives values that fit a node's output, and reports the
// estimated tokens as spent. It is for Sequential runs.
type Mock struct {
	Estimate *budget.Estimate
	objects  map[*syntax.Fields]Object
}

// Call answers with the node's Output. The reply is Held, and so passes the size check, unless even the
// emptiest answer is over the node's output budget.
func (m *Mock) Call(_ context.Context, call *Call) (Reply, error) {
	estimated := m.Estimate.Call(call.Node)
	return Reply{Output: m.Output(call.Node), Spent: Spent{Input: int64(estimated.In), Output: int64(estimated.Out)}, Held: prompt.HasRoom(call.Node.Decl)}, nil
}

// Output returns the mock output of a node. It is made once, and must not be changed.
func (m *Mock) Output(node *check.Node) Object {
	return m.object(&node.Decl.Fields, node.Decl.Out.Value)
}

// Context is Output for a context.
func (m *Mock) Context(context *check.Store) Object {
	return m.object(&context.Decl.Fields, context.Decl.MaxTokens.Value)
}

func (m *Mock) object(fields *syntax.Fields, tokens int64) Object {
	if m.objects == nil {
		m.objects = map[*syntax.Fields]Object{}
	}
	if m.objects[fields] == nil {
		m.objects[fields] = mockObject(fields, tokens)
	}
	return m.objects[fields]
}

// MockValue returns a value of type t for a field with that name.
func MockValue(name string, t *syntax.Type) any { return mocker{}.value(name, t) }

func mockObject(fields *syntax.Fields, tokens int64) Object {
	return mocker{}.within(tokens, func(m mocker) any { return m.object(fields) }).(Object)
}

// A brevity says how much a mock value gives up in order to fit. Each includes those before it.
type brevity uint8

const (
	full        brevity = iota
	shortText           // strings have a letter or two
	oneItem             // lists have one item
	emptyValues         // strings, lists and maps are empty, and optional fields are left out
)

type mocker struct {
	brevity brevity
	item    int // the number of the list item that is being made; 0 outside lists
}

// within returns the fullest value that fits in some tokens, or else the smallest.
func (m mocker) within(tokens int64, build func(mocker) any) any {
	for ; ; m.brevity++ {
		if value := build(m); m.brevity == emptyValues || Size(value) <= tokens {
			return value
		}
	}
}

func (m mocker) object(fields *syntax.Fields) Object {
	object := make(Object, len(fields.List))
	for i := range fields.List {
		if field := &fields.List[i]; m.brevity < emptyValues || !field.Type.Nullable() {
			object[field.Name.Name] = m.value(field.Name.Name, field.Type)
		}
	}
	return object
}

// completeObject returns an object with mock values for the required fields that it lacks.
func (m mocker) completeObject(given Object, fields *syntax.Fields) Object {
	object := make(Object, len(fields.List))
	for i := range fields.List {
		name, t := fields.List[i].Name.Name, fields.List[i].Type
		if value, present := given[name]; present {
			object[name] = m.complete(value, t)
		} else if !t.Nullable() {
			object[name] = m.value(name, t)
		}
	}
	return object
}

func (m mocker) complete(given any, t *syntax.Type) any {
	if t == nil {
		return given
	} else if limit, limited := prompt.TokenLimit(t); limited {
		return m.within(limit, func(m mocker) any { return m.complete(given, t.Base()) })
	}
	switch t = t.Base(); given := given.(type) {
	case []any:
		list := make([]any, len(given))
		for i, item := range given {
			list[i] = mocker{m.brevity, i + 1}.complete(item, t.Elem)
		}
		return list
	case Object:
		if t.Kind == syntax.StructType {
			return m.completeObject(given, &t.Fields)
		}
		entries := make(Object, len(given))
		for key, value := range given {
			entries[key] = m.complete(value, t.Elem)
		}
		return entries
	}
	return given
}

func (m mocker) value(name string, t *syntax.Type) any {
	if t == nil {
		return m.text("mock " + name)
	}
	var value any
	if limit, limited := prompt.TokenLimit(t); limited {
		value = m.within(limit, func(m mocker) any { return m.baseValue(name, t.Base()) })
	} else {
		value = m.baseValue(name, t.Base())
	}
	if t.Nullable() && !Fits(value, t) { // as with Optional<Float(1..0)>
		return nil
	}
	return value
}

func (m mocker) baseValue(name string, t *syntax.Type) any {
	least := m.brevity == emptyValues
	switch t.Kind {
	case syntax.IntType:
		return float64(max(m.item, 1))
	case syntax.FloatType:
		switch {
		case t.Range == nil:
			return 0.5
		case least:
			return t.Range.Min
		}
		return (t.Range.Min + t.Range.Max) / 2
	case syntax.BoolType:
		return true
	case syntax.EnumType:
		if least {
			return slices.MinFunc(t.Values, func(a, b syntax.Ident) int { return len(a.Name) - len(b.Name) }).Name
		}
		return t.Values[max(m.item-1, 0)%len(t.Values)].Name
	case syntax.ListType:
		list := make([]any, m.items())
		for i := range list {
			list[i] = mocker{m.brevity, i + 1}.value(name, t.Elem)
		}
		return list
	case syntax.MapType:
		if least {
			return Object{}
		}
		return Object{m.key(t.Key): m.value(name, t.Elem)}
	case syntax.StructType:
		return m.object(&t.Fields)
	case syntax.FilePathType, syntax.TestFileType:
		return m.text("mock/" + name)
	}
	return m.text("mock " + name)
}

// items returns the length of a list. Two items let one pass of a loop follow another. Lists within
// a list have one, or deep types would explode.
func (m mocker) items() int {
	switch {
	case m.brevity == emptyValues:
		return 0
	case m.brevity == oneItem || m.item > 0:
		return 1
	}
	return 2
}

// key returns a map's key, which in JSON is a string whatever its type.
func (m mocker) key(t *syntax.Type) string {
	if t.Base().IsString() && Fits("key", t) {
		return "key"
	}
	return Text(m.value("key", t))
}

func (m mocker) text(text string) string {
	number := ""
	if m.item > 0 {
		number = strconv.Itoa(m.item)
		text += "-" + number
	}
	switch m.brevity {
	case full:
		return text
	case emptyValues:
		return ""
	}
	return "m" + number
}
