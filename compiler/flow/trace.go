package flow

// What has been produced at each point of a run.
//
// Follow walks every graph that no other calls, entering calls and taking each routing branch in
// turn, and keeps for every name whether it may and whether it must hold an output.
// Ways part and meet within one step, so the walk is linear in a flow's length. Only calls and
// routing can multiply it: a long walk takes shortcuts, and past a fixed amount of work it gives up.

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/arena"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// The work that Follow may do: so much for any program, and so much more per byte of its file.
// When that is used up it has a reserve, for going on with shortcuts.
const (
	baseWork    = 300_000
	workPerByte = 2
	reserveWork = 3_000_000
)

// A Trace is what following a program's flows shows.
type Trace struct {
	// Complete is false if the flows were too entangled to follow. All else is then empty.
	Complete bool
	Gaps     []Gap    // the gravest for each read or loop
	Repeats  []Repeat // one for each place

	runs    []lastRun // by node
	endings []ending  // by graph
}

// An ending says whether a graph can end with its output produced, and without.
type ending struct{ with, without bool }

// MayLackOutput reports whether some run of a graph can end without its declared output.
func (t *Trace) MayLackOutput(g *check.Graph) bool { return t.Complete && t.endings[g.Index].without }

// LacksOutput reports whether a graph runs, and always ends without its declared output.
func (t *Trace) LacksOutput(g *check.Graph) bool {
	return t.MayLackOutput(g) && !t.endings[g.Index].with
}

// Starts reports whether a step or a feasible branch can start node.
func (t *Trace) Starts(node *check.Node) bool { return t.Complete && t.runs[node.Index].clock > 0 }

type tracer struct {
	Trace
	*outputs
	history
	shortcuts
	routing func(*check.Node) *Routing
	work    int // what is left

	chain [MaxHops + 1]*check.Node
}

// Follow traces a Valid program. routing gives the Outcomes of a node's routing edge, and is
// asked at each visit.
func Follow(p *check.Program, routing func(*check.Node) *Routing) Trace {
	return follow(p, routing, baseWork+workPerByte*len(p.File.Source.Text)+reserveWork)
}

func follow(p *check.Program, routing func(*check.Node) *Routing, work int) Trace {
	if len(p.Graphs) == 0 {
		return Trace{Complete: true, runs: make([]lastRun, len(p.Nodes))}
	}
	t := tracer{outputs: newOutputs(p), shortcuts: shortcuts{program: p}, routing: routing, work: work}
	defer spareOutputs.Put(t.outputs)
	t.runs, t.endings = arena.Make[lastRun](p.Arena, len(p.Nodes)), arena.Make[ending](p.Arena, len(p.Graphs))
	for _, graph := range p.Graphs {
		if graph.Standalone() && !graph.Called {
			firstGap := len(t.Gaps)
			t.setting = t.tick()
			t.graph(Root(graph))
			t.explainGaps(firstGap, RunsLater)
			t.rollBack(0)
		}
	}
	if t.work < 0 {
		return Trace{}
	}
	t.Complete, t.Gaps = true, t.gravestGaps()
	return t.Trace
}

func (t *tracer) spend(work int) bool {
	t.work -= work
	return t.work >= 0
}

func (t *tracer) graph(frame *Frame) {
	t.steps(frame, frame.Graph.Steps)
	if output := frame.Graph.Output; output != nil {
		end, held := &t.endings[frame.Graph.Index], &t.names[output.Index]
		end.with, end.without = end.with || held.by != nil, end.without || !held.sure
	}
}

func (t *tracer) steps(frame *Frame, steps []check.Step) {
	for i := 0; i < len(steps) && t.spend(1); i++ {
		switch step := &steps[i]; step.Decl.Kind {
		case syntax.RunStep:
			firstGap := len(t.Gaps)
			t.run(frame.Node(step.Ref), arrival{at: step.Decl.Name.Span, chain: t.tick()})
			t.mergePaths(firstGap)
		case syntax.CallStep:
			t.call(frame, step)
		case syntax.ParallelStep:
			f := t.fork()
			for _, branch := range step.Branches {
				t.steps(frame, branch)
				t.endWay(&f, true)
			}
			t.join(f, 1, SomePaths)
			t.explainGaps(f.firstGap, RunsBeside)
		case syntax.ForeachStep:
			t.loop(frame, step)
		}
	}
}

func (t *tracer) call(frame *Frame, step *check.Step) {
	outer := t.setting
	if slices.ContainsFunc(step.Args, func(arg check.Arg) bool { return !arg.Param.IsNode() }) {
		t.setting = t.tick()
	}
	t.spend(len(step.Callee.Params))
	callee := frame.Enter(step)
	t.walkOrReplay(start{graph: step.Callee}, callee.nodes, func() { t.graph(callee) })
	t.setting = outer
}

func (t *tracer) loop(frame *Frame, step *check.Step) {
	source, repeats := frame.Node(step.Ref), step.Decl.Loop.Max.Value != 1
	t.need(Need{Loop: step, Symbol: source.Symbols[0]})

	outerSetting, outerLoop := t.setting, t.loopStart
	began, f := t.tick(), t.fork()
	t.setting, t.loopStart = began, began
	t.countLoopsOver(source, +1)
	t.steps(frame, step.Body)
	t.countLoopsOver(source, -1)
	t.setting, t.loopStart = outerSetting, outerLoop

	if repeats {
		t.excuseGaps(f.firstGap)
	}
	t.endWay(&f, false)
	// Where an iteration builds on the one before, the last output is the one that is wanted.
	made := t.results[f.firstResult:]
	if repeats && !slices.ContainsFunc(made, func(e entry) bool { return t.names[e.name].carriedAt >= began }) {
		for i := range made {
			made[i].loop = step
		}
	}
	t.join(f, 1, EmptyLoop)
}

func (t *tracer) countLoopsOver(source *check.Node, change int32) {
	for _, symbol := range source.Symbols {
		t.names[symbol.Index].loopsOver += change
	}
}

// An arrival is how a run comes to a node.
type arrival struct {
	at         diag.Span // the step, or the branch's target
	chain      int32     // tells the chains of different steps apart
	hops       int8
	byVariable bool // some condition on the way tests a variable
	ignored    bool // the way here cannot be taken, or has a Repeat already
}

// run follows a node, its fallbacks and its routing edge.
func (t *tracer) run(node *check.Node, how arrival) {
	last := node
	for last = range Attempts(node) {
		if !t.spend(1 + len(last.Reads) + len(last.Writes) + len(last.Decl.Tools)) {
			return
		}
		for i := range last.Reads {
			if t.need(needOf(last, i)) && how.hops > 0 {
				t.metOnPath = append(t.metOnPath, &last.Reads[i])
			}
		}
	}
	skips := last.Decl.Failure.Skip
	how.ignored = how.ignored || t.recordRun(node, how)
	for fallback := range Attempts(node.Fallback) {
		t.produce(fallback, false, AsFallback)
	}
	t.produce(node, true, 0)
	if node.Route != nil {
		t.chain[how.hops] = node
		how.at = diag.Span{} // what follows is the same from wherever the node was reached
		t.walkOrReplay(start{route: node.Route, how: how}, nil, func() { t.route(node.Route, how, skips) })
	}
	if !skips {
		return
	}
	// Skipping also forgets what these names held before.
	for failed := range Attempts(node) {
		for _, symbol := range failed.Symbols {
			if failed == node || t.names[symbol.Index].sure {
				t.set(symbol.Index, output{by: failed, doubt: Skipped})
			}
		}
	}
}

// route takes each branch in turn. A source that skips is one more way past all of them.
func (t *tracer) route(route *check.Route, how arrival, skips bool) {
	f, ways, routing := t.fork(), int32(0), t.routing(route.From)
	for i := 0; i < len(route.Branches) && t.spend(1); i++ {
		branch, feasible := &route.Branches[i], !routing.Outcomes[i].Verdict.Never()
		how.byVariable = how.byVariable || len(branch.Vars) > 0
		// A hop that returns, or one too many, ends the run: no later step sees that way.
		switch back := slices.Index(t.chain[:how.hops+1], branch.Target); {
		case branch.Target == nil:
		case back >= 0:
			t.excuseReads(t.chain[back : how.hops+1])
			continue
		case how.hops == MaxHops:
			continue
		default:
			t.run(branch.Target, arrival{branch.Decl.Target.Span, how.chain, how.hops + 1, how.byVariable, how.ignored || !feasible})
		}
		t.endWay(&f, feasible)
		if feasible {
			ways++
		}
	}
	if skips || !routing.NoMatch().Verdict.Never() {
		ways++
	}
	t.join(f, ways, SomePaths)
	t.explainGaps(f.firstGap, RunsInstead)
}
