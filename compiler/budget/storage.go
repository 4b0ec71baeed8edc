package budget

import (
	"slices"
	"sync"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
)

// storage is the memory of one estimate. A check estimates thousands of small files, and allocating
// it anew for each would take as long as the estimate itself.
type storage struct {
	first        batches
	calls        []Call
	largestTries []Try
	nodes        []nodeFacts
	symbols      []symbolFacts
	graphs       map[graphKey]*Term
	links        map[linkKey]*Term // of fallbacks, away from the zero site
	chains       map[chainKey]*Term
	counter      Counter
}

// batches are preallocated slices, from which the elements of a tree are taken.
type batches struct {
	terms   []Term
	parts   []Part
	sources []Source
}

var storagePool = sync.Pool{New: func() any {
	return &storage{graphs: map[graphKey]*Term{}, links: map[linkKey]*Term{}, chains: map[chainKey]*Term{}}
}}

// Release lets a later estimate reuse the memory of e, which must not be used again. It need not be called.
func (e *Estimate) Release() {
	const mostEntries = 64 // clearing a map takes time in proportion to the most that it ever held
	if s := e.memory; len(s.graphs)+len(s.links)+len(s.chains) <= mostEntries {
		clear(s.graphs)
		clear(s.links)
		clear(s.chains)
		storagePool.Put(s)
	}
	*e = Estimate{}
}

func newEstimator(program *check.Program, loops *flow.Loops, prices Prices, change *Change) *estimator {
	s, nodes, reads := storagePool.Get().(*storage), len(program.Nodes), 0
	for _, node := range program.Nodes {
		reads += len(node.Reads)
	}
	terms := 0
	if len(program.Graphs) > 0 {
		terms = nodes + len(program.Graphs) + 4
	}
	s.first = batches{zeroed(s.first.terms, terms), zeroed(s.first.parts, terms), zeroed(s.first.sources, reads)}
	s.calls = zeroed(s.calls, nodes)
	e := s.estimator(program, loops)
	e.spare, e.prices, e.change = s.first, prices, change
	return e
}

// withSameCalls returns an estimator that builds new trees from e's calls, so that a tree for one graph
// does not size every node of the file again. The trees' costs in dollars are not to be read.
func (e *Estimate) withSameCalls() (_ *estimator, release func()) {
	s := storagePool.Get().(*storage)
	own, other := s.calls, s.estimator(e.program, e.loops)
	s.calls = e.memory.calls
	return other, func() {
		s.calls = own
		other.Release()
	}
}

func (s *storage) estimator(program *check.Program, loops *flow.Loops) *estimator {
	nodes := len(program.Nodes)
	s.largestTries, s.nodes, s.symbols = zeroed(s.largestTries, nodes), zeroed(s.nodes, nodes), zeroed(s.symbols, program.NumSymbols())
	return &estimator{Estimate: &Estimate{program: program, loops: loops, memory: s}, storage: s}
}

func zeroed[T any](list []T, n int) []T {
	list = slices.Grow(list[:0], n)[:n]
	clear(list)
	return list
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
