package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// A Range is the commits that To has and From lacks. The zero value holds none.
type Range struct{ From, To string }

// A Commit is the change that a hook looks at.
type Commit struct {
	Base    Baseline
	Changed []string // the sorted names that it adds, edits or deletes
	Own     []string // the sorted files that the hook reports on for their own sake, not as importers
}

// SelectStaged returns what a hook reports on: the named files, the staged changes, the changes in
// a range of commits, and all that imports any of these. If the configuration changed, that is every
// file. A hook's runner names every file that it has, so the configuration applies to named files
// too, and other kinds of file are passed over.
//
// With allNamed, the runner has named each changed file that is to be reported on, and the others
// are those that its own settings exclude. Their importers are still reported on.
//
// A file that a merge takes as it is from the other branch counts as an importer, named or not:
// the author did not write it, and pre-commit does not name it once the merge has stopped.
func (w *Workspace) SelectStaged(ctx context.Context, paths []string, commits Range, allNamed bool) (Selection, *Commit, error) {
	commit, err := w.stagedCommit(ctx, commits)
	if err != nil {
		return Selection{}, nil, err
	}
	var named []string
	for _, arg := range paths {
		found, _, err := w.expand(ctx, arg)
		if name, _ := w.Name(arg); errors.Is(err, load.ErrMissing) && sorted.Has(commit.Changed, name) {
			continue // it is being deleted
		} else if err != nil && !errors.Is(err, errNotSource) {
			return Selection{}, nil, err
		}
		named = append(named, found...)
	}
	touched := slices.DeleteFunc(slices.Concat(commit.Changed, named), w.isOtherFile)
	var others []string
	if w.ConfigName != "" && w.ChangedBy(commit.Changed, w.ConfigName) {
		others, err = w.Files()
	} else {
		others, err = w.Importers(ctx, touched)
	}
	if err != nil {
		return Selection{}, nil, err
	}
	if !allNamed {
		named = touched
	}
	var merged []string
	if commit.Base.Merged != "" {
		differing, err := w.Repo.ChangedInIndex(ctx, commit.Base.Merged)
		if err != nil {
			return Selection{}, nil, err
		}
		merged = sorted.Without(commit.Changed, differing)
	}
	named, others = sorted.Without(sorted.Set(named), merged), sorted.Set(append(sorted.Without(others, commit.Changed), merged...))
	if named, others, err = w.withCases(named, others, commit.Changed); err != nil {
		return Selection{}, nil, err
	}
	excluded := func(name string) bool { return !IsSource(name) || !w.Config.Includes(name) }
	own, err := w.Resolve(ctx, slices.DeleteFunc(named, excluded))
	if err != nil {
		return Selection{}, nil, err
	}
	commit.Own = slices.Concat(own.Files, own.Outside, own.Gone)
	slices.Sort(commit.Own)
	rest, err := w.Resolve(ctx, slices.DeleteFunc(others, excluded))
	return own.Plus(rest), commit, err
}

func (w *Workspace) stagedCommit(ctx context.Context, commits Range) (*Commit, error) {
	parents, err := w.Parents(ctx)
	if err != nil {
		return nil, err
	}
	staged, err := w.Repo.ChangedInIndex(ctx, parents.Commit)
	if err != nil || commits.From == "" || commits.To == "" {
		return &Commit{Base: parents, Changed: staged}, err
	}
	var ends [2]string
	for i, revision := range []string{commits.From, commits.To} {
		if ends[i], err = w.Repo.BranchOrCommit(ctx, revision); err != nil {
			return nil, err
		} else if ends[i] == "" {
			return nil, fmt.Errorf("%s: no such commit", revision)
		}
	}
	fork, err := w.Repo.MergeBase(ctx, ends[:]...)
	if err != nil {
		return nil, err
	}
	base := Baseline{Commit: cmp.Or(fork, ends[0])}
	committed, err := w.Repo.ChangedBetween(ctx, base.Commit, ends[1])
	return &Commit{Base: base, Changed: sorted.Set(append(staged, committed...))}, err
}

// isOtherFile reports whether a name is a plain file that is not a source. Nothing imports those,
// so a commit that changes only them needs no search for importers.
func (w *Workspace) isOtherFile(name string) bool { return !w.selectable(name) && w.Holds(name) }
