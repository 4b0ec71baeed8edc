package flow

import (
	"iter"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Use is a place that needs an output: a node's read, a loop's source or a name in an expression.
type Use struct {
	Reader *check.Node // with Read
	Read   *check.Read
	Loop   *check.Step
	Expr   *check.Use
	Symbol *check.Symbol
}

// stepUses yields the outputs that a step needs before it runs any node.
func stepUses(frame *Frame, step *check.Step) iter.Seq[Use] {
	return func(yield func(Use) bool) {
		for i, name := range step.Uses {
			node := name.Node
			if name.Var != nil && name.Var.IsNode() {
				node = frame.Node(check.NodeRef{Param: name.Var})
			}
			if node != nil && !yield(Use{Expr: &step.Uses[i], Symbol: node.Symbols[0]}) {
				return
			}
		}
		if step.Decl.Kind == syntax.ForeachStep {
			yield(Use{Loop: step, Symbol: frame.Node(step.Ref).Symbols[0]})
		}
	}
}

// A Gap is a use whose output is missing on some run, in whole or in part.
type Gap struct {
	Use
	Cause    Cause
	Producer *check.Node
	After    *check.Step // the loop, for LastPass
	MetLater bool        // the flow comes to the use again, and the output is there by then
}

// A Cause says why an output is missing. Greater is more serious.
type Cause uint8

// The causes.
const (
	excused Cause = iota

	// The output is missing on some runs.
	SomePaths  // only some routing branches lead to its producer
	Skipped    // its producer may fail and be skipped
	AsFallback // its producer runs only when another node fails
	EmptyLoop  // its producer is in a loop, which may have no items

	LastPass // a loop has collected it, and an expression sees only the last pass

	// Nothing can have produced it.
	NeverRuns
	RunsInstead // on another routing branch
	RunsBeside  // in another branch of a parallel block
	RunsLater
)

// Certain reports whether nothing at all can have produced the output.
func (c Cause) Certain() bool { return c >= NeverRuns }

// gapWork is charged for each gap, so that the limit on work also limits memory.
const gapWork = 10

// use compares a use with the current fact. The cause of a certain gap is NeverRuns until the
// analysis comes upon the producer.
func (a *analyzer) use(use Use) {
	symbol := use.Symbol
	if symbol == nil || symbol.Context != nil || symbol.Memory != nil {
		return
	}
	fact := a.facts[symbol.Index]
	gap := Gap{Use: use, Cause: fact.cause, Producer: fact.producer, After: fact.loop}
	switch {
	case !fact.may():
		gap.Cause, gap.Producer = NeverRuns, symbol.Nodes[0]
	case fact.loop != nil && use.Expr != nil:
		if fact.loop.Decl.Loop.Max.Value != 1 {
			gap.Cause = LastPass
		}
	case fact.must:
		gap.Cause = excused
	}
	// Most programs have no gap, and so need no map.
	if fact.may() && (len(a.Gaps) > 0 || use.Expr != nil) {
		add(&a.met, use)
	}
	if gap.Cause != excused && a.spend(gapWork) {
		a.Gaps = append(a.Gaps, gap)
	}
}

func add[K comparable](set *map[K]bool, key K) {
	if *set == nil {
		*set = map[K]bool{}
	}
	(*set)[key] = true
}

// filledGaps yields the certain gaps, from first on, whose output may be there by now, with its producer.
func (a *analyzer) filledGaps(first int) iter.Seq2[*Gap, *check.Node] {
	return func(yield func(*Gap, *check.Node) bool) {
		for i := first; i < len(a.Gaps) && a.spend(1); i++ {
			gap := &a.Gaps[i]
			if fact := a.facts[gap.Symbol.Index]; gap.Cause.Certain() && fact.may() && !yield(gap, fact.producer) {
				return
			}
		}
	}
}

// explainGaps gives a cause to the gaps whose producer has turned up since.
func (a *analyzer) explainGaps(first int, cause Cause) {
	for gap, producer := range a.filledGaps(first) {
		if gap.Cause == NeverRuns {
			gap.Cause, gap.Producer = cause, producer
		}
	}
}

// explainGapsOnPath marks as RunsLater the gaps that a node of a chain fills, if their readers are on the
// path to that node. began is the time at which the node started.
func (a *analyzer) explainGapsOnPath(first int, began int32) {
	for gap, producer := range a.filledGaps(first) {
		if gap.Cause == NeverRuns && a.changed[gap.Symbol.Index] > began && a.facts[gap.Reader.Symbols[0].Index].may() {
			gap.Cause, gap.Producer = RunsLater, producer
		}
	}
}

// excuseCycle drops the gaps that a second round of a routing cycle would fill. The mistake is the cycle,
// which has a finding of its own.
func (a *analyzer) excuseCycle(cycle []*check.Node) {
	a.followEdges(cycle...)
	for _, node := range cycle {
		a.spend(1 + len(node.Reads))
		for i, read := range node.Reads {
			if read.Symbol != nil && a.facts[read.Symbol.Index].may() && a.facts[node.Symbols[0].Index].may() {
				add(&a.inCycle, Use{Reader: node, Read: &node.Reads[i], Symbol: read.Symbol})
			}
		}
	}
}

func (a *analyzer) excuseGaps(first int) {
	for gap := range a.filledGaps(first) {
		if gap.Cause = excused; gap.Expr != nil {
			add(&a.met, gap.Use)
		}
	}
}

// settleGaps keeps the most serious gap of each use. Where an expression names a node that no run
// can have started by then, that is an error rather than a gap.
func (a *analyzer) settleGaps() {
	var gaps []Gap
	index := map[Use]int{}
	for _, gap := range a.Gaps {
		gap.MetLater = a.met[gap.Use]
		switch i, seen := index[gap.Use]; {
		case gap.Cause == excused || a.inCycle[gap.Use]:
		case !seen:
			index[gap.Use], gaps = len(gaps), append(gaps, gap)
		case gap.Cause > gaps[i].Cause:
			gaps[i] = gap
		}
	}
	a.Gaps = slices.DeleteFunc(gaps, func(gap Gap) bool {
		if gap.Expr == nil || gap.Expr.Node == nil || gap.MetLater {
			return false
		}
		a.program.Diagnostics.Errorf(diag.ScopeVarOrder, a.program.At(gap.Expr.Expr.Path[0].Span), "node `%s` has not run at this point of the flow", gap.Expr.Node.Name).
			WithHelp("an expression can only use a node from an earlier step")
		return true
	})
}
