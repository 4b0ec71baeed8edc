package budget

import (
	"sync"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/internal/arena"
)

// storage is the memory of one estimate. A check estimates thousands of small files, and allocating
// it anew for each would take as long as the estimate itself.
type storage struct {
	first        batches
	calls        []Call
	largestTries []Try
}

// batches are preallocated slices, from which the elements of a tree are taken.
type batches struct {
	terms   []Term
	parts   []Part
	sources []Source
	shares  []Share
}

// What is in a pool is zeroed, so that it keeps no program alive.
var (
	storagePool   = sync.Pool{New: func() any { return new(storage) }}
	estimatorPool = sync.Pool{New: func() any {
		return &estimator{scratch: scratch{graphs: map[graphKey]calledGraph{}, links: map[linkKey]*Term{}, chains: map[chainKey]*Term{}}}
	}}
)

// Release lets a later estimate reuse the memory of e, which must not be used again. It need not be called.
func (e *Estimate) Release() {
	s := e.memory
	s.first = batches{arena.Cleared(s.first.terms), arena.Cleared(s.first.parts), arena.Cleared(s.first.sources), arena.Cleared(s.first.shares)}
	s.calls, s.largestTries = arena.Cleared(s.calls), arena.Cleared(s.largestTries)
	storagePool.Put(s)
	*e = Estimate{}
}

// scratch is the memory that only building a tree needs. The next estimator reuses it.
type scratch struct {
	nodes   []nodeFacts
	used    []int // the nodes to clear, which for one graph of many are few
	symbols []symbolFacts
	graphs  map[graphKey]calledGraph
	links   map[linkKey]*Term // of fallbacks, away from the zero site
	chains  map[chainKey]*Term
	counter Counter
	reach   flow.Reach
}

// finish ends the work of an estimator, which must not be used again. Its Estimate stays valid.
func (e *estimator) finish() {
	const mostEntries = 64 // clearing a map takes time in proportion to the most that it ever held
	if len(e.graphs)+len(e.links)+len(e.chains) <= mostEntries {
		clear(e.graphs)
		clear(e.links)
		clear(e.chains)
		for _, node := range e.used {
			e.nodes[node] = nodeFacts{}
		}
		e.nodes, e.used, e.symbols = e.nodes[:0], e.used[:0], arena.Cleared(e.symbols)
		*e = estimator{scratch: e.scratch}
		estimatorPool.Put(e)
	}
}

func newEstimator(program *check.Program, loops *flow.Loops, prices Prices, change *Change) *estimator {
	s, nodes, reads := storagePool.Get().(*storage), len(program.Nodes), 0
	for _, node := range program.Nodes {
		reads += len(node.Reads)
	}
	s.first.sources, s.calls, s.largestTries = arena.Sized(s.first.sources, reads), arena.Sized(s.calls, nodes), arena.Sized(s.largestTries, nodes)
	if len(program.Graphs) > 0 {
		terms := nodes + len(program.Graphs) + 4
		s.first.terms, s.first.parts, s.first.shares = arena.Sized(s.first.terms, terms), arena.Sized(s.first.parts, terms), arena.Sized(s.first.shares, nodes)
	}
	e := s.estimator(program, loops)
	e.spare, e.symbols, e.prices, e.change = s.first, arena.Sized(e.symbols, program.NumSymbols()), prices, change
	return e
}

// withSameCalls returns an estimator that builds new trees from e's calls, so that a tree for one graph
// does not size every node of the file again. The trees' costs in dollars are not to be read.
func (e *Estimate) withSameCalls() *estimator {
	return (&storage{calls: e.memory.calls}).estimator(e.program, e.loops)
}

func (s *storage) estimator(program *check.Program, loops *flow.Loops) *estimator {
	e := estimatorPool.Get().(*estimator)
	e.Estimate, e.storage, e.nodes = &Estimate{program: program, loops: loops, memory: s}, s, arena.Sized(e.nodes, len(program.Nodes))
	return e
}

// take cuts n items from a batch, or from a new one if that is used up.
func take[T any](batch *[]T, n int) []T {
	if len(*batch) < n {
		*batch = make([]T, max(n, 4))
	}
	taken := (*batch)[:n:n]
	*batch = (*batch)[n:]
	return taken
}
