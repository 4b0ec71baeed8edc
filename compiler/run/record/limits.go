package record

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/meter"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Limit is a declared size that a run enforces.
type Limit struct {
	// Key is a context's name, a node's for its output, a path such as "Writer.items[].text" for a
	// TokenBounded value, or one of the two keywords below.
	Key     string
	Subject string // the declaration that holds it
	What    string // such as "output budget"; names stand in `backticks`
	Tokens  int64
	Place   diag.Place
}

const (
	budgetKey = "budget"
	inputKey  = prompt.InputName
)

// Limits returns the limits that can apply to a run of a graph.
func Limits(p *check.Program, graph *check.Graph) []Limit {
	limits := []Limit{{budgetKey, graph.Name, "`budget`", meter.Limit(graph), p.At(graph.Decl.Name.Span)}}
	var input *Limit
	for _, node := range flow.InputNodes(graph) {
		if in := node.Decl.In; input == nil || in.Value < input.Tokens {
			input = &Limit{inputKey, node.Name, "input budget", in.Value, node.File.At(in.Span)}
		}
	}
	if input != nil {
		limits = append(limits, *input)
	}
	add := func(name, what string, size syntax.Count, file *diag.File, fields *syntax.Fields) {
		limits = append(limits, Limit{name, name, what, size.Value, file.At(size.Span)})
		eachBound(name, fields, func(path string, field *syntax.Field, tokens int64) {
			limits = append(limits, Limit{path, name, "bound of `" + path[len(name)+1:] + "`", tokens, file.At(field.Name.Span)})
		})
	}
	for _, context := range p.Contexts {
		add(context.Name, "`max_tokens`", context.Decl.MaxTokens, context.File, &context.Decl.Fields)
	}
	for _, node := range p.Nodes {
		add(node.Name, "output budget", node.Decl.Out, node.File, &node.Decl.Fields)
	}
	return limits
}

// IsBudget reports whether a limit is the graph's budget.
func (l *Limit) IsBudget() bool { return l.Key == budgetKey }

// eachBound visits the TokenBounded types in some fields.
func eachBound(path string, fields *syntax.Fields, visit func(path string, field *syntax.Field, tokens int64)) {
	for i := range fields.List {
		field := &fields.List[i]
		if t := field.Type; t != nil && t.Elem == nil && len(t.Fields.List) == 0 {
			continue // as most fields do, so their paths are never built
		}
		for t, path := field.Type, path+"."+field.Name.Name; t != nil; t, path = t.Base().Elem, path+"[]" {
			if tokens, bounded := prompt.TokenLimit(t); bounded {
				visit(path, field, tokens)
			}
			eachBound(path, &t.Base().Fields, visit)
		}
	}
}

func (r *Recorder) need(key string, tokens int64) {
	if tokens > r.record.Needed[key] {
		r.record.Needed[key] = tokens
	}
}

// needFields notes the TokenBounded values in an object, under the paths of eachBound. Those hold
// declared names only, and never the key of a map.
func (r *Recorder) needFields(path string, object run.Object, fields *syntax.Fields) {
	for i := range fields.List {
		name := fields.List[i].Name.Name
		r.needValue(path+"."+name, object[name], fields.List[i].Type)
	}
}

func (r *Recorder) needValue(path string, value any, t *syntax.Type) {
	if t == nil || value == nil {
		return
	}
	if _, bounded := prompt.TokenLimit(t); bounded {
		r.need(path, run.Size(value))
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			r.needValue(path+"[]", item, t.Base().Elem)
		}
	case run.Object:
		r.needFields(path, value, &t.Base().Fields)
		for _, entry := range value {
			r.needValue(path+"[]", entry, t.Base().Elem)
		}
	}
}
