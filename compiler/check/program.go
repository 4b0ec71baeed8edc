// Package check binds names and checks types. It builds a Program, from which the estimator,
// the rules, the interpreter and the harness generator all work.
package check

import (
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Program is one file with the declarations that it imports, and with every name bound.
// Unless it is Valid, some names may be unbound: their pointers are nil, an edge that lacks an end is
// left out, and all else is as usual. A valid library may still leave an Open name unbound:
// Read.Symbol, Write.Memory or Node.Fallback is then nil.
type Program struct {
	File     *syntax.File
	Contexts []*Store // imported ones first
	Memories []*Store
	Nodes    []*Node // imported ones first
	Edges    []*Edge // direct edges; routing edges are in Node.Route
	Graphs   []*Graph

	// Diagnostics holds every finding about this file so far: syntax, imports, scope and types.
	Diagnostics diag.List
	// Blockers are the imports whose library has an error, so that this file cannot be estimated.
	Blockers []Blocker
	// Open holds the names that this library leaves to its importers.
	Open []Open
	// Dependencies holds the names that this file's libraries leave to it.
	Dependencies []Dependency

	// BrokenFlow says that an error leaves it unknown what runs, or in which order. Without it, even an
	// invalid program has a node for every step, Node argument, branch and fallback, and no recursion.
	BrokenFlow bool

	symbols  map[string]*entry
	edges    map[[2]*Node]*Edge // nil unless the file has manyEdges
	unusable string             // why nothing can be imported from this file; empty if it can
}

// A Blocker is an import that cannot be used because of an error in its library. Its diagnostic, an
// IMPORT_PARSE_ERROR, is reported only if the library's own findings are not.
type Blocker struct {
	Library    string
	Diagnostic *diag.Diagnostic
}

// OpenName identifies a name in a library's node that the library does not declare.
type OpenName struct {
	Library string
	Offset  int32
}

// Open is an open name as its library sees it. Diagnostic is for when no importer declares it.
type Open struct {
	OpenName
	Diagnostic *diag.Diagnostic
}

// A Dependency is an open name as an importer sees it. If this importer does not declare the name, the
// finding depends on the others. If one of them declares it, this importer is at fault, and Lacking is
// reported. If none does, the library is at fault, and Blocker is reported.
type Dependency struct {
	OpenName
	Lacking *diag.Diagnostic
	Blocker Blocker
}

// Valid reports whether the program can be estimated, linted and run.
func (p *Program) Valid() bool {
	for _, name := range p.Dependencies {
		if name.Lacking != nil {
			return false
		}
	}
	return len(p.Blockers) == 0 && !p.Diagnostics.HasErrors()
}

// At returns the place of span in the program's own file.
func (p *Program) At(span diag.Span) diag.Place { return p.File.Source.At(span) }

// Node returns the node with that name, or nil.
func (p *Program) Node(name string) *Node { return p.lookup(name).node }

// Graph returns the graph with that name, or nil.
func (p *Program) Graph(name string) *Graph { return p.lookup(name).graph }

// Edge returns the direct edge between two nodes, or nil.
func (p *Program) Edge(from, to *Node) *Edge {
	if p.edges != nil {
		return p.edges[[2]*Node{from, to}]
	}
	for _, edge := range to.In {
		if edge.From == from {
			return edge
		}
	}
	return nil
}

// manyEdges is the number of edges from which a map is quicker than a scan.
const manyEdges = 64

// Origin says where a declaration comes from.
type Origin struct {
	File *diag.File // the file that declares it; the spans of its syntax are in this file
	// Local is where the program's own file names it: in its declaration, or in an import.
	Local diag.Place
}

// Imported reports whether the declaration comes from another file.
func (o *Origin) Imported() bool { return o.File != o.Local.File }

// A Store is a context or a memory.
type Store struct {
	Origin
	Name   string
	Decl   *syntax.Store
	Memory bool
	Symbol *Symbol // what its name stands for
	broken bool    // its declaration has an error
}

// A Node is an agent with its names bound in this program.
type Node struct {
	Origin
	Index    int // in Program.Nodes
	Name     string
	Decl     *syntax.Node
	Reads    []Read
	Writes   []Write
	Fallback *Node   // following fallbacks never loops
	In       []*Edge // the direct edges that end here
	Route    *Route
	// Symbols holds what its name and its output's name stand for, which may be one and the same.
	Symbols [2]*Symbol

	inLibrary *Node // the same node in its library's own program
	broken    bool  // its declaration has an error
}

// OutputName returns the name of what n produces: its own name if the output has none.
func (n *Node) OutputName() string {
	if name := n.Decl.Output.Name; name != "" {
		return name
	}
	return n.Name
}

// A Read is an entry of a node's reads.
type Read struct {
	Decl   *syntax.Read
	Symbol *Symbol
}

// A Symbol is everything that a name can stand for in a read. All reads of a name share one.
type Symbol struct {
	Index   int // distinct for each Symbol of a program, and below Program.NumSymbols
	Context *Store
	Memory  *Store
	Nodes   []*Node // those with this name or this output name, in program order
}

// NumSymbols returns a bound on Symbol.Index.
func (p *Program) NumSymbols() int { return len(p.symbols) }

// A Write is an entry of a node's writes.
type Write struct {
	Decl   *syntax.Write
	Memory *Store
}

// An Edge is a direct edge.
type Edge struct {
	Decl     *syntax.Edge
	From, To *Node
	// Transforms are the edge's transforms as they apply: adjacent selects are one select, and a
	// select names each field once.
	Transforms []syntax.Transform
}

// A Route is a routing edge.
type Route struct {
	Decl     *syntax.Edge
	From     *Node
	Branches []Branch
}

// A Branch is one arm of a Route. Its condition tests a variable wherever one of that name is in
// scope, and otherwise a field of the source's output.
type Branch struct {
	Decl   *syntax.Branch
	Target *Node         // nil for `done`
	Vars   []*Var        // the variables that the condition tests at some step of some graph
	Field  *syntax.Field // the field that it tests; nil if there is none, or a variable always hides it
}

// A Graph is a pipeline.
type Graph struct {
	Index  int // in Program.Graphs
	Name   string
	Decl   *syntax.Graph
	Input  *Store  // nil without a header
	Output *Symbol // likewise; only its Nodes count
	Params []*Var
	Steps  []Step
	Calls  []*Step // every call in Steps, at any depth; following calls loops only in a BrokenFlow
	Called bool    // another graph calls it

	params   map[string]*Var
	required int // parameters without a default
}

// Standalone reports whether g can run with no caller to pass it a node.
func (g *Graph) Standalone() bool {
	for _, param := range g.Params {
		if param.IsNode() && param.Default == nil {
			return false
		}
	}
	return true
}

// A Var is a parameter, a `let` or a loop's binding.
type Var struct {
	Name    syntax.Ident
	Param   *syntax.Param // nil unless it is a parameter
	Index   int           // of a parameter, in Graph.Params
	Default *Node         // of a Node parameter
	Step    *Step         // the let or foreach that declares it; nil for a parameter

	known  knownType
	hides  *Var    // the variable of this name that was in scope before
	passed []*Node // to a Node parameter, by any call or by default
}

// IsNode reports whether v is a Node parameter.
func (v *Var) IsNode() bool { return v.Param != nil && v.Param.Type == syntax.NodeParam }

// A NodeRef is a node, or a Node parameter that stands for one. Exactly one field is set.
type NodeRef struct {
	Node  *Node
	Param *Var
}

// A Step is an element of a flow. Decl.Kind says which fields apply.
type Step struct {
	Decl     *syntax.Step
	Ref      NodeRef  // RunStep: what runs; ForeachStep: the source
	Callee   *Graph   // CallStep
	Args     []Arg    // CallStep: those written, in source order
	Var      *Var     // LetStep: the variable; ForeachStep: the binding
	Uses     []Use    // LetStep and CallStep: the names in its expressions
	Branches [][]Step // ParallelStep
	Body     []Step   // ForeachStep
}

// An Arg is an argument of a call: Ref for a Node parameter, else Decl.Value.
type Arg struct {
	Decl  *syntax.Arg
	Param *Var
	Ref   NodeRef
}

// A Use is a RefExpr with its first name bound: to a variable, or else to a node.
type Use struct {
	Expr *syntax.Expr
	Var  *Var
	Node *Node
}
