package workspace

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/parallel"
)

// A Selection is the files that are reported on.
type Selection struct {
	Files   []string // canonical and sorted
	Outside []string // links that are named like a source file and lead out of the repository
	Gone    []string // with Workspace.Cases: sources that have cases, but are missing or are links
}

// Select returns the files that a user means by some files, folders and globs; by none, the
// current folder. The configuration decides which files of a folder or a glob count, but a file
// that is named always does.
func (w *Workspace) Select(ctx context.Context, paths []string) (Selection, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var names []string
	for _, arg := range paths {
		found, named, err := w.expand(ctx, arg)
		if err != nil {
			return Selection{}, err
		}
		for _, name := range found {
			if name = SourceOf(name); named || w.Config.Includes(name) {
				names = append(names, name)
			}
		}
	}
	return w.Resolve(ctx, names)
}

// Resolve returns the files that names lead to, each once. It leaves out what is no file, such as
// a tracked file that is deleted, or an editor's dangling lock.
func (w *Workspace) Resolve(ctx context.Context, names []string) (Selection, error) {
	return w.resolve(ctx, names, load.NoFile)
}

func (w *Workspace) resolve(ctx context.Context, names []string, leaveOut func(error) bool) (Selection, error) {
	files, outside := make([]string, len(names)), make([]string, len(names))
	var gone []string
	if w.Cases {
		gone = make([]string, len(names))
	}
	err := parallel.For(ctx, len(names), func(i int) error {
		canonical, err := w.Source.Resolve(names[i])
		if w.Cases && canonical != names[i] && w.hasOwnCases(names[i], canonical) {
			gone[i] = names[i]
		}
		switch {
		case err == nil:
			files[i] = canonical
		case errors.Is(err, load.ErrOutside):
			outside[i] = names[i]
		case !leaveOut(err):
			return fmt.Errorf("%s: %w", names[i], err)
		}
		return nil
	})
	return Selection{sorted.Set(files), sorted.Set(outside), sorted.Set(gone)}, err
}

// expand returns the names that one argument stands for, and whether it names a file itself. What
// exists is never taken for a glob, whatever is in its name.
func (w *Workspace) expand(ctx context.Context, arg string) (names []string, named bool, err error) {
	if arg == "" {
		return nil, false, errors.New("a path is empty")
	}
	name, err := w.Name(arg)
	if err != nil {
		return nil, false, err
	}
	switch canonical, err := w.Source.Resolve(name); {
	case errors.Is(err, load.ErrFolder):
		names, err := w.filesBelow(ctx, canonical)
		return names, false, err
	case w.selectable(name) && (err == nil || errors.Is(err, load.ErrOutside)):
		return []string{name}, true, nil
	case err == nil:
		return nil, false, fmt.Errorf("%s: %w", arg, errNotSource)
	case strings.ContainsAny(arg, "*?[{"):
		names, err := w.glob(ctx, arg)
		return names, false, err
	case errors.Is(err, load.ErrMissing):
		return nil, false, w.mistyped(arg, name)
	default:
		return nil, false, fmt.Errorf("%s: %w", arg, err)
	}
}

var (
	errNotSource = errors.New("not a " + load.Extension + " file")
	errNoMatch   = errors.New("no " + load.Extension + " file matches")
)

func (w *Workspace) mistyped(arg, name string) error {
	var hint string
	if w.staged {
		hint = " in the index"
	}
	if folder, err := w.Source.Resolve(path.Dir(name)); errors.Is(err, load.ErrFolder) {
		if guess := load.NearestEntry(w.Source.List(folder), path.Base(name)); guess != "" {
			hint += "; did you mean " + filepath.Join(filepath.Dir(filepath.Clean(arg)), guess) + "?"
		}
	}
	return fmt.Errorf("%s: %w or folder%s", arg, load.ErrMissing, hint)
}

// glob returns the files that a pattern matches, and those below the folders that it matches.
func (w *Workspace) glob(ctx context.Context, arg string) ([]string, error) {
	folder, pattern := w.splitGlob(arg)
	if !doublestar.ValidatePattern(pattern) {
		return nil, fmt.Errorf("%s: no such file or folder, and not a valid glob", arg)
	}
	var candidates, matches []string
	if folder != "" {
		var err error
		if candidates, err = w.filesBelow(ctx, folder); err != nil {
			return nil, err
		}
	}
	prefix, below := folder+"/", pattern+"/**"
	for _, name := range candidates {
		rest := strings.TrimPrefix(name, prefix)
		if doublestar.MatchUnvalidated(pattern, rest) || doublestar.MatchUnvalidated(below, rest) {
			matches = append(matches, name)
		}
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("%s: %w", arg, errNoMatch)
	}
	return matches, nil
}

// splitGlob returns the deepest folder that a glob starts with, whatever is in its name, and the
// pattern below it. The folder is canonical, or empty if it is outside the repository.
func (w *Workspace) splitGlob(arg string) (folder, pattern string) {
	glob := path.Clean(filepath.ToSlash(arg))
	for end := len(glob); end >= 0; {
		end = strings.LastIndexByte(glob[:end], '/')
		name, err := w.Name(glob[:end+1])
		if err != nil {
			break
		}
		if folder, err := w.Source.Resolve(name); errors.Is(err, load.ErrFolder) {
			return folder, glob[end+1:]
		}
	}
	return "", glob
}

// Plus returns the union of two selections.
func (s Selection) Plus(other Selection) Selection {
	return Selection{sorted.Set(append(s.Files, other.Files...)), sorted.Set(append(s.Outside, other.Outside...)), sorted.Set(append(s.Gone, other.Gone...))}
}

// Among returns the part of s that is in a sorted list.
func (s Selection) Among(names []string) Selection {
	among := func(set []string) []string { return sorted.Without(set, sorted.Without(set, names)) }
	return Selection{among(s.Files), among(s.Outside), among(s.Gone)}
}

// Included returns selection less the files that the configuration leaves out. A hook needs that,
// since its runner names every file that it has.
func (w *Workspace) Included(selection Selection) Selection {
	excluded := func(name string) bool { return !w.Config.Includes(name) }
	included := func(names []string) []string { return slices.DeleteFunc(slices.Clone(names), excluded) }
	return Selection{included(selection.Files), included(selection.Outside), included(selection.Gone)}
}

// NamesNothing reports whether an error of Select is nil, or says only that a path leads to no file.
func NamesNothing(err error) bool {
	return err == nil || load.NoFile(err) || errors.Is(err, errNoMatch)
}

// SelectOne returns the one file that a user named.
func (w *Workspace) SelectOne(ctx context.Context, arg string) (Selection, error) {
	names, named, err := w.expand(ctx, arg)
	if err != nil {
		return Selection{}, err
	} else if !named {
		return Selection{}, fmt.Errorf("%s: name one %s file", arg, load.Extension)
	}
	return w.Resolve(ctx, names)
}
