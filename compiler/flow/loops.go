package flow

// Which outputs does a loop carry, and which does it collect?
//
// A loop carries an output if its body uses it at a point where no earlier node of the same pass can
// have produced it: in dataflow terms, the use is upward exposed. Such a body builds on the pass before.
// The loop collects every other output that it produces, into a list with one value for each pass.
//
// Steps are summarized by their effect on each name. A graph's effect is worked out once for each
// binding of its Node parameters, so calls are never enumerated.

import (
	"cmp"
	"iter"
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Loops answers questions about the loops of a Valid program. It is safe for concurrent use.
type Loops struct {
	any bool // the program has a loop

	mutex  sync.Mutex
	graphs map[FrameKey]effect
	loops  map[loopKey]*loop
	seen   map[string]*Lists // the results of SeenBy, by their contents
	work   int               // what is left; only Check sets a limit
}

type loopKey struct {
	frame FrameKey
	step  *check.Step
}

type loop struct {
	collected []*check.Symbol
	carried   effect // what one pass hands to the next
	whole     effect // of all its passes, and of its source
}

// An effect is what running some steps does to each name that they use or produce.
type effect map[*check.Symbol]nameEffect

type nameEffect struct {
	used     bool
	inherits bool   // it is used before any of the steps must have produced it
	exposed  bool   // it is used before any of the steps can have produced it
	replaced bool   // every run of the steps produces it
	values   []List // what they may leave in it; a List with no Loops is a single output
}

// NewLoops returns an empty cache for a program.
func NewLoops(p *check.Program) *Loops {
	for _, graph := range p.Graphs {
		for step := range check.Walk(graph.Steps) {
			if step.Decl.Kind == syntax.ForeachStep {
				return &Loops{any: true, graphs: map[FrameKey]effect{}, loops: map[loopKey]*loop{}, seen: map[string]*Lists{}, work: math.MaxInt}
			}
		}
	}
	return new(Loops)
}

// Collected returns the names that a foreach step collects, in order of Index. It carries all others
// that it produces. A node's name and the name of its output are always of the same kind.
func (l *Loops) Collected(frame *Frame, step *check.Step) []*check.Symbol {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.loop(frame, step).collected
}

// Produces reports whether the body of a foreach step can produce a name.
func (l *Loops) Produces(frame *Frame, step *check.Step, symbol *check.Symbol) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return len(l.loop(frame, step).whole[symbol].values) > 0
}

// Uses reports whether a graph, or one that it calls, uses a name.
func (l *Loops) Uses(frame *Frame, symbol *check.Symbol) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.graph(frame)[symbol].used
}

func (l *Loops) spend(work int) bool {
	l.work -= work
	return l.work >= 0
}

func (l *Loops) loop(frame *Frame, step *check.Step) *loop {
	key := loopKey{frame.Key(), step}
	if known := l.loops[key]; known != nil {
		return known
	}
	body := l.steps(frame, step.Body)
	carriedOutputs := map[*check.Symbol]bool{}
	for _, name := range body {
		for _, value := range name.values {
			if name.exposed {
				carriedOutputs[value.Node.Symbols[1]] = true
			}
		}
	}
	result := &loop{whole: body}
	for symbol, name := range body {
		l.spend(1 + len(name.values))
		switch {
		case len(name.values) == 0:
		case slices.ContainsFunc(name.values, func(value List) bool { return carriedOutputs[value.Node.Symbols[1]] }):
			name.replaced = false // there may be no pass
			if result.carried == nil {
				result.carried = effect{}
			}
			result.carried[symbol] = name
		default:
			name.replaced, name.values = true, slices.Clone(name.values)
			for i := range name.values {
				name.values[i].Loops = append([]Collector{{step, frame.Node(step.Ref)}}, name.values[i].Loops...)
				l.spend(len(name.values[i].Loops))
			}
			result.collected = append(result.collected, symbol)
		}
		body[symbol] = name
	}
	slices.SortFunc(result.collected, func(a, b *check.Symbol) int { return cmp.Compare(a.Index, b.Index) })
	l.loops[key] = result
	return result
}

func (l *Loops) graph(frame *Frame) effect {
	key := frame.Key()
	if l.graphs[key] == nil && l.spend(frameWork+len(frame.nodes)) {
		l.graphs[key] = l.steps(frame, frame.Graph.Steps)
	}
	return l.graphs[key]
}

// frameWork is charged for each entry of the cache, so that the limit on work also limits memory.
const frameWork = 10

func (l *Loops) steps(frame *Frame, steps []check.Step) effect {
	e := effect{}
	for i := 0; i < len(steps) && l.spend(1); i++ {
		step := &steps[i]
		for use := range stepUses(frame, step) {
			e.use(use.Symbol, true, true)
		}
		if step.Decl.Kind == syntax.RunStep {
			l.addChain(e, frame.Node(step.Ref))
			continue
		}
		for symbol, next := range l.block(frame, step) {
			if next.used {
				e.use(symbol, next.inherits, next.exposed)
			}
			l.produce(e, symbol, next.replaced, next.values...)
		}
	}
	return e
}

// block returns the effect of a call, a parallel block or a loop. Callers must not change it.
func (l *Loops) block(frame *Frame, step *check.Step) effect {
	switch step.Decl.Kind {
	case syntax.CallStep:
		return l.graph(frame.Enter(step))
	case syntax.ForeachStep:
		return l.loop(frame, step).whole
	}
	all := effect{}
	for _, branch := range step.Branches {
		for symbol, name := range l.steps(frame, branch) {
			other := all[symbol]
			l.spend(1 + len(other.values))
			all[symbol] = nameEffect{
				used: other.used || name.used, inherits: other.inherits || name.inherits, exposed: other.exposed || name.exposed,
				replaced: other.replaced || name.replaced, values: union(other.values, name.values),
			}
		}
	}
	return all
}

// addChain adds a step that runs a node. A node of the chain counts as earlier than another only if
// routing can lead from the one to the other.
func (l *Loops) addChain(e effect, start *check.Node) {
	order := []*check.Node{start}
	if start.Route == nil {
		for read := range readsOf(start) {
			e.use(read, true, true)
		}
	} else {
		order = l.addRoutedReads(e, start)
	}
	for _, node := range order {
		for attempt := range Attempts(node) {
			for _, symbol := range attempt.Symbols {
				l.produce(e, symbol, attempt == start && !Skips(start), List{Node: attempt})
			}
			l.spend(len(attempt.Reads))
		}
	}
}

func (l *Loops) addRoutedReads(e effect, start *check.Node) []*check.Node {
	order, position := chainOrder(start)
	ancestors := make([]big.Int, len(order)) // each a set of positions
	producers := map[*check.Symbol][]int{}
	for i, node := range order {
		if !l.spend(1 + len(branchesOf(node))*(1+i/1024)) {
			return nil
		}
		for read := range readsOf(node) {
			e.use(read, true, !slices.ContainsFunc(producers[read], func(at int) bool { return ancestors[i].Bit(at) == 1 }))
		}
		for attempt := range Attempts(node) {
			for _, symbol := range attempt.Symbols {
				producers[symbol] = append(producers[symbol], i)
			}
		}
		ancestors[i].SetBit(&ancestors[i], i, 1)
		for target := range Targets(node) {
			if at := position[target]; at > i {
				ancestors[at].Or(&ancestors[at], &ancestors[i])
			}
		}
	}
	return order
}

// readsOf yields the names that a node and its fallbacks read.
func readsOf(node *check.Node) iter.Seq[*check.Symbol] {
	return func(yield func(*check.Symbol) bool) {
		for attempt := range Attempts(node) {
			for _, read := range attempt.Reads {
				if read.Symbol != nil && len(read.Symbol.Nodes) > 0 && !yield(read.Symbol) {
					return
				}
			}
		}
	}
}

// use adds a step that uses a name. inherits and exposed are as in nameEffect, for that one step.
func (e effect) use(symbol *check.Symbol, inherits, exposed bool) {
	name := e[symbol]
	name.used = true
	name.inherits = name.inherits || inherits && !name.replaced
	name.exposed = name.exposed || exposed && len(name.values) == 0
	e[symbol] = name
}

func (l *Loops) produce(e effect, symbol *check.Symbol, replaced bool, values ...List) {
	name := e[symbol]
	if replaced {
		name.replaced, name.values = true, nil
	}
	if l.spend(1 + len(values)*len(name.values)/8) {
		name.values = union(name.values, values)
		e[symbol] = name
	}
}
