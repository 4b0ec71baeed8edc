package cases

// Values are read by their declared types, and not by YAML's guess. So `version: 1.10` is the text
// "1.10" for a String, and `no` is an enum value.

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// maxDepth stops an alias that holds itself. It is beyond any value that a run accepts.
const maxDepth = 200

// object reads those of some fields that are written.
func (r *reader) object(v yamlfile.Value, fields *syntax.Fields, depth int) run.Object {
	object := run.Object{}
	r.Mapping(v, func(key *yaml.Node, value yamlfile.Value) {
		if field := fields.Find(key.Value); field == nil {
			r.FailUnknown(v, key, "field", slices.Collect(fields.Names()))
		} else {
			object[key.Value] = r.value(value, field.Type, depth+1)
		}
	})
	return object
}

// value reads a value of type t, or with no type any value. A struct in it may lack fields.
func (r *reader) value(v yamlfile.Value, t *syntax.Type, depth int) any {
	if depth > maxDepth {
		r.Fail(v.Node, "the value nests more than %d deep", maxDepth)
		return nil
	}
	is := func(kind syntax.TypeKind) bool { return t == nil || t.Base().Kind == kind }
	found := "a mapping"
	switch v.Kind {
	case yaml.SequenceNode:
		if found = "a list"; is(syntax.ListType) {
			list := []any{}
			for i, item := range r.List(v) {
				item.Path = fmt.Sprintf("%s[%d]", v.Path, i)
				list = append(list, r.value(item, elemOf(t), depth+1))
			}
			return list
		}
	case yaml.MappingNode:
		if is(syntax.MapType) {
			entries := run.Object{}
			r.Mapping(v, func(key *yaml.Node, value yamlfile.Value) {
				if key.Kind != yaml.ScalarNode {
					r.Check(yamlfile.Value{Node: key, Path: v.Path}, errors.New("a key must be text"))
				}
				entries[key.Value] = r.value(value, elemOf(t), depth+1)
			})
			return entries
		} else if is(syntax.StructType) {
			return r.object(v, &t.Base().Fields, depth)
		}
	default:
		value := scalar(v, t)
		if t == nil || value == nil && t.Nullable() || run.Fits(value, t.Base()) {
			return value
		}
		found = run.Brief(value)
	}
	r.Fail(v.Node, "%s must be of type `%s`, but is %s", v.Path, t, found)
	return nil
}

// typeFor returns t, or no type for a value that does not fit it, as a writer may leave in a memory.
func typeFor(value any, t *syntax.Type) *syntax.Type {
	if value != nil && !run.Fits(value, t) {
		return nil
	}
	return t
}

func elemOf(t *syntax.Type) *syntax.Type {
	if t == nil {
		return nil
	}
	return t.Base().Elem
}

// scalar returns a single value as its type if it can be read so, and otherwise as text.
func scalar(v yamlfile.Value, t *syntax.Type) any {
	tag := v.ShortTag()
	isNumber, isBool := tag == "!!int" || tag == "!!float", tag == "!!bool"
	if t != nil {
		isNumber, isBool = t.Base().IsNumber(), t.Base().Kind == syntax.BoolType
	}
	switch {
	case v.Absent():
		return nil
	case isBool:
		var truth bool
		if (&yaml.Node{Kind: yaml.ScalarNode, Value: v.Value}).Decode(&truth) == nil && !isNull(v.Value) {
			return truth
		}
	case isNumber:
		if n, err := strconv.ParseFloat(v.Value, 64); err == nil && json.Valid([]byte(v.Value)) {
			return json.Number(v.Value) // so that a long ID keeps its digits
		} else if err == nil && !math.IsInf(n, 0) && !math.IsNaN(n) {
			return n
		}
	}
	return v.Value
}

func isNull(text string) bool {
	return yamlfile.Value{Node: &yaml.Node{Kind: yaml.ScalarNode, Value: text}}.Absent()
}
