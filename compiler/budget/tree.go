package budget

import (
	"iter"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/internal/arena"
)

// A Term is a node of a cost tree. In each metric, its total is that of its own Call, if it has
// one, plus the total of each part times that part's count.
//
// There are three kinds of term. A flow is a graph or the body of a loop; its parts are its steps.
// A loop has two parts: its passes, and its items. A link of a routing chain has a Call, and its parts
// are its fallback and its branches. Equal terms are shared, so a tree stays small even where a run
// makes billions of calls. It never changes.
type Term struct {
	Total Amounts
	Call  *Call
	Parts []Part

	id      int           // distinct within an Estimate
	tooDeep *check.Branch // a branch that some chain from here reaches with no hop left
}

// A Part is a term with the number of times that it counts.
type Part struct {
	Term   *Term
	Times  Amounts
	Step   *check.Step   // of a flow; the steps of a parallel block are listed singly
	Branch *check.Branch // of a link, counted in the metrics for which it wins
	Items  *Items        // of a loop: Times is in tokens, which are sent to each call of Term
}

// Metric returns the metric of p's term that counts towards metric m of the term that holds p.
func (p *Part) Metric(m Metric) Metric {
	switch {
	case p.Items != nil && m == Worst:
		return Calls
	case p.Items != nil && m == WorstUSD:
		return CallsUSD
	}
	return m
}

func (t *Term) add(part Part) {
	t.Parts = append(t.Parts, part)
	for m := range metrics {
		t.Total[m] += Product(part.Times[m], part.Term.Total[part.Metric(m)])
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

// A Use says how many times one metric of a term counts towards a total.
type Use struct {
	*Term
	Metric Metric
	Times  float64
}

// A Counter lists the uses within terms. The zero value is ready, for one listing at a time.
type Counter struct {
	uses  []Use
	index [][metrics]int32 // by term: one more than its place in uses
}

// Uses yields each use that counts towards one metric of root, once, and before its own parts.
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
				if part := &use.Parts[j]; part.Times[use.Metric] > 0 {
					c.uses[c.index[part.Term.id][part.Metric(use.Metric)]-1].Times += use.Times * part.Times[use.Metric]
				}
			}
		}
	}
}

// collect appends the uses within t, and then its own.
func (c *Counter) collect(t *Term, m Metric) {
	for i := len(t.Parts) - 1; i >= 0; i-- {
		if part := &t.Parts[i]; part.Times[m] > 0 && c.index[part.Term.id][part.Metric(m)] == 0 {
			c.collect(part.Term, part.Metric(m))
		}
	}
	c.uses = append(c.uses, Use{Term: t, Metric: m})
	c.index[t.id][m] = int32(len(c.uses))
}

func (c *Counter) reset() {
	for _, use := range c.uses {
		c.index[use.id][use.Metric] = 0
	}
	c.uses = arena.Cleared(c.uses)
}
