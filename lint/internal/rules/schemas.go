package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/codes"
)

var fallbackSchemaMismatch = rule{codes.FallbackSchemaMismatch, func(p *pass) {
	for _, node := range p.Nodes {
		for fallback := range flow.Attempts(node.Fallback) {
			if !p.outputUsed(node) || !p.spend(1+len(node.Decl.Fields.List)) || p.checkFallback(node, fallback) {
				break
			}
		}
	}
}}

// checkFallback reports the first used field of node that the fallback lacks, or gives another type.
func (p *pass) checkFallback(node, fallback *check.Node) (reported bool) {
	for i := range node.Decl.Fields.List {
		field := &node.Decl.Fields.List[i]
		name := field.Name.Name
		other := fallback.Decl.Fields.Find(name)
		if other == nil && field.Type.Kind == syntax.OptionalType || other != nil && p.fits(other.Type, field.Type) {
			continue
		}
		user, at := p.userOf(node, fallback, name)
		if user == "" {
			continue
		}
		fault := fmt.Sprintf("does not produce `%s`", name)
		if other != nil {
			fault = fmt.Sprintf("produces `%s` as `%s`, not `%s`", name, other.Type, field.Type)
		}
		p.reportIn(node, node.Decl.Failure.Fallback.Span, "fallback `%s` %s, which %s takes from `%s`", fallback.Name, fault, user, node.Name).
			WithRelated(at, "taken here").
			WithHelp("when `%s` fails, the output of `%s` stands in for its own; give that `%s: %s`", node.Name, fallback.Name, name, field.Type)
		return true
	}
	return false
}

// userOf describes something that uses a field of a node's output, or returns "".
func (p *pass) userOf(node, fallback *check.Node, field string) (string, diag.Place) {
	if !p.spend(len(p.Nodes)) {
		return "", diag.Place{}
	}
	for _, reader := range p.Nodes {
		// Among imported nodes alone, the mistake is their library's.
		if reader == node || reader == fallback || reader.Imported() && node.Imported() && fallback.Imported() {
			continue
		}
		for read := range p.readsOf(reader, node) {
			edge := p.Edge(node, reader)
			if p.spend(len(read.Decl.Fields)) && read.Decl.Takes(field) && (edge == nil || p.remover(edge.Transforms, field) == nil) && p.spend(0) {
				return "`" + reader.Name + "`", reader.File.At(read.Decl.Span)
			}
		}
	}
	if node.Route != nil && p.spend(len(node.Route.Branches)) {
		for _, branch := range node.Route.Branches {
			if branch.Field != nil && branch.Field.Name.Name == field {
				return "the routing edge", p.At(branch.Decl.When.Name.Span)
			}
		}
	}
	for _, graph := range p.Graphs {
		if p.spend(1) && !graph.Called && slices.Contains(node.Symbols[:], graph.Output) && !slices.Contains(fallback.Symbols[:], graph.Output) {
			return "the result of `" + graph.Name + "`", p.At(graph.Decl.Output.Span)
		}
	}
	for _, step := range p.loops {
		sources, iterated := step.Ref.Nodes(), step.Decl.Loop.Field
		if p.spend(len(sources)) && iterated.Name == field && slices.Contains(sources, node) {
			return "a loop", p.At(iterated.Span)
		}
	}
	for _, step := range p.exprs {
		for _, use := range step.Uses {
			if path := use.Expr.Path; p.spend(1) && use.Node == node && len(path) > 1 && path[1].Name == field {
				return "an expression", p.At(use.Expr.Span)
			}
		}
	}
	return "", diag.Place{}
}

// fits reports whether values of one type can stand for those of another. It overlooks nulls,
// ranges and lengths, which depend on the value at hand.
func (p *pass) fits(have, want *syntax.Type) bool {
	if have == want || have == nil || want == nil || !p.spend(1) {
		return true
	}
	have, want = have.Base(), want.Base()
	switch want.Kind {
	case syntax.IntType, syntax.BoolType:
		return have.Kind == want.Kind
	case syntax.FloatType:
		return have.IsNumber()
	case syntax.ListType:
		return have.Kind == syntax.ListType && p.fits(have.Elem, want.Elem)
	case syntax.MapType:
		return have.Kind == syntax.StructType || have.Kind == syntax.MapType && p.fits(have.Elem, want.Elem)
	case syntax.EnumType:
		return have.Kind == syntax.EnumType && !slices.ContainsFunc(have.Values, func(value syntax.Ident) bool {
			return p.spend(len(want.Values)) && !hasName(want.Values, value.Name)
		})
	case syntax.StructType:
		return have.Kind == syntax.MapType || have.Kind == syntax.StructType && !slices.ContainsFunc(want.Fields.List, func(field syntax.Field) bool {
			if other := have.Fields.Find(field.Name.Name); other != nil {
				return !p.fits(other.Type, field.Type)
			}
			return p.spend(1) && field.Type.Kind != syntax.OptionalType
		})
	}
	return have.IsString() || have.Kind == syntax.EnumType
}

var exprUnknownField = rule{codes.ExprUnknownField, func(p *pass) {
	for _, step := range p.exprs {
		for _, use := range step.Uses {
			nodes, path := check.NodeRef{Node: use.Node, Param: use.Var}.Nodes(), use.Expr.Path
			// A Node parameter may be asked for a field that only some of its nodes have.
			someHave := len(nodes) > 1 && len(path) > 1 && slices.ContainsFunc(nodes, func(n *check.Node) bool { return p.mayHave(n, path[1].Name) })
			if len(nodes) > 0 && !someHave {
				p.checkPath(nodes[0], path)
			}
		}
	}
}}

// checkPath follows `Node.field.inner` for as long as it goes through structs.
func (p *pass) checkPath(node *check.Node, path []syntax.Ident) {
	fields := &node.Decl.Fields
	for i := 1; i < len(path); i++ {
		field := fields.Find(path[i].Name)
		if field == nil {
			// A fallback's output may have other fields, and other structs in them.
			if node.Fallback == nil || !p.mayHave(node.Fallback, path[1].Name) {
				d := p.report(path[i].Span, "`%s` has no field `%s`, so this is always null", p.File.Source.Slice(path[0].To(path[i-1].Span)), path[i].Name).
					WithRelated(node.File.At(fields.Span), "its fields are declared here").
					WithGuess(p.speller.Nearest(path[i].Name, fields.Names()))
				if i == 1 && path[i].Name == "output" {
					d.WithHelp("in an expression the node's name stands for its output; leave out `.output`")
				}
			}
			return
		}
		if field.Type.Base().Kind != syntax.StructType {
			return
		}
		fields = &field.Type.Base().Fields
	}
}

var emptyRange = rule{codes.EmptyRange, func(p *pass) {
	for _, stores := range [...][]syntax.Store{p.File.Contexts, p.File.Memories} {
		for i := range stores {
			p.checkRanges(&stores[i].Fields)
		}
	}
	for i := range p.File.Nodes {
		p.checkRanges(&p.File.Nodes[i].Fields)
	}
}}

func (p *pass) checkRanges(fields *syntax.Fields) {
	for i := range fields.List {
		p.checkRange(fields.List[i].Name.Name, fields.List[i].Type)
	}
}

func (p *pass) checkRange(field string, t *syntax.Type) {
	for ; t != nil; t = t.Elem {
		if t.Key != nil {
			p.checkRange(field, t.Key)
		}
		p.checkRanges(&t.Fields)
		if hasEmptyRange(t) {
			p.report(t.Range.Span, "the range of `%s` starts above its end, so no value fits", field).
				WithGuess(strconv.FormatFloat(t.Range.Max, 'f', -1, 64) + ".." + strconv.FormatFloat(t.Range.Min, 'f', -1, 64))
		}
	}
}

func hasEmptyRange(t *syntax.Type) bool { return t.Range != nil && t.Range.Min > t.Range.Max }
