package flow

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Holds reports whether a run-time value meets a condition. Values are those of encoding/json,
// and a missing one is nil. The value's declared type t, which may be nil, orders an enum.
func Holds(c *syntax.Condition, value any, t *syntax.Type) bool {
	literal := Literal(&c.Value)
	if t != nil && c.Op.Orders() && t.Base().Kind == syntax.EnumType {
		value, literal = rank(t.Base(), value), rank(t.Base(), literal)
	}
	return Compare(c.Op, value, literal)
}

// rank returns a value's position in an enum, or nil.
func rank(enum *syntax.Type, value any) any {
	name, isString := value.(string)
	if i := enum.Rank(name); isString && i >= 0 {
		return float64(i)
	}
	return nil
}

// Compare applies one of == != < <= > >=. It never converts, and only numbers have an order.
func Compare(op syntax.Op, a, b any) bool {
	if !op.Orders() {
		return equal(a, b) == (op == syntax.Eq)
	}
	x, isNumber := Number(a)
	y, alsoNumber := Number(b)
	if !isNumber || !alsoNumber {
		return false
	}
	switch cmp.Compare(x, y) {
	case -1:
		return op == syntax.Lt || op == syntax.Le
	case 1:
		return op == syntax.Gt || op == syntax.Ge
	}
	return op == syntax.Le || op == syntax.Ge
}

func equal(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, isList := b.([]any)
		return isList && slices.EqualFunc(a, b, equal)
	case map[string]any:
		b, isObject := b.(map[string]any)
		return isObject && maps.EqualFunc(a, b, equal)
	case float64, json.Number:
		x, _ := Number(a)
		y, isNumber := Number(b)
		return isNumber && x == y
	}
	return a == b
}

// Number returns the number that a run-time value is, if it is one.
func Number(value any) (float64, bool) {
	switch value := value.(type) {
	case float64:
		return value, true
	case json.Number:
		n, err := value.Float64()
		return n, err == nil
	}
	return 0, false
}

// Literal returns the run-time value of a literal.
func Literal(v *syntax.Value) any {
	switch v.Kind {
	case syntax.NumberValue:
		return v.Number
	case syntax.BoolValue:
		return v.Bool
	}
	return v.Text
}
