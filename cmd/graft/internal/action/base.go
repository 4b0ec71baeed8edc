package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/graft-lang/graft-action/lint/workspace"
)

// A change is what the job judges: a head against a base.
type change struct {
	base workspace.Baseline
	// head is the commit that is judged, or "" for files that are in no repository.
	head string
	// onDisk says that the head is what is checked out. Any other is read from git, as data.
	onDisk bool
}

// findChange works out from the event what to compare, and fetches it.
func (j *job) findChange(ctx context.Context) (c change, err error) {
	c.onDisk = true
	if j.checkout.repo != nil {
		if c.head, err = j.checkout.repo.Commit(ctx, "HEAD"); err != nil {
			return c, err
		}
	}
	// With no checkout at all there would be no files, and so no findings.
	if files, _ := os.ReadDir(j.checkout.root); len(files) == 0 && j.event.Commit != "" && j.event.Pull == nil {
		if err := j.needHead(ctx, &c); err != nil {
			return c, err
		}
	}
	switch event := j.event; {
	case event.Pull != nil:
		return j.pullChange(ctx, c)
	case j.base != "":
		if err = j.needHead(ctx, &c); err == nil {
			c.base.Commit, err = j.namedBase(ctx, c.head)
		}
		return c, gateDidNotRun("the base `"+j.base+"`", err)
	case event.MergeGroup != nil:
		c.base.Commit = event.MergeGroup.BaseSHA
		if err = j.history.obtain(ctx, c.base.Commit); err == nil {
			err = j.needHead(ctx, &c)
		}
		return c, gateDidNotRun("the merge queue's base", err)
	case event.Name == "push":
		return j.pushChange(ctx, c), nil
	}
	c.base.NoBase = "the event names no base, and the input `base` is not set"
	return c, nil
}

func gateDidNotRun(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot get %s, so the budget gate did not run: %w", what, err)
}

// needHead gets the event's commit where there is no repository to say what the files are.
func (j *job) needHead(ctx context.Context, c *change) error {
	if c.head != "" {
		return nil
	}
	if err := j.history.obtain(ctx, j.event.Commit); err != nil {
		return fmt.Errorf("there is no git checkout, and the event's commit cannot be fetched: %w", err)
	}
	c.head, c.onDisk = j.event.Commit, false
	return nil
}

// pushChange compares a push with what it replaced. Without that the files are still checked.
func (j *job) pushChange(ctx context.Context, c change) change {
	before := j.event.Before
	switch {
	case isID(j.event.After) && strings.Trim(j.event.After, "0") == "" && c.head != "":
		j.notices = append(j.notices, "This push deleted a branch or a tag, so it changes no file.")
		before = c.head
	case strings.Trim(before, "0") == "":
		c.base.NoBase = "this push made a new branch or tag"
		return c
	}
	err := j.history.obtain(ctx, before)
	if err == nil {
		err = j.needHead(ctx, &c)
	}
	if err != nil {
		c.base.NoBase = fmt.Sprintf("the commit before this push, %.12s, cannot be fetched", before)
		j.log("No baseline: " + err.Error())
		return c
	}
	c.base.Commit = before
	return c
}

// pullChange compares the test merge with its first parent, or else the pull request's head with
// its merge base. The payload's own base is neither, and would charge it with others' commits.
func (j *job) pullChange(ctx context.Context, c change) (change, error) {
	pull := j.event.Pull
	var parents []string
	if c.head != "" && c.head != pull.Head.SHA {
		var err error
		if parents, err = j.history.parents(ctx, c.head); err != nil {
			return c, err
		}
	}
	merged := len(parents) == 2 && parents[1] == pull.Head.SHA
	if !merged && c.head != pull.Head.SHA { // the base branch is checked out, a stale merge, or nothing
		c.head, c.onDisk = pull.Head.SHA, false
		if err := j.obtainPullHead(ctx); err != nil {
			return c, gateDidNotRun("the pull request's head, to compare it with its base", err)
		}
	}
	var err error
	switch {
	case j.base != "":
		c.base.Commit, err = j.namedBase(ctx, c.head)
		return c, gateDidNotRun("the base `"+j.base+"`", err)
	case merged:
		c.base.Commit, err = parents[0], j.history.obtain(ctx, parents[0], "refs/heads/"+pull.Base.Ref)
	default:
		c.base.Commit, err = j.forkPoint(ctx)
	}
	return c, gateDidNotRun("the pull request's base", err)
}

func (j *job) obtainPullHead(ctx context.Context) error {
	return j.history.obtain(ctx, j.event.Pull.Head.SHA, fmt.Sprintf("refs/pull/%d/head", j.event.Pull.Number))
}

// forkPoint returns the merge base of the pull request's head and its base branch.
func (j *job) forkPoint(ctx context.Context) (string, error) {
	pull := j.event.Pull
	// A branch that holds the head has merged it since, and then the payload knows better.
	if j.client != nil {
		base := j.client.MergeBase(ctx, pull.Base.Ref, pull.Head.SHA)
		if base != pull.Head.SHA && j.history.obtain(ctx, base) == nil {
			return base, nil
		}
	}
	tip, err := j.history.tip(ctx, "refs/heads/"+pull.Base.Ref)
	if err != nil {
		tip = j.history.local(ctx, "refs/remotes/origin/"+pull.Base.Ref)
	}
	if tip != "" {
		if base, err := j.commonAncestor(ctx, tip, pull.Head.SHA); base != pull.Head.SHA {
			return base, err
		}
	}
	if missing := j.history.obtain(ctx, pull.Base.SHA); missing != nil {
		return "", cmp.Or(err, missing)
	}
	return j.commonAncestor(ctx, pull.Base.SHA, pull.Head.SHA)
}

// namedBase returns the merge base of a commit and the input `base`, as `graft diff` does.
func (j *job) namedBase(ctx context.Context, head string) (string, error) {
	tip, err := j.base, error(nil)
	if steps, relative := strings.CutPrefix(j.base, "HEAD"); relative && strings.Trim(steps, "~^0123456789") == "" {
		const reach = 100
		if tip, _ = j.history.scratch.Commit(ctx, head+steps); tip == "" && j.history.fetch(ctx, j.history.depth(reach), head) == nil {
			tip, _ = j.history.scratch.Commit(ctx, head+steps)
		}
	} else if isID(j.base) {
		err = j.history.obtain(ctx, j.base)
	} else if tip, err = j.history.tip(ctx, strings.TrimPrefix(j.base, "origin/")); err != nil {
		if tip = cmp.Or(j.history.local(ctx, "origin/"+j.base), j.history.local(ctx, j.base)); tip != "" {
			err = nil
		}
	}
	if err != nil || tip == "" {
		return "", cmp.Or(err, errors.New("no such commit"))
	}
	return j.commonAncestor(ctx, tip, head)
}

func (j *job) commonAncestor(ctx context.Context, a, b string) (string, error) {
	base, err := j.history.mergeBase(ctx, a, b)
	if err == nil && base == "" {
		err = errors.New("it has no history in common with the head")
	}
	return base, err
}
