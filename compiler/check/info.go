package check

import (
	"iter"
	"maps"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Info says what each name in a program refers to. It covers the program's file and the
// declarations that it imports, whose names are bound in this program.
type Info struct {
	Names []Name // every definition and use, in no particular order
	// Ties are the sets of definitions that must be renamed together: for example the outputs that one read
	// stands for, or an output's field and the memory field that it is saved in.
	Ties [][]*Def
	// Guesses are the strings and words that spell a value of an enum which some expression reads. They may or
	// may not be compared with that enum, through a variable or a parameter, so they are not among Names.
	Guesses []Name
}

// A Name is one occurrence of a name in source text.
type Name struct {
	diag.Place
	Defs []*Def // what it defines or refers to; empty if it is undefined

	scope Scope
	kinds uint16 // a bit for each kind of declaration that may stand here
	vars  *Def
}

// IsDef reports whether n is a definition and not a use.
func (n *Name) IsDef() bool { return len(n.Defs) == 1 && n.Defs[0].Place == n.Place }

// Accepts reports whether a use could refer to a context, a node or an output, as kind says.
func (n *Name) Accepts(kind DefKind) bool { return n.kinds&(1<<kind) != 0 }

// Candidates yields what a use could refer to if it were spelt differently.
func (n *Name) Candidates() iter.Seq[*Def] {
	return func(yield func(*Def) bool) {
		for v := n.vars; v != nil; v = v.previous {
			if !yield(v) {
				return
			}
		}
		for defs := range maps.Values(n.scope) {
			if !yield(defs[0]) {
				return
			}
		}
	}
}

// DefKind tells definitions apart.
type DefKind uint8

// The kinds of definition, with the field of Def that each sets.
const (
	ContextDef DefKind = iota // Store
	MemoryDef                 // Store
	NodeDef                   // Node
	OutputDef                 // Node
	GraphDef                  // Graph
	ParamDef                  // Var
	VarDef                    // Var: a let, or a loop's item; and Field, if its value comes from one
	FieldDef                  // Field
	StructDef                 // Field: the one whose type holds it
	EnumDef                   // Field: likewise
)

// TopLevel reports whether a definition is a declaration of a file, or a node's output.
func (k DefKind) TopLevel() bool { return k <= GraphDef }

// Allows reports whether a definition of this kind can have a name.
func (k DefKind) Allows(name string) bool {
	return syntax.IsName(name, !k.TopLevel() && k != StructDef)
}

// A Def is a definition. Its Place, that of its name, is the same in every program that imports it.
type Def struct {
	Kind DefKind
	Name string
	diag.Place
	Store *Store
	Node  *Node
	Graph *Graph
	Var   *Var
	Field *syntax.Field
	// Members are its fields, its enum's values or its parameters. Those of a list are its items'.
	Members Scope

	previous *Def // of a variable: the one that came into scope before it
}

// A Scope holds definitions by name.
type Scope map[string][]*Def

// NewInfo lists the names of a program, which need not be valid. Checking does none of this work.
func NewInfo(p *Program) *Info { return newInfo(p, "") }

// NewInfoAbout is a quicker NewInfo, which is complete only for the declarations of one name.
func NewInfoAbout(p *Program, name string) *Info { return newInfo(p, name) }

func newInfo(p *Program, only string) *Info {
	b := infoBuilder{
		Info: &Info{}, program: p, only: only, file: p.File.Source,
		contexts: Scope{}, memories: Scope{}, nodes: Scope{}, outputs: Scope{}, readable: Scope{}, graphs: Scope{},
		vars: map[*Var]*Def{}, passed: map[*Var][]*Def{}, usedVars: map[*syntax.Expr]*Var{}, merged: map[**Def]Scope{}, tied: map[**Def]bool{},
		settled: map[*syntax.Value]bool{}, answerers: map[**Def][]*Def{},
	}
	b.declarations()
	for _, decl := range p.File.Imports {
		for _, name := range decl.Names {
			b.add(Name{Place: p.At(name.Span), Defs: b.imported(name)})
		}
	}
	for _, node := range p.Nodes {
		b.node(node)
	}
	b.file = p.File.Source
	for _, graph := range p.Graphs {
		b.graph(graph)
	}
	for i := range p.File.Edges {
		b.edge(&p.File.Edges[i])
	}
	b.guess()
	return b.Info
}

// Functions yields the names of the built-in functions.
func Functions() iter.Seq[string] { return maps.Keys(functions) }

// TypeName names the type of a variable as far as the checker knows it, or returns "".
func (v *Var) TypeName() string {
	return [...]string{number: "number", text: "String", boolean: "Bool"}[v.known]
}
