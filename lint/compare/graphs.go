package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/diagram"
	"github.com/graft-lang/graft-action/lint/internal/parallel"
	"github.com/graft-lang/graft-action/lint/result"
)

// A File is one analyzed file.
type File struct {
	Program  *check.Program
	Estimate *budget.Estimate // nil if an error withholds the figures
	Graphs   []result.Graph   // those of Estimate
	Loops    *flow.Loops
}

func (f *File) name() string { return f.Program.File.Source.Name }

func (f *File) parsed() bool { return !f.Program.File.Diagnostics.HasErrors() }

// A Side analyzes a file of the base or of the head. It is safe for concurrent use.
type Side func(name string) (*File, error)

// A Pair names one file on both sides. A name is empty on the side that lacks the file.
type Pair struct{ Base, Head string }

// Trees are the two sides of a change, with the files in which they may differ.
type Trees struct {
	Base, Head Side
	Files      []Pair
	// Excluded holds the changed files that the configuration leaves out. A graph that is added to
	// one counts only as the successor of one that went.
	Excluded []Pair

	usage usageFiles
}

func (t *Trees) open(pair Pair) (base, head *File, err error) {
	if pair.Base != "" {
		base, err = t.Base(pair.Base)
	}
	if pair.Head != "" && err == nil {
		head, err = t.Head(pair.Head)
	}
	return base, head, err
}

// A graph is a declared graph, with its figures if it has any.
type graph struct {
	result.Graph
	in       *File
	decl     *syntax.Graph
	estimate *budget.Graph // nil without figures
	at       result.Place
}

// graphs returns the graphs that a file declares, if it parses.
func (f *File) graphs() (all []*graph) {
	if f == nil || !f.parsed() {
		return nil
	}
	listed := 0 // Graphs are in the same order
	for _, checked := range f.Program.Graphs {
		decl := checked.Decl
		g := &graph{in: f, decl: decl, at: result.PlaceOf(f.Program.At(decl.Name.Span))}
		g.Graph = result.Graph{File: f.name(), Name: checked.Name, Line: g.at.Line}
		if listed < len(f.Graphs) && f.Graphs[listed].Name == g.Name {
			g.Graph, g.estimate, listed = f.Graphs[listed], &f.Estimate.Graphs[listed], listed+1
		}
		all = append(all, g)
	}
	return all
}

// A change is a graph that differs, with its two sides.
type change struct {
	result.GraphChange
	sides[graph]
}

// changes returns the graphs that differ, in no useful order, and the edits that break something.
func (t *Trees) changes(ctx context.Context) ([]*change, []result.Break, error) {
	files := make([]*filePair, len(t.Files))
	err := parallel.For(ctx, len(files), func(i int) (err error) {
		files[i], err = t.pairByName(t.Files[i])
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	if files, err = t.followMoves(files); err != nil {
		return nil, nil, err
	}
	newFiles := map[string]bool{}
	for _, pair := range t.Files {
		newFiles[pair.Head] = pair.Head != pair.Base
	}
	changes, breaks := make([][]*change, len(files)), make([][]result.Break, len(files))
	err = parallel.For(ctx, len(files), func(i int) error {
		c := newComparison(files[i], newFiles)
		for _, pair := range files[i].graphs {
			compared, differs := c.compare(pair.base, pair.head)
			g := &change{compared, pair}
			meanDiffers, tooSmall := t.usage.weigh(g, c.renames)
			if breaks[i] = append(breaks[i], tooSmall...); differs || meanDiffers {
				changes[i] = append(changes[i], g)
			}
		}
		breaks[i] = append(breaks[i], c.breaks(files[i].graphs)...)
		return nil
	})
	all := slices.Concat(changes...)
	t.usage.inherit(all)
	return all, distinctBreaks(slices.Concat(append(breaks, memoryBreaks(files[:len(t.Files)]))...)), err
}

// maxDiagrams is how many graphs get a diagram.
const maxDiagrams = 3

// Draw gives a diagram to the first few graphs that have nodes to mark. A called graph is in its caller's.
func (t *Trees) Draw(graphs []result.GraphChange) error {
	for i, drawn := 0, 0; i < len(graphs) && drawn < maxDiagrams; i++ {
		if g := &graphs[i]; g.Head != nil && len(g.Nodes) > 0 && !g.Called {
			file, err := t.Head(g.File)
			if err != nil {
				return err
			}
			g.Diagram = diagram.Of(file.Program.Graph(g.Name), file.Estimate)
			drawn++
		}
	}
	return nil
}

// compare sets a graph beside its old self. Either may be nil.
func (c *comparison) compare(was, is *graph) (g result.GraphChange, differs bool) {
	shown := sides[graph]{was, is}.either()
	g = result.GraphChange{File: shown.File, Name: shown.Name, Line: shown.Line, Base: was.figures(), Head: is.figures()}
	g.Called, g.WasCalled = shown.Called, cmp.Or(was, is).Called
	if is != nil {
		g.Advice = is.Advice
	}
	if is == nil && c.head != nil && !c.head.parsed() {
		g.Status, g.File = result.Broken, c.head.name()
	}
	if was != nil && (was.File != g.File || was.Name != g.Name) {
		g.OldFile, g.OldName = was.File, was.Name
	}
	switch {
	case g.Status == result.Broken:
		return g, g.Base != nil
	case is == nil:
		g.Status, g.Nodes = result.Removed, c.wholeGraph(was, -1, "graph removed")
		return g, g.Base != nil
	case g.Head == nil && c.head.Estimate == nil:
		g.Status, g.Called = result.Broken, g.WasCalled
		return g, g.Base != nil || was == nil && (c.base == nil || c.base.parsed())
	case g.Head == nil:
		g.Status = result.Broken
		g.Notes = []result.Cause{{Place: is.at, Subject: is.Name, Message: "a `Node` parameter with no default leaves it no figures of its own"}}
		return g, g.Base != nil
	case g.Base == nil:
		g.Status = result.Added
		g.NoBaseline = c.base != nil && c.base.Estimate == nil && (was != nil || !c.base.parsed())
		if !g.NoBaseline {
			g.Nodes = c.wholeGraph(is, 1, "new graph")
		}
		return g, true
	}
	g.Status, g.Nodes, g.Notes = result.Changed, c.nodeChanges(was, is), c.budgetNotes(was, is)
	if g.OldName != "" {
		g.Status = result.Moved
	}
	return g, g.Status == result.Moved || len(g.Nodes) > 0 || g.Called != g.WasCalled || !sameFigures(g.Base, g.Head)
}

func (g *graph) figures() *result.Figures {
	if g == nil || g.estimate == nil {
		return nil
	}
	figures := g.Figures // a copy, which keeps no program alive
	return &figures
}

func sameFigures(a, b *result.Figures) bool {
	// Steps in another order add up to other last digits.
	sameCost := func(a, b budget.Dollars) bool {
		return a == b || a.Finite() && math.Abs(float64(a-b)) <= budget.RoundingError*float64(a)
	}
	return a.HasBudget == b.HasBudget && a.Budget == b.Budget && a.Best == b.Best && a.Worst == b.Worst && a.Tools == b.Tools &&
		a.Priced.Missing == b.Priced.Missing && sameCost(a.Priced.Best, b.Priced.Best) && sameCost(a.Priced.Worst, b.Priced.Worst)
}
