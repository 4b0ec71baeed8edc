package syntax

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/arena"
)

// longList is the length from which a stack is handed over and not copied.
const longList = 1024

// A pile builds lists whose lengths are not known ahead. Items wait on a stack, which nested lists
// share and the next file reuses.
type pile[T any] struct{ stack []T }

// mark returns the start of a new list.
func (p *pile[T]) mark() int { return len(p.stack) }

func (p *pile[T]) push(item T) {
	if len(p.stack) == cap(p.stack) {
		p.stack = slices.Grow(p.stack, len(p.stack)+1) // doubles, where append would crawl
	}
	p.stack = append(p.stack, item)
}

// take returns the items pushed since mark as a list of their own.
func (p *pile[T]) take(memory *arena.Arena, mark int) []T {
	items := p.stack[mark:]
	if len(items) > longList && len(items) > mark {
		p.stack = slices.Clone(p.stack[:mark]) // the shorter part to copy
		return slices.Clip(items)
	}
	p.stack = p.stack[:mark]
	return arena.Copy(memory, items...)
}

func (p *pile[T]) reset() {
	p.stack = p.stack[:0]
	if cap(p.stack) > longList {
		p.stack = nil
	}
}
