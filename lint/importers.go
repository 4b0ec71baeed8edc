package lint

// Some findings depend on a file's importers: whether one declares a name that a library leaves
// open, and whether one imports a declaration that its own file does not use. A worker cannot know
// that, so such a finding waits until all the selected files are analyzed. Other files are read
// only if that still leaves the question open.

import (
	"context"
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/parallel"
)

// A use is one way in which an importer relies on a file. It imports name, or else it declares the name
// that the file leaves open at offset.
type use struct {
	file   string
	name   string
	offset int32
}

// anyOffset is for an importer that does not parse, and so may declare anything.
const anyOffset = -1

func declares(name check.OpenName) use { return use{file: name.Library, offset: name.Offset} }

// A conditional is a finding that depends on importers: with applies if some importer makes the use, and
// without if none does. Either may be nil.
type conditional struct {
	use
	with, without *diag.Diagnostic
}

// recordAnalyzed notes the files whose uses are all recorded.
func (a *Analyzer) recordAnalyzed(names []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.analyzed = append(a.analyzed, names...)
}

func (a *Analyzer) unanalyzed(names []string) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.analyzed = sorted.Set(a.analyzed)
	return sorted.Without(names, a.analyzed)
}

func (a *Analyzer) recordUses(file *File) {
	p := file.Program
	for _, name := range p.Dependencies {
		if name.Lacking == nil {
			a.uses.Store(declares(name.OpenName), true)
		}
	}
	for i, library := range file.Module.Imports {
		switch {
		case library == nil:
		case len(library.Syntax.Graphs) > 0: // only in such a file can a declaration be unused
			for _, name := range p.File.Imports[i].Names {
				a.uses.Store(use{file: library.Name(), name: name.Name}, true)
			}
		case p.File.Diagnostics.HasErrors():
			a.uses.Store(use{file: library.Name(), offset: anyOffset}, true)
		}
	}
}

// isMade reports whether a file analyzed so far makes a use.
func (a *Analyzer) isMade(u use) bool {
	_, made := a.uses.Load(u)
	_, unparsed := a.uses.Load(use{file: u.file, offset: anyOffset})
	return made || unparsed && u.name == ""
}

// finishConditional finishes the results that wait for importers.
func (a *Analyzer) finishConditional(ctx context.Context, results []fileResult) error {
	unknown := map[string][]use{}
	for i := range results {
		for _, c := range results[i].conditional {
			if !a.isMade(c.use) {
				unknown[c.file] = append(unknown[c.file], c.use)
			}
		}
	}
	searched, err := a.searchImporters(ctx, unknown)
	if err != nil {
		return err
	}
	return parallel.For(ctx, len(results), func(i int) error {
		d := &results[i]
		for _, c := range d.conditional {
			switch {
			case a.isMade(c.use):
				d.add(c.with)
			case searched:
				d.add(c.without)
			default:
				d.linted = false // an ignore comment may be meant for it
			}
		}
		if len(d.conditional) > 0 {
			a.finish(d)
		}
		return nil
	})
}

// searchImporters analyzes the importers of some files, until each file's wanted uses are found.
func (a *Analyzer) searchImporters(ctx context.Context, wanted map[string][]use) (searched bool, err error) {
	if len(wanted) == 0 {
		return true, nil
	}
	index, err := a.FindImporters(ctx, slices.Sorted(maps.Keys(wanted)))
	if err != nil || index == nil {
		return false, err
	}
	imports := map[string][]string{} // of each importer, among the wanted files
	for file := range wanted {
		for _, importer := range index[file] {
			imports[importer] = append(imports[importer], file)
		}
	}
	undecided := func(file string) bool {
		return slices.ContainsFunc(wanted[file], func(u use) bool { return !a.isMade(u) })
	}
	importers := a.unanalyzed(slices.Sorted(maps.Keys(imports)))
	return true, parallel.For(ctx, len(importers), func(i int) error {
		if !slices.ContainsFunc(imports[importers[i]], undecided) {
			return nil
		}
		return a.Borrow(importers[i], func(*File) (keep bool) { return false })
	})
}
