package budget

import (
	"cmp"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
)

// symbolFacts is what the estimator remembers of one name.
type symbolFacts struct {
	reader *Call // the latest to read it
	source int   // its index in that call's sources
}

// sources groups the reads of a call by the value that they get.
func (e *estimator) sources(call *Call, reads []check.Read) []Source {
	sources := take(&e.spare.sources, len(reads))[:0]
	for i, read := range reads {
		if read.Symbol == nil {
			continue
		}
		if facts := &e.symbols[valueOf(read.Symbol).Index]; facts.reader == call {
			sources[facts.source].Reads = append(sources[facts.source].Reads, read)
		} else {
			facts.reader, facts.source = call, len(sources)
			sources = append(sources, Source{Reads: reads[i : i+1 : i+1]})
		}
	}
	for i := range sources {
		e.sizeSource(&sources[i], call.Node, site{})
	}
	return sources
}

// valueOf returns one symbol for the names that always hold the same value. If only Writer produces Draft,
// it returns Writer for both.
func valueOf(symbol *check.Symbol) *check.Symbol {
	alone := func(s *check.Symbol) bool { return len(s.Nodes) == 1 && s.Context == nil && s.Memory == nil }
	if alone(symbol) && alone(symbol.Nodes[0].Symbols[0]) {
		return symbol.Nodes[0].Symbols[0]
	}
	return symbol
}

// sizeSource sets a source's sizes. Its name may stand for several values, such as the outputs of two
// nodes, and each case takes the largest.
func (e *estimator) sizeSource(s *Source, reader *check.Node, at site) {
	symbol := s.Reads[0].Symbol
	var ceiling Value
	var onlyFallback map[*check.Node]bool
	best, worst, sole := Tokens(-1), Tokens(-1), len(symbol.Nodes) == 1 && at == site{}
	consider := func(value Value) {
		if size := Transformed(value.Whole, value.Transforms); size > best {
			s.Value, best = value, size
		}
		s.Item = s.Item || len(value.Looped.Items) > 0
		size := Tokens(0)
		if e.work += 1 + len(s.Reads) + len(value.Transforms); !sole {
			size = value.all(s.Reads)
		}
		if size > worst && !onlyFallback[value.Producer] {
			ceiling, worst = value, size
		}
	}
	if store := cmp.Or(symbol.Context, symbol.Memory); store != nil {
		sole = len(symbol.Nodes) == 0
		consider(Value{Store: store, Whole: e.change.maxTokens(store), Saved: e.saved(store), change: e.change})
	}
	output := func(producer *check.Node) {
		value := e.output(producer, reader)
		value.Looped.Items = e.itemsIn(s.Reads, producer, at, false)
		consider(value)
	}
	if len(symbol.Nodes) == 1 {
		output(symbol.Nodes[0])
	} else if len(symbol.Nodes) > 1 {
		// The ranking holds upper bounds, largest first, so the search can stop at the first that cannot win.
		r := e.rank(s.Reads)
		onlyFallback = r.onlyFallback
		for i := 0; i < len(r.best) && r.best[i].size > best; i++ {
			output(r.best[i].node)
		}
		for i := 0; i < len(r.worst) && r.worst[i].size > worst && !e.tooLarge(); i++ {
			output(r.worst[i].node)
		}
	}
	for i, read := range s.Reads {
		if i > 0 && read.Symbol == symbol {
			continue
		}
		for _, list := range at.lists.Of(read.Symbol) {
			value := e.output(list.Node, reader)
			value.Looped = e.collected(s.Reads, list, at)
			consider(value)
		}
	}
	if s.Other = nil; ceiling.Store == s.Store && ceiling.Producer == s.Producer {
		s.Value = ceiling
	} else {
		other := ceiling
		s.Other = &other
	}
	s.best, s.worst = s.Size()
}

func (e *estimator) output(producer, reader *check.Node) Value {
	largest := e.largestAttempt(producer)
	s := Value{Producer: producer, Largest: largest, Whole: outputBudget(largest), Edge: e.change.edge(e.program, producer, reader), change: e.change}
	if s.Edge != nil {
		s.Transforms = s.Edge.Transforms
	}
	e.work += e.facts(producer).fields / 16 // about the most that sizing it looks at
	return s
}

// A ranking holds the nodes that share a name, the largest first in each case, for reads with no edge.
type ranking struct {
	best, worst []ranked
	// onlyFallback holds the nodes that run only as the fallback of another in the ranking. Their answers take
	// that node's edge, and its worst case already includes them.
	onlyFallback map[*check.Node]bool
}

type ranked struct {
	node *check.Node
	size Tokens
}

// rank orders the producers of a name once for each choice of fields, so that a read need not look at each of them.
func (e *estimator) rank(reads []check.Read) *ranking {
	kept := new(Value).kept(reads)
	key := fieldKey{reads[0].Symbol, strings.Join(kept.names, " ")}
	if known := e.rankings[key]; known != nil {
		return known
	}
	r := &ranking{onlyFallback: map[*check.Node]bool{}}
	for i, node := range key.name.Nodes {
		if e.work += stepWork; i > 0 && e.tooLarge() {
			break
		}
		if node.Fallback != nil && e.mentions(node.Fallback) == 1 {
			r.onlyFallback[node.Fallback] = true
		}
		value := e.output(node, nil)
		r.best, r.worst = append(r.best, ranked{node, value.Whole}), append(r.worst, ranked{node, value.Each(reads)})
	}
	largestFirst := func(a, b ranked) int { return cmp.Compare(b.size, a.size) }
	slices.SortStableFunc(r.best, largestFirst)
	slices.SortStableFunc(r.worst, largestFirst)
	if e.rankings == nil {
		e.rankings = map[fieldKey]*ranking{}
	}
	e.rankings[key] = r
	return r
}

// largestAttempt returns the node with the largest output budget among node and its fallbacks.
func (e *estimator) largestAttempt(node *check.Node) *check.Node {
	facts := e.facts(node)
	if facts.largest == nil {
		facts.largest, facts.fields = node, 1+len(node.Decl.Fields.List)
		if node.Fallback != nil {
			if later := e.largestAttempt(node.Fallback); outputBudget(later) > outputBudget(node) {
				facts.largest = later
			}
			facts.fields += e.facts(node.Fallback).fields
		}
	}
	return facts.largest
}
