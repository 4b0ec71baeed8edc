package suppress

import (
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

const (
	fileSuffix = "-file"
	blanks     = " \t"
)

// A comment is `graft:ignore[-file] CODE[,CODE] [reason]`.
type comment struct {
	diag.Span
	forFile bool
	codes   []diag.Span
	scopes  []diag.Span // where it silences them
}

func parseComment(file *diag.File, span diag.Span) (comment, bool) {
	c, text := comment{Span: span}, file.Slice(span)
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, "/*"+blanks), syntax.IgnoreDirective)
	if !ok {
		return c, false
	}
	rest, c.forFile = strings.CutPrefix(rest, fileSuffix)
	if firstWord(rest) != "" || strings.HasPrefix(rest, "-") {
		return c, false
	}
	for {
		spaced := strings.TrimLeft(rest, blanks)
		word := firstWord(spaced)
		// After a comma and a space, a word in lower case begins the reason.
		if word == "" || len(c.codes) > 0 && spaced != rest && word != strings.ToUpper(word) {
			return c, true
		}
		start := span.End - int32(len(spaced))
		c.codes = append(c.codes, diag.Span{Start: start, End: start + int32(len(word))})
		if rest, ok = strings.CutPrefix(strings.TrimLeft(spaced[len(word):], blanks), ","); !ok {
			return c, true
		}
	}
}

func firstWord(text string) string {
	rest := strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9'
	})
	return text[:len(text)-len(rest)]
}
