package budget

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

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
	if call.Prompt.Instructions > most {
		d.WithHelp("its instructions take %s tokens", call.Prompt.Instructions)
		return
	}
	d.WithHelp("its largest read is `%s`, at %s tokens", largest.Name.Name, most)
}
