package check

import (
	"cmp"
	"hash/maphash"
	"math/bits"
	"strings"

	"github.com/graft-lang/graft-action/compiler/arena"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A symbol is everything that one name declares in a program.
type symbol struct {
	Supply
	name     string
	node     *Node
	graph    *Graph
	imported *syntax.Ident // where an import lists it
	// unsure marks a name whose import failed or that is declared twice. That has been reported,
	// so its users stay silent.
	unsure bool
	fields map[string]bool // of all its nodes, where it has many
}

// A symbolTable is a hash table of fixed size, at most half full. Unlike a map it fits in an arena.
type symbolTable struct {
	slots []*symbol
	count int
}

var symbolSeed = maphash.MakeSeed()

func newSymbolTable(memory *arena.Arena, most int) symbolTable {
	return symbolTable{slots: arena.Make[*symbol](memory, 2<<bits.Len(uint(most)))}
}

// slot returns where a name is, or belongs.
func (t *symbolTable) slot(name string) **symbol {
	for i := maphash.String(symbolSeed, name); ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; *slot == nil || (*slot).name == name {
			return slot
		}
	}
}

var undeclared = new(symbol)

func (p *Program) lookup(name string) *symbol {
	if p.symbols.count == 0 {
		return undeclared
	}
	return cmp.Or(*p.symbols.slot(name), undeclared)
}

func (sym *symbol) readable() bool {
	return sym.Context != nil || sym.Memory != nil || len(sym.Nodes) > 0
}

// kind says what the name is, for a message about a use that wants something else.
func (sym *symbol) kind() string {
	switch {
	case sym.node != nil:
		return "a node"
	case sym.Context != nil:
		return "a context"
	case sym.Memory != nil:
		return "a memory"
	case len(sym.Nodes) > 0:
		return "the output of `" + sym.Nodes[0].Name + "`"
	case sym.graph != nil:
		return "a graph"
	}
	return ""
}

// isNot completes a sentence about a name that is not what its place wants.
func (sym *symbol) isNot(wanted string) string {
	if kind := sym.kind(); kind != "" {
		return "is " + kind + ", not " + wanted
	}
	return "is not declared"
}

func (c *checker) define(name string) *symbol {
	slot := c.symbols.slot(name)
	if *slot == nil {
		*slot = arena.New(c.Memory, symbol{Supply: Supply{Index: c.symbols.count}, name: name})
		c.symbols.count++
	}
	return *slot
}

// declare enters every name of the file and of its imports.
func (c *checker) declare(module *load.Module) {
	file := c.File
	imported := 0
	for i := range file.Imports {
		imported += len(file.Imports[i].Names)
	}
	// An imported name brings at most one more: its node's output, or what it was meant to be.
	c.symbols = newSymbolTable(c.Memory, 2*(imported+len(file.Nodes))+len(file.Contexts)+len(file.Memories)+len(file.Graphs))
	c.Nodes = arena.Make[*Node](c.Memory, imported+len(file.Nodes))[:0]
	c.Contexts = arena.Make[*Store](c.Memory, imported+len(file.Contexts))[:0]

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
	store := arena.New(c.Memory, Store{Origin: c.origin(decl.Name), Name: decl.Name.Name, Decl: decl})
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
	sym.Context, store.Supply = store, &sym.Supply
}

func (c *checker) declareNode(decl *syntax.Node, origin Origin) *Node {
	node := arena.New(c.Memory, Node{Origin: origin, Index: len(c.Nodes), Name: decl.Name.Name, Decl: decl})
	c.Nodes = append(c.Nodes, node)
	output, sym := c.define(node.OutputName()), c.define(node.Name)
	if output != sym {
		output.Nodes = appendLast(output.Nodes, c.Nodes)
	}
	node.Supplies = [2]*Supply{&sym.Supply, &output.Supply}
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
	sym.Memory, store.Supply = store, &sym.Supply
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
	graph := arena.New(c.Memory, Graph{Index: len(c.Graphs), Name: decl.Name.Name, Decl: decl})
	c.Graphs = append(c.Graphs, graph)
	sym := c.define(graph.Name)
	if first := sym.graph; first != nil {
		c.duplicate(decl.Name.Span, c.At(first.Decl.Name.Span), "graph `%s` is declared twice", graph.Name)
		c.lostStep = true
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
	}
}
