package compare

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// These functions find the edit that changed the value which a read or a loop gets.

// sizeEdit finds why a value has another declared size.
func (c *comparison) sizeEdit(was, is *budget.Value) (e edit, found bool) {
	if was.Store != nil && is.Store != nil {
		limit := is.Store.Decl.MaxTokens
		return countEdit(is.Store.File.At(limit.Span), is.Store.Name, "`max_tokens`", was.Store.Decl.MaxTokens.Value, limit.Value).as(sizeEdit), true
	}
	if was.Producer != nil && is.Producer != nil && c.current(was.Producer) == is.Producer && c.current(was.Largest) != is.Largest {
		if e := c.fallbackEdit(sides[check.Node]{was.Producer, is.Producer}); e != (edit{}) {
			return e, true
		}
	}
	for _, largest := range []*check.Node{is.Largest, was.Largest} {
		if n := c.versions(largest); n.both() && n.base.Decl.Out.Value != n.head.Decl.Out.Value {
			return outputEdit(n.base, n.head), true
		}
	}
	return edit{}, false
}

// typesEdit finds why the fields of a value have other size bounds.
func (c *comparison) typesEdit(was, is *budget.Value) edit {
	if is.Store != nil {
		return storeEdit(is.Store, "fields changed")
	}
	base, head := was.Producer, is.Producer
	for head.Fallback != nil && c.current(base.Fallback) == head.Fallback && sameTypes(&base.Decl.Fields, &head.Decl.Fields) {
		base, head = base.Fallback, head.Fallback
	}
	if c.current(base.Fallback) != head.Fallback {
		return c.fallbackEdit(sides[check.Node]{base, head})
	}
	return schemaEdit(head)
}

func sameTypes(a, b *syntax.Fields) bool {
	return slices.EqualFunc(a.List, b.List, func(a, b syntax.Field) bool { return a.Name.Name == b.Name.Name && a.Type.String() == b.Type.String() })
}

func storeEdit(store *check.Store, message string) edit {
	return newEdit(store.File.At(store.Decl.Name.Span), store.Name, "%s", message).as(sizeEdit)
}

// limitEdit finds a changed max_iterations among the loops that collect a value.
func (c *comparison) limitEdit(is *budget.Value) (e edit, found bool) {
	for _, loop := range is.Looped.By {
		if e, found = c.limits[loop.Step]; found {
			break
		}
	}
	return e, found
}

// listEdit finds why the list that a loop iterates has another size.
func (c *comparison) listEdit(was, is *budget.Value, field string) (e edit, found bool) {
	before, after := was.Producer.Decl.Fields.TypeOf(field), is.Producer.Decl.Fields.TypeOf(field)
	switch {
	case was.Whole != is.Whole:
		return c.sizeEdit(was, is)
	case before != nil && after != nil && before.String() != after.String():
		return schemaEdit(is.Producer), true
	}
	return c.limitEdit(is)
}
