package syntax

import (
	"strconv"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// layOut sets the gap before every token: first by its neighbour, then by its place in the tree.
func (list atoms) layOut(f *File) {
	for _, span := range f.Declarations() {
		list.at(span).form |= declares
	}
	list.spaceTokens()

	for i := range f.Contexts {
		list.store(&f.Contexts[i])
	}
	for i := range f.Memories {
		memory := &f.Memories[i]
		list.store(memory)
		count := list.index(memory.MaxTokens.Start)
		if list[list.nextToken(list.nextToken(count))].tok != tStorage {
			list[count].form |= lacksStorage
		}
	}
	for i := range f.Nodes {
		node := &f.Nodes[i]
		list.count(node.In)
		list.count(node.Out)
		list.fields(&node.Fields)
	}
	for i := range f.Edges {
		list.edge(&f.Edges[i])
	}
	for i := range f.Graphs {
		graph := &f.Graphs[i]
		if graph.HasHeader {
			list.count(graph.Budget)
		}
		list.flow(graph.Steps, lineGap)
	}
}

func (list atoms) at(span diag.Span) *atom { return &list[list.index(span.Start)] }

// before returns the token before span.
func (list atoms) before(span diag.Span) *atom {
	return &list[list.previousToken(list.index(span.Start))]
}

// spaceTokens sets the gaps that the neighbouring tokens settle, and finds the blocks.
func (list atoms) spaceTokens() {
	var declaration token
	previous := &atom{}
	tightBrace := false // in `Name.{a, b}`
	for i := range list {
		a := &list[i]
		if a.tok == tComment {
			continue
		}
		// Outside edges and graphs, the only operators are the `<` and `>` of a type and the `/` of a budget.
		tightOperators := declaration != tEdge && declaration != tGraph
		switch {
		case a.is(declares):
			declaration, a.gap = a.tok, blankGap
		case a.tok == tComma, a.tok == tColon, a.tok == tDot, a.tok == tDotDot, a.tok == tRParen, a.tok == tRBracket,
			previous.tok == tDot, previous.tok == tDotDot, previous.tok == tLParen, previous.tok == tLBracket,
			a.tok == tLParen && previous.tok.isWord(),
			a.tok == tRBrace && previous.tok == tLBrace,
			tightBrace && (previous.tok == tLBrace || a.tok == tRBrace),
			tightOperators && (a.tok.isOperator() || previous.tok == tLt || previous.tok == tSlash):
			a.gap = noGap
		default:
			a.gap = spaceGap
		}
		if a.tok == tLBrace || a.tok == tRBrace {
			tightBrace = previous.tok == tDot
		}
		if a.tok == tLBrace && !tightBrace && declaration != tImport && list[list.nextToken(i)].tok != tRBrace {
			a.form |= opensBlock
		}
		previous = a
	}
}

func (list atoms) count(c Count) { list.at(c.Span).text = FormatCount(c.Value) }

func (list atoms) store(s *Store) {
	list.count(s.MaxTokens)
	list.fields(&s.Fields)
}

func (list atoms) fields(fields *Fields) {
	for i := range fields.List {
		list.at(fields.List[i].Span).gap = lineGap
		list.structs(fields.List[i].Type)
	}
}

func (list atoms) structs(t *Type) {
	if t != nil {
		list.fields(&t.Fields)
		list.structs(t.Key)
		list.structs(t.Elem)
	}
}

func (list atoms) edge(e *Edge) {
	for i := range e.Transforms {
		t := &e.Transforms[i]
		list.before(t.Span).gap = indentGap
		if t.Kind == Truncate {
			list.at(t.Limit.Span).text = strconv.FormatInt(t.Limit.Value, 10)
		}
	}
	for i := range e.Branches {
		list.at(e.Branches[i].Span).gap = lineGap
	}
}

// flow puts the given gap before each step after the first and before `done`, or before the arrow
// that leads to it.
func (list atoms) flow(steps []Step, between gap) {
	for i := range steps {
		list.step(&steps[i])
		if next := &list[list.nextToken(list.index(steps[i].End)-1)]; next.tok == tArrow || between == lineGap && next.tok != tRBrace {
			next.gap = between
		}
	}
}

func (list atoms) step(step *Step) {
	switch step.Kind {
	case LetStep:
		list.expr(step.Value)
	case CallStep:
		for _, arg := range step.Args {
			list.expr(arg.Value)
		}
	case ForeachStep:
		list.flow(step.Loop.Body, lineGap)
	case ParallelStep:
		onlyNames := true
		for i, branch := range step.Branches {
			onlyNames = onlyNames && len(branch) == 1 && branch[0].Kind == RunStep
			if i > 0 {
				list.at(branch[0].Span).gap = wideGap
			}
			list.flow(branch, spaceGap)
		}
		if onlyNames {
			list.before(step.Branches[0][0].Span).form &^= opensBlock
		}
	}
}

func (list atoms) expr(e *Expr) {
	if e.Kind == TemplateExpr {
		return // a string keeps its text
	}
	if e.Kind == ParenExpr && list.before(e.Span).tok.isWord() {
		list.at(e.Span).gap = spaceGap // after `if`, `then` or `else`: it is no call
	}
	if e.Kind == UnaryExpr {
		list.at(e.Operands[0].Span).gap = noGap
	}
	for i := range e.Operands {
		list.expr(&e.Operands[i])
	}
}
