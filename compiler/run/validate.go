package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Misfit says why an answer does not fit. If the error of a call wraps one, the retry is told.
type Misfit string

func (m Misfit) Error() string { return string(m) }

// CheckAnswer returns a node's answer without the fields that are not declared, or an error if it
// has the wrong types or is too large.
func CheckAnswer(node *check.Node, reply Reply) (Object, error) {
	if reply.Output == nil {
		return nil, errors.New("it gave no output")
	}
	output, wrong := conformObject(reply.Output, &node.Decl.Fields)
	var reason string
	if wrong != nil {
		reason = wrong.Error()
	} else if !reply.Held {
		reason = excess("it", output, node.Decl.Out.Value)
	}
	if reason != "" {
		return nil, fmt.Errorf("its output does not fit `%s`: %w", node.OutputName(), Misfit(reason))
	}
	return output, nil
}

// Validate checks an object against its declared fields, and names the first value that does not
// fit, such as `items[2].score`. Fields that are not declared may hold anything.
func Validate(object Object, fields *syntax.Fields) error {
	if _, wrong := conformObject(object, fields); wrong != nil {
		return wrong
	}
	return nil
}

// Fits reports whether a value is of a type.
func Fits(value any, t *syntax.Type) bool {
	_, wrong := conform(value, t)
	return wrong == nil
}

// Size returns the tokens that a value counts as.
func Size(value any) int64 { return TokensOf(jsonLength(value)) }

// TokensOf returns the tokens that some bytes count as.
func TokensOf(bytes int) int64 { return int64(bytes+prompt.BytesPerToken-1) / prompt.BytesPerToken }

// excess says by how much a value passes a limit. It returns "" if the value fits.
func excess(subject string, value any, tokens int64) string {
	if size := Size(value); size > tokens {
		return fmt.Sprintf("%s is %s, over its limit of %s (a token is %d bytes of JSON)", subject, diag.Plural(size, "token"), diag.Thousands(tokens), prompt.BytesPerToken)
	}
	return ""
}

// A typeError is a value that is not of its type. Each enclosing value adds its part to the path.
type typeError struct {
	path     string
	problem  string // begins with a space
	tooLarge bool   // the value passes a TokenBounded limit
}

func (e *typeError) Error() string { return "`" + e.path[1:] + "`" + e.problem }

func (e *typeError) within(part string) *typeError {
	e.path = part + e.path
	return e
}

// maxDepth is how deeply a value with no declared type may nest. Indenting JSON takes space that
// grows with the square of its depth.
const maxDepth = 64

// conform checks a value against its type, and returns a copy without undeclared fields. The copy's JSON
// is at most prompt.MaxBytes long.
func conform(value any, t *syntax.Type) (any, *typeError) {
	switch {
	case t == nil && deeperThan(value, maxDepth):
		return nil, &typeError{problem: fmt.Sprintf(" nests more than %d deep", maxDepth)}
	case t == nil, value == nil && t.Nullable():
		return value, nil
	}
	value, wrong := conformBase(value, t)
	if limit, limited := prompt.TokenLimit(t); limited && wrong == nil {
		if problem := excess("", value, limit); problem != "" {
			return nil, &typeError{problem: problem, tooLarge: true}
		}
	}
	return value, wrong
}

func conformBase(value any, t *syntax.Type) (any, *typeError) {
	base := t.Base()
	switch value := value.(type) {
	case []any:
		if base.Kind == syntax.ListType {
			return conformList(value, base.Elem)
		}
	case Object:
		switch base.Kind {
		case syntax.StructType:
			return conformObject(value, &base.Fields)
		case syntax.MapType:
			return conformMap(value, base)
		}
	default:
		if scalarFits(value, base) {
			return conformNumber(value, base)
		}
	}
	return nil, &typeError{problem: fmt.Sprintf(" must be of type `%s`, but is %s", t, Brief(value))}
}

func conformObject(object Object, fields *syntax.Fields) (Object, *typeError) {
	kept := make(Object, min(len(object), len(fields.List)))
	for i := range fields.List {
		field, name := &fields.List[i], fields.List[i].Name.Name
		value, present := object[name]
		value, wrong := conform(value, field.Type)
		if wrong != nil {
			if !present {
				wrong.problem = fmt.Sprintf(" is missing; it must be of type `%s`", field.Type)
			}
			return nil, wrong.within("." + name)
		}
		if present {
			kept[name] = value
		}
	}
	return kept, nil
}

func conformList(list []any, t *syntax.Type) (_ []any, wrong *typeError) {
	kept := make([]any, len(list))
	for i, item := range list {
		if kept[i], wrong = conform(item, t); wrong != nil {
			return nil, wrong.within(fmt.Sprintf("[%d]", i))
		}
	}
	return kept, nil
}

func conformMap(entries Object, t *syntax.Type) (_ Object, wrong *typeError) {
	kept, keys := make(Object, len(entries)), t.Key.Base()
	for _, key := range slices.Sorted(maps.Keys(entries)) { // so that the message is always the same
		kept[key], wrong = conform(entries[key], t.Elem)
		if (keys.Kind == syntax.EnumType || keys.IsString()) && !Fits(key, t.Key) {
			wrong = &typeError{problem: fmt.Sprintf(" has a key that is not of type `%s`", t.Key)}
		}
		if wrong != nil {
			return nil, wrong.within("[" + Brief(key) + "]")
		}
	}
	return kept, nil
}

// conformNumber keeps a number as it was written, so that a large ID loses no digit. One that is too
// long is rounded to a float64, unless that would change an Int.
func conformNumber(value any, t *syntax.Type) (any, *typeError) {
	if text, written := value.(json.Number); !written || len(text) <= prompt.NumberBytes {
		return value, nil
	}
	n, _ := flow.Number(value)
	if t.Kind == syntax.IntType && math.Abs(n) >= 1<<53 {
		return nil, &typeError{problem: fmt.Sprintf(" is too long for an `Int`, which has at most %d characters", prompt.NumberBytes)}
	}
	return n, nil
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
	}
	return isString && t.IsString()
}
