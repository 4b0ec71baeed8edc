package compare

import (
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
)

// How alike two things must be to count as one that moved: with the same name, in the same file, or with neither.
const (
	sameNameLikeness = 0.3
	sameFileLikeness = 0.5
	sameTextLikeness = 0.6
)

// PairFiles finds which added files are deleted ones under a new name, and returns a Pair for every
// file. Only the text counts, so it works alike for files that git does not track or that do not parse.
func PairFiles(deleted, added []*diag.File) []Pair {
	type document struct {
		*diag.File
		lines func() wordSet
	}
	documents := func(files []*diag.File) []*document {
		all := make([]*document, len(files))
		for i, file := range files {
			all[i] = &document{file, sync.OnceValue(func() wordSet { return linesOf(file.Text) })}
		}
		return all
	}
	p := newPairing(documents(deleted), documents(added))
	baseName := func(d *document) string { return path.Base(d.Name) }
	text := func(d *document) string { return d.Text }
	both := func(d *document) [2]string { return [2]string{baseName(d), d.Text} }
	likeness := func(was, is *document) float64 { return was.lines().likeness(is.lines()) }
	pairBy(p, both, both)
	pairBy(p, text, text)
	pairSimilar(p, baseName, sameFileLikeness, likeness)
	pairSimilar(p, anywhere, sameTextLikeness, likeness)

	var pairs []Pair
	for pair := range p.all() {
		was, is := pair.or(&document{File: new(diag.File)})
		pairs = append(pairs, Pair{was.Name, is.Name})
	}
	return pairs
}

// linesOf leaves out the lines that every file has.
func linesOf(text string) wordSet {
	var lines []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); len(line) > 2 && line != "-> done" {
			lines = append(lines, line)
		}
	}
	return sorted.Set(lines)
}

// stepNames returns the nodes and graphs that steps name.
func stepNames(steps []check.Step) (names []string) {
	for step := range check.Walk(steps) {
		if kind := step.Decl.Kind; kind == syntax.RunStep || kind == syntax.CallStep {
			names = append(names, step.Decl.Name.Name)
		}
	}
	return names
}

// followMoves replaces a graph removed from one file and added to another with one that moved.
func followMoves(changes []change, newFiles map[string]bool) (graphs []result.GraphChange) {
	var went, came []*change
	for _, c := range pointers(changes) {
		if c.Status == result.Removed {
			went = append(went, c)
		} else if c.head != nil && c.base == nil {
			came = append(came, c)
		} else {
			graphs = append(graphs, c.GraphChange)
		}
	}
	p := newPairing(went, came)
	name := func(c *change) string { return c.Name }
	pairSimilar(p, name, sameNameLikeness, func(was, is *change) float64 { return was.base.likeness(is.head) })
	whole := func(c *change) string { return fmt.Sprint(c.either().ends, c.either().steps) }
	pairBy(p, whole, whole)

	between := map[Pair]*comparison{}
	for pair := range p.all() {
		if pair.both() {
			files := Pair{pair.base.File, pair.head.File}
			if between[files] == nil {
				between[files] = newComparison(pair.base.base.in, pair.head.head.in, newFiles)
			}
			between[files].renamed[pair.base.Name] = pair.head.Name
		}
	}
	for pair := range p.all() {
		g := pair.either().GraphChange
		if pair.both() {
			g, _ = between[Pair{pair.base.File, pair.head.File}].compare(pair.base.base, pair.head.head)
		}
		graphs = append(graphs, g)
	}
	return graphs
}
