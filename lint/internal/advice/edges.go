package advice

import (
	"fmt"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A feed is one producer's output on its way to one reader.
type feed struct {
	from, to   *check.Node
	edge       *check.Edge
	transforms []syntax.Transform
	start      budget.Tokens // before the transforms
	tokens     budget.Tokens // of all the reads of it
	named      []syntax.Ident
	whole      bool // some read names no fields
}

// appendEdges adds a candidate for each output that a node reads.
func appendEdges(candidates []candidate, program *check.Program, estimate *budget.Estimate, share budget.Share) []candidate {
	for _, f := range feeds(share.Node, estimate.Call(share.Node)) {
		transforms, describe := f.truncated()
		if selected, describeSelect := f.selected(); selected != nil && (transforms == nil || f.size(selected) <= f.size(transforms)) {
			transforms, describe = selected, describeSelect
		}
		if transforms != nil {
			candidates = append(candidates, candidate{
				at:       f.place(program),
				describe: describe,
				change:   budget.Change{Edge: &check.Edge{From: f.from, To: f.to, Transforms: transforms}},
				promise:  f.tokens.Times(share.Calls),
			})
		}
	}
	return candidates
}

func feeds(reader *check.Node, call *budget.Call) []*feed {
	var all []*feed
	byProducer := map[*check.Node]*feed{}
	for _, source := range call.Sources {
		if source.Producer == nil {
			continue
		}
		f := byProducer[source.Producer]
		if f == nil {
			f = &feed{from: source.Producer, to: reader, edge: source.Edge, transforms: source.Transforms, start: source.Whole}
			all, byProducer[source.Producer] = append(all, f), f
		}
		f.tokens = f.tokens.Plus(source.Size())
		for _, read := range source.Reads {
			f.named, f.whole = append(f.named, read.Decl.Fields...), f.whole || len(read.Decl.Fields) == 0
		}
	}
	return all
}

func (f *feed) size(transforms []syntax.Transform) budget.Tokens {
	return budget.Transformed(f.start, transforms)
}

func (f *feed) place(program *check.Program) diag.Place {
	if f.edge != nil {
		return program.At(f.edge.Decl.From.To(f.edge.Decl.To.Span))
	}
	return f.to.Local
}

func (f *feed) where() string {
	if f.edge == nil {
		return fmt.Sprintf("a new `edge %s -> %s`", f.from.Name, f.to.Name)
	}
	return fmt.Sprintf("`edge %s -> %s`", f.from.Name, f.to.Name)
}

// selected passes on about half of the fields. A reader that names its fields gets no others
// anyway, so there a select would remove nothing.
func (f *feed) selected() ([]syntax.Transform, func() string) {
	fields, at := len(f.from.Decl.Fields.List), len(f.transforms)
	for i, transform := range f.transforms {
		switch {
		case transform.Kind == syntax.Drop, transform.Kind == syntax.Select && at < i:
			return nil, nil
		case transform.Kind == syntax.Select:
			fields, at = len(transform.Fields), i
		}
	}
	if fields < 2 || !f.whole || len(f.named) > 0 {
		return nil, nil
	}
	const mostWithDiscount = 3
	kept := min(fields/2, mostWithDiscount)
	return f.with(at, syntax.Transform{Kind: syntax.Select, Fields: make([]syntax.Ident, kept)}), func() string {
		return fmt.Sprintf("`select` only %d of the %d fields on %s", kept, fields, f.where())
	}
}

// truncated halves what arrives, if that can hold more than the half in text and lists.
func (f *feed) truncated() ([]syntax.Transform, func() string) {
	const shortest = 100 // below this, a limit leaves little but the JSON's keys
	limit := int64(f.size(f.transforms)/2) / 10 * 10
	if limit < shortest || f.shortenable() <= budget.Tokens(limit) {
		return nil, nil
	}
	at := len(f.transforms)
	truncate := syntax.Transform{Kind: syntax.Truncate, Limit: syntax.Count{Value: limit}}
	if at > 0 && f.transforms[at-1].Kind == syntax.Truncate {
		return f.with(at-1, truncate), func() string { return fmt.Sprintf("lower the limit to `truncate(%d)` on %s", limit, f.where()) }
	}
	return f.with(at, truncate), func() string { return fmt.Sprintf("add `| truncate(%d)` to %s", limit, f.where()) }
}

// with returns the transforms with one replaced, or added at the end.
func (f *feed) with(at int, transform syntax.Transform) []syntax.Transform {
	return slices.Replace(slices.Clone(f.transforms), at, min(at+1, len(f.transforms)), transform)
}

// shortenable returns how much text can arrive that a truncate may cut.
func (f *feed) shortenable() (total budget.Tokens) {
	arriving := map[string]*syntax.Type{}
	for _, field := range f.from.Decl.Fields.List {
		arriving[field.Name.Name] = field.Type
	}
	keep := func(names []syntax.Ident) {
		kept := map[string]*syntax.Type{}
		for _, name := range names {
			if t := arriving[name.Name]; t != nil {
				kept[name.Name] = t
			}
		}
		arriving = kept
	}
	for _, transform := range f.transforms {
		switch transform.Kind {
		case syntax.Select:
			keep(transform.Fields)
		case syntax.Drop:
			delete(arriving, transform.Fields[0].Name)
		}
	}
	if !f.whole {
		keep(f.named)
	}
	for _, t := range arriving {
		total = total.Plus(mostText(t))
	}
	return total
}

// mostText returns how many tokens of prose and lists a type can hold. A path or an issue's
// reference is short, and of no use once cut.
func mostText(t *syntax.Type) (total budget.Tokens) {
	switch t.Kind {
	case syntax.IntType, syntax.FloatType, syntax.BoolType, syntax.EnumType, syntax.FilePathType, syntax.IssueRefType:
		return 0
	case syntax.OptionalType:
		return mostText(t.Elem)
	case syntax.BoundedType:
		return min(budget.Tokens(t.Limit), mostText(t.Elem))
	case syntax.MapType:
		return mostText(t.Elem).Times(budget.Unbounded)
	case syntax.StructType:
		for _, field := range t.Fields.List {
			total = total.Plus(mostText(field.Type))
		}
		return total
	}
	return budget.Unbounded
}
