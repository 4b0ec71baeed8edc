package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/parallel"
)

// ForkFrom returns the baseline of a branch: the merge base of a revision, by default the default
// branch, with the commit that w sees or that its files stem from.
func (w *Workspace) ForkFrom(ctx context.Context, revision string) (Baseline, error) {
	parents, err := w.Parents(ctx)
	if err != nil || parents.First && revision == "" {
		return parents, err
	}
	if revision == "" {
		if revision, err = w.Repo.DefaultBranch(ctx); err != nil {
			return Baseline{}, err
		} else if revision == "" {
			return Baseline{}, errors.New("cannot tell which branch is the default; name a base, as in `graft diff origin/main`, and fetch it if need be")
		}
	}
	tip, err := w.Repo.BranchOrCommit(ctx, revision)
	switch {
	case err != nil:
		return Baseline{}, err
	case tip == "":
		if remote, _ := w.Repo.BranchOrCommit(ctx, "origin/"+revision); remote != "" { // as in a CI job's clone
			return Baseline{}, fmt.Errorf("%s: no such branch, tag or commit; did you mean `origin/%[1]s`?", revision)
		}
		return Baseline{}, w.missingHistory(ctx, fmt.Errorf("%s: no such branch, tag or commit", revision))
	case parents.First:
		return Baseline{}, fmt.Errorf("%s: this branch has no commit yet, so no merge base", revision)
	}
	commits := []string{tip, parents.Commit}
	if parents.Merged != "" {
		commits = append(commits, parents.Merged)
	}
	fork, err := w.Repo.MergeBase(ctx, commits...)
	if err == nil && fork == "" {
		err = w.missingHistory(ctx, fmt.Errorf("%s: no merge base with this branch", revision))
	}
	return Baseline{Commit: fork, Name: "the merge base with `" + revision + "`"}, err
}

func (w *Workspace) missingHistory(ctx context.Context, problem error) error {
	if shallow, _ := w.Repo.Shallow(ctx); shallow {
		// Such a clone usually fetches one branch only.
		return fmt.Errorf("%w in this shallow clone; get all branches and their history with `git fetch --unshallow origin \"+refs/heads/*:refs/remotes/origin/*\"`", problem)
	}
	return problem
}

// Parents returns the baseline of a commit made from w: HEAD, and what is being merged into it.
// For a revision that is the revision itself.
func (w *Workspace) Parents(ctx context.Context) (base Baseline, err error) {
	if w.Repo == nil {
		return base, errNoRepo
	} else if w.commit != "" {
		return Baseline{Commit: w.commit}, nil
	}
	if base.Commit, err = w.Repo.Commit(ctx, "HEAD"); err != nil {
		return base, err
	} else if base.Commit == "" {
		return Baseline{NoBase: "this is the first commit", First: true}, nil
	}
	base.Name = "the last commit"
	base.Merged, err = w.Repo.MergeHead(ctx)
	return base, err
}

// A Baseline is what a change is compared with.
type Baseline struct {
	Commit string // its id; empty if there is none
	Name   string // what the user knows it as; may be empty
	NoBase string // why there is none
	First  bool   // there is none because nothing came before, so every graph is new
	// Tip is the newest commit of the base branch, if Commit may be older. Its configuration sets the gates.
	Tip string
	// Merged is the other parent of a merge that is being made. What comes from it unchanged is not
	// the merge's doing.
	Merged string
}

// Since opens the workspace as a commit has it, but with w's Config. It also returns the sorted
// names, of any kind, that differ between the two. With Cases, a source differs if its cases do.
func (w *Workspace) Since(ctx context.Context, commit string) (base *Workspace, changed []string, err error) {
	if w.Repo == nil {
		return nil, nil, errNoRepo
	}
	var asking errgroup.Group
	var files []string
	asking.Go(func() (err error) { files, err = w.selectableFiles(); return err })
	asking.Go(func() (err error) { base, err = w.atCommit(ctx, commit); return err })
	asking.Go(func() (err error) {
		switch {
		case w.commit != "":
			changed, err = w.Repo.ChangedBetween(ctx, commit, w.commit)
		case w.staged:
			changed, err = w.Repo.ChangedInIndex(ctx, commit)
		default:
			changed, err = w.disk.ChangedSince(ctx, commit)
		}
		return err
	})
	if err := asking.Wait(); err != nil {
		return nil, nil, err
	}
	changed = append(changed, sorted.Without(files, base.snapshot.Files(w.selectable))...) // untracked
	// In a copied or mounted work tree git lists every file, so the bytes decide.
	err = parallel.For(ctx, len(changed), func(i int) error {
		if name := changed[i]; w.snapshot == nil && w.selectable(name) && w.Holds(name) && base.Holds(name) {
			if data, err := w.Source.Read(name); err == nil && base.snapshot.Matches(name, data) {
				changed[i] = ""
			}
		}
		return nil
	})
	changed = sorted.Set(changed)
	base.snapshot.Reuse(w.Source, slices.Clone(changed))
	retested, unlisted := w.withChangedCases(changed)
	return base, sorted.Set(append(changed, retested...)), cmp.Or(err, unlisted)
}

// MissingFilter returns an error if, in a base that Since opened, a source among some files has a git
// filter that is not set up.
func (w *Workspace) MissingFilter(names []string) error {
	return w.snapshot.MissingFilter(w.snapshot.Files(func(name string) bool { return IsSource(name) && sorted.Has(names, name) }))
}
