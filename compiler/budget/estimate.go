// Package budget estimates what a program can spend, in tokens and in dollars.
//
// Each graph gets a cost tree (tree.go) of its steps (steps.go), the routing chains that those start
// (chain.go), and the calls in them with what they read (call.go). A figure is the tree's total
// in one metric (metric.go). Neither graph calls nor paths are enumerated.
package budget

import (
	"math"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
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

// A Graph is the estimate of one graph.
type Graph struct {
	Graph             *check.Graph
	Tree              *Term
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
	stepWork  = 30
	maxShares = 1_000_000
)

type estimator struct {
	*Estimate
	prices  Prices
	change  Change
	nodes   []nodeFacts
	symbols []symbolFacts
	graphs  map[flow.FrameKey]*Term
	router  router
	batch   []Term

	reach   *flow.Reach
	counter Counter

	terms, work, shares int
}

// nodeFacts is what the estimator remembers of one node.
type nodeFacts struct {
	largest *check.Node
	link    *Term
	calls   float64 // in the graph being estimated
	checked bool    // against its input budget
}

// Of estimates a program, which must be Valid.
func Of(program *check.Program, prices Prices) *Estimate {
	e := newEstimator(program, prices, Change{})
	e.reach = flow.NewReach(program)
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
	e := &estimator{
		Estimate: &Estimate{program: program, calls: make([]Call, len(program.Nodes))},
		prices:   prices,
		change:   change,
		nodes:    make([]nodeFacts, len(program.Nodes)),
		symbols:  make([]symbolFacts, program.NumSymbols()),
	}
	if len(program.Graphs) > 1 {
		e.graphs = map[flow.FrameKey]*Term{}
	}
	for _, node := range program.Nodes {
		e.sizeCall(e.Call(node), node)
	}
	return e
}

func (e *estimator) tooLarge() bool { return e.work > maxWork || e.shares > maxShares }

func (e *estimator) estimate(graph *check.Graph) Graph {
	tree := e.graph(flow.Root(graph))
	g := Graph{Graph: graph, Tree: tree}
	g.Best, g.BestUSD = tree.figure(Best, BestUSD)
	g.Worst, g.WorstUSD = tree.figure(Worst, WorstUSD)
	e.visitChains(&g, tree, map[*Term]bool{})
	for use := range e.counter.Uses(tree, Worst) {
		if e.work += 1 + len(use.Parts); use.Call != nil {
			e.nodes[use.Call.Node.Index].calls += use.Times * use.Call.Tries.Float()
		}
	}
	g.Shares = make([]Share, len(e.reach.Nodes))
	for i, node := range e.reach.Nodes {
		facts := &e.nodes[node.Index]
		g.Shares[i], facts.calls = Share{node, TokensOf(facts.calls)}, 0
		if !facts.checked {
			facts.checked = true
			e.checkInput(node)
		}
		if node.Route != nil {
			e.work += len(node.Route.Branches)
		}
	}
	e.shares += len(g.Shares)
	e.reach.Reset()
	return g
}

// figure returns a total in tokens and in dollars. Unbounded tokens cost unbounded dollars.
func (t *Term) figure(tokens, dollars Metric) (Tokens, Dollars) {
	total := TokensOf(t.Total[tokens])
	if !total.Bounded() {
		return total, Dollars(t.Total[dollars] + math.Inf(1))
	}
	return total, Dollars(t.Total[dollars])
}

// visitChains goes through the chains that a flow starts, in order of first use.
func (e *estimator) visitChains(g *Graph, steps *Term, seen map[*Term]bool) {
	for i := range steps.Parts {
		switch t := steps.Parts[i].Term; {
		case t.Call != nil:
			e.reach.Start(t.Call.Node)
			e.checkDepth(t)
			g.UpperBound = g.UpperBound || t.repeats(Worst) || t.repeats(WorstUSD)
		case !seen[t]:
			seen[t] = true
			e.visitChains(g, t, seen)
		}
	}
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
	var largest *syntax.Read
	most := Tokens(-1)
	for _, source := range call.Sources {
		arriving := Transformed(source.Whole, source.Transforms)
		for _, read := range source.Reads {
			if size := narrowedTo(arriving, read.Decl); size > most || size == most && read.Decl.Start < largest.Start {
				largest, most = read.Decl, size
			}
		}
	}
	d.WithHelp("its largest read is `%s`, at %s tokens", largest.Name.Name, most)
}
