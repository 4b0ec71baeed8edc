package syntax

import (
	"github.com/graft-lang/graft-action/compiler/diag"
)

// sharedTypes holds the commonest types, so that a file need not make its own. Each list is indexed by the
// kind of a plain type.
type sharedTypes struct {
	plain, lists, optionals, maps [ListType]Type // the keys of a map are strings
}

var anyList = Type{Kind: ListType}

func (s *sharedTypes) fill() {
	for kind := range ListType {
		plain := &s.plain[kind]
		plain.Kind = kind
		s.lists[kind] = Type{Kind: ListType, Elem: plain}
		s.optionals[kind] = Type{Kind: OptionalType, Elem: plain}
		s.maps[kind] = Type{Kind: MapType, Key: &s.plain[StringType], Elem: plain}
	}
}

// { WORD: TYPE … }
func (p *parser) fields() Fields {
	mark, docs := p.fieldLists.mark(), p.docsTaken
	body := p.openBlock()
	for p.inBlock(body, startsField) {
		if p.tok.isClause() && p.endsOutput(body) {
			break
		}
		doc := p.doc()
		name := p.word("a field's name or `}`")
		p.expect(tColon)
		if p.tok == tName && p.startsLine() && startsField(&p.scanner) {
			p.errorf(name.Span, "field %s has no type", quoted(name.Name))
			continue
		}
		typ := p.typ()
		p.fieldLists.push(Field{Span: p.from(name.Span), Name: name, Doc: doc, Type: typ})
		if p.tok == tComma {
			p.extraComma(p.advance())
		}
	}
	fields := newFields(p.from(body.Span), p.fieldLists.take(p, mark))
	fields.Documented = p.docsTaken > docs
	return fields
}

// endsOutput reports whether the current token starts a node's clause and not a field, in which
// case body lacks its closing brace.
func (p *parser) endsOutput(body block) bool {
	ahead := p.lookahead()
	if value := ahead.peek(); p.braces != 2 || ahead.tok != tColon || value != tLBracket && (value < tRetry || value > tAbort) {
		return false
	}
	// If no brace is missing, the count of open ones comes down to zero before the next declaration.
	for s := &ahead; s.braces > 0; s.next() {
		if s.tok == tEOF || s.atDeclaration() {
			p.unclosed(body.bracket)
			p.braces--
			return true
		}
	}
	return false
}

func startsField(s *scanner) bool { return s.tok.isWord() && s.peek() == tColon }

// typ parses a plain type, `Float(…)`, a generic type, `enum(WORD, …)` or the struct `NAME FIELDS`.
func (p *parser) typ() *Type {
	if p.tok == tName {
		p.offer(spellingsOf(tStringType, tEnum)...)
		if named := p.namedType(); named != nil {
			return named
		}
	}
	if p.tok < tStringType || p.tok > tEnum {
		switch d := p.expected("a type"); p.held {
		case tLBracket:
			d.WithHelp("a list is `List<Type>`")
		case tString:
			d.WithHelp("a choice of words is `enum(a, b)`")
		case tLBrace:
			d.WithHelp("a struct needs a name: `Name { field: Type }`")
		}
		return &anyList
	}
	kind := TypeKind(p.tok - tStringType)
	if ListType <= kind && kind <= BoundedType {
		return p.genericType(kind)
	}
	p.next()
	switch {
	case kind == EnumType:
		defer p.helpFrom(len(p.log.errors), "write `enum(a, b)`")
		return box(p, Type{Kind: EnumType, Values: p.words(p.open(tLParen), "a value of the enum")})
	case kind == FloatType && p.tok == tLParen:
		return box(p, Type{Kind: FloatType, Range: p.floatRange()})
	case kind == IntType && p.tok == tLParen:
		p.failf(p.span, "`Int` takes no range; only `Float` does")
	}
	return &p.tables.types.plain[kind]
}

// namedType parses a type that starts with a Name. It returns nil if that is a typo for a type's
// keyword, which then takes the place of the token.
func (p *parser) namedType() *Type {
	switch after := p.peek(); {
	case after == tLBrace:
		p.nest()
		defer p.unnest()
		return box(p, Type{Kind: StructType, Name: p.name("a type"), Fields: p.fields()})
	case after != tLt && p.text() == "list":
		p.nonportable(untypedList, p.advance())
		return &anyList
	case after == tColon:
		return nil // the next field
	}
	guess := guessType(p.text())
	d := p.errorf(p.span, "unknown type %s", p.found()).WithGuess(guess)
	if guess == "" {
		d.WithHelp("the types are String, Int, Float, Bool, List, Map, Optional, enum and a few more; a struct is written in place: `Name { field: Type }`")
		p.breakOff()
		return nil
	}
	p.tok = p.tables.keyword(guess)
	if p.tok >= tList && p.peek() != tLt && p.peek() != tLParen {
		p.breakOff()
	}
	return nil
}

// guessType returns the type that name misspells or that other languages call so, or "".
func guessType(name string) string {
	switch name {
	case "str", "Str", "text", "Text":
		return "String"
	case "integer", "Integer":
		return "Int"
	case "number", "Number", "double", "Double":
		return "Float"
	case "boolean", "Boolean":
		return "Bool"
	case "array", "Array":
		return "List"
	case "dict", "Dict", "Record":
		return "Map"
	case "Option", "Maybe":
		return "Optional"
	}
	return diag.Nearest(name, spellingsOf(tStringType, tEnum))
}

// List<TYPE>
// Optional<TYPE>
// Map<TYPE, TYPE>
// TokenBounded<TYPE, INTEGER>
func (p *parser) genericType(kind TypeKind) *Type {
	p.nest()
	defer p.unnest()
	p.got(tStringType + token(kind))
	if p.tok != tLt {
		p.expected("`<`").WithHelp("write `%s`", genericForms[kind-ListType])
	}
	open := p.open(tLt)
	var key *Type
	var limit int64
	elem := p.typeArgument(kind)
	switch kind {
	case MapType:
		p.expect(tComma)
		key, elem = elem, p.typeArgument(kind)
	case BoundedType:
		p.expect(tComma)
		limit = p.integer().Value
	}
	p.close(open)
	switch shared := &p.tables.types; {
	case elem.Kind >= ListType || elem.Range != nil:
	case kind == ListType:
		return &shared.lists[elem.Kind]
	case kind == OptionalType:
		return &shared.optionals[elem.Kind]
	case kind == MapType && key.Kind == StringType:
		return &shared.maps[elem.Kind]
	}
	return box(p, Type{Kind: kind, Key: key, Elem: elem, Limit: limit})
}

// genericForms is in the order of TypeKind.
var genericForms = [...]string{"List<Type>", "Optional<Type>", "Map<String, Type>", "TokenBounded<Type, 100>"}

func (p *parser) typeArgument(of TypeKind) *Type {
	arg := p.typ()
	if arg.Kind == StructType && (of == MapType || of == BoundedType) {
		p.nonportable(wrappedStruct, arg.Name.Span)
	}
	return arg
}

// (NUMBER..NUMBER)
func (p *parser) floatRange() *Range {
	open := p.open(tLParen)
	start := p.span
	low := p.bound()
	if !p.got(tDotDot) {
		p.expected("`..`").WithHelp("a range is written `Float(0..1)`")
	}
	high := p.bound()
	span := p.from(start)
	p.close(open)
	return box(p, Range{Span: span, Min: low, Max: high})
}

func (p *parser) bound() float64 {
	if !p.tok.isNumber() {
		p.expectedLiteral("a number")
		return 0
	}
	return p.value().Number
}
