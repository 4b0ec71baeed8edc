package run

import (
	"maps"
	"slices"
	"sort"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Transform returns an output as it arrives at the end of a direct edge. fields are those of the node
// that answered, which may be a fallback of the edge's source.
func Transform(edge *check.Edge, output Object, fields *syntax.Fields) Object {
	for i := range edge.Transforms {
		switch transform := &edge.Transforms[i]; transform.Kind {
		case syntax.Select:
			output = selected(output, transform.Fields)
		case syntax.Drop:
			output = maps.Clone(output)
			delete(output, transform.Fields[0].Name)
		case syntax.Filter:
			output = filtered(output, transform, &edge.From.Decl.Fields)
		case syntax.Compact:
			output = compacted(output).(Object)
		case syntax.Truncate:
			output = truncated(output, fields, transform.Limit.Value)
		}
	}
	return output
}

func selected(object Object, fields []syntax.Ident) Object {
	kept := make(Object, len(fields))
	for _, field := range fields {
		if value, present := object[field.Name]; present {
			kept[field.Name] = value
		}
	}
	return kept
}

func filtered(output Object, filter *syntax.Transform, declared *syntax.Fields) Object {
	name, tested := filter.Fields[0].Name, filter.Where.Name.Name
	items, isList := output[name].([]any)
	if !isList {
		return output
	}
	var testedType *syntax.Type
	if list := declared.TypeOf(name); list != nil && list.Base().Elem != nil {
		testedType = list.Base().Elem.Base().Fields.TypeOf(tested)
	}
	return With(output, name, slices.DeleteFunc(slices.Clone(items), func(item any) bool {
		return !flow.Holds(filter.Where, fieldOf(item, tested), testedType)
	}))
}

// compacted also removes what becomes empty once its own parts are removed.
func compacted(value any) any {
	switch value := value.(type) {
	case []any:
		kept := make([]any, 0, len(value))
		for _, item := range value {
			if item = compacted(item); !empty(item) {
				kept = append(kept, item)
			}
		}
		return kept
	case Object:
		kept := make(Object, len(value))
		for name, field := range value {
			if field = compacted(field); !empty(field) {
				kept[name] = field
			}
		}
		return kept
	}
	return value
}

func empty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case Object:
		return len(value) == 0
	}
	return value == nil || value == ""
}

// A cut says how much of a value is kept, at every depth.
type cut struct {
	length int // characters of each string
	fields int // of each struct, from its first
}

// charactersPerItem relates lists and maps to strings: when strings keep 160 characters, they keep
// 10 items.
const charactersPerItem = 16

// truncated cuts all strings, lists and maps to the greatest common length at which the output fits,
// so that the longest lose most. If emptying them is not enough, structs first lose their last fields.
func truncated(output Object, declared *syntax.Fields, tokens int64) Object {
	if Size(output) <= tokens {
		return output
	}
	tooLarge := func(c cut) bool { return Size(c.object(output, declared)) > tokens }
	bytes := int(tokens) * prompt.BytesPerToken // more than any count of fields or items that fits
	fields := bytes
	if tooLarge(cut{0, fields}) {
		fields = sort.Search(bytes, func(n int) bool { return tooLarge(cut{0, n + 1}) })
	}
	length := sort.Search(bytes*charactersPerItem, func(n int) bool { return tooLarge(cut{n + 1, fields}) })
	return cut{length, fields}.object(output, declared)
}

func (c cut) object(object Object, declared *syntax.Fields) Object {
	kept := Object{}
	for _, field := range declared.List {
		if value, present := object[field.Name.Name]; present && len(kept) < c.fields {
			kept[field.Name.Name] = c.value(value, field.Type)
		}
	}
	return kept
}

func (c cut) value(value any, t *syntax.Type) any {
	base := new(syntax.Type)
	if t != nil { // the items of a `list` have no type
		base = t.Base()
	}
	items := (c.length + charactersPerItem - 1) / charactersPerItem
	switch value := value.(type) {
	case string:
		if base.Kind != syntax.EnumType {
			return firstRunes(value, c.length)
		}
	case []any:
		kept := make([]any, min(len(value), items))
		for i := range kept {
			kept[i] = c.value(value[i], base.Elem)
		}
		return kept
	case Object:
		if base.Kind == syntax.StructType {
			return c.object(value, &base.Fields)
		}
		kept := Object{}
		for _, key := range slices.Sorted(maps.Keys(value))[:min(len(value), items)] {
			kept[key] = c.value(value[key], base.Elem)
		}
		return kept
	}
	return value
}
