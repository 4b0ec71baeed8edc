package compare

import (
	"cmp"
	"context"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/parallel"
	"github.com/graft-lang/graft-action/lint/result"
)

// A File is one analyzed file.
type File struct {
	Module   *load.Module
	Program  *check.Program
	Estimate *budget.Estimate // nil if an error withholds the figures
	Graphs   []result.Graph   // those of Estimate

	// See declarations and candidates.
	declareOnce, indexOnce sync.Once
	declared               []*declaration
	index                  map[declarationKey][]int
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

// A side gives the files of the base or of the head, at the base's prices.
type side struct {
	*lint.Analyzer // nil if there is no base
	prices         budget.Prices
	repriced       bool // its own prices are others
}

func (c *run) side(a *lint.Analyzer) side {
	return side{a, c.gate.Prices, a != nil && !reflect.DeepEqual(a.Config.Prices, c.gate.Prices)}
}

func (s side) view(file *lint.File) *File {
	if s.repriced {
		file = file.Priced(s.prices)
	}
	return &File{Module: file.Module, Program: file.Program, Estimate: file.Estimate(), Graphs: withPricedParts(file, s.prices)}
}

// borrow lends a file as lint.Analyzer.Borrow does. For an empty name the file is nil.
func (s side) borrow(name string, use func(*File) (keep bool)) error {
	if name == "" {
		use(nil)
		return nil
	}
	return s.Borrow(name, func(file *lint.File) bool { return use(s.view(file)) })
}

// A Pair names one file on both sides. A name is empty on the side that lacks the file.
type Pair struct{ Base, Head string }

// Trees are the two sides of a change, with the files in which they may differ.
type Trees struct {
	Base, Head side
	Files      []Pair
	// Excluded holds the changed files that the configuration leaves out. What is added to
	// one counts only as the successor of a pipeline that went.
	Excluded []Pair

	usage    usageFiles
	newFiles map[string]bool          // the head's names of those of Files that are added or moved
	opened   map[*check.Program]*File // so that what a File works out is kept
	visited  sync.Map                 // Pair → *fileChanges

	// These are set by changes.
	imports []string         // of Files, on either side
	edited  []sides[summary] // the nodes of each of Files that is edited or moved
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
		base, head = t.reuse(was), t.reuse(is)
		return true
	})
	return base, head, err
}

func (t *Trees) reuse(f *File) *File {
	if f == nil {
		return nil
	} else if t.opened[f.Program] == nil {
		t.opened[f.Program] = f
	}
	return t.opened[f.Program]
}

// A fileChanges is what differs between two versions of a file. Unless they are held, it keeps neither
// alive, nor its text.
type fileChanges struct {
	changes []*change
	breaks  []result.Break
	// held is set in place of those if a graph or a memory may have left the file or joined it.
	held *filePair

	imports, memories []string
	edited            sides[summary]
}

// reachedBy returns a quick test for whether a module is one of some sorted names, or imports one at any
// depth. It misses a changed link or submodule, which costs only a second analysis. It is safe for concurrent use.
func reachedBy(names []string) (reached func(*load.Module) bool) {
	named := func(name string) bool { return sorted.Has(names, name) }
	var known sync.Map // a library with imports → bool
	through := func(library *load.Module) bool {
		if library == nil || len(library.Imports) == 0 {
			return false
		}
		answer, ok := known.Load(library)
		if !ok {
			answer, _ = known.LoadOrStore(library, reached(library))
		}
		return answer.(bool)
	}
	return func(m *load.Module) bool {
		return named(m.Name()) || slices.ContainsFunc(m.Targets, named) || slices.ContainsFunc(m.Imports, through)
	}
}

// visit compares the reached files with their base versions while the head's check has them, which saves
// analyzing them again. If that fails, changes tries again and reports why.
func (t *Trees) visit(files []*lint.File, reached func(*load.Module) bool) {
	var heads []*File
	var names []string
	for _, file := range files {
		if name := file.Module.Name(); t.Base.Analyzer != nil && reached(file.Module) && t.Base.Holds(name) {
			// The head's advice leaves much garbage, which is best made before the base is in memory too.
			heads, names = append(heads, t.Head.view(file)), append(names, name)
		}
	}
	if len(names) == 0 {
		return
	}
	_ = t.Base.BorrowAll(names, func(bases []*lint.File) {
		views := make([]*File, len(bases)) // all first, since one phase at a time is quicker
		for i, base := range bases {
			views[i] = t.Base.view(base)
		}
		for i, name := range names {
			// To hold a pair here would keep both batches in memory, so changes borrows it by itself.
			if found := t.examine(views[i], heads[i], true); found.held == nil {
				t.visited.Store(Pair{name, name}, found)
			}
		}
	})
}

// largeFile is the size from which analyzing a file leaves tens of megabytes of garbage.
const largeFile = 4 << 20

// examine compares two versions of a file, or holds them for later. One may be nil.
func (t *Trees) examine(base, head *File, mayHold bool) *fileChanges {
	if base != nil && head != nil && len(head.text()) > largeFile {
		runtime.GC() // so that the comparison reuses the memory of the analyses' garbage
	}
	found := &fileChanges{imports: append(base.imports(), head.imports()...), edited: editedNodes(base, head)}
	for _, decl := range head.memories() {
		found.memories = append(found.memories, strings.Clone(decl.Name.Name))
	}
	if f := pairByName(base, head); mayHold && !f.selfContained() {
		found.held = f
	} else {
		found.changes, found.breaks = t.compare(f)
	}
	return found
}

// changes returns the graphs that differ, by file, and the edits that break something.
func (t *Trees) changes(ctx context.Context) (changes []*change, breaks []result.Break, err error) {
	hasBase := slices.ContainsFunc(t.Files, func(pair Pair) bool { return pair.Base != "" })
	found := make([]*fileChanges, len(t.Files))
	err = parallel.For(ctx, len(t.Files), func(i int) error {
		if known, visited := t.visited.LoadAndDelete(t.Files[i]); visited {
			found[i] = known.(*fileChanges)
			return nil
		}
		return t.borrow(t.Files[i], func(base, head *File) (keep bool) {
			found[i] = t.examine(base, head, hasBase)
			return found[i].held != nil
		})
	})
	if err != nil {
		return nil, nil, err
	}
	var held []*filePair
	var memories []string
	for _, in := range found {
		t.imports, memories = append(t.imports, in.imports...), append(memories, in.memories...)
		if in.edited.either() != nil {
			t.edited = append(t.edited, in.edited)
		}
		if in.held != nil {
			held = append(held, in.held)
		}
	}
	breaks = memoryBreaks(held, sorted.Set(memories))
	held = followMoves(held)
	later := make([]fileChanges, len(held))
	err = parallel.For(ctx, len(held), func(i int) error {
		later[i].changes, later[i].breaks = t.compare(held[i])
		return nil
	})
	for _, in := range append(found, pointers(later)...) {
		changes, breaks = append(changes, in.changes...), append(breaks, in.breaks...)
	}
	slices.SortStableFunc(changes, func(a, b *change) int { return cmp.Compare(a.File, b.File) })
	return changes, distinctBreaks(breaks), err
}

// editedNodes returns the nodes that each version of a file declares, as if one graph ran them all. It
// returns no sides for a file that is not edited, and no nodes if all keep their models and tools.
func editedNodes(base, head *File) sides[summary] {
	same := func(was, is syntax.Node) bool {
		return was.Name.Name == is.Name.Name && was.Model.Name == is.Model.Name && toolNames(&was) == toolNames(&is)
	}
	switch {
	case base == nil || head == nil || base.name() != head.name():
	case base.text() == head.text():
		return sides[summary]{}
	case slices.EqualFunc(base.Program.File.Nodes, head.Program.File.Nodes, same):
		none := &summary{Graph: result.Graph{File: head.name()}}
		return sides[summary]{none, none}
	}
	return sides[summary]{base.ownNodes(), head.ownNodes()}
}

// ownNodes returns a summary of the nodes that a file declares. f may be nil.
func (f *File) ownNodes() *summary {
	if f == nil {
		return nil
	}
	s := &summary{Graph: result.Graph{File: f.name()}, runs: make([]nodeSummary, 0, len(f.Program.File.Nodes))}
	for _, node := range pointers(f.Program.File.Nodes) {
		if node.Model.Name != "" { // else it does not parse
			s.runs = append(s.runs, nodeSummary{name: strings.Clone(node.Name.Name), model: strings.Clone(node.Model.Name), tools: toolNames(node)})
		}
	}
	return s
}
