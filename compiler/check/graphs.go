package check

import (
	"iter"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// bindGraphs binds the names in every graph, then Node parameters and the names in conditions.
func (c *checker) bindGraphs() {
	for _, graph := range c.Graphs {
		c.bindHeader(graph)
	}
	for _, graph := range c.Graphs {
		for _, param := range graph.Params {
			c.scope.push(param)
		}
		graph.Steps = c.bindSteps(graph, graph.Decl.Steps)
		c.scope.popTo(0)
	}
	c.BrokenFlow = !c.Valid() && !c.flowIsWhole() // whatever breaks a flow is an error
	c.followCalls()
	c.bindConditions()
	if c.work > maxWork {
		c.BrokenFlow = true
		c.errorf(diag.InputLimit, c.Graphs[0].Decl.Name.Span, "the flows in this file are too entangled to follow within %s steps", diag.Thousands(maxWork)).
			WithHelp("split the file")
	}
}

func (c *checker) bindHeader(graph *Graph) {
	decl := graph.Decl
	if !decl.HasHeader {
		return
	}
	input := c.lookup(decl.Input.Name)
	graph.Input = input.Context
	if input.Context == nil && !input.unsure {
		c.errorf(diag.ScopeUndefinedRef, decl.Input.Span, "input `%s` %s", decl.Input.Name, input.isNot("a context")).
			WithGuess(c.speller.Nearest(decl.Input.Name, storeNames(c.Contexts)))
	}
	if output := c.lookup(decl.Output.Name); len(output.Nodes) > 0 {
		graph.Output = &output.Symbol
	} else if !output.unsure && !c.lostImport {
		c.errorf(diag.ScopeUndefinedRef, decl.Output.Span, "output `%s` %s", decl.Output.Name, output.isNot("the output of a node")).
			WithGuess(c.speller.Nearest(decl.Output.Name, outputNames(c.Nodes)))
	}
	for i := range decl.Params {
		c.declareParam(graph, &decl.Params[i])
	}
}

func (c *checker) declareParam(graph *Graph, decl *syntax.Param) {
	if first := graph.params[decl.Name.Name]; first != nil {
		c.duplicate(decl.Name.Span, c.At(first.Name.Span), "parameter `%s` is declared twice", decl.Name.Name)
		return
	}
	if graph.params == nil {
		graph.params = map[string]*Var{}
	}
	param := &Var{Name: decl.Name, Param: decl, Index: len(graph.Params)}
	graph.Params, graph.params[decl.Name.Name] = append(graph.Params, param), param
	c.hasVars = true
	switch value := decl.Default; {
	case value == nil:
		graph.required++
	case param.IsNode() && value.Kind == syntax.WordValue:
		param.Default = c.findNode(syntax.Ident{Name: value.Text, Span: value.Span})
	default:
		c.checkLiteral(param, value.Span, typeOfValue(value))
		c.checkWhole(param, value.Span, value)
	}
}

func (c *checker) bindSteps(graph *Graph, decls []syntax.Step) []Step {
	steps := alloc[Step](c, len(decls))
	for i := range decls {
		step, decl := &steps[i], &decls[i]
		step.Decl = decl
		switch decl.Kind {
		case syntax.RunStep:
			step.Ref = c.findNodeRef(decl.Name)
		case syntax.CallStep:
			c.bindCall(graph, step)
		case syntax.LetStep:
			c.bindLet(step)
		case syntax.ParallelStep:
			step.Branches = alloc[[]Step](c, len(decl.Branches))
			for i, branch := range decl.Branches {
				outer := c.scope.depth()
				step.Branches[i] = c.bindSteps(graph, branch)
				c.scope.popTo(outer)
			}
		case syntax.ForeachStep:
			c.bindLoop(graph, step)
		}
	}
	return steps
}

// findNodeRef is findNode for places where a Node parameter may stand.
func (c *checker) findNodeRef(name syntax.Ident) NodeRef {
	for v := c.scope.find(name.Name); v != nil; v = v.hides {
		if v.IsNode() {
			return NodeRef{Param: v}
		}
	}
	return NodeRef{Node: c.findNode(name)}
}

func (c *checker) bindLet(step *Step) {
	name := step.Decl.Name
	step.Var = &Var{Name: name, Step: step, known: c.typeOf(step, step.Decl.Value)}
	sym := c.lookup(name.Name)
	if v := c.scope.find(name.Name); v != nil && v.Param == nil {
		c.errorf(diag.ScopeVarCollision, name.Span, "variable `%s` is already declared", name.Name).
			WithRelated(c.At(v.Name.Span), "declared here")
	} else if sym.node != nil || sym.Context != nil || sym.Memory != nil || sym.graph != nil {
		c.errorf(diag.ScopeVarCollision, name.Span, "variable `%s` has the same name as %s", name.Name, sym.kind())
	}
	c.scope.push(step.Var)
	c.hasVars = true
}

func (c *checker) bindLoop(graph *Graph, step *Step) {
	loop := step.Decl.Loop
	step.Ref = c.findNodeRef(step.Decl.Name)
	if source := step.Ref.Node; source != nil {
		c.checkLoopField(loop, source)
	}
	if sym := c.lookup(loop.Binding.Name); sym.readable() {
		c.warnf(diag.ScopeBindingCollision, loop.Binding.Span, "loop binding `%s` has the same name as %s", loop.Binding.Name, sym.kind())
	}
	step.Var = &Var{Name: loop.Binding, Step: step}
	c.hasVars = true
	outer := c.scope.depth()
	c.scope.push(step.Var)
	step.Body = c.bindSteps(graph, loop.Body)
	c.scope.popTo(outer)
}

func (c *checker) checkLoopField(loop *syntax.Loop, source *Node) {
	if fields := &source.Decl.Fields; fields.Find(loop.Field.Name) == nil && !c.lookup(source.Name).unsure {
		c.missingField(diag.ScopeFieldNotFound, loop.Field, fields.Names(), "`%s` produces no field `%s` to loop over", source.Name, loop.Field.Name)
	}
}

// Vars returns a graph's parameters, and then its variables.
func (g *Graph) Vars() []*Var {
	vars := slices.Clone(g.Params)
	for step := range Walk(g.Steps) {
		if step.Var != nil {
			vars = append(vars, step.Var)
		}
	}
	return vars
}

// Walk yields every step at any depth, a block before what it holds. It does not enter calls.
func Walk(steps []Step) iter.Seq[*Step] {
	return func(yield func(*Step) bool) { walk(steps, yield) }
}

func walk(steps []Step, yield func(*Step) bool) bool {
	for i := range steps {
		step := &steps[i]
		if !yield(step) || !walk(step.Body, yield) {
			return false
		}
		for _, branch := range step.Branches {
			if !walk(branch, yield) {
				return false
			}
		}
	}
	return true
}
