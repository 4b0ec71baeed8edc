package flow

import "github.com/graft-lang/graft-action/compiler/check"

// A Need is a node's read of an output, or a loop over one.
type Need struct {
	Reader *check.Node
	Read   *check.Read
	Loop   *check.Step // in place of Reader and Read
	Symbol *check.Symbol
}

func needOf(node *check.Node, read int) Need {
	return Need{Reader: node, Read: &node.Reads[read], Symbol: node.Reads[read].Symbol}
}

// A Gap is a need that some run does not fully meet.
type Gap struct {
	Need
	Cause    Cause
	Producer *check.Node
	After    *check.Step // the loop, for LastIteration
	MetLater bool        // the need arises again, and is met then
}

// A Cause says why an output is missing. Greater is graver.
type Cause uint8

// The causes.
const (
	excused Cause = iota

	// The output is missing on some runs.
	SomePaths  // only some routing branches lead to its producer
	Skipped    // its producer may fail and be skipped
	AsFallback // its producer runs only when another node fails
	EmptyLoop  // its producer is in a loop, which may have no items

	LastIteration // it is what a loop's last iteration left

	// Nothing can have produced it.
	NeverRuns
	RunsInstead // on another routing branch
	RunsBeside  // in another branch of a parallel block
	RunsLater
)

// Certain reports whether nothing at all can have produced the output.
func (c Cause) Certain() bool { return c >= NeverRuns }

// costOfGap keeps the memory that gaps take in proportion to the work allowed.
const costOfGap = 10

// need judges a need at the current point, and reports whether its output may be there. A gap
// starts as NeverRuns, until the walk comes upon the producer.
func (t *tracer) need(need Need) bool {
	symbol := need.Symbol
	if symbol == nil || symbol.Context != nil || symbol.Memory != nil {
		return false
	}
	n := &t.names[symbol.Index]
	if n.changedAt < t.loopStart {
		n.carriedAt = t.clock
	}
	gap := Gap{Need: need, Cause: n.doubt, Producer: n.by, After: n.loop}
	switch {
	case n.loopsOver > 0:
		return false
	case n.by == nil:
		gap.Cause, gap.Producer = NeverRuns, symbol.Nodes[0]
	case n.loop != nil:
		gap.Cause = LastIteration
	case n.sure:
		gap.Cause = excused
	}
	if n.by != nil && len(t.Gaps) > 0 {
		mark(&t.metLater, need)
	}
	if gap.Cause != excused && t.spend(costOfGap) {
		t.Gaps = append(t.Gaps, gap)
	}
	return n.by != nil
}

// mergePaths is for the end of a step. Where routing reaches a node by several paths, a read that
// one of them meets is missing on some paths only.
func (t *tracer) mergePaths(first int) {
	if len(t.Gaps) > first {
		var met map[*check.Read]bool
		for _, read := range t.metOnPath {
			mark(&met, read)
		}
		for i := range t.Gaps[first:] {
			if gap := &t.Gaps[first+i]; gap.Cause.Certain() && met[gap.Read] {
				gap.Cause = SomePaths
			}
		}
	}
	t.metOnPath = t.metOnPath[:0]
}

func mark[K comparable](set *map[K]bool, key K) {
	if *set == nil {
		*set = map[K]bool{}
	}
	(*set)[key] = true
}

// explainGaps gives a cause to the gaps from first on whose producer has just turned up.
func (t *tracer) explainGaps(first int, cause Cause) {
	t.spend(len(t.Gaps) - first)
	for i := range t.Gaps[first:] {
		gap := &t.Gaps[first+i]
		if by := t.names[gap.Symbol.Index].by; gap.Cause == NeverRuns && by != nil {
			gap.Cause, gap.Producer = cause, by
		}
	}
}

// excuseGaps is for the end of a loop's body: an earlier iteration has produced what is there now.
func (t *tracer) excuseGaps(first int) {
	for i := range t.Gaps[first:] {
		if gap := &t.Gaps[first+i]; gap.Cause.Certain() && t.names[gap.Symbol.Index].by != nil {
			gap.Cause = excused
		}
	}
}

// excuseReads is for nodes that routing tries to return to. They read what that second round would
// have, and the mistake is the cycle.
func (t *tracer) excuseReads(cycle []*check.Node) {
	if len(t.Gaps) == 0 {
		return
	}
	for _, node := range cycle {
		t.spend(len(node.Reads))
		for i, read := range node.Reads {
			if read.Symbol != nil && t.names[read.Symbol.Index].by != nil {
				mark(&t.inCycle, needOf(node, i))
			}
		}
	}
}

func (t *tracer) gravestGaps() []Gap {
	var gaps []Gap
	index := map[Need]int{}
	for _, gap := range t.Gaps {
		gap.MetLater = t.metLater[gap.Need]
		switch i, seen := index[gap.Need]; {
		case gap.Cause == excused || t.inCycle[gap.Need]:
		case !seen:
			index[gap.Need], gaps = len(gaps), append(gaps, gap)
		case gap.Cause > gaps[i].Cause:
			gaps[i] = gap
		}
	}
	return gaps
}
