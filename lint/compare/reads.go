package compare

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

func readName(s *budget.Source) string { return s.Reads[0].Decl.Name.Name }

// originName is the head's name for the declaration that is read, however the read spells it.
func (c *comparison) originName(s *budget.Value) string {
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

// A rewrite turns a copy of an old source into the new one, an edit at a time, and charges each edit
// with what it does to the size.
type rewrite struct {
	budget.Source
	reader      *check.Node
	read        *check.Read // the first at the head
	best, worst budget.Tokens
	edits       int
	charge      func(e edit, best, worst float64)
}

// edited charges the edit that was just made to the source, if it moved a figure.
func (r *rewrite) edited(describe func() edit) {
	best, worst := r.Size()
	if r.edits++; best != r.best || worst != r.worst {
		r.charge(describe(), increase(r.best, best), increase(r.worst, worst))
	}
	r.best, r.worst = best, worst
}

func (r *rewrite) edit(read *check.Read, format string, args ...any) edit {
	return newEdit(r.reader.File.At(read.Decl.Span), r.reader.Name, format, args...)
}

// source explains the change in one source of a call: by the reads that went, its supplier, and its other reads.
func (c *comparison) source(reader *check.Node, pair sides[budget.Source], charge func(edit, float64, float64)) {
	unread := *pair.either()
	unread.Reads = nil
	was, is := pair.or(&unread)
	r := &rewrite{Source: *was, reader: reader, read: &pair.either().Reads[0], charge: charge}
	r.Reads = slices.Clone(was.Reads)
	r.best, r.worst = r.Size()

	reads := newPairing(pointers(was.Reads), pointers(is.Reads))
	pairBy(reads, readText, readText)
	pairBy(reads, anywhere, anywhere)
	for read := range reads.all() {
		if read.head == nil && r.edits <= maxCauses {
			r.Reads = slices.DeleteFunc(r.Reads, func(old check.Read) bool { return old == *read.base })
			r.edited(func() edit {
				return newEdit(namePlace(reader), reader.Name, "read of `%s` removed", readText(read.base))
			})
		}
	}

	// The value keeps its old loop items until the reads are rewritten, so that a read which no longer names
	// an item is charged for that.
	r.Item = was.Item || is.Item
	if was.Other != nil || is.Other != nil {
		other := *was.Ceiling()
		r.Other = &other
		c.rewriteValue(r, r.Other, is.Ceiling())
	}
	c.rewriteValue(r, &r.Value, &is.Value)

	for read := range reads.all() {
		switch {
		case read.head == nil || r.edits > 3*maxCauses:
		case read.base == nil:
			r.Reads = append(r.Reads, *read.head)
			r.edited(func() edit { return r.edit(read.head, "new read of `%s`", readText(read.head)) })
		case fieldsText(read.base) != fieldsText(read.head):
			r.Reads[slices.Index(r.Reads, *read.base)].Decl = read.head.Decl
			r.edited(func() edit { return r.edit(read.head, "read `%s` → `%s`", readText(read.base), readText(read.head)) })
		}
	}
	if r.edits <= 3*maxCauses {
		r.Source = *is
		r.edited(func() edit {
			if was.Item && !is.Item {
				return r.edit(r.read, "`%s` is no longer read as a loop's item", readText(r.read))
			}
			return r.edit(r.read, "reads of `%s` changed", r.read.Decl.Name.Name)
		})
	}
}

// rewriteValue turns the base's value into the head's one property at a time, in the order that data
// takes: its size, its types, each transform, and loops.
func (c *comparison) rewriteValue(r *rewrite, now, is *budget.Value) {
	was := *now
	whole := func() edit {
		if e, found := c.sizeEdit(&was, is); found {
			return e
		}
		return r.edit(r.read, "the largest supplier of `%s` is now `%s`", r.read.Decl.Name.Name, c.originName(is))
	}
	if c.originName(&was) != c.originName(is) || (was.Store == nil) != (is.Store == nil) {
		*now = *is
		r.edited(whole)
		return
	}
	now.Whole = is.Whole
	r.edited(whole)
	now.Store, now.Producer = is.Store, is.Producer
	r.edited(func() edit { return c.typesEdit(&was, is) })
	if now.Saved = is.Saved; is.Store != nil {
		r.edited(func() edit { return storeEdit(is.Store, "what its writers can save changed") })
	}
	for i, j, old := 0, 0, was.Transforms; i < len(old) || j < len(is.Transforms); {
		went, came := nextDifference(old[i:], is.Transforms[j:])
		i, j = i+len(went), j+len(came)
		now.Transforms = slices.Concat(is.Transforms[:j], old[i:])
		r.edited(func() edit { return transformEdit(r, is, went, came) })
	}
	now.Looped.Values, now.Looped.Items = is.Looped.Values, slices.Concat(was.Looped.Items, is.Looped.Items)
	r.edited(func() edit {
		switch e, found := c.limitEdit(is); {
		case was.Looped.Values == is.Looped.Values:
			return r.edit(r.read, "`%s` is now read as a loop's item", readText(r.read))
		case found && was.Looped.Values > 0:
			return e
		}
		return r.edit(r.read, "`%s` holds %s, and held %s", r.read.Decl.Name.Name, describeValues(is), describeValues(&was))
	})
}

func describeValues(s *budget.Value) string {
	if s.Looped.Values == 0 {
		return "one output"
	}
	return "a list of up to " + s.Looped.Values.String()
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

func transformEdit(r *rewrite, is *budget.Value, went, came []syntax.Transform) edit {
	reader := r.reader
	edge, at := is.Producer.Name+" -> "+reader.Name, reader.File.At(r.read.Decl.Span)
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
