package run

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/jsonobject"
)

// JSON writes a run-time value on one line, with keys in order.
func JSON(value any) string { return encode(value, "") }

// IndentedJSON writes a run-time value on as many lines as it has parts.
func IndentedJSON(value any) string { return encode(value, "  ") }

func encode(value any, indent string) string {
	text, err := jsonobject.Layout{Indent: indent}.Value(value)
	if err != nil {
		return "null" // only numbers that are not finite fail, and JSON has no others for them
	}
	return string(text)
}

// jsonLength returns len(JSON(value)). It encodes only the parts whose length is not plain to see,
// since dry runs measure every value that they make.
func jsonLength(value any) int {
	switch value := value.(type) {
	case string:
		return quotedLength(value)
	case bool:
		return len(strconv.FormatBool(value))
	case float64:
		if 1e-6 <= value && value < 1e21 { // else JSON may use an exponent
			return len(strconv.FormatFloat(value, 'f', -1, 64))
		}
	case []any:
		if len(value) > 0 {
			length := len("[")
			for _, item := range value {
				length += jsonLength(item) + len(",")
			}
			return length
		}
	case Object:
		if len(value) > 0 {
			length := len("{")
			for name, field := range value {
				length += quotedLength(name) + len(":") + jsonLength(field) + len(",")
			}
			return length
		}
	}
	return len(JSON(value))
}

func quotedLength(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return len(JSON(text))
	}
	return len(text) + len(`""`)
}

// Text returns a string as it is, and any other value as JSON.
func Text(value any) string {
	if text, isString := value.(string); isString {
		return text
	}
	return JSON(value)
}

// Brief is JSON cut short for a message.
func Brief(value any) string {
	const most = 60
	text := JSON(value)
	if short := firstRunes(text, most); short != text {
		return short + "…"
	}
	return text
}

func firstRunes(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i]
		}
	}
	return text
}

// kindOf names the kind of a value, with its article.
func kindOf(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case bool:
		return "a Bool"
	case string:
		return "a string"
	case []any:
		return "a list"
	case Object:
		return "an object"
	}
	return "a number"
}

func truthy(value any) bool {
	if n, isNumber := flow.Number(value); isNumber {
		return n != 0
	}
	return value != nil && value != false && value != ""
}

// fieldOf returns a field of an object, and null for anything else.
func fieldOf(value any, name string) any {
	object, _ := value.(Object)
	return object[name]
}

// With returns a copy of an object in which one field has another value.
func With(object Object, name string, value any) Object {
	changed := make(Object, len(object)+1)
	maps.Copy(changed, object)
	changed[name] = value
	return changed
}

func length(value any) int {
	switch value := value.(type) {
	case string:
		return utf8.RuneCountInString(value)
	case []any:
		return len(value)
	case Object:
		return len(value)
	}
	return 0
}

// children yields the items of a list, or the values of an object's fields.
func children(value any) iter.Seq[any] {
	if object, isObject := value.(Object); isObject {
		return maps.Values(object)
	}
	list, _ := value.([]any)
	return slices.Values(list)
}

// parts counts the fields and items of a value, at every depth.
func parts(value any) (count int) {
	for child := range children(value) {
		count += 1 + parts(child)
	}
	return count
}

func deeperThan(value any, depth int) bool {
	for child := range children(value) {
		if depth == 0 || deeperThan(child, depth-1) {
			return true
		}
	}
	return false
}
