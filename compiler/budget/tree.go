package budget

import (
	"iter"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
)

// A Term is a node of a cost tree. In each metric, its total is that of its own Call, if it has
// one, plus the total of each part times that part's count.
//
// A term is either a flow (a graph or the body of a loop), whose parts are its steps, or a link of
// a routing chain, which has a Call and whose parts are its fallback and its branches. Equal terms
// are shared, so a tree stays small even where a run makes billions of calls. It never changes.
type Term struct {
	Total Amounts
	Call  *Call
	Parts []Part

	id      int           // distinct within an Estimate
	tooDeep *check.Branch // a branch that some chain from here reaches with no hop left
}

// A Part is a term with the number of times that it counts. One with neither a Step nor a Branch is a fallback.
type Part struct {
	Term   *Term
	Times  Amounts
	Step   *check.Step   // runs a node, calls a graph or loops; the steps of a parallel block are listed singly
	Branch *check.Branch // counts in the metric for which it wins
}

func (t *Term) add(part Part) {
	t.Parts = append(t.Parts, part)
	for m := range metrics {
		t.Total[m] += Product(part.Times[m], part.Term.Total[m])
	}
}

// Fallback returns the part of a link that runs if its call fails, or nil.
func (t *Term) Fallback() *Part {
	if t.Call == nil || len(t.Parts) == 0 || t.Parts[0].Branch != nil {
		return nil
	}
	return &t.Parts[0]
}

// Next returns the branch that a metric takes from a link, or nil if its chain ends there.
func (t *Term) Next(m Metric) *Part {
	for i := range t.Parts {
		if part := &t.Parts[i]; part.Branch != nil && part.Times[m] > 0 {
			return part
		}
	}
	return nil
}

// A Use says how many times a term counts towards a total.
type Use struct {
	*Term
	Times float64
}

// A Counter lists the uses within terms. The zero value is ready, for one listing at a time.
type Counter struct {
	uses  []Use
	index []int32 // by term: one more than its place in uses
}

// Uses yields each term that counts towards one metric of root, once, and before its own parts.
func (c *Counter) Uses(root *Term, m Metric) iter.Seq[Use] {
	return func(yield func(Use) bool) {
		if len(c.index) <= root.id { // a term is made after its parts
			c.index = slices.Grow(c.index[:0], root.id+1)[:root.id+1]
			c.uses = slices.Grow(c.uses, root.id+1)
		}
		defer c.reset()
		c.collect(root, m)
		c.uses[len(c.uses)-1].Times = 1
		for i := len(c.uses) - 1; i >= 0 && yield(c.uses[i]); i-- {
			use := c.uses[i]
			for j := range use.Parts {
				if part := &use.Parts[j]; part.Times[m] > 0 {
					c.uses[c.index[part.Term.id]-1].Times += use.Times * part.Times[m]
				}
			}
		}
	}
}

// collect appends the terms within t, and then t.
func (c *Counter) collect(t *Term, m Metric) {
	for i := len(t.Parts) - 1; i >= 0; i-- {
		if part := &t.Parts[i]; part.Times[m] > 0 && c.index[part.Term.id] == 0 {
			c.collect(part.Term, m)
		}
	}
	c.uses = append(c.uses, Use{Term: t})
	c.index[t.id] = int32(len(c.uses))
}

func (c *Counter) reset() {
	for _, use := range c.uses {
		c.index[use.id] = 0
	}
	c.uses = c.uses[:0]
}
