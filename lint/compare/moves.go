package compare

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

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

// An outline is what a graph is known by when its name or its file changes.
type outline struct {
	steps wordSet // the nodes and graphs that it names
	ends  wordSet // its input and output
}

func outlineOf(decl *syntax.Graph) outline {
	return outline{sorted.Set(stepNames(nil, decl.Steps)), sorted.Set([]string{"<" + decl.Input.Name, ">" + decl.Output.Name})}
}

func stepNames(names []string, steps []syntax.Step) []string {
	for i := range steps {
		switch step := &steps[i]; step.Kind {
		case syntax.RunStep, syntax.CallStep:
			names = append(names, step.Name.Name)
		case syntax.ForeachStep:
			names = stepNames(names, step.Loop.Body)
		case syntax.ParallelStep:
			for _, branch := range step.Branches {
				names = stepNames(names, branch)
			}
		}
	}
	return names
}

func (o outline) likeness(other outline) float64 {
	return 0.6*o.steps.likeness(other.steps) + 0.4*o.ends.likeness(other.ends)
}

// followMoves replaces a graph removed from one file and added to another with one that moved.
func (t *Trees) followMoves(ctx context.Context, changes []change, newFiles map[string]bool) ([]change, error) {
	var went, came []*change
	for _, c := range pointers(changes) {
		if c.Status == result.Removed {
			went = append(went, c)
		} else if c.Base == nil && c.outline.ends != nil {
			came = append(came, c)
		}
	}
	p := newPairing(went, came)
	name := func(c *change) string { return c.Name }
	pairSimilar(p, name, sameNameLikeness, func(was, is *change) float64 { return was.outline.likeness(is.outline) })
	whole := func(c *change) string { return strings.Join(slices.Concat(c.outline.ends, c.outline.steps), " ") }
	pairBy(p, whole, whole)

	var files []Pair
	moves := map[Pair]map[string]string{} // new names by old ones
	for pair := range p.all() {
		if !pair.both() {
			continue
		}
		between := Pair{pair.base.File, pair.head.File}
		if moves[between] == nil {
			moves[between], files = map[string]string{}, append(files, between)
		}
		moves[between][pair.base.Name] = pair.head.Name
		pair.base.Status, pair.head.Status = "", ""
	}
	moved, err := t.each(ctx, files, func(between Pair, base, head *File) (found []change) {
		c := newComparison(base, head, newFiles)
		c.renamed = moves[between]
		p := newPairing(base.graphs(), head.graphs())
		pairBy(p, func(g *graph) string { return c.renamed[g.Name] }, graphName)
		for pair := range p.all() {
			if pair.both() {
				g, _ := c.compare(pair.base, pair.head)
				found = append(found, change{GraphChange: g})
			}
		}
		return found
	})
	return append(slices.DeleteFunc(changes, func(c change) bool { return c.Status == "" }), moved...), err
}
