package budget

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Call is a node's call, with its retries.
type Call struct {
	Node    *check.Node
	Tries   Tokens // at most
	In, Out Tokens // of one try
	Cost    Dollars
	Sources []Source // they add up to In
}

// Total returns the tokens of one try.
func (c *Call) Total() Tokens { return c.In.Plus(c.Out) }

// Amount returns what all tries together count in a metric.
func (c *Call) Amount(m Metric) float64 {
	return Product(times(1, c.Tries.Float())[m], Amounts{c.Total().Float(), c.Total().Float(), float64(c.Cost), float64(c.Cost)}[m])
}

// A Source is something that a call reads, with all of its reads by one name. Its size follows from
// its fields alone, so a copy with some of them changed says what that edit would do.
type Source struct {
	Reads []check.Read
	Supply
}

// A Supply is the context, memory or output that makes a read largest.
type Supply struct {
	Store    *check.Store
	Producer *check.Node
	// Largest is the node, among Producer and its fallbacks, with the largest output budget.
	Largest    *check.Node
	Whole      Tokens      // the declared size of Store or Largest
	Edge       *check.Edge // from Producer to the reader, if there is one
	Transforms []syntax.Transform
}

// Size returns the tokens that a source adds to one try.
func (s *Source) Size() (total Tokens) {
	arriving := Transformed(s.Whole, s.Transforms)
	for _, read := range s.Reads {
		total = total.Plus(narrowedTo(arriving, read.Decl))
	}
	return total
}

// Transformed returns the size of an output after an edge's transforms.
func Transformed(size Tokens, transforms []syntax.Transform) Tokens {
	for i := range transforms {
		switch transform := &transforms[i]; transform.Kind {
		case syntax.Select:
			size = narrowed(size, len(transform.Fields))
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

func narrowedTo(size Tokens, read *syntax.Read) Tokens {
	return narrowed(size, len(check.Distinct(read.Fields)))
}

// narrowed returns the size of a value of which some fields are taken; of none, the whole.
func narrowed(size Tokens, fields int) Tokens {
	if fields == 0 {
		return size
	}
	return scaled(min(0.3*float64(fields), 1), size)
}

// scaled rounds as upstream does: three fields of 1,000 tokens are 899.
func scaled(factor float64, size Tokens) Tokens { return Tokens(float64(size) * factor) }

// symbolFacts is what the estimator remembers of one name.
type symbolFacts struct {
	producers []*check.Node // the largest first
	reader    *Call         // the latest to read it
	source    int           // its index in that call's sources
}

func (e *estimator) sizeCall(call *Call, node *check.Node) {
	*call = Call{Node: node, Tries: e.tries(node), Out: outputBudget(node), Sources: make([]Source, 0, len(node.Reads))}
	for i, read := range node.Reads {
		if read.Symbol == nil {
			continue
		}
		if facts := &e.symbols[read.Symbol.Index]; facts.reader == call {
			source := &call.Sources[facts.source]
			source.Reads = append(source.Reads, read)
		} else {
			facts.reader, facts.source = call, len(call.Sources)
			call.Sources = append(call.Sources, Source{node.Reads[i : i+1 : i+1], e.supply(node, read.Symbol)})
		}
	}
	for i := range call.Sources {
		call.In = call.In.Plus(call.Sources[i].Size())
	}
	call.Cost = e.prices.Cost(node.Decl.Model.Name, call.In, call.Out)
}

func outputBudget(node *check.Node) Tokens { return Tokens(node.Decl.Out.Value) }

// supply returns the largest of the things that a name can stand for.
func (e *estimator) supply(reader *check.Node, symbol *check.Symbol) (found Supply) {
	most := Tokens(-1)
	if store := cmp.Or(symbol.Context, symbol.Memory); store != nil {
		most = Tokens(store.Decl.MaxTokens.Value)
		found = Supply{Store: store, Whole: most}
	}
	for _, producer := range e.largestFirst(symbol) {
		largest := e.largestAttempt(producer)
		s := Supply{Producer: producer, Largest: largest, Whole: outputBudget(largest)}
		if s.Whole <= most {
			break // transforms never enlarge
		}
		if s.Edge = e.edge(producer, reader); s.Edge != nil {
			s.Transforms = s.Edge.Transforms
		}
		if size := Transformed(s.Whole, s.Transforms); size > most {
			found, most = s, size
		}
	}
	return found
}

// largestFirst orders a symbol's nodes once, so that a read need not look at each of them.
func (e *estimator) largestFirst(symbol *check.Symbol) []*check.Node {
	if len(symbol.Nodes) < 2 {
		return symbol.Nodes
	}
	facts := &e.symbols[symbol.Index]
	if facts.producers == nil {
		facts.producers = slices.SortedStableFunc(slices.Values(symbol.Nodes), func(a, b *check.Node) int {
			return cmp.Compare(outputBudget(e.largestAttempt(b)), outputBudget(e.largestAttempt(a)))
		})
	}
	return facts.producers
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
