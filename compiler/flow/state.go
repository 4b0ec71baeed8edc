package flow

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
)

// A fact is what is known of one name at one point of a flow.
type fact struct {
	producer *check.Node // the latest node that may have produced it
	loop     *check.Step // the finished loop that may have collected it
	must     bool        // every path here produces it
	cause    Cause       // otherwise, why not
}

func (f fact) may() bool { return f.producer != nil }

// A state holds the fact of every name. Its undo log makes a branch cost only as much as it changes.
type state struct {
	facts []fact   // by symbol
	undo  []change // the fact before each change
}

type change struct {
	symbol int
	fact
}

func (s *state) set(symbol int, f fact) {
	s.undo = append(s.undo, change{symbol, s.facts[symbol]})
	s.facts[symbol] = f
}

// mark returns the current point, for rollBack and pathSince.
func (s *state) mark() int { return len(s.undo) }

func (s *state) rollBack(mark int) {
	for _, old := range slices.Backward(s.undo[mark:]) {
		s.facts[old.symbol] = old.fact
	}
	s.undo = s.undo[:mark]
}

// A path is one way from a fork to a join, with the facts that it changes.
type path struct {
	changes    []change // one for each symbol
	infeasible bool     // no output takes it, so it counts for "may" but not for "must"
}

func (a *analyzer) pathSince(mark int) path {
	changes := slices.Clone(a.undo[mark:])
	a.spend(len(changes))
	for i := range changes {
		changes[i].fact = a.facts[changes[i].symbol]
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.symbol, b.symbol) })
	return path{changes: slices.Compact(changes)}
}

// joinAlternatives joins paths of which a run takes one.
func (a *analyzer) joinAlternatives(paths []path, cause Cause) {
	if len(paths) == 1 && a.spend(len(paths[0].changes)) {
		for _, c := range paths[0].changes {
			a.set(c.symbol, c.fact)
		}
		return
	}
	feasible := 0
	for _, p := range paths {
		if !p.infeasible {
			feasible++
		}
	}
	if feasible == 0 {
		// Unreachable code is still checked, so treat all its paths as feasible.
		for i := range paths {
			paths[i].infeasible = false
		}
		feasible = len(paths)
	}
	a.join(paths, feasible, cause)
}

// join merges paths into the state at their fork. A name must hold an output afterwards if it does
// on enough of the feasible paths, or if it did at the fork and no path can lose it.
func (a *analyzer) join(paths []path, enough int, cause Cause) {
	type tally struct {
		fact
		paths int  // the feasible ones that must produce it
		lost  bool // on a feasible one
	}
	tallies := map[int]tally{}
	for _, p := range paths {
		if !a.spend(len(p.changes)) {
			return
		}
		for _, c := range p.changes {
			t := tallies[c.symbol]
			if !p.infeasible && c.must {
				t.paths++
			}
			t.lost = t.lost || !p.infeasible && !c.must
			c.loop = cmp.Or(c.loop, t.loop)
			// The last path names the producer, but a skip on any path is the one to explain.
			if t.cause != Skipped {
				t.fact = c.fact
			}
			tallies[c.symbol] = t
		}
	}
	for symbol, t := range tallies {
		if t.must {
			t.cause = cause
		}
		if t.must = t.paths >= enough; !t.must {
			before := a.facts[symbol]
			t.must, t.loop = before.must && !t.lost, cmp.Or(t.loop, before.loop)
		}
		a.set(symbol, t.fact)
	}
}
