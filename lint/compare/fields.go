package compare

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A fieldChange is a field that came, went or has another type. A side that lacks it is nil.
type fieldChange struct {
	sides[syntax.Type]
	path string    // such as findings.line
	at   diag.Span // at the head: the field, or what held it
}

func (f fieldChange) retyped() string {
	return fmt.Sprintf("changed from `%s` to `%s`", outline(f.base), outline(f.head))
}

// fieldChanges yields the differences between two sets of fields, at any depth. Their order, and the
// names of structs, are not in the data and so make no difference.
func fieldChanges(base, head *syntax.Fields) iter.Seq[fieldChange] {
	return func(yield func(fieldChange) bool) { walkFields(base, head, "", yield) }
}

func walkFields(base, head *syntax.Fields, parent string, yield func(fieldChange) bool) bool {
	for i := range base.List {
		if old := &base.List[i]; head.Find(old.Name.Name) == nil && !yield(fieldChange{sides[syntax.Type]{base: old.Type}, parent + old.Name.Name, head.Span}) {
			return false
		}
	}
	for i := range head.List {
		field := &head.List[i]
		was, is := base.TypeOf(field.Name.Name), field.Type
		if was == nil || was != is && outline(was) != outline(is) {
			if !yield(fieldChange{sides[syntax.Type]{was, is}, parent + field.Name.Name, field.Span}) {
				return false
			}
		}
		if was == nil {
			continue
		}
		if was, is = innermost(was), innermost(is); was.Kind == syntax.StructType && is.Kind == syntax.StructType &&
			!walkFields(&was.Fields, &is.Fields, parent+field.Name.Name+".", yield) {
			return false
		}
	}
	return true
}

func innermost(t *syntax.Type) *syntax.Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// outline writes a type without what no reader of the data can see: a limit on its size, the order
// of an enum, or a struct's name. It leaves out a struct's fields too.
func outline(t *syntax.Type) string {
	switch {
	case t.Kind == syntax.BoundedType:
		return outline(t.Elem)
	case t.Kind == syntax.StructType:
		return "{…}"
	case t.Kind == syntax.EnumType:
		return "enum(" + strings.Join(slices.Sorted(slices.Values(names(t.Values))), ", ") + ")"
	case t.Kind == syntax.MapType:
		return "Map<" + outline(t.Key) + ", " + outline(t.Elem) + ">"
	case t.Kind == syntax.OptionalType:
		return "Optional<" + outline(t.Elem) + ">"
	case t.Elem != nil:
		return "List<" + outline(t.Elem) + ">"
	}
	return t.String()
}
