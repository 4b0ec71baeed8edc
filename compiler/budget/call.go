package budget

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/arena"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Call is one call of a node.
type Call struct {
	In, Out Tokens
	Cost    Dollars
	Reads   []Read // one for each of the node's reads; they add up to In

	chain *chain // from the node, if a step starts it
}

// Total returns the tokens of the call.
func (c *Call) Total() Tokens { return c.In.Plus(c.Out) }

// A Read is the size of one read, with the supplier that makes it largest: Store or Producer.
type Read struct {
	Tokens   Tokens
	Store    *check.Store
	Producer *check.Node
	// Largest is the node, among Producer and its fallbacks, whose output budget the read starts at.
	Largest *check.Node
	Edge    *check.Edge // from Producer to the reader, if there is one
}

// Transformed returns the size of an output after an edge's transforms.
func Transformed(size Tokens, transforms []syntax.Transform) Tokens {
	for i := range transforms {
		switch transform := &transforms[i]; transform.Kind {
		case syntax.Select:
			size = Narrowed(size, len(transform.Fields))
		case syntax.Filter:
			size = scaled(0.5, size)
		case syntax.Drop:
			size = scaled(0.85, size)
		case syntax.Compact:
			size = scaled(0.7, size)
		case syntax.Truncate:
			size = min(size, Tokens(transform.Limit.Value))
		}
	}
	return size
}

// Narrowed returns the size of a value of which some fields are taken; of none, the whole.
func Narrowed(size Tokens, fields int) Tokens {
	if fields == 0 {
		return size
	}
	return scaled(min(0.3*float64(fields), 1), size)
}

// scaled rounds as upstream does: three fields of 1,000 tokens are 899.
func scaled(factor float64, size Tokens) Tokens { return Tokens(float64(size) * factor) }

func (e *estimator) sizeCalls() {
	count := 0
	for _, node := range e.program.Nodes {
		count += len(node.Reads)
	}
	reads := arena.Make[Read](e.program.Arena, count)
	// A node that reads a symbol many times, field by field, sizes the whole of it once.
	type sized struct {
		reader *check.Node
		whole  Read
	}
	latest := arena.Make[sized](e.program.Arena, e.program.NumSymbols())
	for _, node := range e.program.Nodes {
		call := e.Call(node)
		call.Reads, reads = reads[:len(node.Reads)], reads[len(node.Reads):]
		for i, read := range node.Reads {
			if read.Symbol == nil {
				continue
			}
			symbol := &latest[read.Symbol.Index]
			if symbol.reader != node {
				*symbol = sized{node, e.sizeSymbol(node, read.Symbol)}
			}
			call.Reads[i] = symbol.whole
			call.Reads[i].Tokens = Narrowed(symbol.whole.Tokens, len(check.Distinct(read.Decl.Fields)))
			call.In = call.In.Plus(call.Reads[i].Tokens)
		}
		call.Out = outputBudget(node)
		call.Cost = e.prices.Cost(node.Decl.Model.Name, call.In, call.Out)
	}
}

func outputBudget(node *check.Node) Tokens { return Tokens(node.Decl.Out.Value) }

// sizeSymbol returns the size of a read that names no fields.
func (e *estimator) sizeSymbol(reader *check.Node, symbol *check.Symbol) Read {
	dearest := Read{Tokens: -1}
	if store := cmp.Or(symbol.Context, symbol.Memory); store != nil {
		dearest = Read{Tokens: Tokens(store.Decl.MaxTokens.Value), Store: store}
	}
	for _, producer := range e.largestFirst(symbol) {
		largest := e.largestAttempt(producer)
		size := outputBudget(largest)
		if size <= dearest.Tokens {
			break // transforms never enlarge
		}
		edge := e.edge(producer, reader)
		if edge != nil {
			size = Transformed(size, edge.Transforms)
		}
		if size > dearest.Tokens {
			dearest = Read{Tokens: size, Producer: producer, Largest: largest, Edge: edge}
		}
	}
	return dearest
}

// largestFirst orders a symbol's nodes once, so that a read need not look at each of them.
func (e *estimator) largestFirst(symbol *check.Symbol) []*check.Node {
	if len(symbol.Nodes) < 2 {
		return symbol.Nodes
	}
	if e.producers == nil {
		e.producers = make([][]*check.Node, e.program.NumSymbols())
	}
	if e.producers[symbol.Index] == nil {
		e.producers[symbol.Index] = slices.SortedStableFunc(slices.Values(symbol.Nodes), func(a, b *check.Node) int {
			return cmp.Compare(outputBudget(e.largestAttempt(b)), outputBudget(e.largestAttempt(a)))
		})
	}
	return e.producers[symbol.Index]
}

// largestAttempt returns the node with the largest output budget among node and its fallbacks.
func (e *estimator) largestAttempt(node *check.Node) *check.Node {
	if node.Fallback == nil {
		return node
	}
	facts := &e.nodes[node.Index]
	if facts.largest == nil {
		facts.largest = node
		if later := e.largestAttempt(node.Fallback); outputBudget(later) > outputBudget(node) {
			facts.largest = later
		}
	}
	return facts.largest
}
