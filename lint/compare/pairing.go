package compare

import (
	"cmp"
	"iter"
	"slices"

	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// sides holds one thing at the base and at the head. One of them may be nil.
type sides[T any] struct{ base, head *T }

func (s sides[T]) both() bool { return s.base != nil && s.head != nil }

// either returns the head, or else the base.
func (s sides[T]) either() *T { return cmp.Or(s.head, s.base) }

// or returns both sides, with standIn for a missing one.
func (s sides[T]) or(standIn *T) (base, head *T) {
	return cmp.Or(s.base, standIn), cmp.Or(s.head, standIn)
}

// A pairing finds, for things at the head, their base versions at the base. It is filled in rounds,
// the surest first, and each thing pairs once at most.
type pairing[T any] struct {
	base, head []*T
	taken      []bool // by base
	old        []*T   // by head
}

func newPairing[T any](base, head []*T) *pairing[T] {
	return &pairing[T]{base, head, make([]bool, len(base)), make([]*T, len(head))}
}

func pointers[T any](values []T) []*T {
	all := make([]*T, len(values))
	for i := range values {
		all[i] = &values[i]
	}
	return all
}

func (p *pairing[T]) join(base, head int) { p.taken[base], p.old[head] = true, p.base[base] }

// all yields each thing at the head with its base version, if any, and then those that went.
func (p *pairing[T]) all() iter.Seq[sides[T]] {
	return func(yield func(sides[T]) bool) {
		for j, head := range p.head {
			if !yield(sides[T]{p.old[j], head}) {
				return
			}
		}
		for i, base := range p.base {
			if !p.taken[i] && !yield(sides[T]{base: base}) {
				return
			}
		}
	}
}

// groups yields the indexes of the unpaired things that share a key. The zero key is shared by none.
func groups[T any, Key comparable](p *pairing[T], baseKey, headKey func(*T) Key) iter.Seq2[[]int, []int] {
	return func(yield func(base, head []int) bool) {
		if !slices.Contains(p.taken, false) || !slices.Contains(p.old, nil) {
			return
		}
		var none Key
		base, head := map[Key][]int{}, map[Key][]int{}
		for i, thing := range p.base {
			if !p.taken[i] {
				key := baseKey(thing)
				base[key] = append(base[key], i)
			}
		}
		for j, thing := range p.head {
			if p.old[j] == nil {
				key := headKey(thing)
				head[key] = append(head[key], j)
			}
		}
		// Groups do not overlap, so their order makes no difference.
		for key, group := range base {
			if key != none && !yield(group, head[key]) {
				return
			}
		}
	}
}

// pairEnds pairs things from the front, and then from the back, for as long as their keys agree.
func pairEnds[T any, Key comparable](p *pairing[T], baseKey, headKey func(*T) Key) {
	shorter, front := min(len(p.base), len(p.head)), 0
	for ; front < shorter && baseKey(p.base[front]) == headKey(p.head[front]); front++ {
		p.join(front, front)
	}
	for i, j := len(p.base)-1, len(p.head)-1; min(i, j) >= front && baseKey(p.base[i]) == headKey(p.head[j]); i, j = i-1, j-1 {
		p.join(i, j)
	}
}

// pairBy pairs things that share a key, in order.
func pairBy[T any, Key comparable](p *pairing[T], baseKey, headKey func(*T) Key) {
	// Things mostly keep their order, and for as long as they do no groups are needed.
	var none Key
	for i := range min(len(p.base), len(p.head)) {
		if p.taken[i] && p.old[i] != nil {
			continue
		} else if p.taken[i] || p.old[i] != nil {
			break
		}
		if key := baseKey(p.base[i]); key == none || key != headKey(p.head[i]) {
			break
		}
		p.join(i, i)
	}
	for base, head := range groups(p, baseKey, headKey) {
		for i := range min(len(base), len(head)) {
			p.join(base[i], head[i])
		}
	}
}

// pairSimilar pairs things that share a key and score at least threshold, the highest score first. In
// a large group each is tried only against those near its own position.
func pairSimilar[T any, Key comparable](p *pairing[T], key func(*T) Key, threshold float64, score func(base, head *T) float64) {
	const maxTried = 100_000
	type candidate struct {
		base, head int
		score      float64
	}
	window := maxTried/(len(p.head)+1) + 1
	for base, head := range groups(p, key, key) {
		var candidates []candidate
		for n, j := range head {
			for _, i := range base[min(max(n-window, 0), len(base)):min(n+window+1, len(base))] {
				if s := score(p.base[i], p.head[j]); s >= threshold {
					candidates = append(candidates, candidate{i, j, s})
				}
			}
		}
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
		for _, c := range candidates {
			if !p.taken[c.base] && p.old[c.head] == nil {
				p.join(c.base, c.head)
			}
		}
	}
}

// anywhere is the key that all things share.
func anywhere[T any](*T) bool { return true }

// A wordSet is a sorted.Set.
type wordSet []string

// likeness is 1 for equal sets, and 0 for sets with nothing in common.
func (s wordSet) likeness(other wordSet) float64 {
	shared := len(s) - len(sorted.Without(s, other))
	return 2 * float64(shared) / float64(max(len(s)+len(other), 1))
}
