package prompt

import "github.com/graft-lang/graft-action/compiler/syntax"

// HasRoom reports whether any answer of a node fits its output budget.
func HasRoom(node *syntax.Node) bool { return LeastTokens(&node.Fields) <= node.Out.Value }

// LeastTokens returns the size of the emptiest object that has some fields.
func LeastTokens(fields *syntax.Fields) int64 {
	return int64(leastObjectBytes(fields)+BytesPerToken-1) / BytesPerToken
}

func leastObjectBytes(fields *syntax.Fields) int {
	bytes := len("{")
	for i := range fields.List {
		if field := &fields.List[i]; !field.Type.Nullable() {
			bytes += len(field.Name.Name) + len(`"":,`) + leastBytes(field.Type.Base()) // the last comma stands for the }
		}
	}
	return max(bytes, len("{}"))
}

func leastBytes(t *syntax.Type) int {
	switch t.Kind {
	case syntax.IntType, syntax.FloatType:
		return len("0")
	case syntax.BoolType:
		return len("true")
	case syntax.StructType:
		return leastObjectBytes(&t.Fields)
	case syntax.EnumType:
		shortest := len(t.Values[0].Name)
		for _, value := range t.Values {
			shortest = min(shortest, len(value.Name))
		}
		return shortest + len(`""`)
	}
	return len(`""`) // or [] or {}
}
