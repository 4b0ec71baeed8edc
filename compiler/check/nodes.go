package check

import (
	"iter"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// bindNode resolves a node's reads, writes and fallback. Those of an imported node resolve here
// too, not in its library.
func (c *checker) bindNode(node *Node) {
	decl, before := node.Decl, len(c.Diagnostics)
	if !node.Imported() {
		if decl.In.Span == decl.Out.Span {
			c.checkMaxTokens(decl.Name, decl.In)
		} else if decl.Out.Value == 0 {
			c.errorf(diag.ScopeMaxTokensInvalid, decl.Out.Span, "the output budget of `%s` must be above 0", node.Name).
				WithHelp("it caps the node's answer, and every answer takes some tokens")
		}
		c.checkFields(&decl.Fields)
	}
	node.Reads = alloc[Read](c, len(decl.Reads))
	for i := range decl.Reads {
		node.Reads[i] = c.bindRead(node, i)
	}
	node.Writes = alloc[Write](c, len(decl.Writes))
	for i := range decl.Writes {
		node.Writes[i] = c.bindWrite(node, i)
	}
	if decl.Failure.Fallback.Name != "" {
		c.bindFallback(node)
	}
	node.broken = node.broken || c.Diagnostics[before:].HasErrors()
}

func (c *checker) bindRead(node *Node, i int) Read {
	read := Read{Decl: &node.Decl.Reads[i]}
	n := need{node, read.Decl.Name, "reads", node.Imported() && node.inLibrary.Reads[i].Symbol == nil}
	sym, before := c.lookup(n.name.Name), len(c.Diagnostics)
	if !sym.readable() && !sym.unsure && !c.lostImport {
		c.unmet(n, diag.ScopeUndefinedRef, "something to read", either(storeNames(c.Contexts), storeNames(c.Memories), outputNames(c.Nodes)))
		c.unbound = append(c.unbound, unboundRead{node, i, c.Diagnostics[before:]})
		return read
	}
	c.met(n)
	if sym.readable() {
		read.Symbol = &sym.Symbol
		for _, field := range read.Decl.Fields {
			if !sym.unsure && !sym.hasField(field.Name) {
				c.unmetField(n, field, sym.fieldNames())
			}
		}
	}
	return read
}

// An unboundRead is a read of an undeclared name, with the findings about it.
type unboundRead struct {
	node  *Node
	index int
	found diag.List
}

// explainVariableReads rewords the findings about reads that name a variable of some graph.
func (c *checker) explainVariableReads() {
	if len(c.unbound) == 0 {
		return
	}
	vars := map[string]*Var{}
	for _, graph := range c.Graphs {
		for _, v := range graph.Vars() {
			vars[v.Name.Name] = v
		}
	}
	for _, read := range c.unbound {
		reads := read.node.Decl.Reads
		v := vars[reads[read.index].Name.Name]
		if v == nil || len(read.found) == 0 {
			continue
		}
		d := read.found[0].WithRelated(c.At(v.Name.Span), "declared here")
		if d.Fix = nil; v.Step == nil || v.Step.Decl.Kind != syntax.ForeachStep {
			d.Message = "node `" + read.node.Name + "` reads `" + v.Name.Name + "`, which is a variable"
			d.WithHelp("variables serve only conditions, expressions and arguments; read the output that the value comes from")
			continue
		}
		d.Message = "node `" + read.node.Name + "` reads `" + v.Name.Name + "`, which is a loop's item"
		d.WithHelp("every node in a loop is given the item, so leave it out of `reads`")
		if gone := reads[read.index].Span; !read.node.Imported() {
			if read.index > 0 {
				gone.Start = reads[read.index-1].End
			} else if len(reads) > 1 {
				gone.End = reads[1].Start
			}
			d.WithFix("remove the read", diag.Edit{Span: gone}).Fix.Safe = false
		}
	}
}

func (c *checker) bindWrite(node *Node, i int) Write {
	write := Write{Decl: &node.Decl.Writes[i]}
	n := need{node, write.Decl.Memory, "writes", node.Imported() && node.inLibrary.Writes[i].Memory == nil}
	sym := c.lookup(n.name.Name)
	if sym.Memory == nil && !sym.unsure {
		c.unmet(n, diag.ScopeInvalidWrites, "a memory", storeNames(c.Memories))
		return write
	}
	c.met(n)
	write.Memory = sym.Memory
	switch field := write.Decl.Field; {
	case sym.unsure:
	case field.Name != "" && sym.Memory.Decl.Fields.Find(field.Name) == nil:
		c.unmetField(n, field, sym.Memory.Decl.Fields.Names())
	case write.SavesFrom(node):
	case !node.Imported():
		c.savesNothing(node, write, write.Decl.Span)
	case n.open || node.inLibrary.Writes[i].SavesFrom(node):
		c.savesNothing(node, write, node.Local.Span).WithRelated(node.File.At(write.Decl.Span), "`%s` writes it here", node.Name)
	}
	return write
}

// Saves reports whether w copies a field of an output into its memory.
func (w Write) Saves(field string) bool {
	if named := w.Decl.Field.Name; named != "" {
		return field == named
	}
	return w.Memory.Decl.Fields.Find(field) != nil
}

// SavesFrom reports whether node produces any field of the written memory.
func (w Write) SavesFrom(node *Node) bool {
	fewer, more := &node.Decl.Fields, &w.Memory.Decl.Fields
	if len(fewer.List) > len(more.List) {
		fewer, more = more, fewer
	}
	for name := range fewer.Names() {
		if more.Find(name) != nil {
			return true
		}
	}
	return false
}

func (c *checker) savesNothing(node *Node, write Write, at diag.Span) *diag.Diagnostic {
	return c.warnf(diag.TypeSchemaMismatch, at, "node `%s` writes `%s` but produces none of its fields, so nothing is saved", node.Name, write.Memory.Name).
		WithHelp("a write saves the output's fields that the memory also has: %s", quoteSome(write.Memory.Decl.Fields.Names(), ", "))
}

func (c *checker) unmetField(n need, field syntax.Ident, fields iter.Seq[string]) {
	switch node := n.node; {
	case !node.Imported():
		c.missingField(diag.ScopeFieldNotFound, field, fields, "`%s` has no field `%s`", n.name.Name, field.Name)
	case !node.inLibrary.broken:
		c.errorf(diag.ScopeFieldNotFound, node.Local.Span, "imported node `%s` %s `%s.%s`, but in this file `%s` has no such field", node.Name, n.verb, n.name.Name, field.Name, n.name.Name).
			WithRelated(node.File.At(field.Span), "`%s` %s it here", node.Name, n.verb).
			WithHelp("its fields are %s", quoteSome(fields, ", "))
	}
}

func (c *checker) bindFallback(node *Node) {
	n := need{node, node.Decl.Failure.Fallback, "falls back to", node.Imported() && node.inLibrary.Fallback == nil}
	sym := c.lookup(n.name.Name)
	if sym.node == nil && !sym.unsure {
		c.unmet(n, diag.ScopeInvalidFallback, "a node", nodeNames(c.Nodes))
		return
	}
	c.met(n)
	node.Fallback = sym.node
}

// breakFallbackCycles reports each cycle once and cuts it, so that later phases can follow fallbacks.
func (c *checker) breakFallbackCycles() {
	var reachedFrom []*Node
	for _, start := range c.Nodes {
		if start.Fallback == nil {
			continue
		}
		if reachedFrom == nil {
			reachedFrom = make([]*Node, len(c.Nodes))
		}
		node := start
		for ; node != nil && reachedFrom[node.Index] == nil; node = node.Fallback {
			reachedFrom[node.Index] = start
		}
		if node != nil && reachedFrom[node.Index] == start {
			c.fallbackCycle(node)
		}
	}
}

func (c *checker) fallbackCycle(entry *Node) {
	cycle := []*Node{entry}
	for node := entry.Fallback; node != entry; node = node.Fallback {
		cycle = append(cycle, node)
	}
	// Blame a node that this file declares, if the cycle has one.
	if i := slices.IndexFunc(cycle, func(n *Node) bool { return !n.Imported() }); i > 0 {
		cycle = slices.Concat(cycle[i:], cycle[:i])
	}
	first, reported := cycle[0], false
	for _, node := range cycle {
		node.broken = true
		reported = reported || node.Imported() && node.inLibrary.broken
	}
	first.Fallback = nil
	if reported {
		return
	}
	at := first.Local.Span
	if !first.Imported() {
		at = first.Decl.Failure.Fallback.Span
	}
	c.errorf(diag.ScopeFallbackCycle, at, "fallbacks loop: %s", quoteSome(nodeNames(append(cycle, first)), " → ")).
		WithHelp("end the chain with a node that has no fallback")
}
