package run

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Variables holds what is in scope, by name.
type Variables map[string]*Variable

// A Variable is a value and its origin. Dry runs follow origins back to find values that take a branch.
// At most one of Expr, Producer and Param is set.
type Variable struct {
	Value any

	Expr *syntax.Expr // a `let` or an argument computed it
	Uses Variables    // what the names in Expr stood for, nodes included

	Producer *check.Node // it is this node's output
	ItemOf   string      // if set, it is an item of this field of that output

	Param *check.Var // it is a parameter of the graph that the run began with

	node *check.Node // it is a Node parameter, and stands for this node's latest output
}

// ParamType returns the type of the values of a parameter, which must not be a Node parameter.
func ParamType(param *check.Var) *syntax.Type {
	kinds := [...]syntax.TypeKind{syntax.IntParam: syntax.IntType, syntax.StringParam: syntax.StringType, syntax.BoolParam: syntax.BoolType}
	return &syntax.Type{Kind: kinds[param.Param.Type]}
}

// bindParams gives the frame's parameters their defaults, and their nodes.
func (t *thread) bindParams() {
	t.variables = Variables{}
	for _, param := range t.frame.Graph.Params {
		v := &Variable{}
		if param.IsNode() {
			v.node = t.frame.Node(check.NodeRef{Param: param})
		} else if param.Param.Default != nil {
			v.Value = flow.Literal(param.Param.Default)
		}
		t.variables[param.Name.Name] = v
	}
}

// uses returns what the names in a step's expressions stand for now.
func (t *thread) uses(step *check.Step) Variables {
	uses := make(Variables, min(len(step.Uses), 8))
	for _, use := range step.Uses {
		name := use.Expr.Path[0].Name
		switch v := t.variables[name]; {
		case uses[name] != nil:
		case use.Node != nil:
			uses[name] = t.outputOf(use.Node)
		case v.node != nil:
			uses[name] = t.outputOf(v.node)
		default:
			uses[name] = v
		}
	}
	return uses
}

func (t *thread) outputOf(node *check.Node) *Variable {
	if produced := t.outputs.of(node); produced != nil {
		return &Variable{Value: produced.answer.Output, Producer: produced.answer.Node}
	}
	return &Variable{}
}

func (t *thread) evaluate(e *syntax.Expr, uses Variables) (*Variable, error) {
	evaluator := Evaluator{Lookup: func(name string) any { return uses[name].Value }}
	value := evaluator.Evaluate(e)
	for _, span := range evaluator.zeroDivisions {
		t.warn(t.Program.At(span), "division by zero gives 0")
	}
	if evaluator.built > maxText {
		return nil, t.fail(OverLimit, t.Program.At(e.Span), "this expression builds more than %d MiB of text", maxText>>20)
	}
	if evaluator.walked > maxWalked {
		return nil, t.fail(OverLimit, t.Program.At(e.Span), "this expression goes through more than %s fields and items", diag.Thousands(maxWalked))
	}
	return &Variable{Value: value, Expr: e, Uses: uses}, t.spend(evaluator.Steps(e), e.Span)
}
