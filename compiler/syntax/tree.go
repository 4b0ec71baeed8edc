// Package syntax scans, parses and prints Graft source. A tree is immutable once parsed, so
// workers share the trees of imported files; what a name means is kept in package check.
package syntax

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// A File is a parsed source file. Each list is in source order.
type File struct {
	Source   *diag.File
	Imports  []Import
	Contexts []Store
	Memories []Store
	Nodes    []Node
	Edges    []Edge
	Graphs   []Graph
	Comments []diag.Span // with their delimiters, without the line end

	// Diagnostics holds syntax errors and portability warnings. After an error the lists hold
	// whatever could be parsed, and a name that was missing is the zero Ident.
	Diagnostics diag.List
}

// Declarations returns the spans of f's imports and declarations, in source order.
func (f *File) Declarations() []diag.Span {
	spans := slices.Concat(spansOf(f.Imports), spansOf(f.Contexts), spansOf(f.Memories), spansOf(f.Nodes), spansOf(f.Edges), spansOf(f.Graphs))
	slices.SortFunc(spans, func(a, b diag.Span) int { return cmp.Compare(a.Start, b.Start) })
	return spans
}

func spansOf[T interface{ Extent() diag.Span }](list []T) []diag.Span {
	spans := make([]diag.Span, len(list))
	for i := range list {
		spans[i] = list[i].Extent()
	}
	return spans
}

// An Ident is a name or a keyword used as one. The zero Ident stands for an absent name.
type Ident struct {
	Name string
	diag.Span
}

// A Count is a whole number such as 500 or 4k, at most 2^53.
type Count struct {
	Value int64
	diag.Span
}

// An Import is `import { Names } from "Path"`.
type Import struct {
	diag.Span
	Names    []Ident
	Path     string
	PathSpan diag.Span // with the quotes
}

// A Store is a context or a memory.
type Store struct {
	diag.Span
	Name      Ident
	Doc       string // the text of the `///` comments above it
	MaxTokens Count
	Fields    Fields
}

// A Node is one agent.
type Node struct {
	diag.Span
	Name    Ident
	Doc     string // its instructions: the text of the `///` comments above it
	Model   Ident
	In, Out Count // the budget; both are the same Count after `max_tokens:`
	Reads   []Read
	Writes  []Write
	Tools   []Ident
	Failure Failure
	Output  Ident // absent after `produces { … }`
	Fields  Fields
}

// A Read is `Name`, `Name.field` or `Name.{a, b}`.
type Read struct {
	diag.Span
	Name   Ident
	Fields []Ident
}

// Names reports whether r takes a field by its name.
func (r *Read) Names(field string) bool {
	return slices.ContainsFunc(r.Fields, func(f Ident) bool { return f.Name == field })
}

// Takes reports whether r gets a field: by its name, or as part of the whole value.
func (r *Read) Takes(field string) bool { return len(r.Fields) == 0 || r.Names(field) }

// A Write is `Memory` or `Memory.Field`.
type Write struct {
	diag.Span
	Memory Ident
	Field  Ident
}

// Failure is a node's on_failure clause. The zero value, like `abort`, ends the run.
type Failure struct {
	diag.Span // of the policy after the colon; empty without a clause
	Retries   Count
	Fallback  Ident
	Skip      bool
}

// An Edge is direct (To and Transforms) or routing (Branches).
type Edge struct {
	diag.Span
	From       Ident
	To         Ident // absent on a routing edge
	Transforms []Transform
	Branches   []Branch
}

// Routing reports whether e chooses among branches.
func (e *Edge) Routing() bool { return e.To.Name == "" }

// TransformKind tells the transforms apart.
type TransformKind uint8

// The transforms.
const (
	Select TransformKind = iota
	Drop
	Filter
	Compact
	Truncate
)

func (k TransformKind) String() string { return (tSelect + token(k)).String() }

// A Transform is one stage of a direct edge.
type Transform struct {
	diag.Span // without the `|` before it
	Kind      TransformKind
	Fields    []Ident    // Select: one or more; Drop and Filter: one
	Where     *Condition // Filter
	Limit     Count      // Truncate
}

// A Branch is one arm of a routing edge.
type Branch struct {
	diag.Span
	When   *Condition // nil for `else`
	Target Ident
}

// Done reports whether b ends the chain.
func (b *Branch) Done() bool { return b.Target.Name == "done" }

// A Condition compares a field or a variable with a value.
type Condition struct {
	diag.Span
	Source Ident // the node in `when(Source.output.field == value)`; otherwise absent
	Name   Ident
	Op     Op // Eq to Ge
	Value  Value
}

// ValueKind tells literals apart.
type ValueKind uint8

// The kinds of literal. An unquoted word names a node for a Node parameter, and is text elsewhere.
const (
	NumberValue ValueKind = iota
	StringValue
	BoolValue
	WordValue
)

// A Value is a literal.
type Value struct {
	diag.Span
	Kind   ValueKind
	Bool   bool
	Number float64
	Text   string // StringValue, unescaped, and WordValue
}

// A Graph is a pipeline.
type Graph struct {
	diag.Span
	Name      Ident
	HasHeader bool // false for `graph G { … }`, which has no input, output, budget or parameters
	Input     Ident
	Output    Ident
	Budget    Count
	Params    []Param
	Steps     []Step // without the closing `done`
}

// ParamType is the declared type of a parameter.
type ParamType uint8

// The types of parameter.
const (
	IntParam ParamType = iota
	StringParam
	BoolParam
	NodeParam
)

func (t ParamType) String() string { return [...]string{"Int", "String", "Bool", "Node"}[t] }

// A Param is a graph's parameter.
type Param struct {
	diag.Span
	Name    Ident
	Type    ParamType
	Default *Value
}

// StepKind tells steps apart.
type StepKind uint8

// The kinds of step.
const (
	RunStep StepKind = iota
	CallStep
	LetStep
	ParallelStep
	ForeachStep
)

// A Step is one element of a flow.
type Step struct {
	diag.Span
	Kind     StepKind
	Name     Ident    // RunStep: the node; CallStep: the graph; LetStep: the variable; ForeachStep: the source node
	Args     []Arg    // CallStep
	Value    *Expr    // LetStep
	Branches [][]Step // ParallelStep
	Loop     *Loop    // ForeachStep
}

// A Loop is the rest of `foreach(Source.output.Field as Binding, max_iterations: Max) { Body }`.
type Loop struct {
	Header  diag.Span // from `foreach` to the closing parenthesis
	Field   Ident
	Binding Ident
	Max     Count // zero without max_iterations
	Body    []Step
}

// An Arg is a named argument of a graph call.
type Arg struct {
	Name  Ident
	Value *Expr
}
