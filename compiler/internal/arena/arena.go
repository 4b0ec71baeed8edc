// Package arena lends memory to the work on a few files and takes it back for the next. A check builds
// and drops thousands of trees and programs; left to the collector, they cost a quarter of its time.
//
// Only structs and slices are allocated here, never text, so a string is always safe to keep.
// Only check.Checker.Borrow and syntax.Parser.Borrow borrow an arena.
package arena

import (
	"sync"
	"unsafe"
)

// An Arena is for one goroutine at a time. The zero value is ready to use, and a nil *Arena
// allocates from the heap.
type Arena struct {
	slabs  []resetter
	bySize [64][]resetter // the same slabs by the size of an item, so that few need be searched
	tables resetter       // see Map
}

type resetter interface{ reset(keep bool) }

// A slab holds the items of one type. Its length is what has been lent.
type slab[T any] struct{ items []T }

// Slabs grow to maxSlab bytes. A list of more than maxList comes from the heap.
const maxSlab, maxList = 2 << 20, 32 << 10

// A Pool holds arenas between uses. The zero value is ready for concurrent use. An arena goes on
// pointing to whatever was kept in it, so a pool should live no longer than that.
type Pool struct {
	mu   sync.Mutex
	free []*Arena
}

// Get returns an empty arena whose slabs have probably been allocated already.
func (p *Pool) Get() *Arena {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.free) - 1
	if last < 0 {
		return new(Arena)
	}
	a := p.free[last]
	p.free = p.free[:last]
	return a
}

// Put resets an arena and takes it back.
func (p *Pool) Put(a *Arena) {
	a.Reset()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, a)
}

// Make returns n zero items of a type that is not empty.
func Make[T any](a *Arena, n int) []T {
	var item T
	const wordSize = 8
	size := int(unsafe.Sizeof(item))
	if a == nil || n == 0 || n > maxList/size {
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

// tables holds the maps of an arena. The first few are lent.
type tables[V any] struct {
	maps []map[string]V
	lent int
}

// maxTable is the size of the largest map that is reused, since clearing one takes time in proportion to
// the most that it ever held.
const maxTable = 64

// Map returns an empty map with room for n entries. All maps of one arena must have the same type.
func Map[V any](a *Arena, n int) map[string]V {
	if a == nil || n > maxTable {
		return make(map[string]V, n)
	}
	if a.tables == nil {
		a.tables = new(tables[V])
		a.slabs = append(a.slabs, a.tables)
	}
	t := a.tables.(*tables[V])
	if t.lent++; t.lent > len(t.maps) {
		t.maps = append(t.maps, make(map[string]V, n))
	}
	return t.maps[t.lent-1]
}

func (t *tables[V]) reset(keep bool) {
	if keep {
		t.maps, t.lent = t.maps[t.lent:], 0
	}
	for ; t.lent > 0; t.lent-- {
		clear(t.maps[t.lent-1])
	}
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
