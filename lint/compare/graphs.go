package compare

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/diagram"
	"github.com/graft-lang/graft-action/lint/internal/parallel"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
)

// A File is one analyzed file.
type File struct {
	Program  *check.Program
	Estimate *budget.Estimate // nil if an error withholds the figures
	Graphs   []result.Graph   // those of Estimate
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
	// It is recognized by these when its name or its file changes: what it runs, and its input and output.
	steps, ends wordSet
}

func (g *graph) likeness(other *graph) float64 {
	return 0.6*g.steps.likeness(other.steps) + 0.4*g.ends.likeness(other.ends)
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
		g.steps, g.ends = sorted.Set(stepNames(checked.Steps)), wordSet{"<" + decl.Input.Name, ">" + decl.Output.Name}
		if listed < len(f.Graphs) && f.Graphs[listed].Name == g.Name {
			g.Graph, g.estimate, listed = f.Graphs[listed], &f.Estimate.Graphs[listed], listed+1
		}
		all = append(all, g)
	}
	return all
}

// A change is a GraphChange that may yet turn out to be half of a move between files.
type change struct {
	result.GraphChange
	sides[graph]
}

// Graphs returns the graphs that differ, in no useful order.
func (t *Trees) Graphs(ctx context.Context) ([]result.GraphChange, error) {
	newFiles := map[string]bool{}
	for _, pair := range t.Files {
		newFiles[pair.Head] = pair.Head != pair.Base
	}
	found := make([][]change, len(t.Files))
	err := parallel.For(ctx, len(t.Files), func(i int) error {
		base, head, err := t.open(t.Files[i])
		if err == nil {
			found[i] = newComparison(base, head, newFiles).graphChanges()
		}
		return err
	})
	return followMoves(slices.Concat(found...), newFiles), err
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

func graphName(g *graph) string { return g.Name }

// fingerprint is what stays the same when a graph is renamed along with all that it runs.
func (g *graph) fingerprint() string {
	if g.estimate == nil {
		return ""
	}
	return fmt.Sprint(g.ends, g.Budget, g.Best, g.Worst)
}

func (c *comparison) graphChanges() []change {
	p := newPairing(c.base.graphs(), c.head.graphs())
	pairBy(p, graphName, graphName)
	pairBy(p, (*graph).fingerprint, (*graph).fingerprint)
	pairSimilar(p, anywhere, sameFileLikeness, (*graph).likeness)
	for pair := range p.all() {
		if pair.both() {
			c.renamed[pair.base.Name] = pair.head.Name
		}
	}
	var changes []change
	for pair := range p.all() {
		if g, differs := c.compare(pair.base, pair.head); differs {
			changes = append(changes, change{g, pair})
		}
	}
	return changes
}

// compare sets a graph beside its old self. Either may be nil.
func (c *comparison) compare(was, is *graph) (g result.GraphChange, differs bool) {
	shown := sides[graph]{was, is}.either()
	g = result.GraphChange{File: shown.File, Name: shown.Name, Line: shown.Line, Called: shown.Called, Base: was.figures(), Head: is.figures()}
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
		g.Status = result.Broken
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
	return g, g.Status == result.Moved || len(g.Nodes) > 0 || !sameFigures(g.Base, g.Head)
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
		return a == b || a.Unknown() && b.Unknown() || a.Finite() && math.Abs(float64(a-b)) <= 1e-9*float64(a)
	}
	return a.HasBudget == b.HasBudget && a.Budget == b.Budget && a.Best == b.Best && a.Worst == b.Worst &&
		sameCost(a.BestUSD, b.BestUSD) && sameCost(a.WorstUSD, b.WorstUSD)
}
