package budget

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// root returns the term of a graph that is run by itself.
func (e *estimator) root(graph *check.Graph) *Term {
	var at site
	if steps, nodes := flow.InputSteps(graph); len(steps) > 0 {
		at.input, e.inputSteps = Unbounded, map[*check.Step]bool{}
		for i, node := range nodes {
			at.input, e.inputSteps[steps[i]] = min(at.input, Tokens(node.Decl.In.Value)), true
		}
		at.input = at.input.Plus(tokensIn(prompt.InputBytes))
	}
	return e.graph(at, flow.Root(graph))
}

type graphKey struct {
	site
	flow.FrameKey
}

// A calledGraph is the term of a graph, with the size of the loop items for which it was built.
type calledGraph struct {
	term  *Term
	items Tokens
}

// graph returns the term of a graph, which all calls with the same site and arguments share.
func (e *estimator) graph(at site, frame *flow.Frame) *Term {
	if !frame.Graph.Called {
		return e.flow(at, frame, frame.Graph.Steps)
	}
	bySource := e.everyBranch // only in the mean run do a loop's passes depend on whose list it iterates
	at.lists, at.iterated = e.loops.SeenBy(frame, at.lists, bySource), e.iteratedFor(frame, at.iterated)
	key := graphKey{at, frame.Key()}
	anyItems := key
	anyItems.items = 0
	for _, known := range [...]calledGraph{e.graphs[key], e.graphs[anyItems]} {
		if known.term != nil && at.items <= known.items {
			return known.term
		}
	}
	term := e.flow(at, frame, frame.Graph.Steps)
	// Larger items change a term only by taking a call to the price of a long prompt. While no call in a
	// loop has that price, the term is the same for all smaller items, and is kept for them too.
	if !e.longPriced {
		key = anyItems
	}
	e.graphs[key] = calledGraph{term, at.items}
	return term
}

func (e *estimator) flow(at site, frame *flow.Frame, steps []check.Step) *Term {
	t := Term{Parts: take(&e.spare.parts, partsOf(steps))[:0]}
	e.addSteps(&t, at, frame, steps)
	return e.keep(t)
}

// partsOf returns the most parts that the term of some steps can have.
func partsOf(steps []check.Step) int {
	parts := len(steps)
	for i := range steps {
		for _, branch := range steps[i].Branches {
			parts += partsOf(branch)
		}
	}
	return parts
}

func (e *estimator) addSteps(t *Term, at site, frame *flow.Frame, steps []check.Step) {
	for i := 0; i < len(steps) && !e.tooLarge(); i++ {
		e.work += stepWork
		step := &steps[i]
		switch step.Decl.Kind {
		case syntax.LetStep:
			continue
		case syntax.RunStep:
			if !e.inputSteps[step] {
				at.input = 0
			}
			t.add(Part{Step: step, Term: e.chain(at, frame.Node(step.Ref)), Times: times(1, 1)})
		case syntax.CallStep:
			e.work += len(step.Callee.Params)
			t.add(Part{Step: step, Term: e.graph(at, frame.Enter(step)), Times: times(1, 1)})
		case syntax.ParallelStep:
			for _, branch := range step.Branches {
				e.addSteps(t, at, frame, branch)
			}
		case syntax.ForeachStep:
			t.add(Part{Step: step, Term: e.loop(at, frame, step), Times: times(1, 1)})
		}
		if i+1 < len(steps) {
			at.lists, at.input = e.loops.After(frame, step, at.lists), 0
		}
	}
}

// keep gives a finished term an id, and moves it into the estimate's storage.
func (e *estimator) keep(t Term) *Term {
	kept := &take(&e.spare.terms, 1)[0]
	t.id = e.terms
	*kept, e.terms = t, e.terms+1
	return kept
}
