package compare

// Renaming, wrapping, splitting, inlining and merging all remove some pipelines and add others, or move
// nodes between them. The gate compares the totals of the pipelines involved. This file finds those
// pipelines, with the help of trace.go, and thresholds.go judges them.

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
	parts  []*group            // the smallest that pass nodes only among themselves
	partOf map[*summary]*group // for each of base and head

	originOf map[*summary]*origin    // for each of head that was added or merged, unless it replaces nothing
	split    map[*change]bool        // it keeps its name, and handed nodes to an added pipeline
	merged   map[*change][]*summary  // the removed pipelines that it took in, unless it is an added one
	oldName  map[*nodeSummary]string // of each node that came from another pipeline
	changeOf map[*summary]*change
}

// An origin is the pipelines whose settings, budget and runs pass on to one of the head's.
type origin struct {
	pipelines []*summary
	guessed   bool // they are merely those whose nodes went nowhere
}

// kept reports whether a graph is surely its base version: it has the same name, or the same figures.
func (c *change) kept() bool {
	return c.Base != nil && c.Head != nil && (c.base.Name == c.head.Name || sameFigures(c.Base, c.Head))
}

// paired reports whether the report shows a graph as a pipeline on both sides, if only as a likely match.
func (c *change) paired() bool { return c.base.isPipeline() && c.head.isPipeline() }

// continues reports whether a graph is surely the same pipeline on both sides.
func (c *change) continues() bool { return c.paired() && c.kept() }

// removesPipeline and addsPipeline also hold for a graph that gains its first caller, or loses its last.
func (c *change) removesPipeline() bool {
	return c.base.isPipeline() && !c.continues() && c.Status != result.Broken
}

func (c *change) addsPipeline() bool { return c.head.isPipeline() && !c.continues() && !c.mended }

func newReplacement(changes []*change) *replacement {
	r := &replacement{
		partOf: map[*summary]*group{}, originOf: map[*summary]*origin{}, split: map[*change]bool{},
		merged: map[*change][]*summary{}, oldName: map[*nodeSummary]string{}, changeOf: map[*summary]*change{},
	}
	for _, c := range changes {
		r.changeOf[c.base], r.changeOf[c.head] = c, c
	}
	if !slices.ContainsFunc(changes, func(c *change) bool { return c.removesPipeline() || c.addsPipeline() }) {
		return r
	}
	transfers := traceNodes(changes)
	var accepted []*transfer
	for _, c := range changes {
		if c.addsPipeline() {
			accepted = append(accepted, r.findOrigin(c, transfers[c.head])...)
		} else {
			accepted = append(accepted, r.findMerges(c, transfers[c.head])...)
		}
	}
	for _, t := range accepted {
		for _, s := range t.steps {
			r.oldName[s.head.nodeSummary] = s.base.name
		}
	}
	for _, c := range changes {
		onBothSides := c.continues() && (r.split[c] || r.merged[c] != nil)
		if c.removesPipeline() || onBothSides {
			r.base = append(r.base, c.base)
		}
		if c.addsPipeline() || onBothSides {
			r.head = append(r.head, c.head)
		}
	}
	if len(r.base) == 0 || len(r.head) == 0 {
		r.group = group{}
	}
	r.divide(accepted)
	return r
}

// findOrigin records what an added pipeline was made from, and returns the transfers that say so.
func (r *replacement) findOrigin(c *change, transfers []*transfer) []*transfer {
	traced := 0
	for _, t := range transfers {
		traced += len(t.steps)
	}
	// A pipeline in another file that is mostly new is not split off, just because both have a Planner.
	transfers = slices.DeleteFunc(transfers, func(t *transfer) bool {
		return r.changeOf[t.from].continues() && t.from.File != c.File && 2*traced < len(c.head.Nodes)
	})
	var all, whole []*summary
	if c.paired() {
		whole = append(whole, c.base)
	}
	for _, t := range transfers {
		all = append(all, t.from)
		if old := r.changeOf[t.from]; old.continues() {
			r.split[old] = true
		} else if t.whole && old != c {
			whole = append(whole, t.from)
		}
	}
	if len(whole) > 0 { // beside those, a stray node of another pipeline is likely a coincidence
		r.originOf[c.head] = &origin{pipelines: whole}
	} else if len(all) > 0 {
		r.originOf[c.head] = &origin{pipelines: all}
	}
	return transfers
}

// findMerges records the removed pipelines that a graph has taken in, and returns their transfers if it is a
// pipeline. To take only some of the nodes is growth, and smaller ones could be a stub that pays for growth.
func (r *replacement) findMerges(c *change, transfers []*transfer) []*transfer {
	transfers = slices.DeleteFunc(transfers, func(t *transfer) bool {
		itself := t.from == c.base && c.kept()
		return itself || !t.whole || t.shrunk || !r.changeOf[t.from].removesPipeline()
	})
	for _, t := range transfers {
		r.merged[c] = append(r.merged[c], t.from)
	}
	if len(transfers) == 0 || c.Called {
		return nil
	}
	r.originOf[c.head] = &origin{pipelines: r.oldSelves(c)}
	return transfers
}

// divide finds the parts. A node that went nowhere may have been rewritten past recognition. So the removed
// pipelines with such a node make one part, and the origin of each added pipeline that has no other.
func (r *replacement) divide(transfers []*transfer) {
	linked, accounted := forest{}, map[*summary]int{} // the second counts nodes
	for _, t := range transfers {
		linked.join(t.from, t.to)
		if accounted[t.from] += len(t.steps); t.whole {
			accounted[t.from] = len(t.from.Nodes)
		}
	}
	untraced, guess := new(summary), &origin{guessed: true} // the first only links the members of that part
	for _, s := range r.base {
		c := r.changeOf[s]
		if c.paired() {
			linked.join(s, c.head)
		}
		if c.removesPipeline() && accounted[s] < len(s.Nodes) {
			linked.join(s, untraced)
			guess.pipelines = append(guess.pipelines, s)
		}
	}
	for _, s := range r.head {
		if r.changeOf[s].addsPipeline() && r.originOf[s] == nil {
			if linked.join(s, untraced); guess.pipelines != nil {
				r.originOf[s] = guess
			}
		}
	}
	byRoot := map[*summary]*group{}
	for i, s := range slices.Concat(r.base, r.head) {
		root := linked.root(s)
		if byRoot[root] == nil {
			byRoot[root] = new(group)
			r.parts = append(r.parts, byRoot[root])
		}
		part := byRoot[root]
		if r.partOf[s] = part; i < len(r.base) {
			part.base = append(part.base, s)
		} else {
			part.head = append(part.head, s)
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
// A called graph mostly has none, since it counts in its callers. But people may still run one that used to
// be a pipeline, and its callers need not use the default of its Node parameter.
func (r *replacement) predecessors(c *change) []*summary {
	switch {
	case !c.Called, c.kept() && !c.WasCalled, c.WasCalled && c.head.takesNodes && c.Base != nil:
		return r.oldSelves(c)
	case len(r.merged[c]) == 1 && len(r.merged[c][0].Nodes) == len(c.head.Nodes): // the same under a new name
		return r.merged[c]
	}
	return nil
}
