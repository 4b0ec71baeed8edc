package flow

// Has it run by here?
//
// A forward may/must dataflow analysis answers that. It starts at each graph that nothing calls, enters
// calls, and keeps a fact for each name: may it hold an output here, and must it (state.go)? Each
// use of an output is compared with the fact at that point (gaps.go).
//
// Paths split and join again inside a single step (chain.go), so one pass over the steps is enough. Only
// calls can multiply the work, and past a fixed amount the analysis gives up.

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// The work that Check may do: so much for any program, and so much more for each byte of its file.
const baseWork, workPerByte = 1_000_000, 2

// An Analysis says what has run at each point of a program's graphs.
type Analysis struct {
	// Complete is false if the flows were too entangled to follow. All else is then empty.
	Complete bool
	Gaps     []Gap    // the most serious one for each use
	Repeats  []Repeat // one for each place

	nodes []nodeInfo
	ends  []graphEnd
}

type nodeInfo struct {
	routing     *Routing
	lastRun     nodeRun
	mayBeResult bool
}

// A graphEnd says whether a graph can end with its output, and whether it can end without.
type graphEnd struct{ with, without bool }

// LacksOutput reports whether a graph runs, and always ends without its declared output.
func (a *Analysis) LacksOutput(g *check.Graph) bool {
	return a.Complete && a.ends[g.Index] == graphEnd{without: true}
}

// Starts reports whether a step or a feasible branch can start node.
func (a *Analysis) Starts(node *check.Node) bool {
	return a.Complete && a.nodes[node.Index].lastRun.time > 0
}

// MayBeResult reports whether node can run in the last step of a graph that ends without its output.
func (a *Analysis) MayBeResult(node *check.Node) bool { return a.nodes[node.Index].mayBeResult }

// Routing returns the Outcomes of a node's routing edge, which it works out once.
func (a *Analysis) Routing(node *check.Node) *Routing {
	info := &a.nodes[node.Index]
	if info.routing == nil {
		info.routing = Outcomes(node.Route)
	}
	return info.routing
}

type analyzer struct {
	Analysis
	state
	history
	program *check.Program
	work    int // what is left

	met       map[Use]bool         // uses whose output is there at some point; see use
	last      []*check.Node        // those that the latest step of each open block can run
	writes    []memoryWrite        // all so far
	conflicts map[memoryWrite]bool // those reported, by memory and block
	inCycle   map[Use]bool
}

// Check analyzes a program, and adds to its Diagnostics those that depend on what has run:
// SCOPE_VAR_ORDER and SCOPE_PARALLEL_WRITES. Call it once, before asking whether the program is Valid.
func Check(p *check.Program) *Analysis {
	a := &analyzer{program: p, work: baseWork + workPerByte*len(p.File.Source.Text)}
	a.nodes, a.ends = make([]nodeInfo, len(p.Nodes)), make([]graphEnd, len(p.Graphs))
	if a.Complete = !p.BrokenFlow; p.BrokenFlow || len(p.Graphs) == 0 {
		return &a.Analysis
	}
	a.state, a.versions = newState(p.NumSymbols()), make([]version, p.NumSymbols())
	for _, graph := range p.Graphs {
		if graph.Standalone() && !graph.Called {
			firstGap := len(a.Gaps)
			a.scope, a.last = a.tick(), a.last[:0]
			a.graph(Root(graph))
			a.explainGaps(firstGap, RunsLater)
			a.rollBack(0)
		}
	}
	if a.work < 0 {
		return &Analysis{nodes: a.nodes}
	}
	a.settleGaps()
	return &a.Analysis
}

func (a *analyzer) spend(work int) bool {
	a.work -= work
	return a.work >= 0
}

func (a *analyzer) graph(frame *Frame) {
	graph, firstLast := frame.Graph, len(a.last)
	a.steps(frame, graph.Steps)
	lacks := !graph.Called || graph.Index == 0
	if graph.Output != nil {
		end, output := &a.ends[graph.Index], a.facts[graph.Output.Index]
		lacks = !output.must
		end.with, end.without = end.with || output.may(), end.without || lacks
	}
	if lacks && a.spend(len(a.last)-firstLast) {
		for _, node := range a.last[firstLast:] {
			a.nodes[node.Index].mayBeResult = true
		}
	}
}

func (a *analyzer) steps(frame *Frame, steps []check.Step) {
	firstLast := len(a.last)
	for i := range steps {
		step := &steps[i]
		if !a.spend(1 + len(step.Uses)) {
			return
		}
		for use := range stepUses(frame, step) {
			a.use(use)
		}
		if step.Decl.Kind != syntax.LetStep {
			a.last = a.last[:firstLast]
		}
		switch step.Decl.Kind {
		case syntax.RunStep:
			a.chain(frame.Node(step.Ref), step.Decl.Name.Span)
		case syntax.CallStep:
			a.call(frame, step)
		case syntax.ParallelStep:
			a.parallel(frame, step)
		case syntax.ForeachStep:
			a.loop(frame, step)
		}
	}
}

func (a *analyzer) call(frame *Frame, step *check.Step) {
	outer := a.scope
	if slices.ContainsFunc(step.Args, func(arg check.Arg) bool { return !arg.Param.IsNode() }) {
		a.scope = a.tick()
	}
	a.spend(len(step.Callee.Params))
	a.graph(frame.Enter(step))
	a.scope = outer
}

func (a *analyzer) parallel(frame *Frame, step *check.Step) {
	fork, firstGap, firstWrite := a.mark(), len(a.Gaps), len(a.writes)
	paths := make([]path, len(step.Branches))
	for i, branch := range step.Branches {
		branchGap, branchWrite := len(a.Gaps), len(a.writes)
		a.steps(frame, branch)
		a.explainGaps(branchGap, RunsLater)
		paths[i] = a.pathSince(fork)
		a.rollBack(fork)
		for j := branchWrite; j < len(a.writes); j++ {
			a.writes[j].branch = &branch[0]
		}
	}
	a.join(paths, 1, SomePaths)
	a.explainGaps(firstGap, RunsBeside)
	a.checkWrites(step, a.writes[firstWrite:])
}

func (a *analyzer) loop(frame *Frame, step *check.Step) {
	source, repeats := frame.Node(step.Ref), step.Decl.Loop.Max.Value != 1
	before, firstGap := a.mark(), len(a.Gaps)
	// The body runs only if the source has an output.
	for _, symbol := range source.Symbols {
		a.set(symbol.Index, fact{producer: source, must: true})
	}
	entry, outerScope, outerLoop, began := a.mark(), a.scope, a.loopStart, a.tick()
	a.scope, a.loopStart = began, began
	a.steps(frame, step.Body)
	a.scope, a.loopStart = outerScope, outerLoop
	if repeats {
		a.excuseGaps(firstGap) // an earlier pass has produced what is there now
	}
	a.explainGaps(firstGap, RunsLater)
	body := a.pathSince(entry)
	a.rollBack(before)
	// Where a pass builds on the one before, only the last output is wanted.
	if repeats && !slices.ContainsFunc(body.changes, func(c change) bool { return a.versions[c.symbol].carried >= began }) {
		for i := range body.changes {
			body.changes[i].loop = step
		}
	}
	a.joinAlternatives([]path{body, {}}, EmptyLoop)
}
