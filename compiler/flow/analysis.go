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
	"math"
	"slices"
	"sync"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/internal/arena"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// The work that Check may do: so much for any program, and so much more for each byte of its file.
const baseWork, workPerByte = 1_000_000, 2

// An Analysis says what has run at each point of a program's graphs.
type Analysis struct {
	// Complete is false if the flows were too entangled to follow. It then finds nothing.
	Complete bool
	Gaps     []Gap    // the most serious one for each use
	Repeats  []Repeat // one for each place
	Bodies   []Body   // one for each time that the flow comes to a loop that can repeat
	// Loops holds what the analysis has worked out about loops, for others to reuse. It is nil only
	// for a program that has no graph or is not Valid.
	Loops *Loops

	nodes []nodeInfo
	ends  []graphEnd
}

// A Body is what one pass of a loop can run, fallbacks and called graphs included.
type Body struct {
	Loop  *check.Step
	Nodes []*check.Node
}

type nodeInfo struct {
	routing             *Routing
	idleEdges           []*check.Edge
	starts, mayBeResult bool
}

type graphEnd struct {
	with, without bool // it can end with its output; without it
	nullResult    *Gap
}

// LacksOutput reports whether a graph runs, and always ends without its declared output.
func (a *Analysis) LacksOutput(g *check.Graph) bool {
	return a.Complete && a.ends[g.Index].without && !a.ends[g.Index].with
}

// NullResult says why a run of a graph can end with neither its output nor one that StandsIn. It
// returns nil if none can, and for a graph that another calls, since a caller gets no result.
func (a *Analysis) NullResult(g *check.Graph) *Gap {
	if !a.Complete {
		return nil
	}
	return a.ends[g.Index].nullResult
}

// IdleEdges returns the direct edges into node whose source it never runs after.
func (a *Analysis) IdleEdges(node *check.Node) []*check.Edge { return a.nodes[node.Index].idleEdges }

// Starts reports whether a step or a feasible branch can start node.
func (a *Analysis) Starts(node *check.Node) bool {
	return a.Complete && a.nodes[node.Index].starts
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
	*Analysis
	state
	history
	program *check.Program
	root    *check.Graph
	depth   int // of loops
	work    int // what is left

	met       map[Use]bool         // the uses that the flow reaches at least once with their output available
	last      []*check.Node        // those that the latest step of each open block can run
	inLoops   []*check.Node        // all that have run in a loop so far
	writes    []memoryWrite        // all so far
	conflicts map[memoryWrite]bool // those reported, by memory and block
	inCycle   map[Use]bool         // reads that excuseCycle has excused
}

// spareAnalyzers saves each file of a repository from allocating lists of its own.
var spareAnalyzers = sync.Pool{New: func() any { return new(analyzer) }}

func newAnalyzer(result *Analysis, p *check.Program, work int) *analyzer {
	a, symbols := spareAnalyzers.Get().(*analyzer), p.NumSymbols()
	*a = analyzer{
		Analysis: result, program: p, work: work, last: a.last[:0],
		state:   state{facts: arena.Sized(a.facts, symbols+1), undo: slices.Grow(a.undo[:0], symbols+len(p.Nodes))},
		history: history{changed: arena.Sized(a.changed, symbols), runs: arena.Sized(a.runs, len(p.Nodes))},
	}
	return a
}

// release lets the next file reuse a's lists, unless that would keep a large program in memory.
func (a *analyzer) release() {
	const mostNodes = 1024
	if len(a.runs) <= mostNodes {
		a.facts, a.changed, a.runs = arena.Cleared(a.facts), arena.Cleared(a.changed), arena.Cleared(a.runs)
		spareAnalyzers.Put(a)
	}
}

// Check analyzes a program, and adds to its Diagnostics those that depend on what has run:
// SCOPE_VAR_ORDER and SCOPE_PARALLEL_WRITES. Call it once, before asking whether the program is Valid.
func Check(p *check.Program) *Analysis {
	result := &Analysis{Complete: !p.BrokenFlow, nodes: make([]nodeInfo, len(p.Nodes)), ends: make([]graphEnd, len(p.Graphs))}
	if p.BrokenFlow || len(p.Graphs) == 0 {
		return result
	}
	for i, node := range p.Nodes {
		result.nodes[i].idleEdges = node.In
	}
	limit := baseWork + workPerByte*len(p.File.Source.Text)
	result.Loops = NewLoops(p)
	result.Loops.work = 3 * limit
	a := newAnalyzer(result, p, limit)
	defer a.release()
	for _, graph := range p.Graphs {
		if graph.Standalone() && !graph.Called {
			a.start(graph)
		}
	}
	// The loops of one small graph cannot be too much work.
	if len(p.Graphs) > 1 || limit-a.work > 1000 {
		a.checkLoops()
	}
	if result.Loops.work = math.MaxInt; a.work < 0 {
		return &Analysis{Loops: result.Loops, nodes: result.nodes}
	}
	a.settleGaps()
	return result
}

// checkLoops works out every effect that the estimator or the interpreter can ask for, and reports an
// error if that takes too long. So Loops never has to give up on a program that is Valid.
func (a *analyzer) checkLoops() {
	p, loops := a.program, a.Loops
	for _, graph := range p.Graphs {
		if !loops.any || !graph.Standalone() {
			continue
		}
		if loops.graph(Root(graph)); loops.work < 0 {
			p.Diagnostics.Errorf(diag.InputLimit, p.At(graph.Decl.Name.Span), "the calls and routes of this file are too entangled to tell what its loops collect").
				WithHelp("split the file, or pass fewer combinations of nodes to its graphs")
			a.work = -1
			return
		}
	}
}

func (a *analyzer) spend(work int) bool {
	a.work -= work
	return a.work >= 0
}

func (a *analyzer) start(root *check.Graph) {
	firstGap := len(a.Gaps)
	a.root, a.scope, a.last = root, a.tick(), a.last[:0]
	a.graph(Root(root))
	a.explainGaps(firstGap, RunsLater)
	if !a.hasOutput() && !a.facts[a.standIn()].must {
		output := a.facts[root.Output.Index]
		a.ends[root.Index].nullResult = &Gap{Cause: output.cause, Producer: output.producer}
	}
	a.rollBack(0)
}

// hasOutput reports whether the root graph's output must be there, or it declares none.
func (a *analyzer) hasOutput() bool { return a.root.Output == nil || a.facts[a.root.Output.Index].must }

// standIn is the index of an extra fact, which says whether a run that ended here would have a result: the
// root graph's output, or a latest output of the same shape.
func (a *analyzer) standIn() int { return len(a.facts) - 1 }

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
	paths, standIn := make([]path, len(step.Branches)), fact{}
	for i, branch := range step.Branches {
		branchGap, branchWrite := len(a.Gaps), len(a.writes)
		a.steps(frame, branch)
		a.explainGaps(branchGap, RunsLater)
		paths[i], standIn = a.pathSince(fork), a.facts[a.standIn()]
		a.rollBack(fork)
		for j := branchWrite; j < len(a.writes); j++ {
			a.writes[j].branch = &branch[0]
		}
	}
	a.join(paths, 1, SomePaths)
	a.set(a.standIn(), fact{must: standIn.must || a.hasOutput()}) // the last branch's output counts as the latest
	a.explainGaps(firstGap, RunsBeside)
	a.checkWrites(step, a.writes[firstWrite:])
}

func (a *analyzer) loop(frame *Frame, step *check.Step) {
	source, repeats := frame.Node(step.Ref), step.Decl.Loop.Max.Value != 1
	before, firstGap, firstNode := a.mark(), len(a.Gaps), len(a.inLoops)
	// The body runs only if the source has an output.
	for _, symbol := range source.Symbols {
		a.set(symbol.Index, fact{producer: source, loop: a.facts[symbol.Index].loop, must: true})
	}
	entry, outer := a.mark(), a.scope
	a.scope, a.depth = a.tick(), a.depth+1
	a.steps(frame, step.Body)
	a.scope, a.depth = outer, a.depth-1
	if repeats {
		// A use that comes before its producer in the body is no gap: the previous pass supplies it.
		a.excuseGaps(firstGap)
		a.followEdges(a.inLoops[firstNode:]...)
		a.Bodies = append(a.Bodies, Body{step, a.inLoops[firstNode:]})
	}
	a.explainGaps(firstGap, RunsLater)
	body := a.pathSince(entry)
	a.rollBack(before)
	a.joinAlternatives([]path{body, {}}, EmptyLoop)
	for _, symbol := range a.Loops.Collected(frame, step) {
		// After the loop a read always gets a list, if only an empty one. An expression gets the last pass, which
		// may be missing, so the cause stays for those.
		list := a.facts[symbol.Index]
		if list.must {
			list.cause = excused
		}
		if repeats || list.loop == nil {
			list.loop = step
		}
		list.must = list.may()
		a.set(symbol.Index, list)
	}
	if a.hasOutput() {
		a.set(a.standIn(), fact{must: true})
	}
}
