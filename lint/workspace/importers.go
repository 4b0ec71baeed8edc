package workspace

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/git"
	"github.com/graft-lang/graft-action/lint/internal/parallel"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// headers holds the names that each file's imports spell, for the files that have been read, so
// that finding importers reads no file again.
type headers struct {
	mu      sync.Mutex
	targets map[string][]string // by canonical name
}

func (h *headers) learn(files []string, targets func(i int) []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.targets == nil {
		h.targets = make(map[string][]string, len(files))
	}
	for i, file := range files {
		h.targets[file] = targets(i)
	}
}

// unknown returns those of names whose imports have not been read.
func (h *headers) unknown(names []string) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	var unknown []string
	for _, name := range names {
		if _, known := h.targets[name]; !known {
			unknown = append(unknown, name)
		}
	}
	return unknown
}

// byTarget returns the importers of each spelt name.
func (h *headers) byTarget() map[string][]string {
	h.mu.Lock()
	defer h.mu.Unlock()
	importers := map[string][]string{}
	for file, targets := range h.targets {
		for _, target := range targets {
			importers[target] = append(importers[target], file)
		}
	}
	return importers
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

// ReverseIndex returns the files with an import that passes through each name: a link, a folder or
// the file where it ends. It covers the workspace's files, some more, and all that these import.
func (w *Workspace) ReverseIndex(ctx context.Context, more []string) (map[string][]string, error) {
	names, err := w.Files()
	if err != nil && !outOfReach(err) {
		return nil, err
	}
	// An imported file may be on no list: it is ignored, or in a submodule.
	names = slices.Concat(names, more, slices.Collect(maps.Keys(w.headers.byTarget())))
	for len(names) > 0 {
		if names, err = w.readHeaders(ctx, names); err != nil {
			return nil, err
		}
	}
	index := map[string][]string{}
	for target, importers := range w.headers.byTarget() {
		for _, name := range w.Source.Trail(target) {
			for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
				index[name[:end]] = append(index[name[:end]], importers...)
			}
		}
	}
	return index, nil
}

// readHeaders learns the imports of the files that names lead to, and returns the names that those
// spell, unless it knew them before.
func (w *Workspace) readHeaders(ctx context.Context, names []string) ([]string, error) {
	selection, err := w.resolve(ctx, w.headers.unknown(names), outOfReach)
	if err != nil {
		return nil, err
	}
	files := w.headers.unknown(selection.Files)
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
	w.headers.learn(files, func(i int) []string { return targets[i] })
	return sorted.Set(w.headers.unknown(slices.Concat(targets...))), nil
}

// outOfReach reports whether a file can be taken to import nothing. Checking it would say what is
// wrong with it, and that must not stop the check of other files.
func outOfReach(err error) bool {
	return load.NoFile(err) || errors.Is(err, load.ErrTooLarge) || errors.Is(err, fs.ErrPermission) ||
		errors.Is(err, git.ErrNotCheckedOut)
}

// ImportsOf returns the files that some files import directly.
func (w *Workspace) ImportsOf(ctx context.Context, files []string) ([]string, error) {
	if _, err := w.readHeaders(ctx, files); err != nil {
		return nil, err
	}
	var targets []string
	for _, file := range files {
		targets = append(targets, w.headers.targets[file]...)
	}
	selection, err := w.Resolve(ctx, sorted.Set(targets))
	return selection.Files, err
}

// RecordImports notes the names that the imports of some files spell, which saves reading them again.
func (w *Workspace) RecordImports(files []string, targets func(i int) []string) {
	w.headers.learn(files, targets)
}

// CopyImports takes over what another state of the repository knows of imports, except for a sorted
// list of the files that differ.
func (w *Workspace) CopyImports(other *Workspace, changed []string) {
	same := sorted.Without(slices.Sorted(maps.Keys(other.headers.targets)), changed)
	w.headers.learn(same, func(i int) []string { return other.headers.targets[same[i]] })
}
