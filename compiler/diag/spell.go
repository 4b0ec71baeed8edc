package diag

import (
	"iter"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	longestGuess = 64      // longer names are not typed by hand
	maxCompared  = 100_000 // per Speller, so that thousands of misspelt names stay cheap
)

// A Speller finds near names within a fixed amount of work. The zero value is ready to use.
type Speller struct{ compared int }

// Nearest returns the candidate that name most likely misspells, or "". Ties go to the first.
func (s *Speller) Nearest(name string, candidates iter.Seq[string]) string {
	if len(name) > longestGuess || s.compared >= maxCompared {
		return ""
	}
	folded := strings.ToLower(name)
	nearest, limit := "", mostEdits(name)
	for candidate := range candidates {
		s.compared++
		if candidate == name || max(len(candidate)-len(name), len(name)-len(candidate)) > limit {
			continue
		}
		if d := distance(folded, strings.ToLower(candidate)); d <= limit {
			nearest, limit = candidate, d-1
		}
	}
	return nearest
}

// mostEdits is how far a guess may be from a name.
func mostEdits(name string) int { return min(len(name)/3, 3) }

// Spend counts comparisons that are made elsewhere, and reports whether any work was left for them.
func (s *Speller) Spend(comparisons int) bool {
	left := s.compared < maxCompared
	s.compared += comparisons
	return left
}

// Nearest is Speller.Nearest for a single look-up.
func Nearest(name string, candidates []string) string {
	return new(Speller).Nearest(name, slices.Values(candidates))
}

// distance is the edit distance, with two swapped letters counted as one edit.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b)))) {
		return 1
	}
	return d
}
