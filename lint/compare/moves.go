package compare

// Which graph of the head is which of the base?
//
// Two graphs are the same if they have the same file and name. Others are paired only by exact matches, so
// that a report can say "moved" and give causes. A missed pair is safe: the gate compares the totals of
// the unpaired graphs (replacement.go).

import (
	"fmt"
	"slices"

	"github.com/graft-lang/graft-action/lint/result"
)

// A filePair is a file of the base and one of the head, with the graphs that are compared between them.
type filePair struct {
	sides[File]
	graphs []sides[graph]
}

func pairByName(base, head *File) *filePair {
	p := newPairing(base.graphs(), head.graphs())
	name := func(g *graph) string { return g.Name }
	pairBy(p, name, name)
	return &filePair{sides[File]{base, head}, slices.Collect(p.all())}
}

// selfContained reports whether every graph and memory of a file is on both sides of it.
func (f *filePair) selfContained() bool {
	return !slices.ContainsFunc(f.graphs, func(pair sides[graph]) bool { return !pair.both() }) &&
		slices.Equal(f.base.memoryTexts(), f.head.memoryTexts())
}

// followMoves pairs the graphs that are on one side only. It appends a filePair for each two files
// that graphs moved between.
func followMoves(files []*filePair) []*filePair {
	var went, came []*graph
	home, between := map[*graph]*filePair{}, map[sides[File]]*filePair{}
	for _, f := range files {
		between[f.sides] = f
		f.graphs = slices.DeleteFunc(f.graphs, func(pair sides[graph]) bool {
			switch {
			case pair.base == nil:
				came = append(came, pair.head)
			case pair.head == nil && (f.head == nil || f.head.parsed()): // else it may still be there
				went = append(went, pair.base)
			default:
				return false
			}
			home[pair.either()] = f
			return true
		})
	}

	p := newPairing(went, came)
	type key struct {
		file                *filePair
		name, figures, ends string
	}
	for _, keyOf := range []func(*graph) key{
		func(g *graph) key { return key{name: g.Name, figures: g.fingerprint()} },
		func(g *graph) key { return key{name: g.Name, ends: g.ends()} },
		func(g *graph) key { return key{file: home[g], figures: g.fingerprint()} },
		func(g *graph) key { return key{figures: g.fingerprint()} },
		func(g *graph) key { return key{file: home[g], ends: g.ends()} },
	} {
		pairBy(p, keyOf, keyOf)
	}
	for pair := range p.all() {
		f := home[pair.either()]
		if pair.both() {
			in := sides[File]{pair.base.in, pair.head.in}
			if f = between[in]; f == nil {
				f = &filePair{sides: in}
				between[in], files = f, append(files, f)
			}
		}
		f.graphs = append(f.graphs, pair)
	}
	return files
}

// fingerprint is what stays the same when a graph is renamed along with all that it runs.
func (g *graph) fingerprint() string {
	if g.estimate == nil {
		return g.File + g.ends() // without figures there is nothing to know it by in another file
	}
	return fmt.Sprintln(g.Called, g.Budget, spending(&g.Figures))
}

// spending is equal for graphs with equal figures.
func spending(g *result.Figures) string {
	return fmt.Sprintf("%d %d %.9g %.9g %d", g.Best, g.Worst, g.Priced.Best, g.Priced.Worst, g.Priced.Missing)
}

func (g *graph) ends() string { return g.checked.Decl.Input.Name + " " + g.checked.Decl.Output.Name }

// isPipeline reports whether g has figures, and no other graph's include them. g may be nil.
func (g *graph) isPipeline() bool { return g != nil && g.estimate != nil && !g.Called }
