package run

import (
	"maps"
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

const charactersPerToken = 4

// Transform returns an output as it arrives at the end of a direct edge.
func Transform(edge *check.Edge, output Object) Object {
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
			output = truncated(output, transform.Limit.Value*charactersPerToken)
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

// charactersPerItem relates the two cuts: when strings keep 160 characters, lists keep 10 items.
const charactersPerItem = 16

// truncated cuts all strings and lists to the greatest common length at which the JSON fits, so
// that the longest lose most. Keys and numbers are never cut, and may alone be too long.
func truncated(output Object, characters int64) Object {
	fits := func(value any) bool { return int64(utf8.RuneCountInString(JSON(value))) <= characters }
	if fits(output) {
		return output
	}
	if least := shortened(output, 0); !fits(least) {
		return least.(Object)
	}
	tooLong := sort.Search(int(characters)*charactersPerItem, func(length int) bool { return !fits(shortened(output, length)) })
	return shortened(output, tooLong-1).(Object)
}

func shortened(value any, length int) any {
	switch value := value.(type) {
	case string:
		return firstRunes(value, length)
	case []any:
		kept := make([]any, min(len(value), (length+charactersPerItem-1)/charactersPerItem))
		for i := range kept {
			kept[i] = shortened(value[i], length)
		}
		return kept
	case Object:
		kept := make(Object, len(value))
		for name, field := range value {
			kept[name] = shortened(field, length)
		}
		return kept
	}
	return value
}
