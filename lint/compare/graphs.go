package compare

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/lint/internal/diagram"
	"github.com/graft-lang/graft-action/lint/result"
)

// A graph is a declared graph, with its figures if it has any.
type graph struct {
	result.Graph
	in       *File
	checked  *check.Graph
	estimate *budget.Graph // nil without figures
}

func (g *graph) at() result.Place { return result.PlaceOf(g.in.Program.At(g.checked.Decl.Name.Span)) }

// graphs returns the graphs that a file declares, if it parses.
func (f *File) graphs() (all []*graph) {
	if f == nil || !f.parsed() {
		return nil
	}
	listed := 0 // Graphs are in the same order
	for _, checked := range f.Program.Graphs {
		g := &graph{in: f, checked: checked}
		if listed < len(f.Graphs) && f.Graphs[listed].Name == checked.Name {
			g.Graph, g.estimate, listed = f.Graphs[listed], &f.Estimate.Graphs[listed], listed+1
		} else {
			g.Graph = result.Graph{File: f.name(), Name: checked.Name, Line: g.at().Line}
		}
		all = append(all, g)
	}
	return all
}

// graph returns a file's graph with figures, or nil if it has none of that name. f may be nil.
func (f *File) graph(name string) *graph {
	if f == nil || f.Estimate == nil || f.Program.Graph(name) == nil {
		return nil
	}
	checked := f.Program.Graph(name)
	i, found := slices.BinarySearchFunc(f.Estimate.Graphs, checked.Index, func(g budget.Graph, index int) int { return g.Graph.Index - index })
	if !found {
		return nil
	}
	return &graph{Graph: f.Graphs[i], in: f, checked: checked, estimate: &f.Estimate.Graphs[i]}
}

// mentionsGraph reports whether a file that may not parse has the words `graph NAME`.
func (f *File) mentionsGraph(name string) bool {
	last := ""
	for word := range strings.FieldsFuncSeq(f.text(), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) && r != '_' }) {
		if last == "graph" && word == name {
			return true
		}
		last = word
	}
	return false
}

// A change is a graph that differs, with its two sides.
type change struct {
	result.GraphChange
	sides[summary]
	mended bool // it has no baseline, but the base's file declares it, so it is no new graph
}

// compare returns the graphs that differ between two files, and the edits that break something.
func (t *Trees) compare(f *filePair) (changes []*change, breaks []result.Break) {
	c := newComparison(f, t.newFiles)
	var base, head summarizer
	for _, pair := range f.graphs {
		g, differs := c.compare(pair.base, pair.head)
		meanDiffers, tooSmall := t.usage.weigh(&g, pair, c.renames)
		if breaks = append(breaks, tooSmall...); !differs && !meanDiffers {
			continue
		}
		found := &change{GraphChange: g, sides: sides[summary]{base.summarize(pair.base), head.summarize(pair.head)}}
		if found.both() && slices.Equal(found.base.runs, found.head.runs) { // as in most changes, so hold them once
			found.base.runs = found.head.runs
		}
		found.mended = g.NoBaseline && (pair.base != nil || c.base.mentionsGraph(g.Name))
		changes = append(changes, found)
	}
	return changes, append(breaks, c.breaks(f.graphs)...)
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
	shown := cmp.Or(is, was)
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
		g.Notes = []result.Cause{{Place: is.at(), Subject: is.Name, Message: "a `Node` parameter with no default leaves it no figures of its own"}}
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
