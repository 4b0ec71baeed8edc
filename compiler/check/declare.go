package check

import (
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/internal/arena"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// declare enters every name of the file and of its imports.
func (c *checker) declare(module *load.Module) {
	file := c.File
	imported := 0
	for i := range file.Imports {
		imported += len(file.Imports[i].Names)
	}
	c.symbols = arena.Map[*entry](c.arena, imported+2*len(file.Nodes)+len(file.Contexts)+len(file.Memories)+len(file.Graphs))
	c.Nodes = alloc[*Node](c, imported+len(file.Nodes))[:0]
	c.Contexts = alloc[*Store](c, imported+len(file.Contexts))[:0]
	c.Graphs = alloc[*Graph](c, len(file.Graphs))[:0]

	for i := range file.Imports {
		c.declareImport(&file.Imports[i], module.Imports[i])
	}
	for i := range file.Contexts {
		c.declareContext(c.newStore(&file.Contexts[i]))
	}
	for i := range file.Nodes {
		decl := &file.Nodes[i]
		c.declareNode(decl, c.origin(decl.Name))
	}
	for i := range file.Memories {
		c.declareMemory(c.newStore(&file.Memories[i]))
	}
	c.checkMemoryFiles()
	for i := range file.Graphs {
		c.declareGraph(&file.Graphs[i])
	}
}

func (c *checker) origin(name syntax.Ident) Origin {
	return Origin{File: c.File.Source, Local: c.At(name.Span)}
}

func (c *checker) newStore(decl *syntax.Store) *Store {
	store := box(c, Store{Origin: c.origin(decl.Name), Name: decl.Name.Name, Decl: decl})
	before := len(c.Diagnostics)
	c.checkMaxTokens(decl.Name, decl.MaxTokens)
	c.checkFields(&decl.Fields)
	store.broken = len(c.Diagnostics) > before
	return store
}

func (c *checker) declareContext(store *Store) {
	c.Contexts = append(c.Contexts, store)
	sym := c.define(store.Name)
	switch first := sym.Context; {
	case !store.Imported() && sym.imported != nil:
		c.importClash(sym, store.Local)
	case first != nil:
		c.duplicate(store.Local.Span, first.Local, "context `%s` is declared twice", store.Name)
		first.broken, sym.unsure = true, true
		return
	}
	sym.Context, store.Symbol = store, &sym.Symbol
}

func (c *checker) declareNode(decl *syntax.Node, origin Origin) *Node {
	node := box(c, Node{Origin: origin, Index: len(c.Nodes), Name: decl.Name.Name, Decl: decl})
	c.Nodes = append(c.Nodes, node)
	output, sym := c.define(node.OutputName()), c.define(node.Name)
	if output != sym {
		output.Nodes = appendLast(output.Nodes, c.Nodes)
	}
	node.Symbols = [2]*Symbol{&sym.Symbol, &output.Symbol}
	switch first := sym.node; {
	case !node.Imported() && sym.imported != nil:
		c.importClash(sym, node.Local)
	case first != nil:
		c.duplicate(node.Local.Span, first.Local, "node `%s` is declared twice", node.Name)
		first.broken, sym.unsure = true, true
		return node
	}
	sym.node, sym.Nodes = node, appendLast(sym.Nodes, c.Nodes)
	return node
}

func (c *checker) declareMemory(store *Store) {
	store.Memory = true
	c.Memories = append(c.Memories, store)
	sym := c.define(store.Name)
	if first := sym.Memory; first != nil {
		c.duplicate(store.Local.Span, first.Local, "memory `%s` is declared twice", store.Name)
		sym.unsure = true
		return
	}
	if sym.readable() {
		var other diag.Place
		switch {
		case sym.node != nil:
			other = sym.node.Local
		case sym.Context != nil:
			other = sym.Context.Local
		default:
			other = sym.Nodes[0].File.At(sym.Nodes[0].Decl.Output.Span)
		}
		c.duplicate(store.Local.Span, other, "memory `%s` has the same name as %s", store.Name, sym.kind())
		sym.unsure = true
	}
	sym.Memory, store.Symbol = store, &sym.Symbol
}

// checkMemoryFiles reports memories that would overwrite each other: a memory's file has its name
// in lower case.
func (c *checker) checkMemoryFiles() {
	if len(c.Memories) < 2 {
		return
	}
	owners := make(map[string]*Store)
	for _, store := range c.Memories {
		if c.lookup(store.Name).Memory != store {
			continue // it is declared twice
		}
		folded := strings.ToLower(store.Name)
		if first := owners[folded]; first != nil {
			c.duplicate(store.Local.Span, first.Local, "memories `%s` and `%s` differ only by case, so they would share one file", first.Name, store.Name)
		} else {
			owners[folded] = store
		}
	}
}

func (c *checker) declareGraph(decl *syntax.Graph) {
	graph := box(c, Graph{Index: len(c.Graphs), Name: decl.Name.Name, Decl: decl})
	c.Graphs = append(c.Graphs, graph)
	sym := c.define(graph.Name)
	if first := sym.graph; first != nil {
		c.duplicate(decl.Name.Span, c.At(first.Decl.Name.Span), "graph `%s` is declared twice", graph.Name)
		return
	}
	sym.graph = graph
}

func (c *checker) checkMaxTokens(owner syntax.Ident, limit syntax.Count) {
	if limit.Value == 0 {
		c.errorf(diag.ScopeMaxTokensInvalid, limit.Span, "`max_tokens` of `%s` must be above 0", owner.Name)
	}
}

func (c *checker) checkFields(fields *syntax.Fields) {
	for i := range fields.List {
		field := &fields.List[i]
		if first := fields.Find(field.Name.Name); first != field {
			c.duplicate(field.Name.Span, c.At(first.Name.Span), "field `%s` is declared twice", field.Name.Name)
		}
		c.checkType(field.Type)
	}
}

func (c *checker) checkType(t *syntax.Type) {
	for ; t != nil; t = t.Elem {
		if t.Key != nil {
			c.checkType(t.Key)
		}
		if t.Kind == syntax.StructType {
			c.checkFields(&t.Fields)
		}
		if t.Kind == syntax.EnumType && len(Distinct(t.Values)) < len(t.Values) {
			c.repeatedValues(t.Values)
		}
	}
}

func (c *checker) repeatedValues(values []syntax.Ident) {
	seen := map[string]diag.Span{}
	for _, value := range values {
		if first, repeated := seen[value.Name]; repeated {
			c.duplicate(value.Span, c.At(first), "the enum lists `%s` twice", value.Name)
		} else {
			seen[value.Name] = value.Span
		}
	}
}

// appendLast appends the last element of all to list. Most such lists never get a second
// element, so the first is a slice of all and costs no allocation.
func appendLast[T any](list, all []T) []T {
	if n := len(all); list == nil {
		return all[n-1 : n : n]
	}
	return append(list, all[len(all)-1])
}
