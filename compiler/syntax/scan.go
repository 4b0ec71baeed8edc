package syntax

import (
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// maxLiteral is the largest number up to which a float64 holds every whole number.
const maxLiteral = 1 << 53

// A scanner yields one token at a time. A copy with a nil log looks ahead and reports nothing.
type scanner struct {
	src    string
	tables *tables
	log    *log

	tok     token
	span    diag.Span // of tok; scanning goes on from its end
	prevEnd int32     // of the token before
	whole   int64     // the value of a tInt or a tKilo

	braces     int   // open braces, up to and including tok
	templates  int   // open interpolations
	quote      int32 // where the outermost open string starts
	inConflict bool  // after the first marker of a merge conflict
}

// tables are what all scanners and parsers share.
type tables struct {
	keywords [64][16][]token // by first letter and length; a map would make a check about 5% slower
	inName   [256]bool
	starts   [256]token // tName for a letter, and the token of punctuation that starts no longer one
	types    sharedTypes
}

var loadTables = sync.OnceValue(func() *tables {
	t := new(tables)
	t.types.fill()
	for tok := tName + 1; tok < tokenCount; tok++ {
		alike := t.keywordsLike(tok.String())
		*alike = append(*alike, tok)
	}
	for c := range byte(utf8.RuneSelf) {
		if c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' {
			t.starts[c] = tName
		}
		t.inName[c] = t.starts[c] == tName || isDigit(c)
	}
	for _, tok := range []token{tLParen, tRParen, tLBracket, tRBracket, tComma, tColon, tPlus, tStar, tPercent} {
		t.starts[tok.String()[0]] = tok
	}
	return t
})

func (t *tables) keywordsLike(word string) *[]token { return &t.keywords[word[0]%64][len(word)%16] }

// keyword returns the keyword that word spells, or tName.
func (t *tables) keyword(word string) token {
	for _, tok := range *t.keywordsLike(word) {
		if tok.String() == word {
			return tok
		}
	}
	return tName
}

// nameLength returns the length of the name that text starts with.
func (t *tables) nameLength(text string) int {
	inName := &t.inName
	for i := range len(text) {
		if !inName[text[i]] {
			return i
		}
	}
	return len(text)
}

// printableLength returns the length of the printable ASCII that text starts with.
func printableLength(text string) int {
	for i := range len(text) {
		if text[i]-' ' > '~'-' ' {
			return i
		}
	}
	return len(text)
}

func newScanner(src string, log *log) scanner {
	return scanner{src: src, tables: loadTables(), log: log}
}

func isDigit(c byte) bool   { return '0' <= c && c <= '9' }
func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func spanOf(start, end int) diag.Span { return diag.Span{Start: int32(start), End: int32(end)} }

// text returns the source of the current token.
func (s *scanner) text() string { return s.src[s.span.Start:s.span.End] }

// at returns the byte at offset i, or 0 past the end.
func (s *scanner) at(i int) byte {
	if i < len(s.src) {
		return s.src[i]
	}
	return 0
}

// lineEnd returns the offset at which the line that holds offset i ends.
func (s *scanner) lineEnd(i int) int {
	for i < len(s.src) && !isLineEnd(s.src[i]) {
		i++
	}
	return i
}

// startsLine reports whether the current token is the first of its line.
func (s *scanner) startsLine() bool {
	return s.prevEnd == 0 || strings.ContainsAny(s.src[s.prevEnd:s.span.Start], "\r\n")
}

// lookahead returns a scanner that stands on the token after the current one.
func (s *scanner) lookahead() scanner {
	ahead := *s
	ahead.log = nil
	ahead.next()
	return ahead
}

func (s *scanner) peek() token { return s.lookahead().tok }

// next moves to the next token.
func (s *scanner) next() {
	s.prevEnd = s.span.End
	for i := int(s.span.End); ; {
		src, tables := s.src, s.tables
		for i < len(src) && (src[i] == ' ' || src[i] == '\n' && s.templates == 0) {
			i++
		}
		if i >= len(src) {
			s.end()
			return
		}
		tok, end := tables.starts[src[i]], i+1
		switch tok {
		case tName:
			if end += tables.nameLength(src[end:]); end < len(src) && src[end] >= utf8.RuneSelf && s.foreignName(i) {
				return
			}
			tok = tables.keyword(src[i:end])
		case tEOF:
			if tok, end = s.scanOther(i); tok == noToken {
				i = end
				continue
			}
		}
		s.tok, s.span = tok, spanOf(i, end)
		return
	}
}

// end moves to the end of the file.
func (s *scanner) end() {
	s.tok, s.span = tEOF, spanOf(len(s.src), len(s.src))
	if s.templates > 0 {
		s.tok, _ = s.openString(len(s.src))
	}
}

// noToken is what the scan functions return for text that only separates tokens.
const noToken = tokenCount

// scanOther scans whatever starts at offset i and is no word, and returns it with its end.
func (s *scanner) scanOther(i int) (token, int) {
	c := s.src[i]
	switch c {
	case '\n', '\r':
		if s.templates > 0 {
			return s.openString(i)
		}
		return noToken, i + 1
	case '\t':
		return noToken, i + 1
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return s.scanNumber(i)
	case '"':
		if s.templates == 0 {
			s.quote = int32(i)
		}
		return s.scanString(i, tString, tStringHead)
	case '{':
		s.braces++
		return tLBrace, i + 1
	case '}':
		if s.templates > 0 {
			s.templates--
			return s.scanString(i, tStringTail, tStringMiddle)
		}
		s.braces--
		return tRBrace, i + 1
	case '/':
		if after := s.at(i + 1); s.templates == 0 && (after == '/' || after == '*') {
			return s.scanComment(i)
		}
		return tSlash, i + 1
	case '.':
		return s.either(i, '.', tDotDot, tDot)
	case '-':
		if s.at(i+1) == '-' && s.at(i+2) == '>' {
			return s.scanMistake(i)
		}
		return s.either(i, '>', tArrow, tMinus)
	case '!':
		if s.at(i+1) == '=' {
			return s.equality(i, tNe)
		}
		return tBang, i + 1
	case '>':
		return s.either(i, '=', tGe, tGt)
	case '<', '=', '|':
		switch {
		case s.at(i+1) == c && isConflictMarker(s.src, i):
			return s.skipConflict(i)
		case c == '<':
			return s.either(i, '=', tLe, tLt)
		case c == '|':
			return s.either(i, '|', tOr, tPipe)
		case s.at(i+1) == '=':
			return s.equality(i, tEq)
		case s.at(i+1) != '>':
			return tAssign, i + 1
		}
	case '&':
		if s.at(i+1) == '&' {
			return tAnd, i + 2
		}
	case '?':
		if s.at(i+1) == '?' {
			return tCoalesce, i + 2
		}
	}
	return s.scanMistake(i)
}

func (s *scanner) either(i int, second byte, long, short token) (token, int) {
	if s.at(i+1) == second {
		return long, i + 2
	}
	return short, i + 1
}

func (s *scanner) scanComment(start int) (token, int) {
	var end int
	if s.src[start+1] == '/' {
		if end = start + printableLength(s.src[start:]); !isLineEnd(s.at(end)) {
			end = s.lineEnd(end)
			s.checkLineComment(start, end)
		}
	} else if length := strings.Index(s.src[start+2:], "*/"); length >= 0 {
		end = start + length + len("/**/")
	} else {
		s.invalid(spanOf(start, start+2), "this comment is never closed").WithHelp("end it with `*/`")
		return tInvalid, len(s.src)
	}
	if s.log != nil {
		s.log.comments.push(spanOf(start, end))
		if IsDoc(s.src[start:end]) {
			s.log.docs = append(s.log.docs, spanOf(start, end))
		}
	}
	return noToken, end
}

// scanString scans one piece of a string from its opening `"` or `}`. The piece is of the kind
// closed if a quote ends it, and of the kind open if an interpolation does.
func (s *scanner) scanString(start int, closed, open token) (token, int) {
	i := start + 1
	for i < len(s.src) && !isLineEnd(s.src[i]) {
		switch c := s.src[i]; {
		case c == '"':
			return closed, i + 1
		case c == '$' && s.at(i+1) == '{' && s.src[i-1] != '\\':
			s.templates++
			return open, i + 2
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(s.src[i:])
			if r == utf8.RuneError && size == 1 {
				s.notUTF8(spanOf(i, i+size))
			}
			i += size
		default:
			i++
		}
	}
	return s.openString(i)
}

// unescape returns the value of the text between a string's delimiters.
func unescape(text string) string { return strings.ReplaceAll(text, `\${`, "${") }

func (s *scanner) scanNumber(start int) (token, int) {
	tok, end := tInt, start
	s.whole = 0
	for ; isDigit(s.at(end)); end++ {
		s.whole = min(s.whole*10+int64(s.src[end]-'0'), maxLiteral+1)
	}
	switch {
	case s.at(end) == 'k':
		tok, s.whole = tKilo, s.whole*1000
		end++
	case s.at(end) == '.' && isDigit(s.at(end+1)):
		tok = tFloat
		for end++; isDigit(s.at(end)); {
			end++
		}
	}
	if s.tables.inName[s.at(end)] {
		return s.malformedNumber(start, end)
	}
	if s.whole > maxLiteral {
		s.invalid(spanOf(start, end), "this number is too large").WithHelp("the largest is %d", int64(maxLiteral))
	}
	return tok, end
}

// number returns the value of the current token, which is a number.
func (s *scanner) number() float64 {
	if s.tok != tFloat {
		return float64(s.whole)
	}
	value, _ := strconv.ParseFloat(s.text(), 64) // the scanner has reported what does not convert
	return value
}
