package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/graft-lang/graft-action/compiler/load"
)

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

// A Range is the commits that To has and From lacks. The zero value holds none.
type Range struct{ From, To string }

// SelectStaged returns what a hook reports on: the named files, the staged changes, the changes in
// a range of commits, and all that imports any of these. A hook's runner names every file that it
// has, so here the configuration applies to named files too, and other kinds of file are passed over.
func (w *Workspace) SelectStaged(ctx context.Context, paths []string, commits Range) (Selection, error) {
	changed, err := w.stagedChanges(ctx, commits)
	if err != nil {
		return Selection{}, err
	}
	touched := slices.DeleteFunc(slices.Clone(changed), w.isOtherFile)
	for _, arg := range paths {
		found, _, err := w.expand(ctx, arg)
		if errors.Is(err, load.ErrMissing) {
			if name, _ := w.Name(arg); slices.Contains(changed, name) {
				continue // it is being deleted
			}
		}
		if err != nil && !errors.Is(err, errNotSource) {
			return Selection{}, err
		}
		touched = append(touched, found...)
	}
	importers, err := w.Importers(ctx, touched)
	if err != nil {
		return Selection{}, err
	}
	return w.Resolve(ctx, slices.DeleteFunc(append(touched, importers...), func(name string) bool {
		return !IsSource(name) || !w.Config.Includes(name)
	}))
}

func (w *Workspace) stagedChanges(ctx context.Context, commits Range) ([]string, error) {
	head, err := w.Repo.Commit(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	staged, err := w.Repo.ChangedInIndex(ctx, head)
	if err != nil || commits.From == "" || commits.To == "" {
		return staged, err
	}
	var ends [2]string
	for i, revision := range []string{commits.From, commits.To} {
		if ends[i], err = w.Repo.Commit(ctx, revision); err != nil {
			return nil, err
		} else if ends[i] == "" {
			return nil, fmt.Errorf("%s: no such commit", revision)
		}
	}
	fork, err := w.Repo.MergeBase(ctx, ends[:]...)
	if err != nil {
		return nil, err
	}
	committed, err := w.Repo.ChangedBetween(ctx, cmp.Or(fork, ends[0]), ends[1])
	return append(staged, committed...), err
}

// isOtherFile reports whether a name is a plain file that is not a source. Nothing imports those,
// so a commit that changes only them needs no search for importers.
func (w *Workspace) isOtherFile(name string) bool {
	canonical, err := w.Source.Resolve(name)
	return err == nil && canonical == name && !IsSource(name)
}
