package report

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// A Reason is one edit, with its effects on every node of every pipeline added up. As in a diff's
// totals, a called graph does not count twice.
type Reason struct {
	result.Cause
	effects []effect // in the diff's order
}

// An effect is what one edit does to one pipeline.
type effect struct {
	graph              *result.GraphChange
	delta, best, reads budget.Tokens
}

// allReasons returns the edits behind a diff, the largest change first.
func allReasons(d *result.Diff) []Reason {
	most := 0 // the most nodes in one graph, as a guess at the number of edits
	for i := range d.Graphs {
		most = max(most, len(d.Graphs[i].Nodes))
	}
	type key struct {
		result.Place
		subject, message string
	}
	reasons, index := slices.Grow([]Reason(nil), most), make(map[key]int, most)
	add := func(g *result.GraphChange, causes []result.Cause) {
		for _, cause := range causes {
			edit := key{cause.Place, cause.Subject, cause.Message}
			i, seen := index[edit]
			if !seen {
				i, index[edit] = len(reasons), len(reasons)
				reasons = append(reasons, Reason{Cause: result.Cause{Place: cause.Place, Subject: cause.Subject, Message: cause.Message}})
			}
			reasons[i].addEffect(g, cause)
		}
	}
	for i := range d.Graphs {
		g := &d.Graphs[i]
		add(g, g.Notes)
		for _, node := range g.Nodes {
			add(g, node.Causes)
		}
	}
	for i := range reasons {
		reasons[i].addUp()
	}
	slices.SortStableFunc(reasons, func(a, b Reason) int {
		return cmp.Or(result.LargestFirst(a.Delta, b.Delta), result.LargestFirst(a.BestDelta, b.BestDelta))
	})
	return reasons
}

// shownReasons returns the edits that a report lists. It leaves out added and removed graphs, whose rows say so.
func shownReasons(d *result.Diff) []Reason {
	return slices.DeleteFunc(allReasons(d), func(r Reason) bool { return r.wholeGraph() })
}

func (r *Reason) wholeGraph() bool {
	status := r.effects[0].graph.Status
	return status == result.Added || status == result.Removed
}

// Growth returns the edits that deserve a comment at their line, the largest first: those that add to
// a graph which needs a look, and new pipelines that add to the total.
func Growth(d *result.Diff) []Reason {
	v := judge(d)
	return slices.DeleteFunc(allReasons(d), func(r Reason) bool {
		if r.File == "" || r.Delta < 0 || r.Delta == 0 && r.BestDelta <= 0 {
			return true
		}
		return !slices.ContainsFunc(r.effects, func(e effect) bool {
			return v.levelOf(e.graph) != fine || r.wholeGraph() && !e.graph.Called && d.WorstDelta > 0
		})
	})
}

// addEffect adds what a cause does to a graph.
func (r *Reason) addEffect(g *result.GraphChange, cause result.Cause) {
	if len(r.effects) == 0 || r.effects[len(r.effects)-1].graph != g {
		r.effects = append(r.effects, effect{graph: g})
	}
	e := &r.effects[len(r.effects)-1]
	e.delta, e.best, e.reads = plus(e.delta, cause.Delta), plus(e.best, cause.BestDelta), e.reads.Plus(cause.Reads)
}

// addUp sums the effects. Those on called graphs count only if there are no others.
func (r *Reason) addUp() {
	onlyCalled := !slices.ContainsFunc(r.effects, func(e effect) bool { return !e.graph.Called })
	for _, e := range r.effects {
		if onlyCalled || !e.graph.Called {
			r.Delta, r.BestDelta, r.Reads = plus(r.Delta, e.delta), plus(r.BestDelta, e.best), r.Reads.Plus(e.reads)
		}
	}
}

// String describes r on one line, without its place. Names stand in `backticks`.
func (r Reason) String() string {
	return amount(&r.Cause) + edit(&r.Cause) + r.readers() + r.pipelines(nil)
}

// amount returns the words before the edit.
func amount(c *result.Cause) string {
	switch {
	case c.Delta != 0:
		return signed(c.Delta) + " from "
	case c.BestDelta != 0:
		return signed(c.BestDelta) + " in the best case from "
	}
	return ""
}

// edit describes a cause without its figures.
func edit(c *result.Cause) string {
	if c.Subject == "" {
		return c.Message
	}
	return "`" + c.Subject + "`, " + c.Message
}

func (r *Reason) readers() string {
	if r.Reads == 0 || !r.Reads.Bounded() {
		return ""
	}
	return ", read by " + diag.Plural(int64(r.Reads), "call")
}

// pipelines names the pipelines that r reaches, unless the edit already does.
func (r *Reason) pipelines(named nameCounts) string {
	if len(r.effects) == 0 || len(r.effects) == 1 && r.effects[0].graph.Name == r.Subject {
		return ""
	}
	names := someNames(mapped(r.effects, func(e *effect) string { return named.label(e.graph) }))
	if r.readers() == "" {
		return ", in " + names
	}
	return " in " + names
}

// splitReasons separates the edits that change the worst case from those that do not.
func splitReasons(reasons []Reason) (moving, others []Reason) {
	if i := slices.IndexFunc(reasons, func(r Reason) bool { return r.Delta == 0 && r.BestDelta == 0 }); i >= 0 {
		return reasons[:i], reasons[i:]
	}
	return reasons, nil
}

// plus adds two changes. An unbounded one stays so.
func plus(a, b budget.Tokens) budget.Tokens {
	switch {
	case a >= 0 && b >= 0:
		return a.Plus(b)
	case a <= 0 && b <= 0:
		return -(-a).Plus(-b)
	case !max(a, b).Bounded():
		return budget.Unbounded
	case min(a, b) == -budget.Unbounded:
		return -budget.Unbounded
	}
	return a + b
}
