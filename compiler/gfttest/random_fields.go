package gfttest

// The parts of a random program that Shape.Sizes varies.

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

func (r *Random) drawDoc(t *rapid.T) string {
	if !r.shape.Sizes {
		return ""
	}
	return oneOf(t, "", "", "/// Be brief.\n", "/// Say \"é\" & <b>\\n</b>,\n///\tover two lines.\n", "/// "+strings.Repeat("Think. ", 100)+"\n")
}

// drawType returns a type that is bounded about as often as not.
func drawType(t *rapid.T, depth int) string {
	switch kind := between(t, 0, 9); {
	case kind < 5 || depth == 2:
		return oneOf(t, "String", "Int", "String", "Float", "Float(0..1)", "Bool", "FilePath", "enum(low, considerable)", "TokenBounded<String, 20>", "list")
	case kind < 9:
		return fmt.Sprintf(oneOf(t, "Optional<%s>", "Optional<%s>", "TokenBounded<%s, 40>", "List<%s>", "Map<String, %s>"), drawType(t, depth+1))
	}
	return fmt.Sprintf("Pair { x: %s  y: %s }", drawType(t, depth+1), drawType(t, depth+1))
}

func (r *Random) drawFields(t *rapid.T, names ...string) (fields string) {
	for _, name := range names {
		fields += fmt.Sprintf("%s  %s: %s\n", r.drawDoc(t), name, drawType(t, 0))
	}
	return fields
}

func (r *Random) drawStoreFields(t *rapid.T) string {
	if !r.shape.Sizes {
		return "  a: String\n  n: Int\n"
	}
	return r.drawFields(t, "a", "n", "extra")
}

func (r *Random) drawOutputFields(t *rapid.T) string {
	if !r.shape.Sizes {
		return "{\n    a: String\n    b: Optional<String>\n    n: Int\n    pick: Int\n    items: List<Item { n: Int }>\n  }"
	}
	names := []string{"a", "b", "n"}
	if chance(t, 3) { // so that a fallback can have a field that its node lacks
		names = append(names, "extra")
	}
	const items = "List<Item { n: Int  text: String }>"
	return fmt.Sprintf("{\n%s  pick: Int\n  items: %s\n  tags: %s\n}", r.drawFields(t, names...),
		oneOf(t, items, "Optional<"+items+">", "TokenBounded<"+items+", 60>"), oneOf(t, "List<String>", "TokenBounded<list, 30>"))
}

// drawReads returns reads of a name. With Sizes, an output may also be read under its node's name.
func (r *Random) drawReads(t *rapid.T, name string, node int) []string {
	if !r.shape.Sizes || name[0] == 'C' || name == "M" {
		return []string{name + oneOf(t, "", "", ".a", ".{a, n}")}
	}
	fields := func() string {
		return oneOf(t, "", ".a", "", ".n", ".{b, pick}", ".items", ".tags", ".{items, a}", ".{items, tags}")
	}
	reads := []string{name + fields()}
	if chance(t, 3) {
		reads = append(reads, fmt.Sprint("N", node, fields()))
	}
	return reads
}

func (r *Random) drawTransform(t *rapid.T) string {
	if r.shape.Sizes {
		return oneOf(t, "filter(items, n > 0)", "compact", "drop(b)", "select(a)", "select(a, n, items)", "select(n, pick)",
			"truncate(5)", "truncate(60)", "drop(a) | drop(items) | drop(tags)")
	}
	return oneOf(t, "select(a)", "select(a, n, items)", "drop(b)", "filter(items, n > 0)", "compact", "truncate(400)")
}
