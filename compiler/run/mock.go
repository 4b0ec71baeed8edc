package run

import (
	"context"
	"strconv"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Mock is the Agent of dry runs. It gives values that fit a node's output, and reports the
// estimated tokens as spent. It is for Sequential runs.
type Mock struct {
	Estimate *budget.Estimate
	objects  map[*syntax.Fields]Object
}

// Call answers with the node's Output.
func (m *Mock) Call(_ context.Context, call *Call) (Reply, error) {
	estimated := m.Estimate.Call(call.Node)
	return Reply{m.Output(call.Node), Tokens{int64(estimated.In), int64(estimated.Out)}}, nil
}

// Output returns the mock output of a node, which is always the same.
func (m *Mock) Output(node *check.Node) Object { return m.Object(&node.Decl.Fields) }

// Object returns an object that fits some fields. It is made once, and must not be changed.
func (m *Mock) Object(fields *syntax.Fields) Object {
	if m.objects == nil {
		m.objects = map[*syntax.Fields]Object{}
	}
	if m.objects[fields] == nil {
		m.objects[fields] = mocker{items: mockItems}.object(fields)
	}
	return m.objects[fields]
}

// MockValue returns a value of type t for a field with that name.
func MockValue(name string, t *syntax.Type) any { return mocker{items: mockItems}.value(name, t) }

// mockItems is the length of a list: enough for one iteration of a loop to follow another.
const mockItems = 2

type mocker struct {
	items      int   // per list; lists within a list have one, or deep types would explode
	variant    int   // tells the items of a list apart
	characters int64 // the most in a string, under TokenBounded
}

func (m mocker) object(fields *syntax.Fields) Object {
	object := make(Object, len(fields.List))
	for i := range fields.List {
		field := &fields.List[i]
		object[field.Name.Name] = m.value(field.Name.Name, field.Type)
	}
	return object
}

func (m mocker) value(name string, t *syntax.Type) any {
	if t == nil {
		return m.text("mock " + name)
	}
	switch t.Kind {
	case syntax.IntType:
		return float64(max(m.variant, 1))
	case syntax.FloatType:
		if t.Range != nil {
			return (t.Range.Min + t.Range.Max) / 2
		}
		return 0.5
	case syntax.BoolType:
		return true
	case syntax.EnumType:
		return t.Values[max(m.variant-1, 0)%len(t.Values)].Name
	case syntax.OptionalType:
		if r := t.Base().Range; r != nil && r.Min > r.Max {
			return nil // nothing else fits
		}
		return m.value(name, t.Elem)
	case syntax.BoundedType:
		m.characters = max(t.Limit*charactersPerToken-int64(len(`""`)), 1)
		return m.value(name, t.Elem)
	case syntax.ListType:
		list := make([]any, m.items)
		for i := range list {
			list[i] = mocker{1, i + 1, m.characters}.value(name, t.Elem)
		}
		return list
	case syntax.MapType:
		return Object{m.key(t.Key.Base()): m.value(name, t.Elem)}
	case syntax.StructType:
		return m.object(&t.Fields)
	case syntax.FilePathType, syntax.TestFileType:
		return m.text("mock/" + name)
	}
	return m.text("mock " + name)
}

// key returns a map's key, which in JSON is a string whatever its type.
func (m mocker) key(t *syntax.Type) string {
	if t.IsNumber() || t.Kind == syntax.BoolType || t.Kind == syntax.EnumType {
		return Text(m.value("", t))
	}
	return "key"
}

func (m mocker) text(text string) string {
	if m.variant > 0 {
		text += "-" + strconv.Itoa(m.variant)
	}
	if m.characters > 0 && int64(len(text)) > m.characters {
		return text[:m.characters]
	}
	return text
}
