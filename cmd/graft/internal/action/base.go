package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/graft-lang/graft-action/cmd/graft/internal/fetch"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// A change is what the job judges: a head against a base.
type change struct {
	base    workspace.Baseline
	head    string // a commit, or "" for files that are in no repository
	fromGit bool   // the head is not checked out, so its files are read from git
}

// findChange works out from the event what to compare, and fetches it.
func (j *job) findChange(ctx context.Context) (err error) {
	j.head = j.history.Head
	if run := j.event.WorkflowRun; run != nil && run.HeadSHA != j.head { // this event checks out the default branch
		j.head, j.fromGit = run.HeadSHA, true
		if err := j.history.Commit(ctx, j.head); err != nil {
			return cannotGet("the commit that the workflow ran for", err)
		}
	}
	// With no checkout at all there would be no files, and so no findings.
	if files, _ := os.ReadDir(j.checkout.root); len(files) == 0 && j.event.Commit != "" && j.event.Pull == nil {
		if err := j.ensureHead(ctx); err != nil {
			return err
		}
	}
	switch {
	case j.event.Pull != nil:
		return j.findPullChange(ctx)
	case j.baseName != "":
		return j.useNamedBase(ctx)
	case j.event.MergeGroup != nil:
		return cannotGet("the merge queue's base", j.useBase(ctx, j.event.MergeGroup.BaseSHA))
	case j.event.Name == "push":
		return j.findPushChange(ctx)
	}
	j.base.NoBase = "the event names no base, and the input `base` is not set"
	return nil
}

func cannotGet(what string, err error) error {
	if err == nil {
		return nil
	}
	if strings.Contains(err.Error(), "terminal prompts disabled") { // git would have asked for a password
		err = fmt.Errorf("the server wants a valid `github-token` with the permission `contents: read` (%w)", err)
	}
	return fmt.Errorf("cannot get %s, so the budget gate did not run: %w", what, err)
}

// ensureHead fetches the event's commit if the files on disk are in no repository.
func (j *job) ensureHead(ctx context.Context) error {
	if j.head != "" {
		return nil
	}
	if err := j.history.Commit(ctx, j.event.Commit); err != nil {
		return fmt.Errorf("there is no git checkout, and the event's commit cannot be fetched: %w", err)
	}
	j.head, j.fromGit = j.event.Commit, true
	return nil
}

func (j *job) useBase(ctx context.Context, commit string, refs ...string) error {
	err := j.history.Commit(ctx, commit, refs...)
	if err == nil {
		err = j.ensureHead(ctx)
	}
	if err == nil {
		j.base.Commit = commit
	}
	return err
}

// useNamedBase takes the merge base of the head and the input `base`, as `graft diff` does.
func (j *job) useNamedBase(ctx context.Context) error {
	var tip string
	err := j.ensureHead(ctx)
	if err == nil {
		tip, err = j.history.Resolve(ctx, j.baseName, j.head)
	}
	if err == nil {
		j.base.Commit, err = j.history.MergeBase(ctx, tip, j.head)
	}
	return cannotGet("the base `"+j.baseName+"`", err)
}

// findPushChange compares a push with what it replaced. If there is no such commit, the files are still checked.
func (j *job) findPushChange(ctx context.Context) error {
	before := j.event.Before
	if after := j.event.After; after != "" && strings.Trim(after, "0") == "" && j.head != "" {
		j.notice("This push deleted a branch or a tag, so it changes no file.")
		before = j.head
	}
	if strings.Trim(before, "0") == "" {
		j.base.NoBase = "this push made a new branch or tag"
		return nil
	}
	err := j.history.Commit(ctx, before)
	if errors.Is(err, fetch.ErrGone) {
		j.base.NoBase = fmt.Sprintf("the commit before this push, %.12s, no longer exists", before)
		return nil
	} else if err == nil {
		err = j.useBase(ctx, before)
	}
	return cannotGet("the commit before this push", err)
}

// findPullChange compares the test merge with its first parent, or else the pull request's head with
// its merge base. The base in the payload can be older, and would add other people's commits to the change.
func (j *job) findPullChange(ctx context.Context) (err error) {
	pull, checkedOut := j.event.Pull, j.head
	var mergedInto string
	if checkedOut != pull.Head.SHA {
		if mergedInto, err = j.mergedInto(ctx, checkedOut); err != nil {
			return err
		}
		// The checkout is of something else, such as the default branch.
		merge := pull.MergeCommit
		if mergedInto == "" && merge != checkedOut && j.history.Commit(ctx, merge, fmt.Sprintf("refs/pull/%d/merge", pull.Number)) == nil {
			j.head = merge
			if mergedInto, err = j.mergedInto(ctx, merge); err != nil {
				return err
			}
		}
		if mergedInto == "" {
			j.head = pull.Head.SHA
			if err := j.fetchPullHead(ctx); err != nil {
				return cannotGet("the pull request's head, to compare it with its base", err)
			}
		}
		j.fromGit = j.head != checkedOut
	}
	switch {
	case j.baseName != "":
		return j.useNamedBase(ctx)
	case mergedInto != "":
		err = j.useBase(ctx, mergedInto, "refs/heads/"+pull.Base.Ref)
	default:
		err = j.useMergeBase(ctx)
	}
	return cannotGet("the pull request's base", err)
}

// mergedInto returns the first parent of a commit that is the pull request's test merge, and "" for any
// other. After a change of the base branch, GitHub keeps the merge into the old one until the next push.
func (j *job) mergedInto(ctx context.Context, commit string) (string, error) {
	if commit == "" {
		return "", nil
	}
	pull := j.event.Pull
	parents, err := j.history.Parents(ctx, commit)
	if err != nil || len(parents) != 2 || parents[1] != pull.Head.SHA {
		return "", err
	}
	if j.event.Changes.Base != nil || j.readTimeline(ctx, pull.Number).Retargeted {
		if tip, err := j.history.Branch(ctx, pull.Base.Ref); tip != parents[0] {
			return "", cannotGet("the pull request's base", err)
		}
	}
	return parents[0], nil
}

func (j *job) fetchPullHead(ctx context.Context) error {
	return j.history.Commit(ctx, j.event.Pull.Head.SHA, fmt.Sprintf("refs/pull/%d/head", j.event.Pull.Number))
}

// useMergeBase takes the merge base of the pull request's head and its base branch. The branch's newest
// configuration judges the change, so that starting from an old commit escapes no threshold.
func (j *job) useMergeBase(ctx context.Context) error {
	pull := j.event.Pull
	tip, err := j.history.Branch(ctx, pull.Base.Ref)
	if err != nil && !errors.Is(err, fetch.ErrGone) {
		return err
	}
	if err == nil {
		base := j.client.MergeBase(ctx, tip, pull.Head.SHA) // one request spares fetching the history
		if j.history.Commit(ctx, base) != nil {
			base, err = j.history.MergeBase(ctx, tip, pull.Head.SHA)
		}
		if base != pull.Head.SHA {
			j.base = workspace.Baseline{Commit: base, Tip: tip}
			return err
		}
	}
	// The branch is deleted, or has merged the head by now. The payload still says where it was.
	if missing := j.history.Commit(ctx, pull.Base.SHA); missing != nil {
		return cmp.Or(err, missing)
	}
	j.base.Commit, err = j.history.MergeBase(ctx, pull.Base.SHA, pull.Head.SHA)
	return err
}
