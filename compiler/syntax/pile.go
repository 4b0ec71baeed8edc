package syntax

import "slices"

const (
	maxFirstSlab = 64   // items
	longList     = 1024 // items; a slab grows no larger, and a stack that did is not kept
)

// A pile builds lists whose lengths are not known ahead. Items wait on a stack, which nested lists
// share and the next file reuses; a finished list moves to a slab, which the file's lists share.
type pile[T any] struct {
	stack []T
	slab  []T
	kept  int // items in all the file's slabs
	usual int // what the file before kept: the best guess at the size of the first slab
}

// mark returns the start of a new list.
func (p *pile[T]) mark() int { return len(p.stack) }

func (p *pile[T]) push(item T) {
	if len(p.stack) == cap(p.stack) {
		p.stack = slices.Grow(p.stack, len(p.stack)+1) // doubles, where append would crawl
	}
	p.stack = append(p.stack, item)
}

// take returns the items pushed since mark as a list of their own.
func (p *pile[T]) take(mark int) []T {
	items := p.stack[mark:]
	if len(items) > longList && len(items) > mark {
		p.stack = slices.Clone(p.stack[:mark]) // the shorter part to copy
		return slices.Clip(items)
	}
	p.stack = p.stack[:mark]
	return p.keep(items...)
}

// keep copies items to the slab.
func (p *pile[T]) keep(items ...T) []T {
	if len(items) == 0 {
		return nil
	}
	if len(items) > cap(p.slab)-len(p.slab) {
		p.slab = make([]T, 0, max(len(items), min(p.kept, longList), p.usual-p.kept))
	}
	p.kept += len(items)
	start := len(p.slab)
	p.slab = append(p.slab, items...)
	return slices.Clip(p.slab[start:])
}

// all returns the whole stack as the file's only list of this kind.
func (p *pile[T]) all() []T {
	if len(p.stack) == 0 {
		return nil
	}
	return slices.Clone(p.stack)
}

// reset lets go of the file's slab.
func (p *pile[T]) reset() {
	if p.kept > 0 {
		p.slab, p.kept, p.usual = nil, 0, min(p.kept, maxFirstSlab)
	}
	p.stack = p.stack[:0]
	if cap(p.stack) > longList {
		p.stack = nil
	}
}
