package workspace

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/git"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/parallel"
)

// An importTable holds the names that each file's imports spell, for the files that have been read,
// so that finding importers reads no file again. It leaves out the files of an overlay.
type importTable struct {
	mu      sync.Mutex
	targets map[string][]string // by canonical name
}

// RecordImports notes the names that the imports of some files spell.
func (w *Workspace) RecordImports(files []string, targets func(i int) []string) {
	w.imports.mu.Lock()
	defer w.imports.mu.Unlock()
	if w.imports.targets == nil {
		w.imports.targets = make(map[string][]string, len(files))
	}
	for i, file := range files {
		if _, overlaid := w.overlay[file]; !overlaid {
			w.imports.targets[file] = targets(i)
		}
	}
}

// CopyImports takes over what another state of the repository knows of imports, except for a sorted
// list of the files that differ.
func (w *Workspace) CopyImports(other *Workspace, changed []string) {
	known := other.knownImports()
	for _, name := range changed {
		delete(known, name)
	}
	w.imports.mu.Lock()
	defer w.imports.mu.Unlock()
	maps.Copy(known, w.imports.targets)
	w.imports.targets = known
}

// knownImports returns a copy of the table, with the overlay's files in it.
func (w *Workspace) knownImports() map[string][]string {
	w.imports.mu.Lock()
	defer w.imports.mu.Unlock()
	known := maps.Clone(w.imports.targets)
	if known == nil {
		known = map[string][]string{}
	}
	for name, text := range w.overlay {
		known[name] = load.Targets(name, syntax.ParseImports(&diag.File{Name: name, Text: text}))
	}
	return known
}

// Importers returns the files that a change to any of names can reach: those that import one,
// directly or not, whatever the configuration includes. A name may be a file, a link or a
// submodule, and need not exist any more. The result is canonical and sorted.
func (w *Workspace) Importers(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	index, err := w.ReverseIndex(ctx, nil)
	if err != nil {
		return nil, err
	}
	var reached []string
	for pending := slices.Clone(names); len(pending) > 0; pending = pending[1:] {
		importers := index[pending[0]]
		delete(index, pending[0])
		reached, pending = append(reached, importers...), append(pending, importers...)
	}
	return sorted.Set(reached), nil
}

// passedThrough returns the names that an import passes through: links, folders and the file where it ends.
func (w *Workspace) passedThrough(target string) (names []string) {
	for _, name := range w.Source.Trail(target) {
		for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
			names = append(names, name[:end])
		}
	}
	return names
}

// ReverseIndex returns the files with an import that passes through each name. It covers the
// workspace's files and all that they import. Outside git nothing lists the files above the root,
// so for any of near that lies there, it also covers the files in the same folder.
func (w *Workspace) ReverseIndex(ctx context.Context, near []string) (map[string][]string, error) {
	names, err := w.Files()
	if err != nil && !outOfReach(err) {
		return nil, err
	}
	known := w.knownImports()
	count, targets := len(known), byTarget(known)
	// An imported file may be on no list: it is ignored, or in a submodule.
	names = slices.Concat(names, w.filesBeside(near), slices.Collect(maps.Keys(targets)))
	for len(names) > 0 {
		if names, err = w.readImports(ctx, known, names); err != nil {
			return nil, err
		}
	}
	if len(known) > count {
		targets = byTarget(known)
	}
	index := map[string][]string{}
	for target, importers := range targets {
		for _, name := range w.passedThrough(target) {
			index[name] = append(index[name], importers...)
		}
	}
	return index, nil
}

func byTarget(known map[string][]string) map[string][]string {
	importers := map[string][]string{}
	for file, targets := range known {
		for _, target := range targets {
			importers[target] = append(importers[target], file)
		}
	}
	return importers
}

// filesBeside returns the source files in the folders of those files that lie above the root.
func (w *Workspace) filesBeside(files []string) []string {
	var folders, names []string
	for _, file := range files {
		if strings.HasPrefix(file, "../") {
			folders = append(folders, path.Dir(file))
		}
	}
	for _, folder := range sorted.Set(folders) {
		for _, base := range w.Source.List(folder) {
			if IsSource(base) {
				names = append(names, path.Join(folder, base))
			}
		}
	}
	return names
}

// readImports adds to known the imports of the files that names lead to, and returns the names that
// the added imports spell.
func (w *Workspace) readImports(ctx context.Context, known map[string][]string, names []string) ([]string, error) {
	isKnown := func(name string) bool { _, ok := known[name]; return ok }
	selection, err := w.resolve(ctx, slices.DeleteFunc(slices.Clone(names), isKnown), outOfReach)
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(selection.Files, isKnown)
	w.Prefetch(files)
	targets := make([][]string, len(files))
	err = parallel.For(ctx, len(files), func(i int) error {
		file, err := load.ReadText(w.Source, files[i])
		if err == nil {
			targets[i] = load.Targets(files[i], syntax.ParseImports(file))
		} else if !outOfReach(err) {
			return err
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	w.RecordImports(files, func(i int) []string { return targets[i] })
	for i, file := range files {
		known[file] = targets[i]
	}
	return sorted.Set(slices.Concat(targets...)), nil
}

// outOfReach reports whether an error lets a file be treated as importing nothing. A check of that file
// reports the error, which must not stop the check of other files.
func outOfReach(err error) bool {
	return load.NoFile(err) || errors.Is(err, load.ErrTooLarge) || errors.Is(err, fs.ErrPermission) ||
		errors.Is(err, git.ErrNotCheckedOut)
}
