package syntax

import "github.com/graft-lang/graft-action/compiler/diag"

// Op is an operator.
type Op uint8

// The operators, loosest first.
const (
	Coalesce Op = iota
	Or
	And
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	Add
	Sub
	Mul
	Div
	Mod
	Neg
	Not
)

func (op Op) String() string {
	return [...]string{"??", "||", "&&", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "-", "!"}[op]
}

// Orders reports whether op is one of < <= > >=.
func (op Op) Orders() bool { return Lt <= op && op <= Ge }

// An Operator is an Op where it stands.
type Operator struct {
	diag.Span
	Op Op
}

// ExprKind tells expressions apart.
type ExprKind uint8

// The kinds of expression, with the fields of Expr that each uses.
const (
	LiteralExpr  ExprKind = iota // Value, never a WordValue
	TemplateExpr                 // Operands: string literals and interpolations, in order
	RefExpr                      // Path: a variable or a node, then fields
	ParenExpr                    // Operands[0]
	UnaryExpr                    // Ops[0], Operands[0]
	BinaryExpr                   // Operands[0] Ops[0] Operands[1] Ops[1] …
	IfExpr                       // Operands: condition, then, else
	CallExpr                     // Path[0] is the function; Operands
)

// An Expr is an expression. A run of operators of one precedence is a single BinaryExpr, read
// from left to right, so that a tree is only as deep as its source is nested.
type Expr struct {
	diag.Span
	Kind     ExprKind
	Value    *Value
	Path     []Ident
	Ops      []Operator
	Operands []Expr
}
