package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// Files returns the sorted names of the wanted files that are tracked, or untracked and not
// ignored. A tracked one may be gone from the disk.
func (r *Repo) Files(ctx context.Context, wanted func(name string) bool) ([]string, error) {
	names, err := r.records(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return only(names, wanted), err
}

// Overlooks reports whether Files leaves out a whole folder: it is ignored, or in another repository.
func (r *Repo) Overlooks(ctx context.Context, folder string) (bool, error) {
	if root := findRoot(filepath.Join(r.Root, folder)); root != r.Root && Holds(r.Root, root) {
		return true, nil
	}
	ignored, err := r.query(ctx, "check-ignore", "--", "./"+folder)
	return ignored != "" && folder != ".", err
}

// A WorkTree is the files on disk, as a load.Tree. Those that a sparse checkout leaves out are not
// deleted, so it takes them from the index. It must be closed.
type WorkTree struct {
	load.Tree
	absent func() (*Snapshot, error) // nil unless the checkout is sparse
	opened *Snapshot
}

// WorkTree returns the files on disk. It starts git only for what a sparse checkout lacks.
func (r *Repo) WorkTree(ctx context.Context) *WorkTree {
	w := &WorkTree{Tree: load.DiskTree(r.Root)}
	if _, err := os.Stat(filepath.Join(r.gitDir, "info", "sparse-checkout")); err == nil {
		w.absent = sync.OnceValues(func() (_ *Snapshot, err error) {
			w.opened, err = r.index(ctx, "S")
			return w.opened, err
		})
	}
	return w
}

// Type returns the type bits of an entry's mode.
func (w *WorkTree) Type(name string) (fs.FileMode, error) { return either(w, load.Tree.Type, name) }

// ReadLink returns the target of a symbolic link.
func (w *WorkTree) ReadLink(name string) (string, error) { return either(w, load.Tree.ReadLink, name) }

// Read returns the bytes of a file.
func (w *WorkTree) Read(name string) ([]byte, error) { return either(w, load.Tree.Read, name) }

// either asks the disk and then, for a name that is not there, what the checkout left out.
func either[T any](w *WorkTree, get func(load.Tree, string) (T, error), name string) (T, error) {
	value, err := get(w.Tree, name)
	if w.absent == nil || !errors.Is(err, load.ErrMissing) && !errors.Is(err, fs.ErrNotExist) {
		return value, err
	}
	absent, err := w.absent()
	if err != nil {
		return value, err
	}
	return get(absent, name)
}

// Close ends the git processes that w started.
func (w *WorkTree) Close() {
	if w.opened != nil {
		w.opened.Close()
	}
}

// only returns the wanted names as a sorted set, and leaves names as it is.
func only(names []string, wanted func(string) bool) []string {
	var kept []string
	for _, name := range names {
		if wanted(name) {
			kept = append(kept, name)
		}
	}
	return sorted.Set(kept)
}
