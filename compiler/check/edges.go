package check

import (
	"github.com/graft-lang/graft-action/compiler/arena"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

func (c *checker) bindEdges() {
	c.Edges = arena.Make[*Edge](c.Arena, len(c.File.Edges))[:0]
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
			c.addEdge(arena.New(c.Arena, Edge{Decl: decl, From: from, To: to, Transforms: mergeSelects(decl.Transforms)}))
		}
	}
}

// findNode returns the node that name refers to, or reports that there is none.
func (c *checker) findNode(name syntax.Ident) *Node {
	sym := c.lookup(name.Name)
	if sym.node != nil {
		return sym.node
	}
	c.lostStep = true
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
	unindexed := to.In[len(to.In)-1:]
	switch {
	case len(to.In) <= fewEdges:
		return
	case len(to.In) == fewEdges+1:
		unindexed = to.In
	}
	if c.edges == nil {
		c.edges = map[[2]*Node]*Edge{}
	}
	for _, edge := range unindexed {
		c.edges[[2]*Node{edge.From, to}] = edge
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
func mergeSelects(transforms []syntax.Transform) []syntax.Transform {
	var merged []syntax.Transform // nil while it would equal transforms
	for i := 0; i < len(transforms); {
		next, transform := i+1, transforms[i]
		if transform.Kind == syntax.Select {
			fields := transform.Fields[:len(transform.Fields):len(transform.Fields)]
			for ; next < len(transforms) && transforms[next].Kind == syntax.Select; next++ {
				fields = append(fields, transforms[next].Fields...)
			}
			transform.Span = transform.To(transforms[next-1].Span)
			transform.Fields = Distinct(fields)
		}
		if merged == nil && (next > i+1 || len(transform.Fields) != len(transforms[i].Fields)) {
			merged = append(make([]syntax.Transform, 0, len(transforms)), transforms[:i]...)
		}
		if merged != nil {
			merged = append(merged, transform)
		}
		i = next
	}
	if merged == nil {
		return transforms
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
	route := &Route{Decl: decl, From: from, Branches: arena.Make[Branch](c.Arena, len(decl.Branches))}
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
		c.lostStep = true
	default:
		from.Route = route
	}
}
