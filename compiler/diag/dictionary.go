package diag

import (
	"iter"
	"math/bits"
	"strings"
)

// A Dictionary makes the same guesses as a Speller, for names that are searched many times. It
// rules out most of them by their letters, without working out a distance.
type Dictionary struct {
	names   []string
	letters []letters // of each name
}

// NewDictionary returns a Dictionary of some ASCII names.
func NewDictionary(names iter.Seq[string]) *Dictionary {
	d := new(Dictionary)
	for name := range names {
		d.names, d.letters = append(d.names, name), append(d.letters, lettersOf(strings.ToLower(name)))
	}
	return d
}

// Nearest returns the name that name most likely misspells, or "". Ties go to the first.
func (d *Dictionary) Nearest(name string) string {
	if len(name) > longestGuess {
		return ""
	}
	folded := strings.ToLower(name)
	own := lettersOf(folded)
	for edits := range mostEdits(name) + 1 {
		for i := d.nextNear(0, &own, edits); i < len(d.names); i = d.nextNear(i+1, &own, edits) {
			if d.names[i] != name && distance(folded, strings.ToLower(d.names[i])) <= edits {
				return d.names[i]
			}
		}
	}
	return ""
}

// nextNear returns the first position from i on whose letters are within some edits of own.
func (d *Dictionary) nextNear(i int, own *letters, edits int) int {
	for i < len(d.letters) && (d.letters[i].beyond(own) > edits || own.beyond(&d.letters[i]) > edits) {
		i++
	}
	return i
}

// letters has a bit for each letter of a name, and another for each time that the letter recurs.
type letters [2]uint64

func lettersOf(name string) (set letters) {
	const alphabet = 37 // letters, digits and the underscore
	for i := range len(name) {
		bit := int(name[i])%alphabet + alphabet*strings.Count(name[:i], name[i:i+1])
		set[bit/64%2] |= 1 << (bit % 64)
	}
	return set
}

// beyond counts the letters that a has and b lacks, which is a lower bound on their edit distance.
func (a *letters) beyond(b *letters) int {
	return bits.OnesCount64(a[0]&^b[0]) + bits.OnesCount64(a[1]&^b[1])
}
