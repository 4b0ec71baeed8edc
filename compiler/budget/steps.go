package budget

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// graph returns the term of a graph, which all calls with the same arguments share.
func (e *estimator) graph(frame *flow.Frame) *Term {
	if !frame.Graph.Called {
		return e.flow(frame, frame.Graph.Steps)
	}
	key := frame.Key()
	if e.graphs[key] == nil {
		e.graphs[key] = e.flow(frame, frame.Graph.Steps)
	}
	return e.graphs[key]
}

func (e *estimator) flow(frame *flow.Frame, steps []check.Step) *Term {
	t := Term{Parts: make([]Part, 0, len(steps))}
	e.addSteps(&t, frame, steps)
	return e.keep(t)
}

func (e *estimator) addSteps(t *Term, frame *flow.Frame, steps []check.Step) {
	for i := 0; i < len(steps) && !e.tooLarge(); i++ {
		e.work += stepWork
		switch step := &steps[i]; step.Decl.Kind {
		case syntax.RunStep:
			t.add(Part{Step: step, Term: e.chain(frame.Node(step.Ref)), Times: times(1, 1)})
		case syntax.CallStep:
			e.work += len(step.Callee.Params)
			t.add(Part{Step: step, Term: e.graph(frame.Enter(step)), Times: times(1, 1)})
		case syntax.ParallelStep:
			for _, branch := range step.Branches {
				e.addSteps(t, frame, branch)
			}
		case syntax.ForeachStep:
			t.add(Part{Step: step, Term: e.flow(frame, step.Body), Times: times(1, e.passes(step).Float())})
		}
	}
}

// keep gives a finished term its number and its place. Terms are allocated in batches, for speed.
func (e *estimator) keep(t Term) *Term {
	if len(e.batch) == cap(e.batch) {
		e.batch = make([]Term, 0, len(e.program.Nodes)+len(e.program.Graphs)+1)
	}
	t.id = e.terms
	e.terms, e.batch = e.terms+1, append(e.batch, t)
	return &e.batch[len(e.batch)-1]
}
