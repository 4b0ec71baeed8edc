package lint

import (
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/internal/advice"
	"github.com/graft-lang/graft-action/lint/result"
)

// graphsOf copies the figures of a program's listed graphs. It clones names, since a substring would
// keep the file's whole text in memory.
func graphsOf(p *check.Program, estimate *budget.Estimate, withNodes bool) []result.Graph {
	graphs := make([]result.Graph, len(estimate.Graphs))
	called := make([]bool, len(p.Graphs))
	for i := range estimate.Graphs {
		markCallees(estimate.Graphs[i].Graph, called)
	}
	line, counted := 1, int32(0)
	for i := range estimate.Graphs {
		g := &estimate.Graphs[i]
		decl := g.Graph.Decl
		line, counted = line+p.File.Source.LinesIn(diag.Span{Start: counted, End: decl.Name.Start}), decl.Name.Start
		graphs[i] = result.Graph{
			File: p.File.Source.Name, Name: strings.Clone(g.Graph.Name), Line: line,
			Figures: result.Figures{
				HasBudget: decl.HasHeader, Budget: budget.Tokens(decl.Budget.Value),
				Best: g.Best, Worst: g.Worst, BestUSD: g.BestUSD, WorstUSD: g.WorstUSD, UpperBound: g.UpperBound, Tools: g.Tools,
				Priced: pricedPart(estimate, g),
			},
			Called: called[g.Graph.Index],
		}
		if withNodes {
			graphs[i].Nodes = nodesOf(estimate, g)
		}
	}
	return graphs
}

func pricedPart(estimate *budget.Estimate, g *budget.Graph) (priced result.Priced) {
	if !g.WorstUSD.Unknown() && !g.BestUSD.Unknown() {
		return result.Priced{Best: g.BestUSD, Worst: g.WorstUSD}
	}
	for _, share := range g.Shares {
		if estimate.LargestTry(share.Node).Cost.Unknown() {
			priced.Missing++
		}
	}
	return priced
}

// addAdvice gives advice to those of a program's graphs that are over their budgets.
func addAdvice(graphs []result.Graph, p *check.Program, estimate *budget.Estimate) {
	var counter budget.Counter
	for i := range graphs {
		if !graphs[i].OverBudget() {
			continue
		}
		for _, a := range advice.For(p, estimate, &estimate.Graphs[i], &counter) {
			graphs[i].Advice = append(graphs[i].Advice, result.Advice{Place: result.PlaceOf(a.Place), Message: a.Message, Saving: a.Saving})
		}
	}
}

func markCallees(g *check.Graph, called []bool) {
	for _, call := range g.Calls {
		if !called[call.Callee.Index] {
			called[call.Callee.Index] = true
			markCallees(call.Callee, called)
		}
	}
}

func nodesOf(estimate *budget.Estimate, g *budget.Graph) []result.Node {
	nodes := make([]result.Node, len(g.Shares))
	for i, share := range g.Shares {
		call := estimate.Call(share.Node)
		nodes[i] = result.Node{
			Name: strings.Clone(share.Node.Name), Model: strings.Clone(share.Node.Decl.Model.Name),
			In: call.WorstIn, Out: call.Out, Calls: share.Calls, Worst: share.Worst,
		}
		if share.Calls > 0 && share.Worst.Bounded() {
			nodes[i].In = (share.Worst+share.Calls-1)/share.Calls - call.Out
		}
	}
	return nodes
}
