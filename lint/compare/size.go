package compare

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// A read is an entry of a node's reads, with its size.
type read struct {
	budget.Read
	decl   *syntax.Read
	fields []string
	// supplier is the head's name for the declaration that is read, however the read spells it.
	supplier string
}

func (c *comparison) readsOf(file *File, node *check.Node) []*read {
	reads := make([]*read, len(node.Reads))
	for i, size := range file.Estimate.Call(node).Reads {
		reads[i] = &read{size, node.Reads[i].Decl, names(check.Distinct(node.Reads[i].Decl.Fields)), c.nameOf(size.Producer)}
		if size.Store != nil {
			reads[i].supplier = c.storeName(size.Store)
		}
	}
	return reads
}

func names(idents []syntax.Ident) []string {
	all := make([]string, len(idents))
	for i, ident := range idents {
		all[i] = ident.Name
	}
	return all
}

func (r *read) name() string { return r.decl.Name.Name }

func (r *read) String() string {
	switch len(r.fields) {
	case 0:
		return r.name()
	case 1:
		return r.name() + "." + r.fields[0]
	}
	return r.name() + ".{" + strings.Join(r.fields, ", ") + "}"
}

// whole returns the size of what is read, before an edge or a choice of fields cuts it down.
func (r *read) whole() budget.Tokens {
	if r.Store != nil {
		return budget.Tokens(r.Store.Decl.MaxTokens.Value)
	}
	return budget.Tokens(r.Largest.Decl.Out.Value)
}

func (r *read) transforms() []syntax.Transform {
	if r.Edge == nil {
		return nil
	}
	return r.Edge.Transforms
}

// size splits the change in the tokens of one call of a node among edits. It also holds, with no
// amount, what a reviewer should see although it moves no tokens.
func (c *comparison) size(base, head *check.Node) ledger {
	if l, known := c.sizes[head]; known {
		return l
	}
	var l ledger
	was, is := base.Decl, head.Decl
	if was.Model.Name != is.Model.Name {
		l.add(newEdit(head.File.At(is.Model.Span), head.Name, "`model` `%s` → `%s`", was.Model.Name, is.Model.Name), 0)
	}
	if e, found := toolsEdit(base, head); found {
		l.add(e, 0)
	}
	if is.In.Value > was.In.Value && is.In != is.Out {
		l.add(countEdit(head.File.At(is.In.Span), head.Name, "input `budget` raised", was.In.Value, is.In.Value).as(raiseEdit), 0)
	}
	if is.Out.Value != was.Out.Value {
		l.add(outputEdit(base, head), float64(is.Out.Value-was.Out.Value))
	}

	p := newPairing(c.readsOf(c.base, base), c.readsOf(c.head, head))
	for _, key := range []func(*read) string{(*read).String, (*read).name, func(r *read) string { return r.supplier }} {
		pairBy(p, key, key)
	}
	for pair := range p.all() {
		switch {
		case pair.base == nil:
			l.add(newEdit(head.File.At(pair.head.decl.Span), head.Name, "new read of `%s`", pair.head), float64(pair.head.Tokens))
		case pair.head == nil:
			l.add(newEdit(head.File.At(is.Name.Span), head.Name, "read of `%s` removed", pair.base), -float64(pair.base.Tokens))
		default:
			c.resize(&l, head, pair.base, pair.head)
		}
	}
	c.sizes[head] = l
	return l
}

func outputEdit(base, head *check.Node) edit {
	return countEdit(head.File.At(head.Decl.Out.Span), head.Name, "output `budget`", base.Decl.Out.Value, head.Decl.Out.Value)
}

func toolsEdit(base, head *check.Node) (e edit, found bool) {
	had := sorted.Set(names(base.Decl.Tools))
	added := slices.DeleteFunc(slices.Clone(check.Distinct(head.Decl.Tools)), func(tool syntax.Ident) bool {
		return sorted.Has(had, tool.Name)
	})
	if len(added) == 0 {
		return edit{}, false
	}
	noun := "tool"
	if len(added) > 1 {
		noun = "tools"
	}
	return newEdit(head.File.At(added[0].Span), head.Name, "new %s `%s`", noun, strings.Join(names(added), "`, `")), true
}

// resize turns a read into its new self one edit at a time, in the order that data takes: its
// source, each transform, the fields. Each edit is charged with what it changes at that point.
func (c *comparison) resize(l *ledger, reader *check.Node, was, is *read) {
	size := was.Tokens
	charge := func(beforeFields budget.Tokens, describe func() edit) {
		if next := budget.Narrowed(beforeFields, len(was.fields)); next != size {
			l.add(describe(), float64(next-size))
			size = next
		}
	}
	source := func() edit { return c.sourceEdit(reader, was, is) }
	old, now := was.transforms(), is.transforms()
	transformed := c.transformed(is.whole(), now)
	if was.supplier != is.supplier || (was.Store == nil) != (is.Store == nil) {
		charge(transformed, source)
	} else {
		charge(c.transformed(is.whole(), old), source)
		for i, j := 0, 0; i < len(old) || j < len(now); {
			went, came := nextDifference(old[i:], now[j:])
			i, j = i+len(went), j+len(came)
			charge(c.transformed(c.transformed(is.whole(), now[:j]), old[i:]), func() edit {
				return transformEdit(reader, is, went, came)
			})
		}
	}
	if is.Tokens != size {
		l.add(newEdit(reader.File.At(is.decl.Span), reader.Name, "read `%s` → `%s`", was, is), float64(is.Tokens-size))
	}
}

// A passage is a size that goes through a list of transforms.
type passage struct {
	size  budget.Tokens
	first *syntax.Transform
	count int
}

// transformed is budget.Transformed, once for all the reads that share a very long list.
func (c *comparison) transformed(size budget.Tokens, transforms []syntax.Transform) budget.Tokens {
	if len(transforms) <= maxEntries {
		return budget.Transformed(size, transforms)
	}
	key := passage{size, &transforms[0], len(transforms)}
	if _, known := c.passages[key]; !known {
		c.passages[key] = budget.Transformed(size, transforms)
	}
	return c.passages[key]
}

// nextDifference returns the transforms to take from the front of each list: one that stayed or
// changed, one that went or one that came. Very long lists are taken whole.
func nextDifference(old, now []syntax.Transform) (went, came []syntax.Transform) {
	switch {
	case len(old)+len(now) > maxEntries:
		return old, now
	case len(old) == 0:
		return nil, now[:1]
	case len(now) > 0 && old[0].Kind == now[0].Kind:
		return old[:1], now[:1]
	case slices.ContainsFunc(now, func(t syntax.Transform) bool { return t.Kind == old[0].Kind }):
		return nil, now[:1]
	}
	return old[:1], nil
}

func transformEdit(reader *check.Node, is *read, went, came []syntax.Transform) edit {
	edge := is.Producer.Name + " -> " + reader.Name
	var at diag.Place
	switch {
	case len(came) > 0:
		at = reader.Local.File.At(came[0].Span)
	case is.Edge != nil:
		at = reader.Local.File.At(is.Edge.Decl.To.Span)
	default:
		at = reader.File.At(is.decl.Span)
	}
	switch {
	case len(went) > 1 || len(came) > 1:
		return newEdit(at, edge, "transforms changed")
	case len(went) == 0:
		return newEdit(at, edge, "new transform `%s`", &came[0])
	case len(came) == 0:
		return newEdit(at, edge, "transform `%s` removed", &went[0])
	}
	return newEdit(at, edge, "transform `%s` → `%s`", &went[0], &came[0])
}

// sourceEdit explains why what a read starts from has another size.
func (c *comparison) sourceEdit(reader *check.Node, was, is *read) edit {
	if was.Store != nil && is.Store != nil {
		limit := is.Store.Decl.MaxTokens
		return countEdit(is.Store.File.At(limit.Span), is.Store.Name, "`max_tokens`", int64(was.whole()), limit.Value).as(sizeEdit)
	}
	sameProducer := was.Producer != nil && is.Producer != nil && was.supplier == is.supplier
	if sameProducer && c.nameOf(was.Largest) != is.Largest.Name {
		if e, found := c.fallbackEdit(was.Producer, is.Producer); found {
			return e
		}
	}
	for _, largest := range []*check.Node{is.Largest, was.Largest} {
		if largest == nil {
			continue
		}
		base, head := c.oldNode(c.nameOf(largest)), c.head.Program.Node(c.nameOf(largest))
		if base != nil && head != nil && base.Decl.Out.Value != head.Decl.Out.Value {
			return outputEdit(base, head)
		}
	}
	return newEdit(reader.File.At(is.decl.Span), reader.Name, "the largest supplier of `%s` is now `%s`", is.name(), is.supplier)
}
