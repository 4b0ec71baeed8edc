package git

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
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

// MergeHead returns the commit that is being merged into HEAD, or "" if there is none.
func (r *Repo) MergeHead(ctx context.Context) (string, error) {
	// Git runs the pre-merge-commit hook before it writes MERGE_HEAD, with the commit in a variable's name.
	merged := "MERGE_HEAD"
	for _, setting := range os.Environ() {
		if id, ok := strings.CutPrefix(setting, "GITHEAD_"); ok {
			merged, _, _ = strings.Cut(id, "=")
		}
	}
	// MERGE_HEAD is a plain file in every format of refs, and looking for it is quicker than starting git.
	if _, err := os.Stat(filepath.Join(r.gitDir, merged)); merged == "MERGE_HEAD" && os.IsNotExist(err) {
		return "", nil
	}
	return r.Commit(ctx, merged)
}

// BranchOrCommit is Commit, but a branch wins over a tag of the same name. Git prefers the tag.
func (r *Repo) BranchOrCommit(ctx context.Context, revision string) (id string, err error) {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/", ""} {
		if id, err = r.Commit(ctx, prefix+revision); id != "" {
			break
		}
	}
	return id, err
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
	refs, err := r.Run(ctx, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
	if err != nil {
		return "", err
	}
	branches := map[string]string{} // the name to use, by full name
	for line := range strings.Lines(refs) {
		names := strings.Fields(line)
		branches[names[0]] = strings.SplitN(names[len(names)-1], "/", 3)[2]
	}
	first := func(names ...string) (branch string) {
		for _, name := range names {
			branch = cmp.Or(branch, branches["refs/"+name])
		}
		return branch
	}
	named := func(remote string) string {
		return first("remotes/"+remote+"/HEAD", "remotes/"+remote+"/main", "remotes/"+remote+"/master")
	}
	// Each further step starts git again, so the usual case comes first.
	if branch := named("origin"); branch != "" {
		return branch, nil
	}
	remotes, err := r.Run(ctx, "remote")
	if err != nil {
		return "", err
	}
	for remote := range strings.FieldsSeq(remotes) {
		if branch := named(remote); branch != "" {
			return branch, nil
		}
	}
	if branch := first("heads/main", "heads/master"); branch != "" {
		return branch, nil
	}
	configured, err := r.query(ctx, "config", "init.defaultBranch")
	branch := first("heads/"+configured, "heads/trunk")
	if branch == "" && remotes == "" && len(branches) == 1 {
		branch = slices.Collect(maps.Values(branches))[0]
	}
	return branch, err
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

// changed lists a renamed file under both names, and a submodule as one name.
func (r *Repo) changed(ctx context.Context, command string, args ...string) ([]string, error) {
	options := []string{command, "-z", "--name-only", "--no-renames", "--ignore-submodules=none"}
	names, err := r.records(ctx, slices.Concat(options, args, []string{"--"})...)
	return sorted.Set(names), err
}
