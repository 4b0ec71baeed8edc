package flow

import (
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Composite is the value of a Setting for a list, a map or a struct: any value of the type will do.
type Composite struct{}

const unclaimed = math.MaxInt

// samples holds one value from each equivalence class of a type: first the numbers, in order, then
// the others.
type samples struct {
	numbers  []float64
	others   []any
	position map[any]int // in others
	claimed  []int       // per value: the first branch that matches it
	next     []int       // union-find: leads from a position towards the next unclaimed one
}

// A class is a run of samples that one condition cannot tell apart.
type class struct{ from, to int }

// newSamples samples type t. A variable can hold anything, and a name with no type only null.
func newSamples(t *syntax.Type, variable bool, literals []any) samples {
	s := samples{position: map[any]int{}}
	switch {
	case variable:
		s.addNumbers(&syntax.Type{Kind: syntax.FloatType}, literals)
		s.addStrings(literals)
		s.add(true, false)
	case t == nil:
	case t.Base().IsNumber():
		s.addNumbers(t.Base(), literals)
	case t.Base().Kind == syntax.EnumType:
		for _, value := range t.Base().Values {
			s.add(value.Name)
		}
	case t.Base().Kind == syntax.BoolType:
		s.add(true, false)
	case t.Base().IsString():
		s.addStrings(literals)
	default:
		s.add(Composite{})
	}
	if t == nil || t.Nullable() || s.count() == 0 {
		s.add(nil)
	}
	block := slices.Repeat([]int{unclaimed}, 2*s.count()+1)
	s.claimed, s.next = block[:s.count()], block[s.count():]
	for i := range s.next {
		s.next[i] = i
	}
	return s
}

func (s *samples) count() int { return len(s.numbers) + len(s.others) }

func (s *samples) at(i int) any {
	if i < len(s.numbers) {
		return s.numbers[i]
	}
	return s.others[i-len(s.numbers)]
}

func (s *samples) add(values ...any) {
	for _, value := range values {
		if _, known := s.position[value]; !known {
			s.position[value], s.others = len(s.others), append(s.others, value)
		}
	}
}

func (s *samples) addStrings(literals []any) {
	for _, literal := range literals {
		if _, isText := literal.(string); isText {
			s.add(literal)
		}
	}
	for other, count := "other", s.count(); s.count() == count; other += "!" {
		s.add(other)
	}
}

func (s *samples) addNumbers(t *syntax.Type, literals []any) {
	cuts := make([]float64, 0, len(literals)+2)
	for _, literal := range literals {
		if n, isNumber := literal.(float64); isNumber {
			cuts = append(cuts, n)
		}
	}
	if t.Range != nil {
		cuts = append(cuts, t.Range.Min, t.Range.Max)
	}
	if len(cuts) == 0 {
		cuts = append(cuts, 0)
	}
	slices.Sort(cuts)
	points := append(make([]float64, 0, 2*len(cuts)+2), math.Ceil(cuts[0])-1, math.Floor(cuts[len(cuts)-1])+1)
	for i, cut := range cuts {
		if t.Kind == syntax.IntType {
			points = append(points, math.Floor(cut), math.Floor(cut)+1)
		} else {
			points = append(points, cut, midway(cuts[max(i-1, 0)], cut))
		}
	}
	slices.Sort(points)
	s.numbers = slices.DeleteFunc(slices.Compact(points), func(n float64) bool {
		return t.Range != nil && (n < t.Range.Min || n > t.Range.Max)
	})
}

// midway returns a number between two others, with few digits where there is one.
func midway(low, high float64) float64 {
	middle := (low + high) / 2
	for scale := 1.0; scale < 1e9; scale *= 10 {
		if short := math.Round(middle*scale) / scale; low < short && short < high {
			return short
		}
	}
	return middle
}

// around splits the samples into those equal to a literal, above it, below it and beside it.
func (s *samples) around(literal any) [4]class {
	if n, isNumber := literal.(float64); isNumber {
		from, found := slices.BinarySearch(s.numbers, n)
		to := from
		if found {
			to++
		}
		return [4]class{{from, to}, {to, len(s.numbers)}, {0, from}, {len(s.numbers), s.count()}}
	}
	if at, found := s.position[literal]; found {
		at += len(s.numbers)
		return [4]class{{at, at + 1}, {0, at}, {at + 1, s.count()}}
	}
	return [4]class{{0, s.count()}}
}

// claim gives a branch the unclaimed samples of a class, and returns the first of them or -1.
func (s *samples) claim(c class, branch int) int {
	first := -1
	for at := s.unclaimedFrom(c.from); at < c.to; at = s.unclaimedFrom(at) {
		if first < 0 {
			first = at
		}
		s.claimed[at], s.next[at] = branch, at+1
	}
	return first
}

func (s *samples) unclaimedFrom(at int) int {
	for s.next[at] != at {
		s.next[at] = s.next[s.next[at]]
		at = s.next[at]
	}
	return at
}

// claimant returns a branch that has claimed part of a class: the later of those at its ends.
func (s *samples) claimant(c class) int { return max(s.claimed[c.from], s.claimed[c.to-1]) }

// survivor returns the sample that was claimed last or never, and the branch that claimed it.
func (s *samples) survivor() (any, int) {
	last := slices.Max(s.claimed)
	return s.at(slices.Index(s.claimed, last)), last
}
