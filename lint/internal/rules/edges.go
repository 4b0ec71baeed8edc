package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/codes"
)

var edgeDropsReadField = rule{codes.EdgeDropsReadField, func(p *pass) {
	for _, edge := range p.Edges {
		if len(edge.Transforms) == 0 {
			continue
		}
		for read := range p.readsOf(edge.To, edge.From) {
			for _, field := range read.Decl.Fields {
				remover := p.remover(edge.Transforms, field.Name)
				if remover != nil && read.Symbol.Context == nil && edge.From.Decl.Fields.Find(field.Name) != nil {
					p.report(remover.Span, "`%s` reads `%s.%s`, but this `%s` removes it, so `%[1]s` runs without it", edge.To.Name, read.Decl.Name.Name, field.Name, remover.Kind).
						WithRelated(edge.To.File.At(field.Span), "read here").
						WithHelp("let `%s` through, or stop reading it", field.Name)
				}
			}
		}
	}
}}

// remover returns the first of some transforms that removes a field, or nil.
func (p *pass) remover(transforms []syntax.Transform, field string) *syntax.Transform {
	for i := range transforms {
		t := &transforms[i]
		if !p.spend(1 + len(t.Fields)) {
			break
		}
		if named := hasName(t.Fields, field); t.Kind == syntax.Select && !named || t.Kind == syntax.Drop && named {
			return t
		}
	}
	return nil
}

var edgeNoEffect = rule{codes.EdgeNoEffect, func(p *pass) {
	for _, edge := range p.Edges {
		switch from, to, transforms := edge.From, edge.To, edge.Transforms; {
		case len(transforms) == 0:
		case p.reads(to, from):
			p.checkNoOpTransforms(edge)
		case p.runsNothing(edge): // which has a rule of its own
		default:
			d := p.report(edge.Decl.From.To(edge.Decl.To.Span), "`%s` does not read the output of `%s`, so this edge's transforms apply to nothing", to.Name, from.Name).
				WithHelp("add `%s` to the reads of `%s`, or remove the edge", from.OutputName(), to.Name)
			if p.isWasted(from) {
				d.Message += fmt.Sprintf(", and each call of `%s` wastes %s tokens", from.Name, p.estimate.Call(from).Total())
			}
		}
	}
}}

var edgeRunsNothing = rule{codes.EdgeRunsNothing, func(p *pass) {
	for _, node := range p.Nodes {
		for _, edge := range p.flow.IdleEdges(node) {
			from, to := edge.From.Name, node.Name
			if !p.runsNothing(edge) {
				continue
			}
			d := p.report(edge.Decl.From.To(edge.Decl.To.Span), "`%s` never runs after `%s`: a direct edge runs nothing, and only trims what its target reads", to, from).
				WithHelp("make `%s` a later step of the graph, or the target of a routing edge from `%s`; or remove the edge", to, from)
			if p.flow.Starts(node) {
				d.WithHelp("remove the edge; to run `%s` again, make it a later step of the graph too, since routing cannot return to a node", to)
			}
		}
	}
}}

func (p *pass) runsNothing(edge *check.Edge) bool {
	idle := p.flow.IdleEdges(edge.To)
	return p.flow.Starts(edge.From) && p.spend(len(idle)) && slices.Contains(idle, edge) && !p.explainsOrder(edge)
}

// explainsOrder reports whether another rule has a finding that comes from an edge's target not running after its source.
func (p *pass) explainsOrder(edge *check.Edge) bool {
	return !p.spend(len(p.flow.Gaps)+len(p.Graphs)) ||
		slices.ContainsFunc(p.flow.Gaps, func(gap flow.Gap) bool {
			return gap.Reader == edge.To && gap.Producer == edge.From && gap.Cause.Certain()
		}) ||
		slices.ContainsFunc(p.Graphs, func(graph *check.Graph) bool {
			return p.flow.LacksOutput(graph) && slices.Contains(edge.To.Symbols[:], graph.Output)
		})
}

func (p *pass) checkNoOpTransforms(edge *check.Edge) {
	size := budget.Tokens(edge.From.Decl.Out.Value)
	for i := range edge.Transforms {
		transform, before := &edge.Transforms[i], size
		if size = budget.Transformed(size, edge.Transforms[i:i+1]); size == before || !p.spend(i) {
			continue
		}
		if why := p.whyNoOp(edge, i); why != "" && p.spend(0) {
			p.report(transform.Span, "`%s` %s, so it removes nothing, yet lowers the best case by %s tokens", transform.Kind, why, before-size).
				WithHelp("remove it, and the best case shows what `%s` is really given", edge.To.Name)
		}
	}
}

// whyNoOp says why a transform of an edge can remove nothing, or returns "".
func (p *pass) whyNoOp(edge *check.Edge, i int) string {
	transform, earlier := &edge.Transforms[i], edge.Transforms[:i]
	switch transform.Kind {
	case syntax.Select:
		if p.selectsAll(edge.From, earlier, transform) && !isChained(edge, transform) {
			return "keeps every field"
		}
	case syntax.Drop, syntax.Filter:
		if field := transform.Fields[0].Name; p.remover(earlier, field) != nil {
			return "names `" + field + "`, which is already gone"
		}
		if transform.Kind == syntax.Filter && slices.ContainsFunc(earlier, func(t syntax.Transform) bool { return t.String() == transform.String() }) {
			return "repeats an earlier one"
		}
	case syntax.Compact:
		// Filtering and truncating can leave something empty again.
		for _, t := range slices.Backward(earlier) {
			if t.Kind == syntax.Compact {
				return "repeats an earlier one"
			}
			if t.Kind == syntax.Filter || t.Kind == syntax.Truncate {
				break
			}
		}
	}
	return ""
}

func (p *pass) selectsAll(source *check.Node, earlier []syntax.Transform, selection *syntax.Transform) bool {
	for attempt := range flow.Attempts(source) {
		for field := range attempt.Decl.Fields.Names() {
			if !p.spend(1) || !hasName(selection.Fields, field) && p.remover(earlier, field) == nil {
				return false
			}
		}
	}
	return true
}

var edgeChainedSelect = rule{codes.EdgeChainedSelect, func(p *pass) {
	for _, edge := range p.Edges {
		if len(edge.Transforms) == len(edge.Decl.Transforms) {
			continue
		}
		for i := range edge.Transforms {
			if merged := &edge.Transforms[i]; isChained(edge, merged) {
				p.report(merged.Span, "upstream's runner applies these selects in turn, and so passes `%s` only what all of them name", edge.To.Name).
					WithHelp("write `%s`, which is what they mean here", merged).
					WithFix("join the selects", p.replacement(merged.Span, merged.String()))
			}
		}
	}
}}

// isChained reports whether one of an edge's transforms was written as several.
func isChained(edge *check.Edge, merged *syntax.Transform) bool {
	written := edge.Decl.Transforms
	i, _ := slices.BinarySearchFunc(written, merged.Start, func(t syntax.Transform, start int32) int { return cmp.Compare(t.Start, start) })
	return written[i].End != merged.End
}

var edgeInvalidFilter = rule{codes.EdgeInvalidFilter, func(p *pass) {
	for _, edge := range p.Edges {
		for i := range edge.Transforms {
			if transform := &edge.Transforms[i]; transform.Kind == syntax.Filter {
				p.checkFilter(edge.From, transform.Fields[0], transform.Where.Name)
			}
		}
	}
}}

func (p *pass) checkFilter(source *check.Node, name, tested syntax.Ident) {
	field := source.Decl.Fields.Find(name.Name)
	var d *diag.Diagnostic
	switch list := field.Type.Base(); {
	case list.Kind != syntax.ListType:
		d = p.report(name.Span, "`%s.%s` has type `%s`, not a list, so `filter` has no items to pick from", source.Name, name.Name, field.Type)
	case list.Elem == nil || list.Elem.Base().Kind == syntax.MapType || list.Elem.Base().Fields.Find(tested.Name) != nil:
		return
	default:
		d = p.report(tested.Span, "the items of `%s.%s` have no field `%s`, so `filter` cannot tell them apart", source.Name, name.Name, tested.Name).
			WithGuess(p.speller.Nearest(tested.Name, list.Elem.Base().Fields.Names()))
	}
	d.WithRelated(source.File.At(field.Name.Span), "declared here")
}
