package syntax

// This file names the lexical mistakes that people make. Where the intent is plain the scanner
// yields the token that was meant, so that the parser goes on and finds nothing more to say.

import (
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/graft-lang/graft-action/compiler/diag"
)

const (
	quotes       = "'`‘’“”„«»"
	markerLength = len("<<<<<<<")

	nameHelp       = "a name is made of ASCII letters, digits and `_`, and does not start with a digit"
	retype         = "it often comes with pasted text; type a space instead, here and wherever else it stands"
	ellipsisHelp   = "it stands for text that was left out; write that text, or remove the dots"
	noEscapedQuote = "a backslash does not escape a quote: a string cannot hold `\"`"
)

func (s *scanner) invalid(at diag.Span, format string, args ...any) *diag.Diagnostic {
	return s.log.errorf(diag.ParseInvalidToken, at, format, args...)
}

// replace attaches the one fix that d has.
func replace(d *diag.Diagnostic, text string) {
	d.WithHelp("write `%s`", text).WithFix("replace with `"+text+"`", diag.Edit{Span: d.Span, Text: text})
}

// scanMistake reports the character at offset i, which starts no token.
func (s *scanner) scanMistake(i int) (token, int) {
	r, size := utf8.DecodeRuneInString(s.src[i:])
	at := spanOf(i, i+size)
	if tok, length := lookalike(s.src[i:]); length > 0 {
		what := "the sign"
		if tok == tArrow {
			what = "an arrow"
		}
		replace(s.invalid(spanOf(i, i+length), "%s is `%s`, not `%s`", what, tok, s.src[i:i+length]), tok.String())
		return tok, i + length
	}
	switch {
	case r == utf8.RuneError:
		s.notUTF8(at)
	case s.log != nil && s.log.stopped:
		return tEOF, len(s.src)
	case r == '\\' && s.at(i+1) == '"':
		s.invalid(spanOf(i, i+2), noEscapedQuote)
		return tInvalid, s.lineEnd(i)
	case r == '#':
		replace(s.invalid(at, "a comment starts with `//`, not `#`"), "//")
		return noToken, s.lineEnd(i)
	case r == ';':
		s.invalid(at, "Graft has no semicolons").WithHelp("remove the `;`").WithFix("remove `;`", s.removal(at))
		return noToken, i + size
	case r == '…':
		s.invalid(at, "stray character `…`").WithHelp(ellipsisHelp)
	case r == '$':
		s.invalid(at, "stray character `$`").WithHelp("budgets are in tokens, and `${…}` stands only inside a string")
	case strings.ContainsRune(quotes, r):
		return s.misquoted(at)
	case isLineSeparator(r):
		s.lineSeparator(i, r)
		return noToken, i + size
	case isOddSpace(r):
		return noToken, s.oddSpace(i, r)
	case unicode.IsLetter(r):
		s.foreignName(i)
		return tName, int(s.span.End)
	case unicode.IsControl(r):
		s.invalid(at, "stray control character %U", r)
	case r == '&':
		s.invalid(at, "stray character `&`").WithGuess("&&")
	case r == '?':
		s.invalid(at, "stray character `?`").WithHelp("write `Optional<T>` for a field that may be absent, and `if a then b else c` for a choice")
	case r < utf8.RuneSelf:
		s.invalid(at, "stray character `%c`", r)
	default:
		s.invalid(at, "stray character `%c` (%[1]U)", r)
	}
	return tInvalid, i + size
}

// lookalike returns the token that the start of text resembles, and its length there.
func lookalike(text string) (token, int) {
	for _, l := range [...]struct {
		text string
		tok  token
	}{
		{"=>", tArrow}, {"-->", tArrow}, {"–>", tArrow}, {"—>", tArrow}, {"→", tArrow}, {"⇒", tArrow}, {"⟶", tArrow},
		{"≥", tGe}, {"≤", tLe}, {"≠", tNe}, {"−", tMinus}, {"–", tMinus}, {"×", tStar},
		{"：", tColon}, {"，", tComma}, {"（", tLParen}, {"）", tRParen}, {"｜", tPipe},
	} {
		if strings.HasPrefix(text, l.text) {
			return l.tok, len(l.text)
		}
	}
	return tEOF, 0
}

// isLineSeparator reports whether some programs end a line at r, although Graft does not.
func isLineSeparator(r rune) bool {
	return r == '\v' || r == '\f' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

// checkLineComment reports text that looks like the next line but is part of the comment. Other
// bytes in a comment do no harm, unless it is a doc comment and so goes to a model.
func (s *scanner) checkLineComment(start, end int) {
	comment := s.src[start:end]
	for i, r := range comment {
		if isLineSeparator(r) && strings.TrimSpace(comment[i:]) != "" {
			s.lineSeparator(start+i, r)
			break
		}
	}
	if IsDoc(comment) && !utf8.ValidString(comment) {
		s.notUTF8(spanOf(start, end))
	}
}

// lineSeparator reports the first such character in a file, with a fix for all of them.
func (s *scanner) lineSeparator(start int, r rune) {
	if s.log == nil || s.log.separated {
		return
	}
	s.log.separated = true
	var edits []diag.Edit
	lineEnd := LineEnd(s.src)
	for i, r := range s.src[start:] {
		if isLineSeparator(r) {
			edits = append(edits, diag.Edit{Span: spanOf(start+i, start+i+utf8.RuneLen(r)), Text: lineEnd})
		}
	}
	s.invalid(edits[0].Span, "%U looks like a line end, but ends neither a line nor a `//` comment", r).
		WithHelp("save the file with LF or CRLF line ends").WithFix("use ordinary line ends", edits...)
}

// removal returns the edit that takes out a separator without joining its neighbours.
func (s *scanner) removal(at diag.Span) diag.Edit {
	if at.Start > 0 && s.src[at.Start-1] != ' ' && s.tables.inName[s.at(int(at.End))] {
		return diag.Edit{Span: at, Text: " "}
	}
	return diag.Edit{Span: at}
}

// runEnd returns the end of the run of characters from offset i that satisfy belongs.
func (s *scanner) runEnd(i int, belongs func(rune) bool) int {
	return len(s.src) - len(strings.TrimLeftFunc(s.src[i:], belongs))
}

func isOddSpace(r rune) bool {
	return r != ' ' && r != '\t' && r != '\n' && r != '\r' && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r))
}

// oddSpace reports a run of one unusual space or invisible character. Such characters come in with
// pasted text, many at a time, so the later runs only add to the fix of the first.
func (s *scanner) oddSpace(start int, r rune) (end int) {
	end = s.runEnd(start, func(next rune) bool { return next == r })
	if s.log == nil {
		return end
	}
	edit := diag.Edit{Span: spanOf(start, end)}
	if unicode.IsSpace(r) {
		edit.Text = strings.Repeat(" ", utf8.RuneCountInString(s.src[start:end]))
	}
	for _, d := range s.log.errors {
		if strings.HasPrefix(s.src[d.Start:], string(r)) && d.Fix != nil {
			d.Fix.Edits = append(d.Fix.Edits, edit)
			s.log.drop()
			return end
		}
	}
	switch {
	case edit.Text == "":
		s.invalid(edit.Span, "invisible character %U", r).WithHelp("remove it, here and wherever else it stands").WithFix("remove the character", edit)
	case r == '\u00a0' || r == '\u202f':
		s.invalid(edit.Span, "no-break space (%U) where a plain space belongs", r).WithHelp(retype).WithFix("use plain spaces", edit)
	default:
		s.invalid(edit.Span, "unusual space (%U) where a plain space belongs", r).WithHelp(retype).WithFix("use plain spaces", edit)
	}
	return end
}

// equality scans the `==` or `!=` at offset i, which other languages write with a third character.
func (s *scanner) equality(i int, tok token) (token, int) {
	if s.at(i+2) != '=' {
		return tok, i + 2
	}
	replace(s.invalid(spanOf(i, i+3), "there is no `%s=`", tok), tok.String())
	return tok, i + 3
}

// foreignName reports whether the word at start has letters beyond ASCII. If so it becomes the
// current token, as a name.
func (s *scanner) foreignName(start int) bool {
	end := s.runEnd(start, func(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.M, unicode.Nd) })
	for _, r := range s.src[start:end] {
		if r >= utf8.RuneSelf {
			s.tok, s.span = tName, spanOf(start, end)
			s.invalid(s.span, "a name cannot hold `%c` (%[1]U)", r).WithHelp(nameHelp)
			return true
		}
	}
	return false
}

// misquoted reports a string that opens with the wrong kind of quote.
func (s *scanner) misquoted(open diag.Span) (token, int) {
	kind, closers := "curly quotes", `”“»«"`
	switch s.src[open.Start:open.End] {
	case "'":
		kind, closers = "single quotes", `'’`
	case "`":
		kind, closers = "backticks", "`"
	case "‘", "’":
		closers = `’‘'`
	}
	start := int(open.End)
	length := strings.IndexAny(s.src[start:], closers+"\r\n")
	if length < 0 || isLineEnd(s.src[start+length]) {
		s.invalid(open, "a string takes straight double quotes, not %s", kind)
		return tInvalid, s.lineEnd(start)
	}
	content := s.src[start : start+length]
	_, size := utf8.DecodeRuneInString(s.src[start+length:])
	end := start + length + size
	d := s.invalid(spanOf(int(open.Start), end), "a string takes straight double quotes, not %s", kind)
	if !strings.Contains(content, `"`) {
		d.WithHelp("write `\"…\"`").WithFix("use straight double quotes", diag.Edit{Span: d.Span, Text: `"` + content + `"`})
	}
	return tString, end
}

// openString reports the string that the line end at offset end cuts short.
func (s *scanner) openString(end int) (token, int) {
	at := spanOf(int(s.quote), end)
	switch text := s.src[at.Start:end]; {
	case s.templates > 0:
		s.invalid(at, "a `${` in this string is never closed").WithHelp("end it with `}`, or write `\\${` for the characters themselves")
	case strings.ContainsAny(text, "”“"):
		s.invalid(at, "this string is never closed: a curly quote does not end it").WithHelp("end it with a straight `\"`")
	default:
		s.invalid(at, "this string is never closed").WithHelp("end it with `\"` on the same line")
	}
	s.templates = 0
	return tInvalid, end
}

// malformedNumber reports a number that runs on, at offset end, into letters or underscores.
func (s *scanner) malformedNumber(start, end int) (token, int) {
	for s.tables.inName[s.at(end)] || s.at(end) == '.' && isDigit(s.at(end+1)) {
		end++
	}
	at, text := spanOf(start, end), s.src[start:end]
	digits := strings.ReplaceAll(text, "_", "")
	scale := int64(1)
	switch digits[len(digits)-1] {
	case 'k', 'K':
		digits, scale = digits[:len(digits)-1], 1000
	case 'm', 'M':
		digits, scale = digits[:len(digits)-1], 1_000_000
	}
	if len(digits) > longestQuote || strings.Trim(digits, "0123456789.") != "" || strings.Count(digits, ".") > 1 {
		s.invalid(at, "%s is neither a number nor a name", quoted(text)).WithHelp("numbers look like `500`, `4k` and `0.5`; " + nameHelp)
		return tInvalid, end
	}
	cause := "only `k` may follow a number"
	switch {
	case strings.Contains(text, "_"):
		cause = "digits are not grouped with `_`"
	case scale == 1000 && strings.Contains(text, "."):
		cause = "`k` follows only a whole number"
	case scale == 1000:
		cause = "thousands take a lower-case `k`"
	}
	d := s.invalid(at, "%s is not a number: %s", quoted(text), cause)
	s.whole = 1 // a value that draws no second finding
	if scale == 1 {
		replace(d, digits)
		if strings.Contains(digits, ".") {
			return tFloat, end
		}
		return tInt, end
	}
	if value, ok := new(big.Rat).SetString(digits); ok && value.Mul(value, big.NewRat(scale, 1)).IsInt() && value.Num().IsInt64() {
		replace(d, FormatCount(value.Num().Int64()))
	}
	return tInt, end
}

// isConflictMarker reports whether a line that git writes into a conflict starts at offset i.
func isConflictMarker(src string, i int) bool {
	return (i == 0 || isLineEnd(src[i-1])) && i+markerLength <= len(src) &&
		strings.IndexByte("<|=>", src[i]) >= 0 && strings.Count(src[i:i+markerLength], src[i:i+1]) == markerLength
}

// skipConflict reports a conflict once, at its first marker, and leaves only its first side to parse.
func (s *scanner) skipConflict(i int) (token, int) {
	opens := s.src[i] == '<'
	if opens || !s.inConflict {
		s.conflictMarker(i)
	}
	s.inConflict = opens
	if !opens {
		for i < len(s.src) && (s.src[i] != '>' || !isConflictMarker(s.src, i)) {
			i++
		}
	}
	return noToken, s.lineEnd(i)
}

func (s *scanner) conflictMarker(i int) {
	s.invalid(spanOf(i, i+markerLength), "unresolved merge conflict marker").WithHelp("keep one side of the conflict and remove the markers")
}

// notUTF8 notes bytes that did not decode.
func (s *scanner) notUTF8(at diag.Span) {
	s.log.notText(at, "the file is not UTF-8 text: these bytes are no valid character")
}
