package syntax

import (
	"github.com/graft-lang/graft-action/compiler/diag"
)

// edge NAME -> NAME | TRANSFORM | …
// edge NAME -> { BRANCH … }
func (p *parser) edge() Edge {
	start := p.advance()
	e := Edge{From: p.name("a node's name")}
	p.expect(tArrow)
	if p.tok == tDone {
		p.failf(p.span, "a direct edge cannot lead to `done`: it only trims what a node reads").WithHelp("remove the edge; a graph's flow ends with `-> done`")
	}
	if p.tok != tLBrace {
		e.To = p.name("a node's name or `{`")
	}
	if p.tok == tLBrace {
		p.routing(&e)
	} else {
		for p.got(tPipe) {
			p.transforms.push(p.transform())
		}
		if tSelect <= p.tok && p.tok <= tTruncate {
			p.expected("`|` before the transform")
		} else if p.tok == tArrow && p.peek().isWord() {
			p.failf(p.span, "an edge joins only two nodes").WithHelp("write one edge for each pair; the order in which nodes run is a graph's flow")
		}
		e.Transforms = p.transforms.take(p, 0)
	}
	e.Span = p.from(start)
	return e
}

// select(WORD, …)
// drop(WORD)
// filter(WORD, CONDITION)
// compact
// truncate(COUNT)
func (p *parser) transform() Transform {
	const what = "`select`, `drop`, `filter`, `compact` or `truncate`"
	if (p.tok < tSelect || p.tok > tTruncate) && !p.misspelt("a transform", tSelect, tTruncate) {
		p.expected(what)
		return Transform{}
	}
	t := Transform{Kind: TransformKind(p.tok - tSelect)}
	start := p.advance()
	switch t.Kind {
	case Select:
		t.Fields = p.words(p.open(tLParen), "a field's name")
	case Drop, Filter:
		open := p.open(tLParen)
		t.Fields = listOf(p, p.word("a field's name"))
		if t.Kind == Filter {
			if p.tok.isOperator() || p.tok == tDot {
				p.failf(t.Fields[0].Span, "`filter` takes a list field first, and then a condition on its items").WithHelp("write `filter(items, score > 3)`")
			}
			p.expect(tComma)
			t.Where = p.condition(p.word("a field's name"))
		} else if p.tok == tComma && p.peek().isWord() {
			p.failf(p.span, "`drop` takes one field").WithHelp("write `| drop(a) | drop(b)`")
		}
		p.closeHeader(open)
	case Compact:
		if p.tok == tLParen {
			p.failf(p.span, "`compact` takes no parentheses")
		}
	case Truncate:
		open := p.open(tLParen)
		t.Limit = p.count()
		p.close(open)
	}
	t.Span = p.from(start)
	return t
}

// routing parses the branches of e. A name before them is only a label.
func (p *parser) routing(e *Edge) {
	if label := e.To; label.Name != "" {
		if ahead := p.lookahead(); ahead.text() == "transform" {
			p.retired("edge A -> B | select(field) | compact")
		}
		gone := label.Span
		if p.at(int(gone.End)) == ' ' {
			gone.End++
		}
		p.nonportable(postRouting, label.Span, diag.Edit{Span: gone})
		e.To = Ident{}
	}
	for body := p.openBlock(); p.inBlock(body, startsBranch); {
		p.branches.push(p.branch(e.From))
		p.strayComma("branches")
	}
	e.Branches = p.branches.take(p, 0)
}

func startsBranch(s *scanner) bool { return s.tok == tWhen || s.tok == tElse }

// when CONDITION -> NAME
// else -> NAME
//
// `done` may stand for the name.
func (p *parser) branch(source Ident) Branch {
	const what = "`when`, `else` or `}`"
	if !startsBranch(&p.scanner) && !p.misspelt(what, tWhen, tElse) {
		p.expected(what)
		return Branch{}
	}
	var b Branch
	isWhen := p.tok == tWhen
	start := p.advance()
	switch {
	case !isWhen:
	case p.tok == tLParen:
		b.When = p.postCondition(source)
	case p.tok == tBang:
		p.failf(p.span, "a `when` takes no `!`").WithHelp("write `when name == false`")
	default:
		b.When = p.condition(p.word("the name of a field or a variable"))
	}
	if isWhen && (p.tok == tAnd || p.tok == tOr || p.text() == "and" || p.text() == "or") && b.When != nil {
		p.secondComparison(b.When)
	}
	if p.tok == tColon {
		p.nonportable(postRouting, p.span, p.padded(p.span, "->"))
		p.next()
	} else {
		p.expect(tArrow)
	}
	if p.offer("done"); p.tok == tDone {
		b.Target = p.ident()
	} else {
		b.Target = p.name("a node's name or `done`")
	}
	b.Span = p.from(start)
	return b
}

// postCondition parses `(Source.output.field == value)`.
func (p *parser) postCondition(source Ident) *Condition {
	open := p.open(tLParen)
	edits := []diag.Edit{{Span: open.Span}}
	if p.src[open.Start-1] != ' ' {
		edits[0].Text = " "
	}
	name := p.word("a field of the source's output")
	var written Ident
	if p.tok == tDot {
		if written = name; name.Name != source.Name {
			p.errorf(name.Span, "this edge routes on the output of %s, not of %s", quoted(source.Name), quoted(name.Name)).WithGuess(source.Name)
		}
		edits = append(edits, diag.Edit{Span: name.Span})
		for _, tok := range [...]token{tDot, tOutput, tDot} {
			edits = append(edits, diag.Edit{Span: p.expect(tok)})
		}
		name = p.word("a field's name")
	}
	condition := p.condition(name)
	condition.Source = written
	p.nonportable(postRouting, open.Span, append(edits, diag.Edit{Span: p.span})...)
	p.close(open)
	return condition
}

// condition parses the comparison and the value that follow name.
func (p *parser) condition(name Ident) *Condition {
	c := box(p, Condition{Name: name, Op: Eq})
	switch {
	case tEq <= p.tok && p.tok <= tGe:
		c.Op = p.tok.op()
		p.next()
	case p.tok == tAssign:
		replace(p.errorf(p.span, "a comparison is `==`, not `=`"), "==")
		p.next()
	case p.tok == tDot:
		p.expected("a comparison").WithHelp("name the field alone, without its node")
	case p.tok == tLParen:
		p.expected("a comparison").WithHelp("a condition calls no function; work the value out in a `let` step, and compare that variable")
	case p.tok == tArrow:
		p.expected("a comparison").WithHelp("even a Bool is compared: `%s == true`", name.Name).WithFix("add `== true`", insertion(p.prevEnd, " == true"))
	default:
		p.expected("a comparison (`==`, `!=`, `<`, `<=`, `>` or `>=`)")
	}
	c.Value = p.value()
	c.Span = p.from(name.Span)
	return c
}
