package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Inert makes a user's text safe to show on one line. Control characters, invisible formatting
// such as bidirectional overrides, and bytes that are not UTF-8 become escapes such as \x1b.
// `##[`, which starts a command anywhere in the log of a GitHub runner, gets a space.
func Inert(text string) string {
	text = strings.ReplaceAll(text, "##[", "## [")
	if harmlessText(text) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case size == 1 && (r == utf8.RuneError || active(r)):
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case active(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// LogLine is Inert for a whole line, since a runner also takes `::` at the start of one for a command.
func LogLine(text string) string { return withoutCommands(Inert(text)) }

func withoutCommands(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, ":", `\x3a`, 1)
	}
	return strings.ReplaceAll(line, "##[", "## [")
}

// active reports whether r does something to the text around it instead of being shown.
func active(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	// The joiners are part of ordinary spelling in Persian and in emoji.
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !unicode.Is(unicode.Join_Control, r)
}

// harmlessText reports whether a text is sure to need no escape.
func harmlessText(text string) bool {
	for _, r := range text {
		if (r < ' ' || r > '~') && (r == utf8.RuneError || active(r)) {
			return false
		}
	}
	return true
}

func printableASCII(text string) bool {
	for i := range len(text) {
		if text[i]-' ' > '~'-' ' {
			return false
		}
	}
	return true
}
