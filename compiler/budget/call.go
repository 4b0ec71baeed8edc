package budget

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/prompt"
)

// A Call is a node's call at one place in a flow, with its retries.
type Call struct {
	Node    *check.Node
	Tries   Tokens // at most
	Out     Tokens
	Prompt  Prompt
	Sources []Source
	Input   Tokens // the input of a graph with no header, if this call gets it

	// In and WorstIn are the input of a first try, in each case. A loop counts its items itself.
	In, WorstIn Tokens

	bestPrice, worstPrice rate
}

// A Prompt is the text around the data of a call.
type Prompt struct {
	Instructions Tokens // from /// comments; the only part that the best case counts
	Schema       Tokens
	Rest         Tokens // the node's role, its memories, and what Claude Code adds
}

// RetryNote is the most that a retry adds to a call.
const RetryNote = Tokens(prompt.RetryBytes / prompt.BytesPerToken)

func tokensIn[N int | int64](bytes N) Tokens {
	return TokensOf(float64((bytes + prompt.BytesPerToken - 1) / prompt.BytesPerToken))
}

func promptOf(node *check.Node) Prompt {
	size := prompt.Measure(node)
	return Prompt{tokensIn(size.Instructions), tokensIn(size.Schema), tokensIn(size.Bytes-size.Instructions-size.Schema) + prompt.Allowance}
}

// Total returns the tokens of a try in the best case.
func (c *Call) Total() Tokens { return c.In.Plus(c.Out) }

// Amount returns what all tries together count in a metric.
func (c *Call) Amount(m Metric) float64 {
	tries, out := c.Tries.Float(), c.Out.Float()
	switch m {
	case Best:
		return c.In.Float() + out
	case BestUSD:
		return c.bestPrice.cost(c.In.Float(), out)
	case Calls:
		return tries
	case CallsUSD:
		return c.worstPrice.cost(tries, 0)
	}
	in := Product(tries, c.WorstIn.Float()) + Product(tries-1, RetryNote.Float())
	if m == WorstUSD {
		return c.worstPrice.cost(in, Product(tries, out))
	}
	return in + Product(tries, out)
}

// sizeCall fills in the call of a node where no loop affects it. Its Prompt is set already.
func (e *estimator) sizeCall(call *Call, node *check.Node) {
	edited := e.change.node(node)
	call.Node, call.Tries, call.Out = node, Tokens(edited.Decl.Failure.Retries.Value).Plus(1), outputBudget(node)
	call.Sources = e.sources(call, edited.Reads)
	e.addUp(call, site{})
}

func outputBudget(node *check.Node) Tokens { return Tokens(node.Decl.Out.Value) }

func (e *estimator) addUp(call *Call, at site) {
	call.In = call.Prompt.Instructions
	call.WorstIn = call.In.Plus(call.Prompt.Schema).Plus(call.Prompt.Rest).Plus(call.Input)
	for i := range call.Sources {
		source := &call.Sources[i]
		call.In, call.WorstIn = call.In.Plus(source.best), call.WorstIn.Plus(source.worst)
	}
	largest := call.WorstIn.Plus(at.items)
	if call.Tries > 1 {
		largest = largest.Plus(RetryNote)
	}
	price := e.prices.of(call.Node.Decl.Model.Name)
	call.bestPrice, call.worstPrice = price.at(call.In), price.upTo(largest)
	e.longPriced = e.longPriced || at.items > 0 && !call.worstPrice.same(price.at(0))
	if i := call.Node.Index; !e.everyBranch && largest > e.largestTries[i].In {
		e.largestTries[i] = Try{largest, call.Out, Dollars(call.worstPrice.cost(largest.Float(), call.Out.Float()))}
	}
}

// callAt returns the call of a node at a site.
func (e *estimator) callAt(at site, node *check.Node) *Call {
	plain := e.Call(node)
	if at == (site{}) {
		return plain
	}
	call, copied := *plain, false
	call.Input = at.input
	for i := range plain.Sources {
		if e.work += len(plain.Sources[i].Reads); at.affects(&plain.Sources[i]) {
			if !copied {
				call.Sources, copied = slices.Clone(plain.Sources), true
			}
			e.sizeSource(&call.Sources[i], node, at)
		}
	}
	if e.addUp(&call, at); !copied && call.Input == 0 && call.worstPrice.same(plain.worstPrice) {
		return plain
	}
	own := call
	return &own
}
