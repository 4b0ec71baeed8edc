package syntax

import (
	"iter"
	"unicode/utf8"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// TokenClass is how an editor colours a token.
type TokenClass uint8

// The classes. Brackets, commas and the like have none.
const (
	KeywordToken TokenClass = iota
	TypeToken
	NameToken
	CommentToken
	StringToken
	NumberToken
	OperatorToken
)

// Tokens yields the tokens and comments of f that have a class, in order.
func Tokens(f *File) iter.Seq2[diag.Span, TokenClass] {
	return func(yield func(diag.Span, TokenClass) bool) {
		comments := f.Comments
		for s := newScanner(f.Source.Text, nil); ; {
			for s.next(); len(comments) > 0 && comments[0].Start < s.span.Start; comments = comments[1:] {
				if comments[0].Start >= s.prevEnd && !yield(comments[0], CommentToken) {
					return
				}
			}
			if class, ok := s.tok.class(); s.tok == tEOF || ok && !yield(s.span, class) {
				return
			}
		}
	}
}

func (t token) class() (TokenClass, bool) {
	switch {
	case t == tName:
		return NameToken, true
	case tStringType <= t && t <= tEnum:
		return TypeToken, true
	case t.isWord():
		return KeywordToken, true
	case t.isNumber():
		return NumberToken, true
	case tString <= t && t <= tStringTail:
		return StringToken, true
	}
	return OperatorToken, t >= tArrow
}

// IsName reports whether text can name a declaration or, with member set, a field, an enum's value
// or a variable. Those may be keywords, except for the three that start an expression of their own.
func IsName(text string, member bool) bool {
	s := newScanner(text, nil)
	s.next()
	whole := s.text() == text && s.tables.nameLength(text) == len(text)
	return whole && (s.tok == tName || member && s.tok.isWord() && s.tok != tTrue && s.tok != tFalse && s.tok != tIf)
}

// InName reports whether a character can be part of a name.
func InName(r rune) bool { return r < utf8.RuneSelf && loadTables().inName[r] }

// KeywordsAt returns the keywords that could stand in place of the name at an offset.
func KeywordsAt(src *diag.File, offset int32) []string {
	p := newParser(src)
	defer p.release()
	p.cursor = &cursor{offset: offset}
	for p.tok != tEOF && !p.log.stopped && p.span.Start <= offset {
		p.declaration()
	}
	return p.cursor.keywords
}

type cursor struct {
	offset   int32
	keywords []string
}

// offer notes, for KeywordsAt, that some keywords could stand in place of the current token.
func (p *parser) offer(keywords ...string) {
	if p.cursor != nil && p.cursor.offset == p.span.Start && p.tok != tBroken {
		p.cursor.keywords = append(p.cursor.keywords, keywords...)
	}
}
