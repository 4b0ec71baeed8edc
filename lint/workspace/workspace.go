// Package workspace holds one state of a repository: its files on disk, in the index or in a
// commit, its configuration, and which file imports which.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/git"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// Options say which files a Workspace sees.
type Options struct {
	Dir string // where paths start; by default the current folder
	// Paths are the arguments to come. If they lie outside Dir's repository, theirs is opened.
	Paths    []string
	Config   string    // a configuration file to read in place of the root's
	Staged   bool      // see the index in place of the disk
	Unstaged bool      // with Staged: see the files of the index, but as they are on disk
	Revision string    // see this commit in place of the disk
	Cases    bool      // see Workspace.Cases
	Repo     *git.Repo // the repository, where git needs other settings than the user's
}

// A Workspace is one state of a repository, or of a folder outside git: a Source, its list of files
// and its configuration. A copy may be given another Config. It must be closed.
type Workspace struct {
	Root   string    // absolute and free of links; names are relative to it
	Repo   *git.Repo // nil outside git
	Source load.Source
	Config *config.Config
	// ConfigName is the name of the configuration file, whether or not it exists. It is empty if the
	// file is not part of the workspace.
	ConfigName string
	// Cases makes a file of cases stand for its source, wherever files are selected or compared.
	Cases bool

	dir      string // where paths start; absolute and free of links
	staged   bool
	commit   string                   // of a revision
	disk     *git.WorkTree            // nil outside git
	snapshot *git.Snapshot            // nil on disk
	list     func() ([]string, error) // the sources, their cases, and what may be part of a harness
	files    func() ([]string, error) // the sources
	imports  *importTable
	overlay  map[string]string
	release  func()
}

// Open returns the workspace that options describe. On disk it starts no git.
func Open(ctx context.Context, options Options) (*Workspace, error) {
	dir, err := filepath.Abs(options.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	w := &Workspace{Root: dir, Repo: options.Repo, ConfigName: config.FileName, Cases: options.Cases, dir: dir}
	if w.Repo == nil {
		w.Repo = findRepo(dir, options.Paths)
	}
	if w.Repo != nil {
		w.Root = w.Repo.Root
	}
	switch {
	case options.Revision != "":
		w, err = w.atRevision(ctx, options.Revision)
	case options.Staged:
		w, err = w.atIndex(ctx, options.Unstaged)
	default:
		w.useDisk(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := w.configure(options.Config); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// findRepo returns dir's repository if a path lies in it, else the one that holds all the paths.
func findRepo(dir string, paths []string) *git.Repo {
	own := git.Find(dir)
	if len(paths) == 0 {
		return own
	}
	var folders []string
	for _, arg := range paths {
		folder, _ := nearestFolder(absolute(dir, arg))
		if own != nil && (git.Holds(own.Root, absolute(dir, arg)) || git.Holds(own.Root, folder)) {
			return own
		}
		folders = append(folders, folder)
	}
	theirs := git.Find(folders[0])
	for _, folder := range folders {
		if theirs != nil && !git.Holds(theirs.Root, folder) {
			return nil
		}
	}
	return theirs
}

func (w *Workspace) useDisk(ctx context.Context) {
	w.imports = new(importTable)
	if w.Repo == nil {
		w.Source, w.release = load.Disk(w.Root), func() {}
		w.listWith(func() ([]string, error) { return walk(w.Root, ".") })
		return
	}
	w.disk = w.Repo.WorkTree(ctx)
	w.Source, w.release = load.Confined(w.disk, w.Root), w.disk.Close
	w.listWith(func() ([]string, error) { return w.disk.Files(listed) })
}

// listWith makes listing the way to find the workspace's files. It is called at most once.
func (w *Workspace) listWith(listing func() ([]string, error)) {
	listing = sync.OnceValues(listing)
	w.list, w.files = listing, sync.OnceValues(func() ([]string, error) { return sources(listing()) })
}

var errNoRepo = errors.New("not in a git repository")

// atRevision is atCommit for any name of a commit.
func (w *Workspace) atRevision(ctx context.Context, revision string) (*Workspace, error) {
	if w.Repo == nil {
		return nil, errNoRepo
	}
	id, err := w.Repo.Commit(ctx, revision)
	if err != nil {
		return nil, err
	} else if id == "" {
		return nil, fmt.Errorf("%s: no such commit", revision)
	}
	return w.atCommit(ctx, id)
}

// atCommit returns the workspace as a commit has it, but with w's Config; ReadConfig gives its own.
func (w *Workspace) atCommit(ctx context.Context, id string) (*Workspace, error) {
	snapshot, err := w.Repo.Revision(ctx, id)
	if err != nil {
		return nil, err
	}
	at := w.at(snapshot, false)
	at.commit = id
	return at, nil
}

func (w *Workspace) atIndex(ctx context.Context, unstaged bool) (*Workspace, error) {
	if w.Repo == nil {
		return nil, fmt.Errorf("--staged: %w", errNoRepo)
	}
	snapshot, err := w.Repo.Index(ctx)
	if err != nil {
		return nil, err
	}
	at := w.at(snapshot, true)
	at.disk = w.Repo.WorkTree(ctx)
	at.release = func() { at.disk.Close(); snapshot.Close() }
	if unstaged {
		at.Source, at.snapshot = load.Confined(indexed{at.disk, snapshot}, w.Root), nil
	}
	return at, nil
}

// indexed is a tree in which only the names of the index exist.
type indexed struct {
	load.Tree
	index load.Tree
}

func (t indexed) Type(name string) (fs.FileMode, error) {
	if _, err := t.index.Type(name); err != nil {
		return 0, err
	}
	return t.Tree.Type(name)
}

func (w *Workspace) at(snapshot *git.Snapshot, staged bool) *Workspace {
	at := *w
	at.Source, at.imports = load.Confined(snapshot, w.Root), new(importTable)
	at.snapshot, at.staged, at.release = snapshot, staged, snapshot.Close
	at.listWith(func() ([]string, error) { return snapshot.Files(listed), nil })
	return &at
}

// WithOverlay returns a view of w in which some files, by canonical name, have other text or are
// added. It is closed with w. What either learns of the other files' imports serves both.
func (w *Workspace) WithOverlay(texts map[string]string) *Workspace {
	view := *w
	view.Source, view.overlay = load.Overlay(w.Source, texts), texts
	view.listWith(func() ([]string, error) {
		names, err := w.Listing()
		return sorted.Set(slices.AppendSeq(slices.Clone(names), maps.Keys(texts))), err
	})
	return &view
}

// Files returns the sorted names of all source files, whatever the configuration includes. Some may
// be links, or be gone from the disk; Resolve sorts that out. The caller must not change the list.
func (w *Workspace) Files() ([]string, error) { return w.files() }

// Listing returns the sorted names of the source files, of their cases, and of what may be part of a harness.
func (w *Workspace) Listing() ([]string, error) { return w.list() }

// Prefetch says that some files are about to be read.
func (w *Workspace) Prefetch(names []string) {
	if w.snapshot != nil {
		w.snapshot.Prefetch(names)
	}
}

// Close ends the git processes that w started.
func (w *Workspace) Close() { w.release() }
