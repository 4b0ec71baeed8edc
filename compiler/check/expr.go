package check

import (
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A knownType is the type of an expression, as far as the language checks it. An unknown type
// fits everywhere, and an expression with a mistake in it has one, so that it is reported once.
type knownType uint8

const (
	unknown knownType = iota
	number
	text
	boolean
)

func (t knownType) String() string {
	return [...]string{"of unknown type", "a number", "a String", "a Bool"}[t]
}

func (t knownType) fits(wanted knownType) bool { return t == unknown || t == wanted }

func typeOfValue(value *syntax.Value) knownType {
	switch value.Kind {
	case syntax.NumberValue:
		return number
	case syntax.BoolValue:
		return boolean
	}
	return text
}

func typeOfField(field *syntax.Field) knownType {
	switch {
	case field == nil:
	case field.Type.IsNumber():
		return number
	case field.Type.Kind == syntax.StringType:
		return text
	case field.Type.Kind == syntax.BoolType:
		return boolean
	}
	return unknown
}

// typeOf checks an expression of step, and records the names that it uses.
func (c *checker) typeOf(step *Step, e *syntax.Expr) knownType {
	switch e.Kind {
	case syntax.LiteralExpr:
		return typeOfValue(e.Value)
	case syntax.RefExpr:
		return c.typeOfRef(step, e)
	case syntax.ParenExpr:
		return c.typeOf(step, &e.Operands[0])
	case syntax.UnaryExpr:
		return c.typeOfUnary(e.Ops[0], c.typeOf(step, &e.Operands[0]))
	case syntax.BinaryExpr:
		left := c.typeOf(step, &e.Operands[0])
		for i, op := range e.Ops {
			left = c.typeOfBinary(op, left, c.typeOf(step, &e.Operands[i+1]))
		}
		return left
	case syntax.IfExpr:
		return c.typeOfIf(step, e)
	}
	for i := range e.Operands {
		c.typeOf(step, &e.Operands[i])
	}
	if e.Kind == syntax.TemplateExpr {
		return text
	}
	return c.typeOfCall(e)
}

func (c *checker) typeOfRef(step *Step, e *syntax.Expr) knownType {
	name := e.Path[0]
	if v := c.scope.find(name.Name); v != nil {
		step.Uses = append(step.Uses, Use{Expr: e, Var: v})
		if len(e.Path) == 1 {
			return v.known
		}
		return unknown
	}
	sym := c.lookup(name.Name)
	switch {
	case sym.unsure:
	case sym.node != nil:
		step.Uses = append(step.Uses, Use{Expr: e, Node: sym.node})
		if len(e.Path) == 2 {
			return typeOfField(sym.node.Decl.Fields.Find(e.Path[1].Name))
		}
	case sym.kind() != "":
		d := c.errorf(diag.ScopeVarOrder, name.Span, "`%s` %s", name.Name, sym.isNot("a variable or a node"))
		if len(sym.Nodes) == 1 {
			d.WithGuess(sym.Nodes[0].Name)
		} else if sym.Context != nil {
			d.WithHelp("to use a field of the graph's input, give the graph a parameter with that field's name")
		}
	default:
		c.errorf(diag.ScopeVarOrder, name.Span, "there is no variable or node `%s` at this step", name.Name).
			WithGuess(c.speller.Nearest(name.Name, either(varNames(c.scope.stack), nodeNames(c.Nodes))))
	}
	return unknown
}

func (c *checker) typeOfUnary(op syntax.Operator, operand knownType) knownType {
	wanted := number
	if op.Op == syntax.Not {
		wanted = boolean
	}
	if !operand.fits(wanted) {
		c.errorf(diag.TypeExprMismatch, op.Span, "`%s` wants %s, not %s", op.Op, wanted, operand)
		return unknown
	}
	return wanted
}

func (c *checker) typeOfBinary(op syntax.Operator, left, right knownType) knownType {
	misfit := func(wanted knownType) knownType {
		if left.fits(wanted) {
			return right
		}
		return left
	}
	switch op.Op {
	case syntax.Eq, syntax.Ne:
		return boolean
	case syntax.Coalesce:
		return left
	case syntax.And, syntax.Or:
		if wrong := misfit(boolean); !wrong.fits(boolean) {
			c.warnf(diag.TypeExprMismatch, op.Span, "`%s` wants Bools, not %s", op.Op, wrong)
		}
		return boolean
	case syntax.Add:
		if left == right {
			return left
		}
		if left != unknown && right != unknown {
			d := c.errorf(diag.TypeExprMismatch, op.Span, "`+` wants two values of one type, not %s and %s", left, right)
			if left == text || right == text {
				d.WithHelp("`str(x)` turns a value into a String")
			}
		}
		return unknown
	}
	if wrong := misfit(number); !wrong.fits(number) {
		c.errorf(diag.TypeExprMismatch, op.Span, "`%s` wants numbers, not %s", op.Op, wrong)
		return unknown
	}
	if op.Op.Orders() {
		return boolean
	}
	return number
}

func (c *checker) typeOfIf(step *Step, e *syntax.Expr) knownType {
	c.typeOf(step, &e.Operands[0])
	then, otherwise := c.typeOf(step, &e.Operands[1]), c.typeOf(step, &e.Operands[2])
	if then == otherwise {
		return then
	}
	if then != unknown && otherwise != unknown {
		c.warnf(diag.TypeConditionalMismatch, e.Operands[2].Span, "`then` gives %s, but `else` gives %s", then, otherwise).
			WithRelated(c.At(e.Operands[1].Span), "this is %s", then)
	}
	return unknown
}

type function struct {
	arity  int
	result knownType
}

var functions = map[string]function{
	"abs": {1, number}, "keys": {1, unknown}, "len": {1, number}, "max": {2, number},
	"min": {2, number}, "round": {1, number}, "str": {1, text},
}

func (c *checker) typeOfCall(e *syntax.Expr) knownType {
	name := e.Path[0]
	fn, ok := functions[name.Name]
	if !ok {
		names := slices.Values(slices.Sorted(maps.Keys(functions)))
		c.errorf(diag.ScopeUnknownFunction, name.Span, "there is no function `%s`", name.Name).
			WithHelp("the functions are %s", quoteSome(names, ", ")).
			WithGuess(c.speller.Nearest(name.Name, names))
		return unknown
	}
	if len(e.Operands) != fn.arity {
		c.errorf(diag.TypeFuncArity, name.Span, "`%s` takes %s, not %d", name.Name, diag.Plural(fn.arity, "argument"), len(e.Operands))
	}
	return fn.result
}
