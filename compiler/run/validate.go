package run

import (
	"fmt"
	"math"

	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A misfit is a value that is not of its type. Each enclosing value adds its part to the path.
type misfit struct {
	path    string
	problem string
}

func (m *misfit) Error() string { return "`" + m.path[1:] + "` " + m.problem }

// Validate checks an object against its declared fields, and names the first value that does not
// fit, such as `items[2].score`. Fields that are not declared may hold anything.
func Validate(object Object, fields *syntax.Fields) error {
	if wrong := misfitField(object, fields); wrong != nil {
		return wrong
	}
	return nil
}

// Fits reports whether a value is of a type.
func Fits(value any, t *syntax.Type) bool { return misfitOf(value, t) == nil }

func misfitField(object Object, fields *syntax.Fields) *misfit {
	for i := range fields.List {
		field := &fields.List[i]
		value, present := object[field.Name.Name]
		if wrong := misfitOf(value, field.Type); wrong != nil {
			if !present {
				wrong.problem = fmt.Sprintf("is missing; it must be of type `%s`", field.Type)
			}
			wrong.path = "." + field.Name.Name + wrong.path
			return wrong
		}
	}
	return nil
}

func misfitOf(value any, t *syntax.Type) *misfit {
	if t == nil || value == nil && t.Nullable() {
		return nil
	}
	base := t.Base()
	switch value := value.(type) {
	case []any:
		if base.Kind == syntax.ListType {
			return misfitItem(value, base.Elem)
		}
	case Object:
		switch base.Kind {
		case syntax.StructType:
			return misfitField(value, &base.Fields)
		case syntax.MapType:
			return misfitEntry(value, base)
		}
	default:
		if scalarFits(value, base) {
			return nil
		}
	}
	return &misfit{problem: fmt.Sprintf("must be of type `%s`, but is %s", t, Brief(value))}
}

func misfitItem(list []any, t *syntax.Type) *misfit {
	for i, item := range list {
		if wrong := misfitOf(item, t); wrong != nil {
			wrong.path = fmt.Sprintf("[%d]%s", i, wrong.path)
			return wrong
		}
	}
	return nil
}

// misfitEntry returns the misfit with the least key, so that the message is always the same.
func misfitEntry(entries Object, t *syntax.Type) (first *misfit) {
	var firstKey string
	for key, value := range entries {
		if first != nil && key > firstKey {
			continue
		}
		wrong := misfitOf(value, t.Elem)
		if keys := t.Key.Base(); keys.Kind == syntax.EnumType && !scalarFits(key, keys) {
			wrong = &misfit{problem: fmt.Sprintf("has a key that is not of type `%s`", keys)}
		}
		if wrong != nil {
			wrong.path = "[" + Brief(key) + "]" + wrong.path
			first, firstKey = wrong, key
		}
	}
	return first
}

func scalarFits(value any, t *syntax.Type) bool {
	n, isNumber := flow.Number(value)
	text, isString := value.(string)
	switch t.Kind {
	case syntax.IntType:
		return isNumber && n == math.Trunc(n)
	case syntax.FloatType:
		return isNumber && (t.Range == nil || t.Range.Min <= n && n <= t.Range.Max)
	case syntax.BoolType:
		return value == true || value == false
	case syntax.EnumType:
		return isString && t.Rank(text) >= 0
	case syntax.ListType, syntax.MapType, syntax.StructType:
		return false
	}
	return isString
}
