package syntax

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/internal/arena"
)

// box and listOf allocate parts of the tree.
func box[T any](p *parser, value T) *T     { return arena.New(p.arena, value) }
func listOf[T any](p *parser, value T) []T { return arena.Copy(p.arena, value) }

// longList is the length from which a stack is too large to keep for the next file.
const longList = 1024

// A listStack builds lists whose lengths are not known ahead. Nested lists share the stack, and the
// next file reuses it.
type listStack[T any] struct{ items []T }

// mark returns the start of a new list.
func (s *listStack[T]) mark() int { return len(s.items) }

func (s *listStack[T]) push(item T) {
	if len(s.items) == cap(s.items) {
		s.items = slices.Grow(s.items, len(s.items)+1) // doubles; append grows a long list by only a quarter
	}
	s.items = append(s.items, item)
}

// reserveNodes makes room for the nodes of a large file at once. Growing to it would allocate four times as much.
func (p *parser) reserveNodes(text string) {
	const shortestNode = 40 // bytes
	if most := len(text) / shortestNode; most > longList {
		p.nodes.items = slices.Grow(p.nodes.items, min(most, 1+strings.Count(text, "\nnode ")))
	}
}

// take returns the items pushed since mark as a list of their own.
func (s *listStack[T]) take(p *parser, mark int) []T {
	items := s.items[mark:]
	if s.items = s.items[:mark]; mark == 0 && len(items) > longList && cap(items)-len(items) < len(items)/8 {
		s.items = nil // the list takes the stack's memory, which it nearly fills
		return slices.Clip(items)
	}
	return arena.Copy(p.arena, items...)
}

func (s *listStack[T]) reset() {
	s.items = s.items[:0]
	if cap(s.items) > longList {
		s.items = nil
	}
}
