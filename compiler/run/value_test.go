package run

import (
	"encoding/json"
	"testing"
)

func TestJSONLength(t *testing.T) {
	values := []any{
		nil, true, false, 0.5, 1e-6, 9.9e20, 1e21, -1e-7, json.Number("12.50"), "", "plain <&>", "\"\\\n\x00\x7f", "é\u2028\xff",
		[]any{}, []any(nil), Object{}, Object(nil),
	}
	values = append(values, Object{"a\"": values, "é": Object{"b": 1.0}, "": []any{values}})
	for _, value := range values {
		if got, want := jsonLength(value), len(JSON(value)); got != want {
			t.Errorf("%s: got %d bytes, want %d", JSON(value), got, want)
		}
	}
}
