package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/load"
)

// filesBelow returns the sorted names of the selectable files below a canonical folder.
func (w *Workspace) filesBelow(ctx context.Context, folder string) ([]string, error) {
	if folder == "." {
		return w.selectableFiles()
	}
	if w.Repo == nil {
		return w.selectableIn(walk(w.Root, folder))
	}
	all, err := w.selectableFiles()
	if err != nil {
		return nil, err
	}
	start, _ := slices.BinarySearch(all, folder+"/")
	end, _ := slices.BinarySearch(all, folder+string('/'+1))
	if start < end || w.staged || w.snapshot != nil {
		return all[start:end], nil
	}
	// Whoever names an ignored folder, or a submodule, wants what is in it.
	if unlisted, err := w.Repo.Unlisted(ctx, folder); !unlisted {
		return nil, err
	}
	return w.selectableIn(walk(w.Root, folder))
}

func (w *Workspace) selectableFiles() ([]string, error) {
	if w.Cases {
		return w.selectableIn(w.Listing())
	}
	return w.Files()
}

func (w *Workspace) selectableIn(listing []string, err error) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(listing), func(name string) bool { return !w.selectable(name) }), err
}

// sources returns the source files in a listing.
func sources(listing []string, err error) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(listing), func(name string) bool { return !IsSource(name) }), err
}

// walk returns the sorted names of the listed files on disk below a folder. It follows no link to
// a folder. With an error it still returns all that it could find.
func walk(root, folder string) ([]string, error) {
	var names []string
	var failure error
	for pending := []string{folder}; len(pending) > 0; pending = pending[1:] {
		entries, err := os.ReadDir(filepath.Join(root, pending[0]))
		if !errors.Is(err, fs.ErrNotExist) {
			failure = cmp.Or(failure, err)
		}
		for _, entry := range entries {
			switch base := entry.Name(); {
			case base == ".git" || base == "node_modules":
			case entry.IsDir():
				pending = append(pending, path.Join(pending[0], base))
			case listed(pending[0] + "/" + base):
				names = append(names, path.Join(pending[0], base))
			}
		}
	}
	slices.Sort(names)
	return names, failure
}

// listed reports whether a file belongs in a list of files: it is a source, holds a source's cases, or
// may be generated from one. Finding all in one pass makes the others free for a repository that has none.
func listed(name string) bool {
	_, generated := harness.Project(name)
	return generated || IsSource(name) || IsCases(name)
}

// IsSource reports whether a name is that of a source file.
func IsSource(name string) bool { return strings.HasSuffix(name, load.Extension) }
