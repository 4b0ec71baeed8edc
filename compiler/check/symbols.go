package check

import (
	"cmp"
	"hash/maphash"
	"iter"
	"math/bits"

	"github.com/graft-lang/graft-action/compiler/arena"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// An entry is everything that one name declares in a program.
type entry struct {
	Symbol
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
	slots []*entry
	count int
}

var symbolSeed = maphash.MakeSeed()

func newSymbolTable(memory *arena.Arena, most int) symbolTable {
	return symbolTable{slots: arena.Make[*entry](memory, 2<<bits.Len(uint(most)))}
}

// slot returns where a name is, or belongs.
func (t *symbolTable) slot(name string) **entry {
	for i := maphash.String(symbolSeed, name); ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; *slot == nil || (*slot).name == name {
			return slot
		}
	}
}

var undeclared = new(entry)

func (p *Program) lookup(name string) *entry {
	if p.symbols.count == 0 {
		return undeclared
	}
	return cmp.Or(*p.symbols.slot(name), undeclared)
}

func (sym *entry) readable() bool {
	return sym.Context != nil || sym.Memory != nil || len(sym.Nodes) > 0
}

// kind says what the name is, for a message about a use that wants something else.
func (sym *entry) kind() string {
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
func (sym *entry) isNot(wanted string) string {
	if kind := sym.kind(); kind != "" {
		return "is " + kind + ", not " + wanted
	}
	return "is not declared"
}

func (c *checker) define(name string) *entry {
	slot := c.symbols.slot(name)
	if *slot == nil {
		*slot = arena.New(c.Arena, entry{Symbol: Symbol{Index: c.symbols.count}, name: name})
		c.symbols.count++
	}
	return *slot
}

// manySuppliers is how many nodes must share an output name before their fields are indexed.
const manySuppliers = 16

func (sym *entry) hasField(name string) bool {
	if len(sym.Nodes) < manySuppliers {
		for fields := range sym.schemas() {
			if fields.Find(name) != nil {
				return true
			}
		}
		return false
	}
	if sym.fields == nil {
		sym.fields = map[string]bool{}
		for field := range sym.fieldNames() {
			sym.fields[field] = true
		}
	}
	return sym.fields[name]
}

// schemas yields the fields of each supplier.
func (s *Symbol) schemas() iter.Seq[*syntax.Fields] {
	return func(yield func(*syntax.Fields) bool) {
		for _, store := range [...]*Store{s.Context, s.Memory} {
			if store != nil && !yield(&store.Decl.Fields) {
				return
			}
		}
		for _, node := range s.Nodes {
			if !yield(&node.Decl.Fields) {
				return
			}
		}
	}
}

func (s *Symbol) fieldNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for fields := range s.schemas() {
			for name := range fields.Names() {
				if !yield(name) {
					return
				}
			}
		}
	}
}
