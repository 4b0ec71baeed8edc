package rules

import (
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

var foreachNotList = Rule{Entry{
	Code: "FOREACH_NOT_LIST", Severity: diag.Warning,
	Summary: "A `foreach` goes over something other than a list.",
	Why:     "There are no items to give the body, which shows only at run time, after the source has been paid for.",
	Example: task + planner + worker + toWork + `
  Planner
-  -> foreach(Planner.output.title as step, max_iterations: 5) { Worker }
+  -> foreach(Planner.output.steps as step, max_iterations: 5) { Worker }
  -> done
}`,
}, func(p *pass) {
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

var foreachUnbounded = Rule{Entry{
	Code: "FOREACH_UNBOUNDED", Severity: diag.Warning,
	Summary: "A loop has no `max_iterations`.",
	Why:     "A model decides how long the list is, so the graph has no worst case and no budget can hold.",
	Example: task + planner + worker + toWork + `
  Planner
-  -> foreach(Planner.output.steps as step) { Worker }
+  -> foreach(Planner.output.steps as step, max_iterations: 5) { Worker }
  -> done
}`,
}, func(p *pass) {
	for _, step := range p.loops {
		if loop := step.Decl.Loop; loop.Max.Value == 0 {
			p.report(loop.Header, "the loop over `%s.%s` has no `max_iterations`, so its cost has no bound", step.Decl.Name.Name, loop.Field.Name).
				WithHelp("write `as %s, max_iterations: N`", loop.Binding.Name)
		}
	}
}}
