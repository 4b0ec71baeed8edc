package check

import (
	"cmp"
	"iter"

	"github.com/graft-lang/graft-action/compiler/syntax"
)

// An entry is everything that one name declares in a program.
type entry struct {
	Symbol
	node     *Node
	graph    *Graph
	imported *syntax.Ident // where an import lists it
	// unsure marks a name whose import failed or that is declared twice. That has been reported,
	// so its users stay silent.
	unsure bool
	fields map[string]bool // of all its nodes, where it has many
}

var undeclared = new(entry)

func (p *Program) lookup(name string) *entry { return cmp.Or(p.symbols[name], undeclared) }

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
	sym := c.symbols[name]
	if sym == nil {
		sym = box(c, entry{Symbol: Symbol{Index: len(c.symbols)}})
		c.symbols[name] = sym
	}
	return sym
}

// manyProducers is how many nodes must share an output name before their fields are indexed.
const manyProducers = 16

func (sym *entry) hasField(name string) bool {
	if len(sym.Nodes) < manyProducers {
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

// schemas yields the fields of each thing that the name stands for.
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
