package run

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// maxText is how many bytes of strings one Evaluator may build. Without a limit, a few dozen
// variables that each double the one before would fill any machine.
const maxText = 16 << 20

// maxWalked is how many fields and items one Evaluator may compare or list.
const maxWalked = 2_000_000

// An Evaluator computes expressions. An operation on values of the wrong kind gives null.
type Evaluator struct {
	// Lookup returns the value of a variable, or the output of a node.
	Lookup func(name string) any

	zeroDivisions []diag.Span // the operators that divided by zero, and so gave 0
	built         int         // bytes of strings; past maxText they are no longer joined
	walked        int         // parts of values that were compared or listed; past maxWalked they no longer are
}

// Steps returns the work that it took to evaluate e, in the steps of a Result.
func (v *Evaluator) Steps(e *syntax.Expr) int {
	const bytesPerStep = 64
	return (int(e.End-e.Start)+v.built)/bytesPerStep + v.walked/PartsPerStep
}

// Evaluate returns the value of an expression.
func (v *Evaluator) Evaluate(e *syntax.Expr) any {
	switch e.Kind {
	case syntax.LiteralExpr:
		return flow.Literal(e.Value)
	case syntax.TemplateExpr:
		parts := make([]any, len(e.Operands))
		for i := range e.Operands {
			parts[i] = v.Evaluate(&e.Operands[i])
		}
		return v.join(parts...)
	case syntax.RefExpr:
		value := v.Lookup(e.Path[0].Name)
		for _, field := range e.Path[1:] {
			value = fieldOf(value, field.Name)
		}
		return value
	case syntax.UnaryExpr:
		operand := v.Evaluate(&e.Operands[0])
		if e.Ops[0].Op == syntax.Not {
			return !truthy(operand)
		}
		return v.apply(syntax.Operator{Op: syntax.Sub}, 0.0, operand)
	case syntax.BinaryExpr:
		value := v.Evaluate(&e.Operands[0])
		for i, op := range e.Ops {
			value = v.binary(op, value, &e.Operands[i+1])
		}
		return value
	case syntax.IfExpr:
		if truthy(v.Evaluate(&e.Operands[0])) {
			return v.Evaluate(&e.Operands[1])
		}
		return v.Evaluate(&e.Operands[2])
	case syntax.CallExpr:
		return v.function(e)
	}
	return v.Evaluate(&e.Operands[0])
}

func (v *Evaluator) binary(op syntax.Operator, left any, right *syntax.Expr) any {
	switch op.Op {
	case syntax.And:
		return truthy(left) && truthy(v.Evaluate(right))
	case syntax.Or:
		return truthy(left) || truthy(v.Evaluate(right))
	case syntax.Coalesce:
		if left != nil {
			return left
		}
		return v.Evaluate(right)
	}
	return v.apply(op, left, v.Evaluate(right))
}

// apply computes a comparison or an arithmetic operation.
func (v *Evaluator) apply(op syntax.Operator, left, right any) any {
	if op.Op < syntax.Add {
		return v.walk(left) && flow.Compare(op.Op, left, right)
	}
	_, leftText := left.(string)
	_, rightText := right.(string)
	if op.Op == syntax.Add && (leftText || rightText) {
		return v.join(left, right)
	}
	x, isNumber := flow.Number(left)
	y, alsoNumber := flow.Number(right)
	switch {
	case !isNumber || !alsoNumber:
		return nil
	case op.Op == syntax.Add:
		return finite(x + y)
	case op.Op == syntax.Sub:
		return finite(x - y)
	case op.Op == syntax.Mul:
		return finite(x * y)
	case y == 0:
		v.zeroDivisions = append(v.zeroDivisions, op.Span)
		return 0.0
	case op.Op == syntax.Div:
		return finite(x / y)
	}
	return finite(math.Mod(x, y))
}

// walk counts the parts of a value, and reports whether the work that is left allows for them.
func (v *Evaluator) walk(value any) bool {
	if v.walked <= maxWalked {
		v.walked += parts(value)
	}
	return v.walked <= maxWalked
}

// finite keeps out what JSON cannot hold, and the zero that prints as -0.
func finite(n float64) any {
	switch {
	case math.IsInf(n, 0):
		return nil
	case n == 0:
		return 0.0
	}
	return n
}

func (v *Evaluator) join(parts ...any) string {
	var joined strings.Builder
	for _, part := range parts {
		if v.built > maxText {
			return ""
		}
		text := Text(part)
		v.built += len(text)
		joined.WriteString(text)
	}
	return joined.String()
}

func (v *Evaluator) function(e *syntax.Expr) any {
	name, argument := e.Path[0].Name, v.Evaluate(&e.Operands[0])
	switch name {
	case "len":
		return float64(length(argument))
	case "str":
		return v.join(argument)
	case "keys":
		object, _ := argument.(Object)
		if !v.walk(object) {
			return nil
		}
		keys := make([]any, 0, len(object))
		for _, key := range slices.Sorted(maps.Keys(object)) {
			keys = append(keys, key)
		}
		return keys
	}
	x, isNumber := flow.Number(argument)
	switch {
	case !isNumber:
		return nil
	case name == "abs":
		return math.Abs(x)
	case name == "round" && x-math.Floor(x) < 0.5:
		return finite(math.Floor(x))
	case name == "round":
		return finite(math.Ceil(x))
	}
	switch y, isNumber := flow.Number(v.Evaluate(&e.Operands[1])); {
	case !isNumber:
		return nil
	case name == "min":
		return min(x, y)
	default:
		return max(x, y)
	}
}
