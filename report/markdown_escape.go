package report

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// Backslashes do not make text safe on GitHub, which finds mentions, issue references and emoji
// codes after it has rendered the Markdown. It leaves only code alone. So a word that is not plainly
// harmless goes into a code span, whole, where it can still be read and copied.

// Limits on a user's text, in characters, so that one string cannot fill a comment.
const (
	longestName  = 200
	longestProse = 1000
)

// markdownText returns a message as inline Markdown: names in `backticks` as code, the rest as text.
func markdownText(message string) string {
	var out, code strings.Builder // adjacent code is one span, or its fences would run together
	flush := func() {
		out.WriteString(markdownSpan(code.String()))
		code.Reset()
	}
	for rest := Inert(clip(strings.ReplaceAll(message, "\n", " "), longestProse)); rest != ""; {
		var prose, name string
		prose, name, rest = cutName(rest)
		for j, word := range strings.Split(prose, " ") {
			if j > 0 {
				flush()
				if out.Len() > 0 { // leading spaces would start a code block
					out.WriteByte(' ')
				}
			}
			if word == "" {
				continue
			}
			if harmless(word) && (out.Len()+code.Len() > 0 || !startsBlock(word)) {
				flush()
				out.WriteString(word)
			} else {
				code.WriteString(word)
			}
		}
		code.WriteString(name)
	}
	flush()
	return out.String()
}

// markdownHelp is markdownText for a finding's help, whose lines stay apart.
func markdownHelp(help string) string {
	lines := strings.Split(clip(help, longestProse), "\n")
	for i, line := range lines {
		lines[i] = markdownText(line)
	}
	return "Help: " + strings.Join(lines, "<br>")
}

// cutName cuts text around its first `name`. A backtick that opens no name stays in the text.
func cutName(text string) (before, name, after string) {
	if start := strings.IndexByte(text, '`') + 1; start > 0 && start < len(text) {
		if size := strings.IndexByte(text[start+1:], '`') + 1; size > 0 {
			return text[:start-1], text[start : start+size], text[start+size+1:]
		}
	}
	return text, "", ""
}

// harmless reports whether neither Markdown nor GitHub gives a word a meaning.
func harmless(word string) bool {
	if lower := strings.ToLower(word); strings.Contains(lower, "www.") || strings.Contains(lower, "gh-") {
		return false
	}
	for i, r := range word {
		switch rest := word[i+1:]; {
		case r >= utf8.RuneSelf, unicode.IsLetter(r), unicode.IsDigit(r), strings.ContainsRune(`,.;!?()%+-/='"`, r):
		case r == ':' && rest == "":
		case r == '$' && rest != "" && unicode.IsDigit(rune(rest[0])): // an amount cannot close a formula
		default:
			return false
		}
	}
	return true
}

// startsBlock reports whether a harmless word would make a list or a rule at the start of a line.
func startsBlock(word string) bool {
	afterDigits := strings.TrimLeft(word, "0123456789")
	return strings.Trim(word, "-+=") == "" || afterDigits != word && (afterDigits == "." || afterDigits == ")")
}

// markdownCode returns a name or a path as a code span.
func markdownCode(text string) string { return markdownSpan(Inert(clip(text, longestName))) }

func markdownSpan(inert string) string {
	if inert == "" {
		return ""
	}
	// Markers are looked for in a comment's source, where a code span hides nothing.
	inert = strings.ReplaceAll(inert, "<!--", `\x3c!--`)
	ticks := diag.Fence(inert, 1)
	if len(ticks) > 1 {
		inert = " " + inert + " "
	}
	return ticks + inert + ticks
}

// fenced returns a code block. text is empty or ends a line.
func fenced(language, text string) string {
	ticks := diag.Fence(text, 3)
	return ticks + language + "\n" + text + ticks
}

// clip shortens text to about limit characters. Both ends stay, since paths differ at the end.
func clip(text string, limit int) string {
	if len(text) <= limit || utf8.RuneCountInString(text) <= limit {
		return text
	}
	head, tail := 0, len(text)
	for range limit / 2 {
		_, first := utf8.DecodeRuneInString(text[head:])
		_, last := utf8.DecodeLastRuneInString(text[:tail])
		head, tail = head+first, tail-last
	}
	return text[:head] + "…" + text[tail:]
}

// markdownTable returns a table. Each cell is inline Markdown.
func markdownTable(columns []tableColumn, rows [][]string) string {
	titles, rules := make([]string, len(columns)), make([]string, len(columns))
	for i, column := range columns {
		titles[i], rules[i] = column.Title, ":--"
		if column.Right {
			rules[i] = "--:"
		}
	}
	var out strings.Builder
	for _, cells := range append([][]string{titles, rules}, rows...) {
		for _, cell := range cells {
			out.WriteString("| ")
			out.WriteString(strings.ReplaceAll(cell, "|", `\|`))
			out.WriteByte(' ')
		}
		out.WriteString("|\n")
	}
	return strings.TrimSuffix(out.String(), "\n")
}
