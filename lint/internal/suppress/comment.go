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

// TakesCode reports whether a word that starts at offset would be a code of an ignore comment.
func TakesCode(file *syntax.File, offset int32) bool {
	for _, span := range file.Comments {
		if span.Start < offset && offset <= span.End {
			text := file.Source.Text[span.Start:offset] + "CODE"
			whole := diag.Span{End: int32(len(text))}
			c, _ := parseComment(&diag.File{Text: text}, whole)
			return len(c.codes) > 0 && c.codes[len(c.codes)-1].End == whole.End
		}
	}
	return false
}

func firstWord(text string) string {
	rest := strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9'
	})
	return text[:len(text)-len(rest)]
}
