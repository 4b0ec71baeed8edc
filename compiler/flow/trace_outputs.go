package flow

import (
	"slices"
	"sync"

	"github.com/graft-lang/graft-action/compiler/check"
)

// An output is what a name holds at one point of a run.
type output struct {
	by    *check.Node // the latest node that may have produced it; nil if none can have
	loop  *check.Step // the finished loop whose last iteration it comes from, if any
	sure  bool        // every way here produces it
	doubt Cause       // why it is not sure
}

// A name is the state of one check.Symbol.
type name struct {
	output
	changedAt int32 // on any way, taken or not
	carriedAt int32 // when a loop's body last read it without having produced it
	loopsOver int32 // how many loops around this point iterate it, and so run only if it is there
	seenAt    int32 // scratch for endWay
	sureWays  int32 // scratch for join
}

// outputs holds every name, with a journal so that taking one way of a fork and coming back costs
// only as much as that way changed.
type outputs struct {
	names   []name
	journal []entry // the values before each change
	results []entry // the values at the ends of the ways of the open forks
	clock   int32
}

// spareOutputs saves each file of a repository from growing a journal of its own.
var spareOutputs = sync.Pool{New: func() any { return new(outputs) }}

func newOutputs(p *check.Program) *outputs {
	o := spareOutputs.Get().(*outputs)
	*o = outputs{names: slices.Grow(o.names[:0], p.NumSymbols())[:p.NumSymbols()], journal: o.journal[:0], results: o.results[:0]}
	clear(o.names)
	return o
}

type entry struct {
	output
	name int32
	way  bool // of a result: it is sure on a way that counts
}

func (o *outputs) tick() int32 {
	o.clock++
	return o.clock
}

func (o *outputs) set(name int, value output) {
	o.journal = append(o.journal, entry{output: o.names[name].output, name: int32(name)})
	o.names[name].output = value
}

func (o *outputs) rollBack(size int) {
	for i := len(o.journal) - 1; i >= size; i-- {
		o.names[o.journal[i].name].output = o.journal[i].output
	}
	o.journal = o.journal[:size]
}

func (t *tracer) produce(node *check.Node, sure bool, doubt Cause) {
	for _, symbol := range node.Symbols {
		t.set(symbol.Index, output{by: node, sure: sure || t.names[symbol.Index].sure, doubt: doubt})
		t.names[symbol.Index].changedAt = t.tick()
	}
	t.recordEffects(node)
}

// A fork is a point from which several ways start with the same outputs.
type fork struct{ journal, firstResult, firstGap, wayGap int }

func (t *tracer) fork() fork { return fork{len(t.journal), len(t.results), len(t.Gaps), len(t.Gaps)} }

// endWay keeps what the current way has produced, and goes back to the fork.
func (t *tracer) endWay(f *fork, counts bool) {
	t.explainGaps(f.wayGap, RunsLater)
	f.wayGap = len(t.Gaps)
	now := t.tick()
	for _, changed := range t.journal[f.journal:] {
		if n := &t.names[changed.name]; n.seenAt != now {
			n.seenAt = now
			t.results = append(t.results, entry{n.output, changed.name, counts && n.sure})
		}
	}
	t.spend(len(t.journal) - f.journal)
	t.rollBack(f.journal)
}

// join merges the ways of a fork. An output is sure if it is so on enough of them, or was so
// before and no skip has emptied it.
func (t *tracer) join(f fork, enough int32, doubt Cause) {
	results := t.results[f.firstResult:]
	for _, result := range results {
		if result.way {
			t.names[result.name].sureWays++
		}
	}
	for _, result := range results {
		n := &t.names[result.name]
		if result.sure {
			result.doubt = doubt
		}
		result.sure = n.sure && result.sure || n.sureWays >= max(enough, 1)
		t.set(int(result.name), result.output)
	}
	for _, result := range results {
		t.names[result.name].sureWays = 0
	}
	t.results = t.results[:f.firstResult]
}
