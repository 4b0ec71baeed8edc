package git

import (
	"context"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// Commit returns the id of the commit that a revision names, or "" if it names none here.
func (r *Repo) Commit(ctx context.Context, revision string) (string, error) {
	if strings.HasPrefix(revision, "-") {
		return "", nil
	}
	return r.query(ctx, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
}

// MergeBase returns the best common ancestor of the first commit and a merge of the others, or ""
// if the history that is here has none. It takes commit ids.
func (r *Repo) MergeBase(ctx context.Context, commits ...string) (string, error) {
	return r.query(ctx, append([]string{"merge-base"}, commits...)...)
}

// Shallow reports whether part of the history is cut off.
func (r *Repo) Shallow(ctx context.Context) (bool, error) {
	out, err := r.Run(ctx, "rev-parse", "--is-shallow-repository")
	return out == "true", err
}

// DefaultBranch returns the name of the branch that changes are merged into, or "" if there is no
// telling: the one that a remote names, origin first; else the first of the usual names that exists;
// else, with no remote, the only branch.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	listed, err := r.Run(ctx, "remote")
	if err != nil {
		return "", err
	}
	remotes := strings.Fields(listed)
	if i := slices.Index(remotes, "origin"); i > 0 {
		remotes[0], remotes[i] = remotes[i], remotes[0]
	}
	var candidates []string
	for _, remote := range remotes {
		named, err := r.query(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/"+remote+"/HEAD")
		if err != nil {
			return "", err
		}
		candidates = append(candidates, named, remote+"/main", remote+"/master")
	}
	if branch, err := r.firstExisting(ctx, append(candidates, "main", "master")...); branch != "" || err != nil {
		return branch, err
	}
	configured, err := r.query(ctx, "config", "init.defaultBranch")
	if err != nil {
		return "", err
	}
	only, err := r.Run(ctx, "for-each-ref", "--count=2", "--format=%(refname:short)", "refs/heads")
	if err != nil {
		return "", err
	} else if len(remotes) > 0 || strings.Contains(only, "\n") {
		only = ""
	}
	return r.firstExisting(ctx, configured, "trunk", only)
}

func (r *Repo) firstExisting(ctx context.Context, branches ...string) (string, error) {
	for _, branch := range branches {
		if branch == "" {
			continue
		}
		if id, err := r.Commit(ctx, branch); id != "" || err != nil {
			return branch, err
		}
	}
	return "", nil
}

// ChangedInWorkTree returns the sorted names that may differ between a commit and the work tree,
// untracked files aside. Refreshing the index would write to it, so a file that was only touched
// is listed too. Here and below, a renamed file is listed under both names, and a submodule as one.
func (r *Repo) ChangedInWorkTree(ctx context.Context, commit string) ([]string, error) {
	return r.changed(ctx, "diff-index", commit)
}

// ChangedInIndex returns the sorted names that differ between a commit and the index. With no
// commit, as before the first one, that is all of the index.
func (r *Repo) ChangedInIndex(ctx context.Context, commit string) ([]string, error) {
	if commit == "" {
		names, err := r.records(ctx, "ls-files", "-z")
		return sorted.Set(names), err
	}
	return r.changed(ctx, "diff-index", "--cached", "--ita-invisible-in-index", commit)
}

// ChangedBetween returns the sorted names that differ between two commits.
func (r *Repo) ChangedBetween(ctx context.Context, from, to string) ([]string, error) {
	return r.changed(ctx, "diff-tree", "-r", from, to)
}

func (r *Repo) changed(ctx context.Context, command string, args ...string) ([]string, error) {
	options := []string{command, "-z", "--name-only", "--no-renames", "--ignore-submodules=dirty"}
	names, err := r.records(ctx, slices.Concat(options, args, []string{"--"})...)
	return sorted.Set(names), err
}
