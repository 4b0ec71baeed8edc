package diag

import (
	"slices"
	"strconv"
)

// Thousands writes n with a comma between groups of three digits.
func Thousands(n int64) string {
	text := strconv.AppendInt(make([]byte, 0, 32), n, 10)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = slices.Insert(text, i, ',')
	}
	return string(text)
}

// Plural writes a count and its noun, which must take a plain "s".
func Plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Thousands(int64(n)) + " " + noun + "s"
}
