package budget

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
)

// A Change is one edit to estimate without making it. The zero Change edits nothing.
type Change struct {
	Node  *check.Node // has Count retries
	Loop  *check.Step // has Count as its max_iterations
	Count Tokens
	Edge  *check.Edge // replaces any edge between its nodes
}

// maxWhatIfWork bounds all calls of WorstWith on one Estimate, in nodes and branches.
const maxWhatIfWork = 300_000

// WorstWith returns the worst case that a graph would have after a change. It reports false once
// too much work has gone into such questions.
func (e *Estimate) WorstWith(graph *check.Graph, change Change) (Tokens, bool) {
	if e.whatIfWork > maxWhatIfWork {
		return 0, false
	}
	whatIf := newEstimator(e.program, nil, change)
	worst := TokensOf(whatIf.graph(flow.Root(graph)).Total[Worst])
	e.whatIfWork += len(e.program.File.Source.Text)/64 + whatIf.terms + whatIf.router.work
	return worst, true
}

func (e *estimator) tries(node *check.Node) Tokens {
	if node == e.change.Node {
		return e.change.Count.Plus(1)
	}
	return Tokens(node.Decl.Failure.Retries.Value).Plus(1)
}

func (e *estimator) passes(loop *check.Step) Tokens {
	switch {
	case loop == e.change.Loop:
		return e.change.Count
	case loop.Decl.Loop.Max.Value == 0:
		return Unbounded
	}
	return Tokens(loop.Decl.Loop.Max.Value)
}

func (e *estimator) edge(from, to *check.Node) *check.Edge {
	if edge := e.change.Edge; edge != nil && edge.From == from && edge.To == to {
		return edge
	}
	return e.program.Edge(from, to)
}
