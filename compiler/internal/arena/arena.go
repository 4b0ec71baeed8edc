// Package arena lends memory to the work on one file and takes it back for the next. A check builds
// and drops thousands of trees and programs; left to the collector, they cost a quarter of its time.
//
// Only structs and slices are allocated here, never text, so a string is always safe to keep.
// Only check.Checker.Borrow and syntax.Parser.Borrow borrow an arena.
package arena

import (
	"slices"
	"sync"
	"unsafe"
)

// An Arena is for one goroutine at a time. The zero value is ready to use, and a nil *Arena
// allocates from the heap.
type Arena struct {
	slabs  []resetter
	bySize [64][]resetter // the same slabs by the size of an item, so that few need be searched
	table  resetter       // see Map
}

type resetter interface{ reset(keep bool) }

// A slab holds the items of one type. Its length is what has been lent.
type slab[T any] struct{ items []T }

// Slabs grow to this many bytes. A list of more than a quarter of that comes from the heap.
const maxSlab = 128 << 10

// A Pool holds arenas between uses. The zero value is ready for concurrent use. An arena goes on
// pointing to whatever was kept in it, so a pool should live no longer than that.
type Pool struct {
	mu   sync.Mutex
	free []*Arena
}

// Get returns n empty arenas, whose slabs have probably been allocated already.
func (p *Pool) Get(n int) []*Arena {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.free) < n {
		p.free = append(p.free, new(Arena))
	}
	first := len(p.free) - n
	arenas := slices.Clone(p.free[first:])
	p.free = p.free[:first]
	return arenas
}

// Put resets some arenas and takes them back.
func (p *Pool) Put(arenas []*Arena) {
	for _, a := range arenas {
		a.Reset()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, arenas...)
}

// Make returns n zero items of a type that is not empty.
func Make[T any](a *Arena, n int) []T {
	var item T
	const wordSize = 8
	size := int(unsafe.Sizeof(item))
	if a == nil || n == 0 || n > maxSlab/4/size {
		return make([]T, n)
	}
	var s *slab[T]
	alike := &a.bySize[size/wordSize%len(a.bySize)]
	for i := 0; s == nil; i++ {
		if i == len(*alike) {
			*alike = append(*alike, new(slab[T]))
			a.slabs = append(a.slabs, (*alike)[i])
		}
		s, _ = (*alike)[i].(*slab[T])
	}
	start := len(s.items)
	if start+n > cap(s.items) {
		start, s.items = 0, make([]T, 0, min(2*cap(s.items)+n, maxSlab/size))
	}
	s.items = s.items[:start+n]
	return s.items[start : start+n : start+n]
}

// New returns a pointer to a copy of value.
func New[T any](a *Arena, value T) *T {
	item := &Make[T](a, 1)[0]
	*item = value
	return item
}

// Copy returns a list of items, or nil for none.
func Copy[T any](a *Arena, items ...T) []T {
	if len(items) == 0 {
		return nil
	}
	list := Make[T](a, len(items))
	copy(list, items)
	return list
}

// A table is a map that an arena lends.
type table[V any] struct{ entries map[string]V }

// maxTable is the size of the largest map that is reused, since clearing one takes time in proportion to
// the most that it ever held.
const maxTable = 64

// Map returns an empty map with room for n entries. An arena lends one at a time, always of the same type.
func Map[V any](a *Arena, n int) map[string]V {
	if a == nil || n > maxTable {
		return make(map[string]V, n)
	}
	if a.table == nil {
		a.table = new(table[V])
		a.slabs = append(a.slabs, a.table)
	}
	t := a.table.(*table[V])
	if t.entries == nil {
		t.entries = make(map[string]V, n)
	}
	return t.entries
}

func (t *table[V]) reset(keep bool) {
	if keep {
		t.entries = nil
	}
	clear(t.entries)
}

// Reset takes back everything that was lent since the last Reset or Keep. None of it may be used again.
// It is zeroed, so that such a mistake shows at once.
func (a *Arena) Reset() { a.reset(false) }

// Keep gives away everything that was lent so far, so that it outlives Reset.
func (a *Arena) Keep() { a.reset(true) }

func (a *Arena) reset(keep bool) {
	if a == nil {
		return
	}
	for _, s := range a.slabs {
		s.reset(keep)
	}
}

func (s *slab[T]) reset(keep bool) {
	if keep {
		s.items = s.items[len(s.items):]
		return
	}
	clear(s.items)
	s.items = s.items[:0]
}
