package diag

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDictionaryGuessesAsSpellerDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		const alphabet = "aAbez0_"
		text := make([]byte, 1+random.IntN(12))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
	names := make([]string, 200)
	for i := range names {
		names[i] = word()
	}
	dictionary, guessed := NewDictionary(slices.Values(names)), 0
	for range 1000 {
		name := word()
		want := Nearest(name, names)
		if got := dictionary.Nearest(name); got != want {
			t.Errorf("the guess for %s is %q, want %q", name, got, want)
		}
		if want != "" {
			guessed++
		}
	}
	if guessed < 100 {
		t.Errorf("only %d names had a guess", guessed)
	}
}
