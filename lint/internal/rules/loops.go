package rules

import (
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/codes"
)

var foreachNotList = rule{codes.ForeachNotList, func(p *pass) {
	for _, step := range p.loops {
		name, sources := step.Decl.Loop.Field, step.Ref.Nodes()
		if !p.spend(len(sources)) {
			return
		}
		for _, source := range sources {
			if field := source.Decl.Fields.Find(name.Name); field.Type.Base().Kind != syntax.ListType {
				p.report(name.Span, "`%s.%s` has type `%s`, not a list, so the loop has no items", source.Name, name.Name, field.Type).
					WithRelated(source.File.At(field.Name.Span), "declared here")
				break
			}
		}
	}
}}

var foreachUnbounded = rule{codes.ForeachUnbounded, func(p *pass) {
	for _, step := range p.loops {
		if loop := step.Decl.Loop; loop.Max.Value == 0 {
			p.report(loop.Header, "the loop over `%s.%s` has no `max_iterations`, so its cost has no bound", step.Decl.Name.Name, loop.Field.Name).
				WithHelp("write `as %s, max_iterations: N`", loop.Binding.Name)
		}
	}
}}
