package gfttest

import (
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// A Sample is a source file with the library that it may import.
type Sample struct{ Name, Text, Library string }

// Files returns the sample as main.gft, with its library under each name that fixtures import.
func (s Sample) Files() map[string]string {
	return map[string]string{"main.gft": s.Text, "lib.gft": s.Library, "shared.gft": s.Library}
}

var wantComments = regexp.MustCompile(`// want .*`)

// Samples returns the examples and the fixtures, given the path of the module's root.
func Samples(t TB, root string) (samples []Sample) {
	t.Helper()
	add := func(folder string, files map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			sample := Sample{Name: folder + "/" + name, Text: wantComments.ReplaceAllString(files[name], "")}
			if strings.Contains(sample.Text, "import") {
				sample.Library = files["lib.gft"] + files["shared.gft"]
			}
			samples = append(samples, sample)
		}
	}
	add("examples", Files(t, root+"/testdata/examples"))
	for _, packages := range []string{"/compiler/*", "/lint/internal/*"} {
		for _, path := range Must(filepath.Glob(root + packages + "/testdata/*.txtar")) {
			files := map[string]string{}
			for _, file := range Must(txtar.ParseFile(path)).Files {
				if strings.HasSuffix(file.Name, ".gft") {
					files[file.Name] = string(file.Data)
				}
			}
			add(filepath.ToSlash(path[len(root)+1:]), files)
		}
	}
	return samples
}

var moreMutants = flag.Int("mutants", 1, "try this many `times` as many mutants")

// Seeds returns count seeds for Mutant, or more with the flag -mutants.
func Seeds(count int) []string {
	seeds := make([]string, count**moreMutants)
	for i := range seeds {
		seeds[i] = fmt.Sprint(i)
	}
	return seeds
}

// Mutant returns the sample with one to three slips of the kind that people make while they type. Unlike changes
// to random bytes, many leave a file that parses, and so reach the later phases. The seed decides which.
func (s Sample) Mutant(seed string) Sample {
	r := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(seed))), uint64(len(s.Text))))
	for range 1 + r.IntN(3)*r.IntN(2) {
		if s.Library != "" && r.IntN(4) == 0 {
			s.Library = mutate(r, s.Library)
		} else {
			s.Text = mutate(r, s.Text)
		}
	}
	s.Name += "/" + seed
	return s
}

// Each of these kinds of piece is edited as a unit.
var (
	lines        = regexp.MustCompile(`(?m)^.*\S.*\n`)
	declarations = regexp.MustCompile(`(?m)^\w.*\n(?:[ \t}].*\n)*`)
	tokens       = regexp.MustCompile(`\w+|->|\S`)
	numbers      = regexp.MustCompile(`\b\d+k?\b`)
	names        = regexp.MustCompile(`\b[A-Za-z]\w*\b`)
	entries      = regexp.MustCompile(`(?:, ?)?\b\w+: ?\w+(?: = \w+)?`) // arguments, parameters and fields
	steps        = regexp.MustCompile(`-> \w+(?:\([^()]*\))?|\| \w+(?:\([^()]*\))?`)
)

var keyword = regexp.MustCompile(`^(?:import|from|context|memory|node|edge|graph|model|budget|max_tokens|reads|writes|tools|` +
	`produces|on_failure|input|output|when|foreach|as|max_iterations|let|haiku|sonnet|opus)$`)

func mutate(r *rand.Rand, text string) string {
	kinds := [...]*regexp.Regexp{lines, declarations, tokens, numbers, entries, entries, steps, names, names, names, names}
	kind := kinds[r.IntN(len(kinds))]
	pieces := slices.DeleteFunc(kind.FindAllStringIndex(text, -1), func(at []int) bool {
		first := text[at[0]:at[1]]
		if kind == entries {
			first = names.FindString(first)
		}
		return kind != tokens && keyword.MatchString(first) // it would no longer parse
	})
	if len(pieces) == 0 {
		return text
	}
	a, b := pieces[r.IntN(len(pieces))], pieces[r.IntN(len(pieces))]
	piece, other := text[a[0]:a[1]], text[b[0]:b[1]]
	edits := []string{"", piece + " " + piece, other}
	switch kind {
	case names:
		edits = []string{other, other, other, other, piece + "x", piece + "x", "1"}
	case numbers:
		edits = []string{other, "0", "1", "1.5", "3000000000"}
	}
	if a[1] <= b[0] && r.IntN(3) == 0 {
		return text[:a[0]] + other + text[a[1]:b[0]] + piece + text[b[1]:]
	}
	return text[:a[0]] + edits[r.IntN(len(edits))] + text[a[1]:]
}
