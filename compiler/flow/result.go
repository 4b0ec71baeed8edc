package flow

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// StandsIn reports whether a producer's output can be the result of a run that ends without the
// graph's own output. It must have the shape of that output, unless the graph declares none.
func StandsIn(producer *check.Node, graph *check.Graph) bool {
	return graph.Output == nil || slices.ContainsFunc(graph.Output.Nodes, func(node *check.Node) bool {
		return hasShape(&producer.Decl.Fields, &node.Decl.Fields)
	})
}

// hasShape reports whether have has the fields of want and no others. Optional ones may be left out, but not all.
func hasShape(have, want *syntax.Fields) bool {
	if len(have.List) > len(want.List) {
		return false
	}
	shared := 0
	for i := range want.List {
		field := &want.List[i]
		t := have.TypeOf(field.Name.Name)
		if t == nil && field.Type.Nullable() {
			continue
		}
		if t == nil || !isSubtype(t, field.Type) {
			return false
		}
		shared++
	}
	return shared == len(have.List) && (shared > 0 || len(want.List) == 0)
}

// isSubtype reports whether every value of one type is also one of another, whatever its size.
func isSubtype(have, want *syntax.Type) bool {
	if have == nil || want == nil { // the items of a `list`
		return want == nil
	}
	if have.Nullable() && !want.Nullable() {
		return false
	}
	have, want = have.Base(), want.Base()
	switch want.Kind {
	case syntax.IntType, syntax.BoolType:
		return have.Kind == want.Kind
	case syntax.FloatType:
		return have.IsNumber() && (want.Range == nil || have.Range != nil && want.Range.Min <= have.Range.Min && have.Range.Max <= want.Range.Max)
	case syntax.ListType, syntax.MapType:
		return have.Kind == want.Kind && isSubtype(have.Elem, want.Elem)
	case syntax.EnumType:
		return have.Kind == want.Kind && !slices.ContainsFunc(have.Values, func(value syntax.Ident) bool { return want.Rank(value.Name) < 0 })
	case syntax.StructType:
		return have.Kind == want.Kind && hasShape(&have.Fields, &want.Fields)
	}
	return have.IsString() || have.Kind == syntax.EnumType
}
