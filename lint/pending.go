package lint

// Some findings depend on a file's importers: whether one declares a name that a library leaves
// open, and whether one imports a declaration that its own file does not use. A worker cannot know
// that, so it assumes the usual answer and notes that it did. The last pass finds the true answers,
// and analyzes again the few files that assumed wrongly. So no tree is kept meanwhile, and such a
// finding passes through ignore comments and configuration like any other.

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/parallel"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// A use is something that an importer does for a file: it imports a name, or it declares the open
// name at an offset.
type use struct {
	file   string
	name   string
	offset int32
}

// anyOffset is for an importer that does not parse, and so may declare anything.
const anyOffset = -1

type useSet map[use]bool

func (s useSet) add(uses []use) {
	for _, u := range uses {
		s[u] = true
	}
}

func (s useSet) has(u use) bool {
	return s[u] || u.name == "" && s[use{file: u.file, offset: anyOffset}]
}

func usesOf(module *load.Module, p *check.Program) []use {
	var uses []use
	for _, name := range p.Dependencies {
		if name.Lacking == nil {
			uses = append(uses, use{file: name.Library, offset: name.Offset})
		}
	}
	for i, library := range module.Imports {
		switch {
		case library == nil:
		case len(library.Syntax.Graphs) > 0: // only in such a file can a declaration be unused
			for _, name := range p.File.Imports[i].Names {
				uses = append(uses, use{file: library.Name(), name: strings.Clone(name.Name)})
			}
		case p.File.Diagnostics.HasErrors():
			uses = append(uses, use{file: library.Name(), offset: anyOffset})
		}
	}
	return uses
}

// An assumption is an answer that was given before the importers were known.
type assumption struct {
	use
	holds bool
}

// An oracle answers one file's questions about importers.
type oracle struct {
	known   useSet // nil before the last pass
	assumed []assumption
}

// declare reports whether any importer declares an open name.
func (o *oracle) declare(name check.OpenName) bool {
	return o.answer(use{file: name.Library, offset: name.Offset}, true)
}

// take reports whether any importer takes a name from a file.
func (o *oracle) take(file, name string) bool {
	return o.answer(use{file: file, name: strings.Clone(name)}, false)
}

func (o *oracle) answer(question use, usually bool) bool {
	if o.known != nil {
		return o.known.has(question)
	}
	o.assumed = append(o.assumed, assumption{question, usually})
	return usually
}

// settle replaces the outcomes that rest on a wrong assumption.
func (a *analysis) settle(ctx context.Context, outcomes []outcome) error {
	known := useSet{}
	for i := range outcomes {
		known.add(outcomes[i].uses)
	}
	var doubtful []string
	for i := range outcomes {
		for _, assumed := range outcomes[i].assumed {
			if !known.has(assumed.use) {
				doubtful = append(doubtful, assumed.file)
			}
		}
	}
	if err := a.survey(ctx, sorted.Set(doubtful), known); err != nil {
		return err
	}
	return parallel.For(ctx, len(outcomes), func(i int) (err error) {
		if slices.ContainsFunc(outcomes[i].assumed, func(assumed assumption) bool { return assumed.holds != known.has(assumed.use) }) {
			outcomes[i], err = a.analyze(a.selected[i], known, nil)
		}
		return err
	})
}

// survey adds to known the uses that files which are not selected make of some files.
func (a *analysis) survey(ctx context.Context, files []string, known useSet) error {
	if len(files) == 0 {
		return nil
	}
	index, err := a.ReverseIndex(ctx, a.neighbours(files))
	if err != nil {
		return err
	}
	var importers []string
	for _, file := range files {
		importers = append(importers, index[file]...)
	}
	importers = slices.DeleteFunc(sorted.Set(importers), a.isSelected)
	uses := make([][]use, len(importers))
	err = parallel.For(ctx, len(importers), func(i int) error {
		module, err := a.loader.LoadIn(nil, importers[i])
		if err == nil {
			uses[i] = usesOf(module, a.checker.Check(module))
		}
		return err
	})
	known.add(slices.Concat(uses...))
	return err
}

// neighbours returns the source files beside those of files that lie above the root. Outside git
// nothing lists them, yet they are the likeliest importers.
func (a *analysis) neighbours(files []string) []string {
	var folders, names []string
	for _, file := range files {
		if strings.HasPrefix(file, "../") {
			folders = append(folders, path.Dir(file))
		}
	}
	for _, folder := range sorted.Set(folders) {
		for _, base := range a.Source.List(folder) {
			if workspace.IsSource(base) {
				names = append(names, path.Join(folder, base))
			}
		}
	}
	return names
}
