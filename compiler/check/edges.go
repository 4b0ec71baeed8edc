package check

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

func (c *checker) bindEdges() {
	c.Edges = alloc[*Edge](c, len(c.File.Edges))[:0]
	if len(c.File.Edges) >= manyEdges {
		c.edges = map[[2]*Node]*Edge{}
	}
	for i := range c.File.Edges {
		decl := &c.File.Edges[i]
		from := c.findNode(decl.From)
		if decl.Routing() {
			c.bindRoute(decl, from)
			continue
		}
		to := c.findNode(decl.To)
		if from != nil {
			c.checkTransforms(decl, from)
		}
		if from != nil && to != nil {
			c.addEdge(box(c, Edge{Decl: decl, From: from, To: to, Transforms: c.mergeSelects(decl.Transforms)}))
		}
	}
}

// findNode returns the node that name refers to, or reports that there is none.
func (c *checker) findNode(name syntax.Ident) *Node {
	sym := c.lookup(name.Name)
	if sym.node != nil {
		return sym.node
	}
	if sym.unsure {
		return nil
	}
	d := c.errorf(diag.ScopeUndefinedRef, name.Span, "node `%s` is not declared", name.Name)
	if sym.kind() != "" {
		d.Message = "`" + name.Name + "` " + sym.isNot("a node")
	}
	switch {
	case len(sym.Nodes) == 1:
		d.WithGuess(sym.Nodes[0].Name)
	case sym.graph != nil:
		d.WithHelp("a graph is called with parentheses: `%s()`", name.Name)
	case sym.Context != nil || sym.Memory != nil:
		d.WithHelp("flows, edges and loops take only nodes; a node gets `%s` by listing it in `reads`", name.Name)
	default:
		d.WithGuess(c.speller.Nearest(name.Name, either(nodeNames(c.Nodes), c.scope.nodeParams())))
	}
	return nil
}

func (c *checker) addEdge(edge *Edge) {
	from, to := edge.From, edge.To
	if first := c.Edge(from, to); first != nil {
		c.duplicate(edge.Decl.From.To(edge.Decl.To.Span), c.At(first.Decl.From.To(first.Decl.To.Span)),
			"there is already an edge from `%s` to `%s`", from.Name, to.Name)
		return
	}
	c.Edges = append(c.Edges, edge)
	to.In = appendLast(to.In, c.Edges)
	if c.edges != nil {
		c.edges[[2]*Node{from, to}] = edge
	}
}

func (c *checker) checkTransforms(decl *syntax.Edge, from *Node) {
	fields := &from.Decl.Fields
	for i := range decl.Transforms {
		transform := &decl.Transforms[i]
		for _, field := range transform.Fields {
			if fields.Find(field.Name) == nil && !c.lookup(from.Name).unsure {
				c.missingField(diag.TypeFieldNotFound, field, fields.Names(), "`%s` names `%s`, which `%s` does not produce", transform.Kind, field.Name, from.Name)
			}
		}
	}
}

// mergeSelects returns transforms with each run of selects as one select of its distinct fields.
func (c *checker) mergeSelects(transforms []syntax.Transform) []syntax.Transform {
	merged := alloc[syntax.Transform](c, len(transforms))[:0]
	for _, t := range transforms {
		if last := len(merged) - 1; last >= 0 && t.Kind == syntax.Select && merged[last].Kind == syntax.Select {
			merged[last].Span, merged[last].Fields = merged[last].To(t.Span), append(merged[last].Fields, t.Fields...)
		} else {
			t.Fields = slices.Clip(t.Fields)
			merged = append(merged, t)
		}
	}
	for i := range merged {
		merged[i].Fields = Distinct(merged[i].Fields)
	}
	return merged
}

// Distinct returns names without repeats, and allocates nothing where there are none.
func Distinct(names []syntax.Ident) []syntax.Ident {
	if len(names) < 2 {
		return names
	}
	seen := map[string]bool{}
	for _, name := range names {
		seen[name.Name] = true
	}
	if len(seen) == len(names) {
		return names
	}
	distinct := make([]syntax.Ident, 0, len(seen))
	for _, name := range names {
		if seen[name.Name] {
			distinct = append(distinct, name)
			seen[name.Name] = false
		}
	}
	return distinct
}

func (c *checker) bindRoute(decl *syntax.Edge, from *Node) {
	route := &Route{Decl: decl, From: from, Branches: alloc[Branch](c, len(decl.Branches))}
	for i := range decl.Branches {
		branch := &route.Branches[i]
		branch.Decl = &decl.Branches[i]
		if !branch.Decl.Done() {
			branch.Target = c.findNode(branch.Decl.Target)
		}
	}
	switch {
	case from == nil:
	case from.Route != nil:
		c.duplicate(decl.From.Span, c.At(from.Route.Decl.From.Span), "`%s` already has a routing edge", from.Name)
	default:
		from.Route = route
	}
}
