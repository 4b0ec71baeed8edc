package compare

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/diagram"
	"github.com/graft-lang/graft-action/lint/internal/parallel"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
)

// A File is one analyzed file.
type File struct {
	Module   *load.Module
	Program  *check.Program
	Estimate *budget.Estimate // nil if an error withholds the figures
	Graphs   []result.Graph   // those of Estimate
}

func (f *File) name() string { return f.Program.File.Source.Name }

func (f *File) text() string { return f.Program.File.Source.Text }

func (f *File) parsed() bool { return !f.Program.File.Diagnostics.HasErrors() }

// imports returns the names of the files that f imports. f may be nil.
func (f *File) imports() (names []string) {
	for i := 0; f != nil && i < len(f.Module.Imports); i++ {
		if library := f.Module.Imports[i]; library != nil {
			names = append(names, library.Name())
		}
	}
	return names
}

// A Side lends the analysis of a file of the base or of the head, as lint.Analyzer.Borrow does. It is
// safe for concurrent use.
type Side func(name string, use func(*File) (keep bool)) error

// borrow also takes an empty name, for which the file is nil.
func (s Side) borrow(name string, use func(*File) (keep bool)) error {
	if name == "" {
		use(nil)
		return nil
	}
	return s(name, use)
}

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

	// These are set by changes.
	imports []string         // of Files, on either side
	edited  []sides[summary] // the nodes of each of Files that is edited or moved, and empty for the rest
}

// borrow lends both sides of a pair.
func (t *Trees) borrow(pair Pair, use func(base, head *File) (keep bool)) error {
	var headErr error
	baseErr := t.Base.borrow(pair.Base, func(base *File) (keep bool) {
		headErr = t.Head.borrow(pair.Head, func(head *File) bool {
			keep = use(base, head)
			return keep
		})
		return keep
	})
	return cmp.Or(baseErr, headErr)
}

// open returns both sides of a pair, and keeps them.
func (t *Trees) open(pair Pair) (base, head *File, err error) {
	err = t.borrow(pair, func(was, is *File) bool {
		base, head = was, is
		return true
	})
	return base, head, err
}

// A graph is a declared graph, with its figures if it has any.
type graph struct {
	result.Graph
	in       *File
	checked  *check.Graph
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
		g := &graph{in: f, checked: checked, at: result.PlaceOf(f.Program.At(checked.Decl.Name.Span))}
		g.Graph = result.Graph{File: f.name(), Name: checked.Name, Line: g.at.Line}
		if listed < len(f.Graphs) && f.Graphs[listed].Name == g.Name {
			g.Graph, g.estimate, listed = f.Graphs[listed], &f.Estimate.Graphs[listed], listed+1
		}
		all = append(all, g)
	}
	return all
}

// graph returns a file's graph with figures, or nil if it has none of that name.
func (f *File) graph(name string) *graph {
	for _, g := range f.graphs() {
		if g.Name == name && g.estimate != nil {
			return g
		}
	}
	return nil
}

// A change is a graph that differs, with its two sides.
type change struct {
	result.GraphChange
	sides[summary]
	mended bool // it has no baseline, but the base's file has its name, so it is no new graph
}

// changes returns the graphs that differ, by file, and the edits that break something.
//
// Most files are compared as soon as they are analyzed, and then let go. Those that a graph or a
// memory may have left or joined are held until all are known.
func (t *Trees) changes(ctx context.Context) ([]*change, []result.Break, error) {
	newFiles, hasBase := map[string]bool{}, false
	for _, pair := range t.Files {
		newFiles[pair.Head], hasBase = pair.Head != pair.Base, hasBase || pair.Base != ""
	}
	found, held := make([]fileChanges, len(t.Files)), make([]*filePair, len(t.Files))
	imports, memories := make([][]string, len(t.Files)), make([][]string, len(t.Files))
	t.edited = make([]sides[summary], len(t.Files))
	err := parallel.For(ctx, len(t.Files), func(i int) error {
		return t.borrow(t.Files[i], func(base, head *File) (keep bool) {
			imports[i], memories[i] = append(base.imports(), head.imports()...), head.memoryNames()
			if base == nil || head == nil || base.name() != head.name() || base.text() != head.text() {
				t.edited[i] = sides[summary]{base.ownNodes(), head.ownNodes()}
			}
			if f := pairByName(base, head); hasBase && !f.selfContained() {
				held[i] = f
			} else {
				found[i] = t.compare(f, newFiles)
			}
			return held[i] != nil
		})
	})
	if err != nil {
		return nil, nil, err
	}
	t.imports, held = slices.Concat(imports...), slices.DeleteFunc(held, func(f *filePair) bool { return f == nil })
	breaks := memoryBreaks(held, sorted.Set(slices.Concat(memories...)))
	if held, err = t.followMoves(held); err != nil {
		return nil, nil, err
	}
	later := make([]fileChanges, len(held))
	err = parallel.For(ctx, len(held), func(i int) error {
		later[i] = t.compare(held[i], newFiles)
		return nil
	})
	var changes []*change
	for _, in := range append(found, later...) {
		changes, breaks = append(changes, in.changes...), append(breaks, in.breaks...)
	}
	slices.SortStableFunc(changes, func(a, b *change) int { return cmp.Compare(a.File, b.File) })
	return changes, distinctBreaks(breaks), cmp.Or(err, t.inheritUsage(changes))
}

type fileChanges struct {
	changes []*change
	breaks  []result.Break
}

func (t *Trees) compare(f *filePair, newFiles map[string]bool) (found fileChanges) {
	c := newComparison(f, newFiles)
	for _, pair := range f.graphs {
		g, differs := c.compare(pair.base, pair.head)
		meanDiffers, tooSmall := t.usage.weigh(&g, pair, c.renames)
		if found.breaks = append(found.breaks, tooSmall...); differs || meanDiffers {
			mended := g.NoBaseline && strings.Contains(c.base.text(), cmp.Or(g.OldName, g.Name))
			found.changes = append(found.changes, &change{g, sides[summary]{c.summarize(pair.base), c.summarize(pair.head)}, mended})
		}
	}
	found.breaks = append(found.breaks, c.breaks(f.graphs)...)
	return found
}

// maxDiagrams is how many graphs get a diagram.
const maxDiagrams = 3

// Draw gives a diagram to the first few graphs that have nodes to mark. A called graph is in its caller's.
func (t *Trees) Draw(graphs []result.GraphChange) error {
	for i, drawn := 0, 0; i < len(graphs) && drawn < maxDiagrams; i++ {
		if g := &graphs[i]; g.Head != nil && len(g.Nodes) > 0 && !g.Called {
			_, file, err := t.open(Pair{Head: g.File})
			if err != nil {
				return err
			}
			g.Diagram = diagram.Of(file.Program.Graph(g.Name), file.Estimate)
			drawn++
		}
	}
	return nil
}

// compare sets a graph beside its base version. Either may be nil.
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

// runs returns the nodes that a graph with figures can run.
func (g *graph) runs() []*check.Node {
	nodes := make([]*check.Node, len(g.estimate.Shares))
	for i, share := range g.estimate.Shares {
		nodes[i] = share.Node
	}
	return nodes
}

func (g *graph) figures() *result.Figures {
	if g == nil || g.estimate == nil {
		return nil
	}
	figures := g.Figures // a copy, which keeps no program alive
	return &figures
}

func sameFigures(a, b *result.Figures) bool {
	// Reordered steps can change the last digits of a floating-point sum.
	sameCost := func(a, b budget.Dollars) bool {
		return a == b || a.Finite() && math.Abs(float64(a-b)) <= budget.RoundingError*float64(a)
	}
	return a.HasBudget == b.HasBudget && a.Budget == b.Budget && a.Best == b.Best && a.Worst == b.Worst && a.Tools == b.Tools &&
		a.Priced.Missing == b.Priced.Missing && sameCost(a.Priced.Best, b.Priced.Best) && sameCost(a.Priced.Worst, b.Priced.Worst)
}
