// Package budget estimates what a program can spend, in tokens and in dollars.
//
// Each graph gets a cost tree (tree.go) of its steps (steps.go, loops.go), the routing chains that those
// start (chain.go), and the calls in them (call.go) with what they read (source.go). A figure is the
// tree's total in one metric (metric.go). Neither graph calls nor paths are enumerated.
//
// The best case is an estimate. The worst case is a ceiling: nothing lowers it that a run does not enforce.
// The mean run (expected.go) takes its counts and sizes from real runs (usage.go).
package budget

import (
	"math"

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
	loops      *flow.Loops
	whatIfWork int
	memory     *storage
}

// Program returns the program that was estimated.
func (e *Estimate) Program() *check.Program { return e.program }

// Loops says which outputs the program's loops collect. Runs can share it, and so need not work that out again.
func (e *Estimate) Loops() *flow.Loops { return e.loops }

// Call returns the call of a node where no loop affects it.
func (e *Estimate) Call(node *check.Node) *Call { return &e.memory.calls[node.Index] }

// A Try is the worst case of one request to a model.
type Try struct {
	In, Out Tokens
	Cost    Dollars
}

// LargestTry returns the largest try of a node anywhere in the program, with its loop items and a retry's note.
func (e *Estimate) LargestTry(node *check.Node) Try { return e.memory.largestTries[node.Index] }

// A Graph is the estimate of one graph.
type Graph struct {
	Graph             *check.Graph
	Tree              *Term
	Best, Worst       Tokens
	BestUSD, WorstUSD Dollars
	UpperBound        bool    // routing was too dense to search, and no run may reach Worst
	Tools             bool    // a node can use tools, whose spending is not in Worst
	Shares            []Share // every node that can run, in order of first use
}

// A Share is a node's part in a graph's worst case.
type Share struct {
	Node  *check.Node
	Calls Tokens // retries included; zero for a node that is only on cheaper branches
	Worst Tokens
}

// Limits on one program, which graphs that call long chains of other graphs can reach.
const (
	maxWork   = 30_000_000
	stepWork  = 30
	maxShares = 1_000_000
	// A called graph has a tree for each site and set of Node arguments. A file may have this many,
	// and one more for each few bytes of it.
	maxVariants = 10_000
)

type estimator struct {
	*Estimate
	*storage
	scratch
	prices Prices
	change *Change // nil unless this is a what-if
	// everyBranch adds a part to each link for each branch that leads on, whether or not it wins.
	everyBranch bool

	// What is known so far, besides what is in scratch.
	iterated   map[iterated]*iterated
	memories   map[*check.Store]*Saved
	fieldReads map[fieldKey]Tokens
	rankings   map[fieldKey]*ranking
	mentioned  map[*check.Node]int
	inputSteps map[*check.Step]bool
	router     router
	longPriced bool // some call in a loop has the price of a long prompt

	spare batches

	terms, work, shares int
}

// nodeFacts is what the estimator remembers of one node.
type nodeFacts struct {
	largest      *check.Node
	fields       int // with those of its fallbacks
	link         *Term
	calls, worst float64 // in the graph being estimated
	checked      bool    // against its input budget
	used         bool    // it is in scratch.used
}

func (e *estimator) facts(node *check.Node) *nodeFacts {
	facts := &e.nodes[node.Index]
	if !facts.used {
		facts.used, e.used = true, append(e.used, node.Index)
	}
	return facts
}

// Of estimates a Valid program, given the loops of its flow analysis.
func Of(program *check.Program, loops *flow.Loops, prices Prices) *Estimate {
	e := newEstimator(program, loops, prices, nil)
	defer e.finish()
	for _, node := range program.Nodes {
		e.Call(node).Prompt = promptOf(node)
		e.sizeCall(e.Call(node), node)
	}
	for _, graph := range program.Graphs {
		if !graph.Standalone() {
			continue
		}
		e.Graphs = append(e.Graphs, e.estimate(graph))
		if e.tooLarge() {
			e.Graphs, e.Diagnostics = nil, nil
			e.Diagnostics.Errorf(diag.InputLimit, program.At(graph.Decl.Name.Span), "the graphs of this file reach too many nodes to estimate").
				WithHelp("the limits are about %s nodes, counted once for each graph that reaches them, and %s calls that differ in their nodes or the loops around them; split the file",
					diag.Thousands(maxShares), diag.Thousands(maxVariants))
			break
		}
		e.checkBudget(&e.Graphs[len(e.Graphs)-1])
	}
	return e.Estimate
}

func (e *estimator) tooLarge() bool {
	return e.work > maxWork || e.shares > maxShares || len(e.graphs) > maxVariants+len(e.program.File.Source.Text)/32
}

func (e *estimator) estimate(graph *check.Graph) Graph {
	tree := e.root(graph)
	g := Graph{Graph: graph, Tree: tree}
	g.Best, g.BestUSD = tree.figure(Best, BestUSD)
	g.Worst, g.WorstUSD = tree.figure(Worst, WorstUSD)
	e.visitChains(&g, tree, map[*Term]bool{})
	for use := range e.counter.Uses(tree, Worst) {
		if e.work += 1 + len(use.Parts); use.Call != nil {
			facts := e.facts(use.Call.Node)
			if facts.worst += Product(use.Times, use.Call.Amount(use.Metric)); use.Metric == Worst {
				facts.calls += use.Times * use.Call.Tries.Float()
			}
		}
	}
	g.Shares = take(&e.spare.shares, len(e.reach.Nodes))
	for i, node := range e.reach.Nodes {
		facts := e.facts(node)
		g.Shares[i], facts.calls, facts.worst = Share{node, TokensOf(facts.calls), TokensOf(facts.worst)}, 0, 0
		g.Tools = g.Tools || len(node.Decl.Tools) > 0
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
			g.UpperBound = g.UpperBound || t.repeats(Worst) || t.repeats(WorstUSD) || t.repeats(Calls)
		case !seen[t]:
			seen[t] = true
			e.visitChains(g, t, seen)
		}
	}
}
