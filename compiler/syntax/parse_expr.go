package syntax

import (
	"unicode/utf8"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// precedence returns how tightly t binds as a binary operator, from 1 up, or 0 if it is none.
func (t token) precedence() int {
	if !t.isOperator() {
		return 0
	}
	return int([...]uint8{Coalesce: 1, Or: 2, And: 3, Eq: 4, Ne: 4, Lt: 4, Le: 4, Gt: 4, Ge: 4, Add: 5, Sub: 5, Mul: 6, Div: 6, Mod: 6}[t.op()])
}

func (p *parser) boxedExpr() *Expr {
	e := p.expr()
	return &e
}

func (p *parser) expr() Expr { return p.binary(0) }

// binary parses an expression whose operators all bind more tightly than floor.
func (p *parser) binary(floor int) Expr {
	e := p.unary()
	for level := p.tok.precedence(); level > floor; level = p.tok.precedence() {
		operands, operators := p.operands.mark(), p.operators.mark()
		p.operands.push(e)
		for p.tok.precedence() == level {
			p.operators.push(Operator{p.span, p.tok.op()})
			p.next()
			p.operands.push(p.binary(level))
		}
		e = Expr{Span: p.from(e.Span), Kind: BinaryExpr, Ops: p.operators.take(p, operators), Operands: p.operands.take(p, operands)}
	}
	return e
}

// unary parses an operand: a literal, a path, or one of the forms that nest.
func (p *parser) unary() Expr {
	switch {
	case p.tok.isNumber() || p.tok == tString || p.tok == tTrue || p.tok == tFalse:
		return p.literal(p.value())
	case p.tok.isWord() && p.tok != tIf && (p.tok != tName || p.peek() != tLParen):
		p.offer("if", "true", "false")
		return p.path()
	}
	p.nest()
	defer p.unnest()
	e := Expr{Span: p.span}
	mark := p.operands.mark()
	switch p.tok {
	case tMinus, tBang:
		op := Neg
		if p.tok == tBang {
			op = Not
		}
		e.Kind, e.Ops = UnaryExpr, listOf(p, Operator{p.advance(), op})
		p.operands.push(p.unary())
	case tLParen:
		e.Kind = ParenExpr
		open := p.open(tLParen)
		p.operands.push(p.expr())
		p.close(open)
	case tIf:
		e.Kind = IfExpr
		for _, keyword := range [...]token{tIf, tThen, tElse} {
			p.expect(keyword)
			p.operands.push(p.expr())
		}
	case tName:
		e.Kind, e.Path = CallExpr, listOf(p, p.ident())
		open := p.open(tLParen)
		outer := p.inFunction
		p.inFunction = true
		for more := !p.got(tRParen); more; more = p.more(open) {
			p.operands.push(p.expr())
		}
		p.inFunction = outer
	case tStringHead:
		e.Kind = TemplateExpr
		p.template()
	default:
		p.expected("an expression")
		e.Value = new(Value)
	}
	e.Span, e.Operands = p.from(e.Span), p.operands.take(p, mark)
	return e
}

func (p *parser) literal(v Value) Expr {
	return Expr{Span: v.Span, Kind: LiteralExpr, Value: box(p, v)}
}

// WORD
// WORD.WORD.…
func (p *parser) path() Expr {
	start, mark := p.span, p.idents.mark()
	p.idents.push(p.ident())
	for p.got(tDot) {
		p.idents.push(p.bareWord("a field's name"))
	}
	return Expr{Span: p.from(start), Kind: RefExpr, Path: p.idents.take(p, mark)}
}

// template pushes the pieces of a string with interpolations, less the empty ones.
func (p *parser) template() {
	for {
		last := p.tok == tStringTail
		text := diag.Span{Start: p.span.Start + 1, End: p.span.End - int32(len("${"))}
		if last {
			text.End++
		}
		if text.Start < text.End {
			p.operands.push(p.literal(Value{Span: text, Kind: StringValue, Text: unescape(p.log.file.Slice(text))}))
		}
		if p.next(); last {
			return
		}
		p.operands.push(p.expr())
		if p.tok != tStringMiddle && p.tok != tStringTail {
			p.expected("`}` to end the interpolation")
			return
		}
	}
}

// value parses a literal: a number, a string, a Bool or a bare word.
func (p *parser) value() Value {
	if !p.inFunction {
		p.joinDigitGroups()
	}
	v := Value{Span: p.span}
	switch {
	case p.tok == tString:
		return p.stringValue()
	case p.tok.isNumber():
		v.Kind, v.Number = NumberValue, p.number()
	case p.tok == tTrue || p.tok == tFalse:
		v.Kind, v.Bool = BoolValue, p.tok == tTrue
	case p.tok.isWord():
		p.offer("true", "false")
		p.joinHyphens()
		v = Value{Span: p.span, Kind: WordValue, Text: p.text()}
	default:
		p.expectedLiteral("a value")
		return v
	}
	p.next()
	return v
}

func (p *parser) stringValue() Value {
	// A misquoted string may have quotes of several bytes.
	text := p.text()
	_, opening := utf8.DecodeRuneInString(text)
	_, closing := utf8.DecodeLastRuneInString(text)
	return Value{Kind: StringValue, Text: unescape(text[opening : len(text)-closing]), Span: p.advance()}
}

// expectedLiteral fails where only a literal may stand, and says so if an expression does.
func (p *parser) expectedLiteral(what string) {
	switch p.tok {
	case tMinus:
		p.expected(what).WithHelp("a number cannot be negative here")
	case tStringHead:
		p.failf(p.span, "`${…}` is allowed only in the strings of an expression").WithHelp("write `\\${` for the characters themselves")
	default:
		p.expected(what)
	}
}
