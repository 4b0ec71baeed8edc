package check

import (
	"iter"
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

func (c *checker) bindCall(caller *Graph, step *Step) {
	decl := step.Decl
	sym := c.lookup(decl.Name.Name)
	callee := sym.graph
	if callee == nil {
		c.undefinedCallee(decl.Name, sym)
		return
	}
	step.Callee, callee.Called = callee, true
	caller.Calls = append(caller.Calls, step)

	given := map[*Var]*syntax.Arg{}
	missing, misspelt := callee.required, false
	for i := range decl.Args {
		arg := &decl.Args[i]
		param := callee.params[arg.Name.Name]
		switch {
		case param == nil:
			guess := c.speller.Nearest(arg.Name.Name, varNames(callee.Params))
			c.errorf(diag.ScopeGraphParamType, arg.Name.Span, "graph `%s` has no parameter `%s`", callee.Name, arg.Name.Name).WithGuess(guess)
			misspelt = misspelt || guess != ""
		case given[param] != nil:
			c.duplicate(arg.Name.Span, c.At(given[param].Name.Span), "argument `%s` is given twice", arg.Name.Name)
		default:
			given[param] = arg
			if param.Param.Default == nil {
				missing--
			}
			step.Args = append(step.Args, c.bindArg(step, arg, param))
		}
	}
	if missing > 0 && !misspelt && c.spend(len(callee.Params)) {
		lacking := slices.DeleteFunc(slices.Clone(callee.Params), func(v *Var) bool { return v.Param.Default != nil || given[v] != nil })
		c.errorf(diag.ScopeGraphParamMissing, decl.Name.Span, "the call of `%s` has no argument for %s", callee.Name, quoteSome(varNames(lacking), ", ")).
			WithRelated(c.At(lacking[0].Param.Span), "declared here without a default")
	}
}

func (c *checker) undefinedCallee(name syntax.Ident, sym *entry) {
	switch {
	case sym.unsure:
	case sym.kind() == "":
		c.errorf(diag.ScopeUndefinedRef, name.Span, "graph `%s` is not declared", name.Name).
			WithGuess(c.speller.Nearest(name.Name, graphNames(c.Graphs)))
	default:
		c.errorf(diag.ScopeUndefinedRef, name.Span, "`%s` %s", name.Name, sym.isNot("a graph")).
			WithHelp("only graphs are called with parentheses")
	}
}

func (c *checker) bindArg(step *Step, decl *syntax.Arg, param *Var) Arg {
	arg, value := Arg{Decl: decl, Param: param}, decl.Value
	if !param.IsNode() {
		if known := c.typeOf(step, value); isLiteral(value) {
			c.checkLiteral(param, value.Span, known)
		}
		for value.Kind == syntax.ParenExpr || value.Kind == syntax.UnaryExpr {
			value = &value.Operands[0]
		}
		if value.Kind == syntax.LiteralExpr {
			c.checkWhole(param, decl.Value.Span, value.Value)
		}
		return arg
	}
	if value.Kind == syntax.RefExpr && len(value.Path) == 1 {
		name := value.Path[0]
		if v := c.scope.find(name.Name); v == nil || v.IsNode() || c.Node(name.Name) != nil {
			arg.Ref = c.findNodeRef(name)
			return arg
		}
	}
	c.errorf(diag.ScopeGraphParamType, value.Span, "parameter `%s` takes the name of a node, not an expression", param.Name.Name)
	return arg
}

func isLiteral(e *syntax.Expr) bool {
	if e.Kind == syntax.UnaryExpr && e.Ops[0].Op == syntax.Neg {
		return e.Operands[0].Kind == syntax.LiteralExpr && e.Operands[0].Value.Kind == syntax.NumberValue
	}
	return e.Kind == syntax.LiteralExpr || e.Kind == syntax.TemplateExpr
}

func (c *checker) checkLiteral(param *Var, at diag.Span, known knownType) {
	wanted := [...]knownType{syntax.IntParam: number, syntax.StringParam: text, syntax.BoolParam: boolean, syntax.NodeParam: unknown}
	if known != wanted[param.Param.Type] {
		c.errorf(diag.ScopeGraphParamType, at, "parameter `%s` has type `%s`, but this is %s", param.Name.Name, param.Param.Type, known)
	}
}

func (c *checker) checkWhole(param *Var, at diag.Span, value *syntax.Value) {
	if param.Param.Type == syntax.IntParam && value.Number != math.Trunc(value.Number) {
		c.errorf(diag.ScopeGraphParamType, at, "parameter `%s` has type `Int`, but this is not a whole number", param.Name.Name)
	}
}

// followCalls reports recursion and graphs that never run, and finds what each Node parameter
// can stand for.
func (c *checker) followCalls() {
	if len(c.Graphs) == 0 || len(c.Graphs) == 1 && len(c.Graphs[0].Calls)+len(c.Graphs[0].Params) == 0 {
		return
	}
	w := callWalk{checker: c, visited: make([]bool, len(c.Graphs)), depth: make([]int, len(c.Graphs))}
	w.visit(c.Graphs[0])
	for _, graph := range c.Graphs {
		if !w.visited[graph.Index] && !c.BrokenFlow {
			c.warnf(diag.GraphMultiple, graph.Decl.Name.Span, "graph `%s` does not run by default: `%s` comes first in the file and never calls it", graph.Name, c.Graphs[0].Name).
				WithHelp("run it with `--graph %s`, call it, or give it a file of its own", graph.Name)
		}
	}
	for _, graph := range c.Graphs {
		w.visit(graph)
	}
	c.passNodes(w.calleesFirst)
	c.BrokenFlow = c.BrokenFlow || w.recursive
}

// A callWalk is a depth-first walk of the calls between graphs.
type callWalk struct {
	*checker
	visited      []bool
	depth        []int // one more than the index in path; zero for a graph that is not on it
	path         []*Graph
	calleesFirst []*Graph
	recursive    bool
}

func (w *callWalk) visit(graph *Graph) {
	if w.visited[graph.Index] {
		return
	}
	w.path = append(w.path, graph)
	w.visited[graph.Index], w.depth[graph.Index] = true, len(w.path)
	for _, call := range graph.Calls {
		if depth := w.depth[call.Callee.Index]; depth > 0 {
			w.recursive = true
			cycle := either(graphNames(w.path[depth-1:]), graphNames(w.path[depth-1:depth]))
			w.errorf(diag.ScopeGraphRecursion, call.Decl.Name.Span, "graph calls loop: %s", quoteSome(cycle, " → "))
		}
		w.visit(call.Callee)
	}
	w.path, w.depth[graph.Index] = w.path[:len(w.path)-1], 0
	w.calleesFirst = append(w.calleesFirst, graph)
}

func (c *checker) passNodes(calleesFirst []*Graph) {
	type passing struct {
		param *Var
		node  *Node
	}
	seen := map[passing]bool{}
	pass := func(param *Var, nodes ...*Node) {
		const costOfHashing = 20
		for _, node := range nodes {
			if key := (passing{param, node}); c.spend(costOfHashing) && node != nil && !seen[key] {
				seen[key], param.passed = true, append(param.passed, node)
			}
		}
	}
	for _, graph := range slices.Backward(calleesFirst) {
		for _, param := range graph.Params {
			pass(param, param.Default)
		}
		for step := range Walk(graph.Steps) {
			for _, arg := range step.Args {
				pass(arg.Param, arg.Ref.Nodes()...)
			}
			if step.Decl.Kind == syntax.ForeachStep && step.Ref.Param != nil && c.spend(len(step.Ref.Param.passed)) {
				for _, source := range step.Ref.Param.passed {
					c.checkLoopField(step.Decl.Loop, source)
				}
			}
		}
	}
}

// Nodes returns every node that r can stand for, over all calls.
func (r NodeRef) Nodes() []*Node {
	switch {
	case r.Param != nil:
		return r.Param.passed
	case r.Node != nil:
		return []*Node{r.Node}
	}
	return nil
}

// NodeArgs yields each Node parameter of a call's callee with its argument, or else its default.
func (s *Step) NodeArgs() iter.Seq2[*Var, NodeRef] {
	return func(yield func(*Var, NodeRef) bool) {
		given := make([]bool, len(s.Callee.Params))
		for _, arg := range s.Args {
			given[arg.Param.Index] = true
			if arg.Param.IsNode() && !yield(arg.Param, arg.Ref) {
				return
			}
		}
		for i, param := range s.Callee.Params {
			if !given[i] && param.IsNode() && !yield(param, NodeRef{Node: param.Default}) {
				return
			}
		}
	}
}
