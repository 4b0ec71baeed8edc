package compare

// Renaming, wrapping, splitting, inlining and merging all remove some pipelines and add others, or move
// nodes between them. The gate compares the totals of the pipelines involved, so it need not know which
// became which. This file finds those pipelines, and thresholds.go judges them.

import (
	"slices"

	"github.com/graft-lang/graft-action/lint/result"
)

// A group is some graphs of the base, and those that stand in their place at the head.
type group struct{ base, head []*summary }

// A replacement is the group of the pipelines that a change removes and adds. One that keeps its name is
// on both sides if it was split or merged. The group is empty if it would have only one side.
type replacement struct {
	group
	parts    []*group
	untraced *group                 // the last of parts
	partOf   map[*summary]*group    // for each of base and head
	split    map[*change]bool       // it handed a node to an added pipeline
	merged   map[*change][]*summary // the removed pipelines that it took in
	callees  map[*change][]*summary // the removed pipelines that it now calls

	changeOf map[*summary]*change
	atHead   map[result.GraphID]*change
	owners   owners // among all the pipelines that differ, at the base
}

// kept reports whether a graph is surely its base version: it has the same name, or the same figures.
func (c *change) kept() bool {
	return c.Base != nil && c.Head != nil && (c.base.Name == c.head.Name || sameFigures(c.Base, c.Head))
}

// continues reports whether a graph is a pipeline on both sides.
func (c *change) continues() bool { return c.kept() && c.base.isPipeline() && c.head.isPipeline() }

// removesPipeline and addsPipeline also hold for a graph that gains its first caller, or loses its last.
func (c *change) removesPipeline() bool {
	return c.base.isPipeline() && !c.continues() && c.Status != result.Broken
}

func (c *change) addsPipeline() bool { return c.head.isPipeline() && !c.continues() && !c.mended }

func newReplacement(changes []*change) *replacement {
	r := &replacement{
		partOf: map[*summary]*group{}, split: map[*change]bool{}, merged: map[*change][]*summary{}, callees: map[*change][]*summary{},
		changeOf: map[*summary]*change{}, atHead: map[result.GraphID]*change{},
	}
	var before []*summary
	for _, c := range changes {
		if c.base.isPipeline() {
			before, r.changeOf[c.base] = append(before, c.base), c
		}
		if c.removesPipeline() {
			r.base = append(r.base, c.base)
		}
		if added := c.added(); added != nil {
			r.head, r.changeOf[added] = append(r.head, added), c
		}
		if c.Head != nil {
			r.atHead[c.ID()], r.changeOf[c.head] = c, c
		}
	}
	added := nodesOf(r.head...)
	if len(r.base) > 0 {
		r.owners = ownersOf(before)
		r.findMerges(changes, added)
	}
	for _, c := range changes {
		if len(added) > 0 && c.continues() && !c.excluded && c.handsOver(added) {
			r.split[c] = true
		}
		if r.split[c] || r.merged[c] != nil && !c.Called {
			r.base, r.head = append(r.base, c.base), append(r.head, c.head)
		}
	}
	if len(r.base) == 0 || len(r.head) == 0 {
		r.group = group{}
		return r
	}
	r.parts, r.untraced = r.divide()
	r.parts = append(r.parts, r.untraced)
	for _, part := range r.parts {
		for _, s := range slices.Concat(part.base, part.head) {
			r.partOf[s] = part
		}
	}
	return r
}

// exchanged returns the pipelines whose totals are compared. If any were removed, one that stays counts only
// for what it gave up. Else a large one could hide the growth of a renamed one by handing it a node.
func (r *replacement) exchanged() *group {
	stays := func(s *summary) bool { return r.changeOf[s].continues() && !r.changeOf[s].excluded }
	if !slices.ContainsFunc(r.base, func(s *summary) bool { return !stays(s) }) {
		return &r.group
	}
	g := &group{head: slices.DeleteFunc(slices.Clone(r.head), stays)}
	for _, s := range r.base {
		switch c := r.changeOf[s]; {
		case !stays(s) || r.split[c] && !s.Worst.Bounded():
			g.base = append(g.base, s)
		case r.split[c] && c.Head.Worst.Bounded():
			given := *s
			given.Figures = rise(c.Head, c.Base)
			g.base = append(g.base, &given)
		}
	}
	return g
}

// origin returns the pipelines that one of the head's may have replaced, or nil if it is not in the group.
// Those are its own part, if all that were removed can be traced.
func (r *replacement) origin(s *summary) *group {
	part := r.partOf[s]
	if part != nil && (part == r.untraced || len(r.untraced.base) > 0) {
		return &r.group
	}
	return part
}

// added returns the pipeline that a change adds, if any. No threshold applies to an excluded pipeline, so it
// could take over a removed one's work unseen: what it grows by counts as added.
func (c *change) added() *summary {
	switch {
	case c.addsPipeline():
		return c.head
	case !c.excluded || !c.continues() || !c.Base.Worst.Bounded():
		return nil
	}
	s := c.head.without(c.base)
	if s.Figures = rise(c.Base, c.Head); s.Figures == (result.Figures{}) {
		return nil
	}
	return s
}

// findMerges finds the graphs that keep a pipeline's name, and have taken in the nodes of a removed one.
func (r *replacement) findMerges(changes []*change, added nodeSet) {
	taken := map[*summary]bool{}
	for _, old := range r.base {
		if c := r.changeOf[old]; c.Head != nil {
			for _, caller := range c.head.callers {
				r.callees[r.atHead[caller.id()]] = append(r.callees[r.atHead[caller.id()]], old)
			}
		}
	}
	for _, c := range changes {
		if !c.kept() || c.WasCalled || c.excluded {
			continue
		}
		for _, old := range append(r.owners.of(c.head.without(c.base)), r.callees[c]...) {
			switch {
			case old == c.base || !r.changeOf[old].removesPipeline() || !c.head.spendsAllOf(old):
			case c.Called: // its callers are judged too
				r.merged[c] = append(r.merged[c], old)
			case !taken[old] && !added.hasAllOf(old): // else it was copied, which is growth
				r.merged[c], taken[old] = append(r.merged[c], old), true
			}
		}
	}
}

// oldSelves returns a graph's base version, if that has figures, and the pipelines that it took in.
func (r *replacement) oldSelves(c *change) []*summary {
	if c.Base == nil {
		return nil
	}
	return append([]*summary{c.base}, r.merged[c]...)
}

// predecessors returns the graphs of the base that one graph is compared with by itself.
//
// A called graph mostly has none, since it counts in its callers. But people can also run it directly. So it
// is compared with the pipeline that it was, or was made from. If it has a Node parameter, whose default its
// callers need not use, it is compared with its old self or else with theirs.
func (r *replacement) predecessors(c *change) []*summary {
	switch {
	case c.Base != nil && (!c.Called || c.kept() && !c.WasCalled || c.WasCalled && c.head.takesNodes):
		return r.oldSelves(c)
	case !c.Called || c.kept() || c.mended:
		return nil
	}
	if from := r.madeFrom(c.head); from != nil || !c.head.takesNodes {
		return from
	}
	var before []*summary
	seen := map[*group]bool{nil: true}
	for _, caller := range c.head.callers {
		switch changed := r.atHead[caller.id()]; {
		case changed == nil:
			before = append(before, caller)
		case !changed.addsPipeline():
			before = append(before, r.predecessors(changed)...)
		case !seen[r.origin(changed.head)]:
			origin := r.origin(changed.head)
			before, seen[origin] = append(before, origin.base...), true
		}
	}
	return before
}

// madeFrom returns the removed pipelines that a new called graph has nodes of, unless it has another's too.
func (r *replacement) madeFrom(s *summary) []*summary {
	from := r.owners.of(s)
	stays := func(old *summary) bool { return !r.changeOf[old].removesPipeline() }
	unchanged := func(caller *summary) bool { return r.atHead[caller.id()] == nil }
	fromAnother := func(node result.Node) bool {
		return r.owners.know(&node) && !slices.ContainsFunc(from, func(old *summary) bool { return old.nodes().has(&node) })
	}
	if slices.ContainsFunc(from, stays) || slices.ContainsFunc(s.callers, unchanged) || slices.ContainsFunc(s.Nodes, fromAnother) {
		return nil
	}
	return from
}
