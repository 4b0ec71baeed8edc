package compare

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

func readName(s *budget.Source) string { return s.Reads[0].Decl.Name.Name }

// supplierName is the head's name for the declaration that is read, however the read spells it.
func (c *comparison) supplierName(s *budget.Source) string {
	if s.Store != nil {
		return c.storeName(s.Store)
	}
	return c.nameOf(s.Producer)
}

func fieldsText(read *check.Read) string {
	fields := names(check.Distinct(read.Decl.Fields))
	switch len(fields) {
	case 0:
		return ""
	case 1:
		return "." + fields[0]
	}
	return ".{" + strings.Join(fields, ", ") + "}"
}

func readText(read *check.Read) string { return read.Decl.Name.Name + fieldsText(read) }

// source turns a copy of the old source into the new one, an edit at a time, and charges each edit
// with what it does to the size. The order is: reads that went, the supplier, each transform, other reads.
func (c *comparison) source(reader *check.Node, pair sides[budget.Source], charge func(edit, float64)) {
	was, is := pair.or(&budget.Source{Supply: pair.either().Supply})
	now := budget.Source{Reads: slices.Clone(was.Reads), Supply: was.Supply}
	size, edits := now.Size().Float(), 0
	edited := func() (change float64) {
		next := now.Size().Float()
		change, size, edits = minus(next, size), next, edits+1
		return change
	}
	chargeChange := func(describe func() edit) {
		if change := edited(); change != 0 {
			charge(describe(), change)
		}
	}

	reads := newPairing(pointers(was.Reads), pointers(is.Reads))
	pairBy(reads, readText, readText)
	pairBy(reads, anywhere, anywhere)
	for read := range reads.all() {
		if read.head == nil && edits <= maxCauses {
			i := slices.Index(now.Reads, *read.base)
			now.Reads = slices.Delete(now.Reads, i, i+1)
			charge(newEdit(namePlace(reader), reader.Name, "read of `%s` removed", readText(read.base)), edited())
		}
	}

	old := was.Transforms
	if c.supplierName(was) != c.supplierName(is) || (was.Store == nil) != (is.Store == nil) {
		old = is.Transforms
	}
	now.Supply = is.Supply
	now.Transforms = old
	chargeChange(func() edit { return c.supplyEdit(reader, was, is) })
	for i, j := 0, 0; i < len(old) || j < len(is.Transforms); {
		went, came := nextDifference(old[i:], is.Transforms[j:])
		i, j = i+len(went), j+len(came)
		now.Transforms = slices.Concat(is.Transforms[:j], old[i:])
		chargeChange(func() edit { return transformEdit(reader, is, went, came) })
	}

	for read := range reads.all() {
		switch {
		case read.head == nil || edits > 2*maxCauses:
		case read.base == nil:
			now.Reads = append(now.Reads, *read.head)
			charge(newEdit(reader.File.At(read.head.Decl.Span), reader.Name, "new read of `%s`", readText(read.head)), edited())
		case fieldsText(read.base) != fieldsText(read.head):
			now.Reads[slices.Index(now.Reads, *read.base)] = *read.head
			chargeChange(func() edit {
				return newEdit(reader.File.At(read.head.Decl.Span), reader.Name, "read `%s` → `%s`", readText(read.base), readText(read.head))
			})
		}
	}
}

// nextDifference returns the transforms to take from the front of each list: one that stayed or
// changed, one that went or one that came. Very long lists are taken whole.
func nextDifference(old, now []syntax.Transform) (went, came []syntax.Transform) {
	switch {
	case len(old)+len(now) > maxCauses:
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

func transformEdit(reader *check.Node, is *budget.Source, went, came []syntax.Transform) edit {
	edge, at := is.Producer.Name+" -> "+reader.Name, reader.File.At(is.Reads[0].Decl.Span)
	if len(came) > 0 {
		at = reader.Local.File.At(came[0].Span)
	} else if is.Edge != nil {
		at = reader.Local.File.At(is.Edge.Decl.To.Span)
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

// supplyEdit says why what a read starts from has another size.
func (c *comparison) supplyEdit(reader *check.Node, was, is *budget.Source) edit {
	if was.Store != nil && is.Store != nil {
		limit := is.Store.Decl.MaxTokens
		return countEdit(is.Store.File.At(limit.Span), is.Store.Name, "`max_tokens`", was.Store.Decl.MaxTokens.Value, limit.Value).as(sizeEdit)
	}
	if was.Producer != nil && is.Producer != nil && c.supplierName(was) == is.Producer.Name && c.nameOf(was.Largest) != is.Largest.Name {
		if e := c.fallbackEdit(sides[check.Node]{was.Producer, is.Producer}); e != (edit{}) {
			return e
		}
	}
	for _, largest := range []*check.Node{is.Largest, was.Largest} {
		if base, head := c.oldNode(c.nameOf(largest)), c.head.Program.Node(c.nameOf(largest)); base != nil && head != nil && base.Decl.Out.Value != head.Decl.Out.Value {
			return outputEdit(base, head)
		}
	}
	return newEdit(reader.File.At(is.Reads[0].Decl.Span), reader.Name, "the largest supplier of `%s` is now `%s`", readName(is), c.supplierName(is))
}
