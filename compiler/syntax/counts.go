package syntax

import "strconv"

// FormatCounts writes two Counts in one unit, so that they are easy to compare: 25k and 30k, but 25000 and 12500.
func FormatCounts(a, b int64) (string, string) {
	if a%1000 == 0 && b%1000 == 0 {
		return FormatCount(a), FormatCount(b)
	}
	return strconv.FormatInt(a, 10), strconv.FormatInt(b, 10)
}
