package rules

import (
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/lint/codes"
)

var outputTooSmall = rule{codes.OutputTooSmall, func(p *pass) {
	for i := range p.File.Nodes {
		if node := &p.File.Nodes[i]; !prompt.HasRoom(node) {
			p.report(node.Out.Span, "no answer of `%s` fits its output budget of %s: the emptiest takes %s",
				node.Name.Name, diag.Thousands(node.Out.Value), diag.Plural(prompt.LeastTokens(&node.Fields), "token")).
				WithHelp("raise the budget, with room for the values too")
		}
	}
}}
