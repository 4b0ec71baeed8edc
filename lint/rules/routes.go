package rules

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
)

var routeUnknownField = Rule{Entry{
	Code: "ROUTE_UNKNOWN_FIELD", Severity: diag.Warning,
	Summary: "A `when` names neither a field of the source's output nor a variable in scope.",
	Why:     "It tests a missing value, so the branch is taken always or never, whatever the node answers.",
	Example: task + writer + editor + `
-edge Writer -> { when rating < 0.5 -> Editor  else -> done }
+edge Writer -> { when score < 0.5 -> Editor  else -> done }`,
}, func(p *pass) {
	for _, node := range p.Nodes {
		if node.Route == nil {
			continue
		}
		var reported map[string]bool
		for _, branch := range node.Route.Branches {
			if !testsNothing(branch) {
				continue
			}
			name := branch.Decl.When.Name
			if reported[name.Name] || p.mayHave(node, name.Name) || !p.trace.Starts(node) && p.declaresVariable(name.Name) {
				continue
			}
			if reported == nil {
				reported = map[string]bool{}
			}
			reported[name.Name] = true
			p.report(name.Span, "`%s` is neither a field of `%s` nor a variable in scope, so this condition ignores what `%[2]s` answers", name.Name, node.Name).
				WithRelated(node.File.At(node.Decl.Fields.Span), "its fields are declared here").
				WithGuess(p.speller.Nearest(name.Name, node.Decl.Fields.Names()))
		}
	}
}}

func testsNothing(branch check.Branch) bool {
	return branch.Decl.When != nil && branch.Field == nil && len(branch.Vars) == 0
}

// declaresVariable reports whether any graph has a variable of that name. Out of work, it says yes.
func (p *pass) declaresVariable(name string) bool {
	for _, graph := range p.Graphs {
		if !p.spend(1+len(graph.Params)) || slices.ContainsFunc(graph.Params, func(v *check.Var) bool { return v.Name.Name == name }) {
			return true
		}
		for step := range check.Walk(graph.Steps) {
			if !p.spend(1) || step.Var != nil && step.Var.Name.Name == name {
				return true
			}
		}
	}
	return false
}
