package action

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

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
		j.findPushChange(ctx)
	default:
		j.base.NoBase = "the event names no base, and the input `base` is not set"
	}
	return nil
}

func cannotGet(what string, err error) error {
	if err == nil {
		return nil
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

// findPushChange compares a push with what it replaced. Without that the files are still checked.
func (j *job) findPushChange(ctx context.Context) {
	before := j.event.Before
	if after := j.event.After; after != "" && strings.Trim(after, "0") == "" && j.head != "" {
		j.notices = append(j.notices, "This push deleted a branch or a tag, so it changes no file.")
		before = j.head
	}
	if strings.Trim(before, "0") == "" {
		j.base.NoBase = "this push made a new branch or tag"
	} else if err := j.useBase(ctx, before); err != nil {
		j.base.NoBase = fmt.Sprintf("the commit before this push, %.12s, cannot be fetched", before)
		j.log("No baseline: " + err.Error())
	}
}

// findPullChange compares the test merge with its first parent, or else the pull request's head with
// its merge base. The base in the payload can be older, and would add other people's commits to the change.
func (j *job) findPullChange(ctx context.Context) (err error) {
	pull := j.event.Pull
	var parents []string
	if j.head != "" && j.head != pull.Head.SHA {
		if parents, err = j.history.Parents(ctx, j.head); err != nil {
			return err
		}
	}
	testMerge := len(parents) == 2 && parents[1] == pull.Head.SHA
	if !testMerge && j.head != pull.Head.SHA { // the checkout is the base branch, a stale merge, or nothing
		j.head, j.fromGit = pull.Head.SHA, true
		if err := j.fetchPullHead(ctx); err != nil {
			return cannotGet("the pull request's head, to compare it with its base", err)
		}
	}
	switch {
	case j.baseName != "":
		return j.useNamedBase(ctx)
	case testMerge:
		err = j.useBase(ctx, parents[0], "refs/heads/"+pull.Base.Ref)
	default:
		j.base.Commit, err = j.pullMergeBase(ctx)
	}
	return cannotGet("the pull request's base", err)
}

func (j *job) fetchPullHead(ctx context.Context) error {
	return j.history.Commit(ctx, j.event.Pull.Head.SHA, fmt.Sprintf("refs/pull/%d/head", j.event.Pull.Number))
}

// pullMergeBase returns the merge base of the pull request's head and its base branch. Once the pull
// request is merged, that is the head itself, so the base in the payload takes the branch's place.
func (j *job) pullMergeBase(ctx context.Context) (string, error) {
	pull := j.event.Pull
	if j.client != nil { // one request spares fetching the history
		base := j.client.MergeBase(ctx, pull.Base.Ref, pull.Head.SHA)
		if base != pull.Head.SHA && j.history.Commit(ctx, base) == nil {
			return base, nil
		}
	}
	tip, err := j.history.Branch(ctx, pull.Base.Ref)
	if err == nil {
		if base, err := j.history.MergeBase(ctx, tip, pull.Head.SHA); base != pull.Head.SHA {
			return base, err
		}
	}
	if missing := j.history.Commit(ctx, pull.Base.SHA); missing != nil {
		return "", cmp.Or(err, missing)
	}
	return j.history.MergeBase(ctx, pull.Base.SHA, pull.Head.SHA)
}
