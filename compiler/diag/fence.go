package diag

import "strings"

// Fence returns the backticks that quote text in Markdown: at least least, and more than any run of them in text.
func Fence(text string, least int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
