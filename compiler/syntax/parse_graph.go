package syntax

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// graph NAME HEADER { FLOW -> done }
func (p *parser) graph() Graph {
	start := p.advance()
	g := Graph{Name: p.name("a name for the graph")}
	g.HasHeader = p.tok != tLBrace
	if g.HasHeader {
		p.graphHeader(&g)
	} else if first := p.lookahead(); startsField(&first) {
		p.retired("graph Name(input: In, output: Out, budget: 10k) { A -> B -> done }")
	} else {
		p.nonportable(bareGraph, g.Name.Span)
	}
	p.looseFlow = !g.HasHeader
	p.salvage(tLBrace)
	open := p.open(tLBrace)
	g.Steps = p.flow(p.looseFlow)
	if !p.got(tDone) && g.HasHeader && p.tok == tRBrace {
		p.missingDone(&g.Steps[len(g.Steps)-1])
	}
	p.closeFlow(open)
	for p.salvage(tArrow) {
		if p.next(); p.startsStep() {
			g.Steps = append(g.Steps, p.flow(p.looseFlow)...)
		}
		p.breakOff()
	}
	g.Span = p.from(start)
	return g
}

func (p *parser) missingDone(last *Step) {
	const message = "the flow must end with `-> done`"
	p.damaged = p.peek() == tArrow // the brace is the mistake, and the flow goes on
	if name := last.Name.Name; last.Kind == RunStep && (synonym(name) == tDone || diag.Nearest(name, spellingsOf(tDone, tDone)) != "") {
		p.errorf(last.Span, message).WithGuess(tDone.String())
		return
	}
	p.errorf(p.span, message).WithFix("add `-> done`", insertion(p.prevEnd, " -> done"))
}

// (input: NAME, output: NAME, budget: COUNT, PARAM, …)
func (p *parser) graphHeader(g *Graph) {
	defer p.helpFrom(len(p.log.errors), "a graph's header is `(input: Context, output: Output, budget: 20k, parameter: Type, …)`, with the budget in tokens")
	open := p.open(tLParen)
	p.label(tInput)
	g.Input = p.name("a context's name")
	p.expect(tComma)
	p.label(tOutput)
	g.Output = p.name("an output's name")
	p.expect(tComma)
	p.label(tBudget)
	g.Budget = p.count()
	for p.got(tComma) && p.tok != tRParen {
		g.Params = append(g.Params, p.param())
	}
	p.close(open)
}

// WORD: Int
// WORD: Int = VALUE
//
// String, Bool or Node may stand for Int.
func (p *parser) param() Param {
	param := Param{Name: p.word("a parameter's name")}
	p.expect(tColon)
	types := []string{IntParam.String(), StringParam.String(), BoolParam.String(), NodeParam.String()}
	p.offer(types...)
	if i := slices.Index(types, p.text()); i >= 0 && p.tok.isWord() {
		param.Type = ParamType(i)
		p.next()
	} else if d := p.expected("`Int`, `String`, `Bool` or `Node`"); p.held.isWord() {
		d.WithGuess(diag.Nearest(p.text(), types))
	}
	if p.got(tAssign) {
		param.Default = box(p, p.value())
	}
	param.Span = p.from(param.Name.Span)
	return param
}

// STEP -> STEP -> …
//
// It stops before `done`. In a loose flow the arrows are optional.
func (p *parser) flow(loose bool) []Step {
	mark := p.steps.mark()
	for {
		p.steps.push(p.step())
		arrow := p.got(tArrow)
		if p.tok == tDone && !arrow && !loose {
			p.expected("`->`")
		}
		if p.tok == tDone || !arrow && (!loose || !p.startsStep()) {
			return p.steps.take(p, mark)
		}
	}
}

func (p *parser) startsStep() bool {
	return p.tok == tName || p.tok == tLet || p.tok == tParallel || p.tok == tForeach
}

// closeFlow consumes the brace that ends a flow.
func (p *parser) closeFlow(open bracket) {
	switch {
	case p.got(tRBrace):
	case p.tok == tDone:
		d := p.failf(p.span, "`done` ends only a graph, not a block inside it").WithHelp("a block ends with its last step")
		if before, ok := strings.CutSuffix(p.src[:p.prevEnd], "->"); ok {
			d.WithFix("remove `-> done`", diag.Edit{Span: spanOf(len(strings.TrimRight(before, " \t")), int(p.span.End))})
		}
	case p.tok == tArrow:
		p.failf(p.span, "nothing can follow `done`")
	case p.tok == tPipe:
		p.expected("`->` or `}`").WithHelp("transforms go on an edge, outside the graph: `edge A -> B | compact`")
	case p.startsStep() && p.closerFollows(open):
		p.expected("`->` before the next step")
	default:
		p.missingCloser(open, "`->` or `}`")
	}
}

// NAME
// NAME ARGUMENTS
// let WORD = EXPR
// PARALLEL
// FOREACH
func (p *parser) step() Step {
	start := p.span
	var step Step
	if p.tok.isWord() {
		p.foreignStep()
	}
	if p.tok == tName {
		p.offer("let", "parallel", "foreach", "done")
		p.misspeltStep()
	}
	switch p.tok {
	case tName:
		step.Name = p.name("a step")
		if p.tok == tLParen {
			step.Kind, step.Args = CallStep, p.arguments()
		}
	case tLet:
		p.next()
		step.Kind, step.Name = LetStep, p.word("a name for the variable")
		p.expect(tAssign)
		step.Value = p.boxedExpr()
	case tParallel, tForeach:
		step = p.blockStep()
	default:
		p.expected("a step (a node, a graph call, `let`, `parallel` or `foreach`)")
	}
	step.Span = p.from(start)
	return step
}

// misspeltStep finds a typo for `parallel`, `foreach` or `let` by what follows it, which cannot
// follow the name of a node or a graph.
func (p *parser) misspeltStep() {
	ahead := p.lookahead()
	switch {
	case ahead.tok == tLBrace:
		p.misspelt("a step", tParallel, tParallel)
	case ahead.tok == tLParen:
		if ahead.next(); ahead.tok == tName && ahead.peek() == tDot {
			p.misspelt("a step", tForeach, tForeach)
		}
	case ahead.tok.isWord() && ahead.tok != tLet && ahead.peek() == tAssign:
		p.misspelt("a step", tLet, tLet)
	}
}

// (WORD: EXPR, …)
func (p *parser) arguments() []Arg {
	defer p.helpFrom(len(p.log.errors), "each argument has a name: `Graph(parameter: value, …)`")
	var args []Arg
	open := p.open(tLParen)
	for more := !p.got(tRParen); more; more = p.more(open) {
		name := p.word("a parameter's name")
		p.expect(tColon)
		args = append(args, Arg{Name: name, Value: p.boxedExpr()})
	}
	return args
}

func (p *parser) blockStep() Step {
	if p.inLoop {
		p.nonportable(nestedFlow, p.span)
	}
	p.nest()
	defer p.unnest()
	if p.tok == tParallel {
		return p.parallel()
	}
	return p.foreach()
}

// parallel { FLOW FLOW … }
//
// Commas between the flows are optional.
func (p *parser) parallel() Step {
	step := Step{Kind: ParallelStep}
	keyword := p.expect(tParallel)
	if p.tok != tLBrace {
		p.expected("`{`").WithHelp("write `parallel { A  B }`")
	}
	open := p.open(tLBrace)
	for more := true; more; {
		branch := p.flow(false)
		if len(branch) > 1 || branch[0].Kind != RunStep {
			p.nonportable(nestedFlow, branch[0].To(branch[len(branch)-1].Span))
		}
		step.Branches = append(step.Branches, branch)
		if p.tok == tComma {
			if comma := p.advance(); p.tok == tRBrace {
				p.extraComma(comma)
			}
		}
		more = p.startsStep()
	}
	if p.tok == tRBrace && len(step.Branches) < 2 {
		p.errorf(keyword, "`parallel` needs at least two branches")
	}
	p.closeFlow(open)
	return step
}

// foreach(NAME.output.WORD as WORD, max_iterations: INTEGER) { FLOW }
func (p *parser) foreach() Step {
	keyword, errors := p.expect(tForeach), len(p.log.errors)
	open := p.open(tLParen)
	step := Step{Kind: ForeachStep, Name: p.name("a node's name"), Loop: new(Loop)}
	loop := step.Loop
	p.expect(tDot)
	if p.tok.isWord() && p.tok != tOutput && p.peek() != tDot || p.tok == tOutput && p.peek() == tAs {
		p.offer("output")
		p.errorf(p.span, "expected `output.` before the field's name").
			WithHelp("a loop's source is `Node.output.field`").WithFix("add `output.`", insertion(p.span.Start, "output."))
	} else {
		p.expect(tOutput)
		p.expect(tDot)
	}
	loop.Field = p.word("a field's name")
	p.expect(tAs)
	loop.Binding = p.word("a name for the item")
	if p.tok == tComma && p.peek() != tRParen {
		p.next()
		p.label(tMaxIterations)
		if loop.Max = p.integer(); loop.Max.Value == 0 {
			p.errorf(loop.Max.Span, "`max_iterations` must be at least 1")
		}
	} else {
		p.nonportable(unboundedLoop, keyword)
	}
	p.closeHeader(open)
	p.helpFrom(errors, loopHelp)
	loop.Header = p.from(keyword)

	open = p.open(tLBrace)
	wasInLoop := p.inLoop
	p.inLoop = true
	loop.Body = p.flow(p.looseFlow)
	p.inLoop = wasInLoop
	p.closeFlow(open)
	return step
}
