package syntax

// An error that leaves the structure clear, such as a misspelt keyword, is recorded, and parsing
// simply goes on. After any other the parser breaks off: the current token becomes tBroken, which
// matches nothing and draws no further error, so every function returns without consuming. The
// nearest block of fields, clauses or branches then resumes at its next item or its closing brace,
// or else the file resumes at its next declaration. The rest of a declaration that broke off is
// not blamed for lacking anything, since the skipped text may have held it. After an error in a
// header or a flow, the rest is still parsed for an editor's sake, but silently; see salvage.

import (
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// maxLookahead bounds, in tokens, the search for a closing bracket.
const maxLookahead = 10_000

// errorf records an error and goes on.
func (p *parser) errorf(at diag.Span, format string, args ...any) *diag.Diagnostic {
	if p.tok == tBroken {
		return p.log.drop()
	}
	return p.log.errorf(diag.ParseUnexpectedToken, at, format, args...)
}

// failf records an error, unless it follows from the one before, and breaks off.
func (p *parser) failf(at diag.Span, format string, args ...any) *diag.Diagnostic {
	if p.followsFromLastError(at) {
		p.breakOff()
	}
	d := p.errorf(at, format, args...)
	p.breakOff()
	return d
}

func (p *parser) followsFromLastError(at diag.Span) bool {
	if len(p.log.errors) == 0 {
		return false
	}
	last := p.log.errors[len(p.log.errors)-1]
	return p.tok == tInvalid || last.End > p.prevEnd ||
		last.End == p.prevEnd && !p.startsLine() || // the guess at the token before was wrong
		p.damaged && (at.Start < last.Start || p.tok == tGt) // brackets around skipped text
}

func (p *parser) breakOff() {
	if p.tok != tBroken {
		p.held, p.tok, p.damaged = p.tok, tBroken, true
	}
}

// expected fails on the current token.
func (p *parser) expected(what string) *diag.Diagnostic {
	switch {
	case p.tok == tBroken:
		return p.log.drop()
	case p.tok == tEOF:
		return p.failf(diag.Span{Start: p.prevEnd, End: p.prevEnd}, "expected %s, found the end of the file", what)
	case p.tok == tGt && isConflictMarker(p.src, int(p.span.Start)):
		p.conflictMarker(int(p.span.Start))
		return p.failf(p.span, "")
	case strings.HasSuffix(p.src[:p.prevEnd], `\"`) && !p.startsLine():
		return p.failf(diag.Span{Start: p.prevEnd - 2, End: p.prevEnd}, noEscapedQuote)
	case p.tok == tStringMiddle || p.tok == tStringTail:
		return p.failf(diag.Span{Start: p.span.Start, End: p.span.Start + 1}, "expected %s, found `}`", what)
	}
	d := p.failf(p.span, "expected %s, found %s", what, p.found())
	if p.span.Start > 0 {
		switch before, after := p.src[p.span.Start-1], p.at(int(p.span.End)); {
		case p.held == tLBracket && after == ']' && p.tables.inName[before]:
			d.WithHelp("a list is `List<Type>`")
		case p.held == tDotDot && after == '.':
			d.WithHelp(ellipsisHelp)
		case p.text() == "k" && p.prevEnd > 0 && isDigit(p.src[p.prevEnd-1]):
			d.WithHelp("no space comes before the `k` of a number")
		}
	}
	return d
}

// found describes the current token for a message.
func (p *parser) found() string {
	if tString <= p.tok && p.tok <= tStringTail {
		return "a string"
	}
	return quoted(p.text())
}

// misspelt reports whether the current token is a typo or a synonym for one of the keywords first to
// last. If so it records the error and makes the token that keyword.
func (p *parser) misspelt(what string, first, last token) bool {
	p.offer(spellingsOf(first, last)...)
	if meant := synonym(p.text()); first <= meant && meant <= last && p.tok != tBroken {
		replace(p.errorf(p.span, "the keyword is `%s`, not %s", meant, p.found()), meant.String())
		p.tok = meant
		return true
	}
	if p.tok != tName {
		return false
	}
	guess := diag.Nearest(p.text(), spellingsOf(first, last))
	if guess == "" {
		return false
	}
	p.errorf(p.span, "expected %s, found %s", what, p.found()).WithGuess(guess)
	p.tok = p.tables.keyword(guess)
	return true
}

// missing deals with the absence of tok.
func (p *parser) missing(tok token) {
	what := quoted(tok.String())
	switch {
	case tok.isWord() && p.misspelt(what, tok, tok):
		p.next()
	case tok == tColon && p.tok == tAssign, tok == tArrow && p.tok == tColon:
		replace(p.errorf(p.span, "expected %s, found %s", what, p.found()), tok.String())
		p.next()
	default:
		p.expected(what)
	}
}

// missingName deals with something else in the place of a name.
func (p *parser) missingName(what string) Ident {
	switch {
	case p.tok.isWord() && !p.atDeclaration() && !p.startsLine():
		p.errorf(p.span, "expected %s, found the keyword %s", what, p.found()).WithHelp("a keyword cannot be used as this name")
		return p.ident()
	case p.tok == tString && p.isQuotedName():
		name := strings.Trim(p.text(), `"`)
		replace(p.errorf(p.span, "expected %s, found a string: names take no quotes", what), name)
		return Ident{name, p.advance()}
	}
	p.expected(what)
	return Ident{}
}

func (p *parser) isQuotedName() bool {
	inner := newScanner(strings.Trim(p.text(), `"`), nil)
	inner.next()
	return inner.tok == tName && inner.text() == inner.src && p.text()[0] == '"'
}

// missingCloser blames the current token if the closer of open is still to come, and else open itself.
func (p *parser) missingCloser(open bracket, what string) {
	switch {
	case p.tok == tBroken:
	case p.closerFollows(open):
		p.expected(what)
	case p.tok.isCloser() && !p.startsLine() && p.tok != tRBrace:
		p.expected(what).WithRelated(p.log.file.At(open.Span), "to close this `%s`", open.tok)
	default:
		p.unclosed(open)
	}
}

func (p *parser) unclosed(open bracket) {
	if open.tok == tLBrace {
		if p.damaged {
			p.breakOff()
			return
		}
		open.Span = p.likelyUnclosed(open.Span)
	}
	end := diag.Span{Start: p.prevEnd, End: p.prevEnd}
	p.failf(open.Span, "this `%s` is never closed", open.tok).
		WithHelp("add the missing `%s`", open.tok.closer()).
		WithRelated(p.log.file.At(end), "expected `%s` by here", open.tok.closer())
}

// likelyUnclosed returns the brace that lacks its closer. An inner block takes the closer of the one
// around it, which shows as a closer that is indented less than the line of its opener.
func (p *parser) likelyUnclosed(outer diag.Span) diag.Span {
	type opener struct {
		diag.Span
		indent int
	}
	var open []opener
	s := newScanner(p.src, nil)
	s.span.End = p.start
	indent := 0
	for s.next(); s.span.Start < p.span.Start; s.next() {
		startsLine := s.startsLine()
		if startsLine {
			_, indent = p.log.file.Position(s.span.Start)
		}
		if s.tok == tLBrace {
			open = append(open, opener{s.span, indent})
		} else if last := len(open) - 1; s.tok == tRBrace && last >= 0 {
			if startsLine && indent < open[last].indent {
				return open[last].Span
			}
			open = open[:last]
		}
	}
	return outer
}

// closerFollows reports whether open is closed before the bracket or the declaration around it ends.
func (p *parser) closerFollows(open bracket) bool {
	s := p.scanner
	s.log = nil
	depth := 0
	for range maxLookahead {
		switch {
		case s.tok == tInvalid:
			return true // it may have swallowed the closer
		case s.tok == tEOF || s.atDeclaration():
			return false
		case s.tok.isOpener() || s.tok == open.tok:
			depth++
		case s.tok.isCloser() || s.tok == open.tok.closer():
			if depth--; depth < 0 {
				return s.tok == open.tok.closer()
			}
		}
		s.next()
	}
	return true
}

// atDeclaration reports whether a declaration starts here, and not a field or a value that is
// named like its keyword.
func (s *scanner) atDeclaration() bool {
	if !s.tok.isDeclaring() {
		return false
	}
	ahead := s.lookahead()
	if s.tok == tImport || ahead.tok != tName {
		return s.tok == tImport && ahead.tok == tLBrace
	}
	ahead.next()
	if s.tok == tEdge {
		return ahead.tok == tArrow
	}
	return ahead.tok == tLParen || ahead.tok == tLBrace
}

// A block is an open brace whose items can be resumed at.
type block struct {
	bracket
	level int // the scanner's count of braces inside it; negative if the brace was missing
}

func (p *parser) openBlock() block {
	level := p.braces
	if p.tok != tLBrace {
		level = -1
	}
	return block{p.open(tLBrace), level}
}

// inBlock reports whether b has another item, and otherwise consumes its closing brace. After an
// error it skips to a token that startsItem accepts.
func (p *parser) inBlock(b block, startsItem func(*scanner) bool) bool {
	if p.tok == tBroken && b.level >= 0 && !p.log.stopped {
		p.skipUntil(func() bool {
			return p.braces < b.level || p.braces == b.level && p.startsLine() && startsItem(&p.scanner)
		})
		if p.braces < b.level && (p.tok != tRBrace || p.braces < b.level-1) {
			p.breakOff()
		}
	}
	if p.tok == tEOF || p.log.stopped || p.atDeclaration() {
		p.unclosed(b.bracket)
	}
	return p.tok != tBroken && !p.got(tRBrace)
}

// skipUntil resumes at the first token that done accepts, the next declaration or the end of the file.
func (p *parser) skipUntil(done func() bool) {
	p.tok = p.held
	p.log.muted = true
	for p.tok != tEOF && !p.log.stopped && !p.atDeclaration() && !done() && (!p.salvaging || !p.mayStartDeclaration()) {
		p.next()
	}
	p.log.muted = p.salvaging
	if p.salvaging && p.mayStartDeclaration() {
		p.breakOff()
	}
}

// mayStartDeclaration is a looser atDeclaration, which also accepts a declaration that is broken.
func (p *parser) mayStartDeclaration() bool {
	return p.tok.isDeclaring() && p.startsLine() && p.peek().isWord()
}

// salvage resumes a declaration that broke off at its next tok, and reports whether it did.
func (p *parser) salvage(tok token) bool {
	if p.tok != tBroken {
		return false
	}
	p.salvaging = true
	if p.skipUntil(func() bool { return p.tok == tok }); p.tok != tok || p.log.stopped {
		p.breakOff()
	}
	return p.tok == tok
}

// retired reports the syntax of Graft 0.1, once for the file, and breaks off.
func (p *parser) retired(modern string) {
	if p.sawRetired {
		p.breakOff()
	}
	p.sawRetired = p.sawRetired || !p.salvaging
	p.failf(p.span, "this is the retired v0.1 syntax, which Graft no longer accepts").WithHelp("write `%s`", modern)
}
