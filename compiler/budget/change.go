package budget

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Change is one edit to a cost tree. Each pair of fields names a thing and what replaces it.
type Change struct {
	Node, NewNode   *check.Node   // a copy with other retries or reads
	Field, NewField *syntax.Field // a copy with another type; Node is its producer, if it has one
	Edges           []*check.Edge // each replaces any edge between its nodes
	Loop            *check.Step   // has Count as its max_iterations
	Store           *check.Store  // has Count as its max_tokens
	Count           Tokens
}

// maxWhatIfWork bounds all calls of WorstWith on one Estimate, in terms and branches.
const maxWhatIfWork = 300_000

// WorstWith returns the worst case that a graph would have after a change. It reports false once
// too much work has gone into such questions.
func (e *Estimate) WorstWith(graph *check.Graph, change Change) (Tokens, bool) {
	if e.whatIfWork > maxWhatIfWork {
		return 0, false
	}
	whatIf := newEstimator(e.program, e.loops, nil, &change)
	defer whatIf.finish()
	defer whatIf.Release()
	for _, node := range e.program.Nodes {
		call := whatIf.Call(node)
		if call.Prompt = e.Call(node).Prompt; node == change.Node {
			call.Prompt = promptOf(change.node(node))
		}
		whatIf.sizeCall(call, node)
	}
	worst := TokensOf(whatIf.root(graph).Total[Worst])
	e.whatIfWork += len(e.program.File.Source.Text)/64 + whatIf.work/stepWork + whatIf.router.work
	return worst, !whatIf.tooLarge()
}

// The methods below give a part of the program as it is after a change, which may be nil.

func (c *Change) node(node *check.Node) *check.Node {
	switch {
	case c == nil || node != c.Node:
		return node
	case c.NewNode != nil:
		return c.NewNode
	}
	edited, decl := *node, *node.Decl
	edited.Decl, decl.Fields.List = &decl, slices.Clone(decl.Fields.List)
	*decl.Fields.Find(c.Field.Name.Name) = *c.NewField
	return &edited
}

func (c *Change) field(field *syntax.Field) *syntax.Field {
	if c != nil && field == c.Field {
		return c.NewField
	}
	return field
}

func (c *Change) edge(p *check.Program, from, to *check.Node) *check.Edge {
	if to == nil {
		return nil
	}
	if c != nil {
		if i := slices.IndexFunc(c.Edges, func(e *check.Edge) bool { return e.From == from && e.To == to }); i >= 0 {
			return c.Edges[i]
		}
	}
	return p.Edge(from, to)
}

func (c *Change) passes(loop *check.Step) Tokens {
	switch {
	case c != nil && loop == c.Loop:
		return c.Count
	case loop.Decl.Loop.Max.Value == 0:
		return Unbounded
	}
	return Tokens(loop.Decl.Loop.Max.Value)
}

func (c *Change) maxTokens(store *check.Store) Tokens {
	if c != nil && store == c.Store {
		return c.Count
	}
	return Tokens(store.Decl.MaxTokens.Value)
}
