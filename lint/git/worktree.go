package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// Ignores reports whether git ignores a file, which need not exist. A tracked file is never ignored,
// and neither is one that git cannot tell about, such as a file in a submodule.
func (r *Repo) Ignores(ctx context.Context, name string) bool {
	ignored, _ := r.checkIgnore(ctx, name)
	return ignored
}

func (r *Repo) checkIgnore(ctx context.Context, name string) (ignored bool, _ error) {
	rule, err := r.query(ctx, "check-ignore", "--", "./"+name)
	return rule != "", err
}

// Unlisted reports whether WorkTree.Files leaves out a whole folder: it is ignored, or in another repository.
func (r *Repo) Unlisted(ctx context.Context, folder string) (bool, error) {
	if root := findRoot(filepath.Join(r.Root, folder)); root != r.Root && Holds(r.Root, root) {
		return true, nil
	}
	ignored, err := r.checkIgnore(ctx, folder)
	return ignored && folder != ".", err
}

// A WorkTree is the files on disk, as a load.Tree. It must be closed.
//
// Two kinds of checkout need the index too. In a sparse one, a file that is left off the disk is read
// from git. Without core.symlinks, only the index tells that a plain file stands for a link.
type WorkTree struct {
	load.Tree
	sparse, symlinksOff bool
	index               func() (*Snapshot, error)
	opened              *Snapshot
	repo                *Repo
	entries             func() ([]string, error) // each a tag of `git ls-files -v`, a space and a name
}

// WorkTree returns the files on disk. In an ordinary checkout it starts no git.
func (r *Repo) WorkTree(ctx context.Context) *WorkTree {
	_, err := os.Stat(filepath.Join(r.gitDir, "info", "sparse-checkout"))
	w := &WorkTree{Tree: load.DiskTree(r.Root), sparse: err == nil, symlinksOff: r.symlinksOff(ctx), repo: r}
	w.entries = sync.OnceValues(func() ([]string, error) {
		return r.records(ctx, "ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard")
	})
	w.index = sync.OnceValues(func() (_ *Snapshot, err error) {
		w.opened, err = r.Index(ctx)
		return w.opened, err
	})
	return w
}

// Files returns the sorted names of the wanted files that are tracked, or untracked and not
// ignored. A tracked one may be gone from the disk.
func (w *WorkTree) Files(wanted func(name string) bool) (names []string, _ error) {
	entries, err := w.entries()
	for _, entry := range entries {
		if _, name, _ := strings.Cut(entry, " "); wanted(name) {
			names = append(names, name)
		}
	}
	return sorted.Set(names), err
}

// ChangedSince returns the sorted names that may differ between a commit and the work tree, untracked
// files aside. Refreshing the index would write to it, so a file that was only touched is listed too.
func (w *WorkTree) ChangedSince(ctx context.Context, commit string) ([]string, error) {
	names, err := w.repo.changed(ctx, "diff-index", commit)
	if err != nil {
		return nil, err
	}
	// Git does not look at a file that is marked assume-unchanged (h, s) or skip-worktree (S).
	entries, err := w.entries()
	for _, entry := range entries {
		switch tag, name, _ := strings.Cut(entry, " "); tag {
		case "h":
			names = append(names, name)
		case "S", "s":
			if _, err := os.Lstat(filepath.Join(w.repo.Root, name)); err == nil {
				names = append(names, name)
			}
		}
	}
	return sorted.Set(names), err
}

// Type returns the type bits of an entry's mode.
func (w *WorkTree) Type(name string) (fs.FileMode, error) {
	mode, err := diskOrIndex(w, load.Tree.Type, name)
	if err != nil || !w.symlinksOff || !mode.IsRegular() {
		return mode, err
	}
	index, err := w.index()
	if err == nil && index.isLink(name) {
		mode = fs.ModeSymlink
	}
	return mode, err
}

// ReadLink returns the target of a symbolic link.
func (w *WorkTree) ReadLink(name string) (string, error) {
	if mode, err := w.Tree.Type(name); err == nil && mode.IsRegular() {
		target, err := w.Tree.Read(name)
		return string(target), err
	}
	return diskOrIndex(w, load.Tree.ReadLink, name)
}

// Read returns the bytes of a file.
func (w *WorkTree) Read(name string) ([]byte, error) { return diskOrIndex(w, load.Tree.Read, name) }

// LeftOut reports whether a file is off the disk because the checkout is sparse.
func (w *WorkTree) LeftOut(name string) bool {
	if !w.sparse {
		return false
	}
	_, err := w.Tree.Type(name)
	index, indexErr := w.index()
	return err != nil && indexErr == nil && index.skipped[name]
}

// diskOrIndex asks the disk and then, for a name that a sparse checkout left out, the index.
func diskOrIndex[T any](w *WorkTree, get func(load.Tree, string) (T, error), name string) (T, error) {
	value, err := get(w.Tree, name)
	if !w.sparse || !errors.Is(err, load.ErrMissing) && !errors.Is(err, fs.ErrNotExist) {
		return value, err
	}
	index, indexErr := w.index()
	if indexErr != nil || !index.skipped[name] {
		return value, cmp.Or(indexErr, err)
	}
	return get(index, name)
}

// Close ends the git processes that w started.
func (w *WorkTree) Close() {
	if w.opened != nil {
		w.opened.Close()
	}
}
