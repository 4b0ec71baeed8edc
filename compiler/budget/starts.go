package budget

import (
	"github.com/graft-lang/graft-action/compiler/arena"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A start says how often one run of a graph starts a node, its callees included.
type start struct {
	ref         check.NodeRef // a parameter is one of that graph's own
	least, most Tokens
}

// startsOf returns a graph's starts, each node or parameter once, in order of first use.
func (e *estimator) startsOf(graph *check.Graph) []start {
	if known := e.starts[graph.Index]; known != nil {
		return known
	}
	// Callees come first, because a tally borrows the nodes' positions.
	for _, call := range graph.Calls {
		e.startsOf(call.Callee)
	}
	t := tally{estimator: e, list: arena.Make[start](e.program.Arena, 2*len(graph.Steps))[:0], params: make([]int, len(graph.Params))}
	t.steps(graph.Steps, 1)
	for _, s := range t.list {
		*t.position(s.ref) = 0
	}
	e.starts[graph.Index] = t.list
	return t.list
}

type tally struct {
	*estimator
	list   []start
	params []int // like nodeFacts.position
}

func (t *tally) position(ref check.NodeRef) *int {
	if ref.Param != nil {
		return &t.params[ref.Param.Index]
	}
	return &t.nodes[ref.Node.Index].position
}

func (t *tally) add(ref check.NodeRef, least, most Tokens) {
	position := t.position(ref)
	if *position == 0 {
		t.list = append(t.list, start{ref: ref})
		*position = len(t.list)
	}
	s := &t.list[*position-1]
	s.least, s.most = s.least.Plus(least), s.most.Plus(most)
}

// steps adds steps that run once at best, and times times at worst.
func (t *tally) steps(steps []check.Step, times Tokens) {
	for i := range steps {
		switch step := &steps[i]; step.Decl.Kind {
		case syntax.RunStep:
			t.add(step.Ref, 1, times)
		case syntax.CallStep:
			t.call(step, times)
		case syntax.ParallelStep:
			for _, branch := range step.Branches {
				t.steps(branch, times)
			}
		case syntax.ForeachStep:
			t.steps(step.Body, times.Times(t.iterations(step)))
		}
	}
}

func (t *tally) call(step *check.Step, times Tokens) {
	starts := t.starts[step.Callee.Index]
	if t.work += 10 * (len(starts) + len(step.Callee.Params)); t.tooLarge() {
		return
	}
	args := make([]check.NodeRef, len(step.Callee.Params))
	for param, ref := range step.NodeArgs() {
		args[param.Index] = ref
	}
	for _, s := range starts {
		if s.ref.Param != nil {
			s.ref = args[s.ref.Param.Index]
		}
		t.add(s.ref, s.least, s.most.Times(times))
	}
}
