// Package budget estimates what a program can spend, in tokens and in dollars.
//
// The only choice that a run makes is where to route, and routing never leaves the step that
// began it. So a graph's figure is a plain sum: for each node that a step starts, how often it
// starts (starts.go) times the cheapest or dearest chain from it (chain.go). Neither graph calls
// nor paths are enumerated.
package budget

import (
	"math"

	"github.com/graft-lang/graft-action/compiler/arena"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
)

// An Estimate holds the figures of one program.
type Estimate struct {
	Graphs []Graph // those that are Standalone, in source order
	// Diagnostics holds the budget warnings, or else the error of a program that is too large to
	// estimate, which then has no Graphs.
	Diagnostics diag.List

	program    *check.Program
	calls      []Call
	whatIfWork int
}

// Call returns the figures of one call of a node.
func (e *Estimate) Call(node *check.Node) *Call { return &e.calls[node.Index] }

// Dearest returns the chain that the worst case follows from a node that a step starts: that node,
// then each that it routes on to.
func (e *Estimate) Dearest(start *check.Node) []*check.Node {
	var nodes []*check.Node
	for link := e.Call(start).chain; link != nil; link = link.next[worstTokens] {
		nodes = append(nodes, link.node)
	}
	return nodes
}

// A Graph is the estimate of one graph.
type Graph struct {
	Graph             *check.Graph
	Best, Worst       Tokens
	BestUSD, WorstUSD Dollars
	UpperBound        bool    // routing was too dense to search, and no run may reach Worst
	Shares            []Share // every node that can run, in order of first use
}

// A Share is a node's part in a graph's worst case. Calls times the node's call, over all
// shares, is that worst case.
type Share struct {
	Node  *check.Node
	Calls Tokens // retries included; zero for a node that is only on cheaper branches
}

// Limits on one program, which graphs that call long chains of other graphs can reach.
const (
	maxWork   = 30_000_000
	maxShares = 1_000_000
)

type estimator struct {
	*Estimate
	prices Prices
	change Change
	nodes  []nodeFacts
	reach  *flow.Reach
	router router

	producers    [][]*check.Node // by symbol
	starts       [][]start       // by graph
	work, shares int
}

// nodeFacts is what the estimator remembers of one node.
type nodeFacts struct {
	largest  *check.Node
	alone    chain  // the node with no routing after it
	position int    // one more than its index in the starts being collected
	calls    Tokens // in the graph being estimated
	checked  bool   // against its input budget
}

// Of estimates a program, which must be Valid.
func Of(program *check.Program, prices Prices) *Estimate {
	e := newEstimator(program, prices, Change{})
	for _, graph := range program.Graphs {
		if !graph.Standalone() {
			continue
		}
		e.Graphs = append(e.Graphs, e.estimate(graph))
		if e.tooLarge() {
			e.Graphs, e.Diagnostics = nil, nil
			e.Diagnostics.Errorf(diag.InputLimit, program.At(graph.Decl.Name.Span), "the graphs of this file reach too many nodes to estimate").
				WithHelp("the limit is about %s nodes, counted once for each graph or call that reaches them; split the file", diag.Thousands(maxShares))
			break
		}
		e.checkBudget(&e.Graphs[len(e.Graphs)-1])
	}
	return e.Estimate
}

func newEstimator(program *check.Program, prices Prices, change Change) *estimator {
	memory := program.Arena
	e := arena.New(memory, estimator{
		Estimate: &Estimate{program: program, calls: arena.Make[Call](memory, len(program.Nodes))},
		prices:   prices,
		change:   change,
		nodes:    arena.Make[nodeFacts](memory, len(program.Nodes)),
		reach:    flow.NewReach(program),
		starts:   arena.Make[[]start](memory, len(program.Graphs)),
	})
	e.sizeCalls()
	return e
}

func (e *estimator) tooLarge() bool { return e.work > maxWork || e.shares > maxShares }

func (e *estimator) estimate(graph *check.Graph) Graph {
	g, root := Graph{Graph: graph}, flow.Root(graph)
	for _, start := range e.startsOf(graph) {
		if e.tooLarge() {
			return g
		}
		node := root.Node(start.ref)
		e.reach.Start(node)
		call := e.Call(node)
		call.chain = e.chainFrom(node)
		e.add(&g, call.chain, start)
	}
	g.Shares = arena.Make[Share](e.program.Arena, len(e.reach.Nodes))
	for i, node := range e.reach.Nodes {
		facts := &e.nodes[node.Index]
		g.Shares[i] = Share{node, facts.calls}
		g.Worst = g.Worst.Plus(e.Call(node).Total().Times(facts.calls))
		facts.calls = 0
		if !facts.checked && e.change == (Change{}) {
			facts.checked = true
			e.checkInput(node)
		}
		if node.Route != nil {
			e.work += len(node.Route.Branches)
		}
	}
	e.shares += len(g.Shares)
	e.reach.Reset()
	if !g.Best.Bounded() {
		g.BestUSD += Dollars(math.Inf(1))
	}
	if !g.Worst.Bounded() {
		g.WorstUSD += Dollars(math.Inf(1))
	}
	return g
}

// add counts the chains from one start, pushing its counts down the winning branches.
func (e *estimator) add(g *Graph, first *chain, s start) {
	for link := first; link != nil; link = link.next[bestTokens] {
		g.Best = g.Best.Plus(e.Call(link.node).Total().Times(s.least))
	}
	for link := first; link != nil; link = link.next[worstTokens] {
		for attempt := range flow.Attempts(link.node) {
			facts := &e.nodes[attempt.Index]
			facts.calls = facts.calls.Plus(e.tries(attempt).Times(s.most))
			e.work++
		}
	}
	g.BestUSD += Dollars(float64(s.least) * first.total[bestDollars])
	g.WorstUSD += Dollars(float64(s.most) * first.total[worstDollars])
	g.UpperBound = g.UpperBound || first.repeats(worstTokens) || first.repeats(worstDollars)
	e.checkDepth(first)
}

func (e *estimator) checkBudget(g *Graph) {
	decl := g.Graph.Decl
	limit := Tokens(decl.Budget.Value)
	if !decl.HasHeader || g.Worst <= limit {
		return
	}
	at := e.program.At(decl.Budget.Span)
	if !g.Worst.Bounded() {
		e.Diagnostics.Warnf(diag.BudgetExceeded, at, "graph `%s` has an unbounded worst case, and a budget of %s tokens", g.Graph.Name, limit)
		return
	}
	e.Diagnostics.Warnf(diag.BudgetExceeded, at, "graph `%s` can spend %s tokens, %s over its budget of %s", g.Graph.Name, g.Worst, g.Worst-limit, limit)
}

func (e *estimator) checkInput(node *check.Node) {
	call, limit := e.Call(node), Tokens(node.Decl.In.Value)
	if call.In <= limit {
		return
	}
	declared := node.File.At(node.Decl.In.Span)
	d := e.Diagnostics.Warnf(diag.BudgetNodeExceeded, declared, "node `%s` reads %s tokens, more than its input budget of %s", node.Name, call.In, limit)
	if node.Imported() {
		d.Place = node.Local
		d.WithRelated(declared, "its budget is declared here")
	}
	largest := 0
	for i, read := range call.Reads {
		if read.Tokens > call.Reads[largest].Tokens {
			largest = i
		}
	}
	d.WithHelp("its largest read is `%s`, at %s tokens", node.Reads[largest].Decl.Name.Name, call.Reads[largest].Tokens)
}
