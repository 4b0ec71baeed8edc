package github

import (
	"context"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v60/github"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// maxInline is the most inline comments that a job keeps on a pull request.
const maxInline = 30

// An inline is a comment whose place in the diff is settled.
type inline struct {
	file          string
	line, endLine int
	body          string
}

// A Review is the count of comments that were not posted.
type Review struct {
	Omitted  int // comments beyond the most that a review has
	Unplaced int // candidates on files whose diff GitHub does not give
}

// Notices describes what the review had to leave out.
func (r Review) Notices() (notices []string) {
	if r.Omitted > 0 {
		notices = append(notices, "The inline review is capped at "+diag.Plural(maxInline, "comment")+
			", and leaves out "+diag.Thousands(int64(r.Omitted))+" more.")
	}
	if r.Unplaced > 0 {
		notices = append(notices, "Skipped "+diag.Plural(r.Unplaced, "inline comment")+": GitHub gives no diff for a file or a change this large.")
	}
	return notices
}

// Review makes our inline comments with a key match the candidates, which come most important first.
// It posts the missing ones as one review, and deletes those that no longer hold, unless someone replied.
func (c *Client) Review(ctx context.Context, pull *Pull, key string, candidates []Candidate) (Review, error) {
	r := &reviewer{Client: c, pull: pull, marker: marker{key}}
	var outcome Review
	if len(candidates) > 0 {
		diff, err := c.pullDiff(ctx, pull.Number)
		if err != nil {
			return outcome, err
		}
		r.wanted, outcome.Unplaced = diff.place(candidates)
	}
	outcome.Omitted = max(0, len(r.wanted)-maxInline)
	r.wanted = r.wanted[:len(r.wanted)-outcome.Omitted]
	for i := range r.wanted {
		r.wanted[i].body = r.marker.sign(r.wanted[i].body, "")
	}
	if err := r.compare(ctx); err != nil {
		return outcome, err
	}
	if len(r.missing) > 0 {
		if err := r.post(ctx, outcome); err != nil {
			return outcome, err
		}
	}
	return outcome, r.removeStale(ctx)
}

type reviewer struct {
	*Client
	pull   *Pull
	marker marker
	wanted []inline

	missing []inline
	stale   []*gh.PullRequestComment
}

// compare finds which of the wanted comments are missing, and which of ours are stale.
func (r *reviewer) compare(ctx context.Context) error {
	comments, err := list(ctx, r.Client, func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return r.api().PullRequests.ListComments(ctx, r.owner, r.repo, r.pull.Number, &gh.PullRequestListCommentsOptions{ListOptions: page})
	})
	if err != nil {
		return err
	}
	replied := map[int64]bool{}
	var ours []*gh.PullRequestComment
	for _, comment := range comments {
		if comment.GetInReplyTo() != 0 {
			replied[comment.GetInReplyTo()] = true
		} else if _, signed := r.marker.read(comment.GetBody()); signed {
			if err := r.identify(ctx); err != nil {
				return err
			}
			if r.isUs(comment.User) {
				ours = append(ours, comment)
			}
		}
	}
	r.missing, r.stale = slices.Clone(r.wanted), nil
	ours = slices.DeleteFunc(ours, func(comment *gh.PullRequestComment) bool { return r.match(comment, comment.GetLine()) })
	for _, comment := range ours {
		if replied[comment.GetID()] {
			r.match(comment, anyLine) // so that it is not posted again on another line
		} else {
			r.stale = append(r.stale, comment)
		}
	}
	return nil
}

const anyLine = -1

// match takes a posted comment off the missing list, and reports whether it was there.
func (r *reviewer) match(comment *gh.PullRequestComment, line int) bool {
	i := slices.IndexFunc(r.missing, func(want inline) bool {
		return want.file == comment.GetPath() && (line == anyLine || line == want.endLine) && normalize(want.body) == normalize(comment.GetBody())
	})
	if i >= 0 {
		r.missing = slices.Delete(r.missing, i, i+1)
	}
	return i >= 0
}

func (r *reviewer) post(ctx context.Context, outcome Review) error {
	text := "Graft marked the lines that make pipelines dearer, and those that it can fix."
	for _, notice := range outcome.Notices() {
		text += " " + notice
	}
	return r.retries.create(ctx, func() (*gh.Response, error) {
		review := &gh.PullRequestReviewRequest{CommitID: &r.pull.Head.SHA, Event: gh.String("COMMENT"), Body: &text}
		for _, comment := range r.missing {
			draft := &gh.DraftReviewComment{Path: &comment.file, Line: &comment.endLine, Side: gh.String("RIGHT"), Body: &comment.body}
			if comment.line < comment.endLine {
				draft.StartLine, draft.StartSide = &comment.line, draft.Side
			}
			review.Comments = append(review.Comments, draft)
		}
		_, response, err := r.api().PullRequests.CreateReview(ctx, r.owner, r.repo, r.pull.Number, review)
		return response, err
	}, func() (bool, error) {
		err := r.compare(ctx)
		return len(r.missing) == 0, err
	})
}

func (r *reviewer) removeStale(ctx context.Context) error {
	for _, comment := range r.stale {
		err := r.retries.do(ctx, func() (*gh.Response, error) {
			return r.api().PullRequests.DeleteComment(ctx, r.owner, r.repo, comment.GetID())
		})
		if err != nil && !answered(err, http.StatusNotFound) {
			return err
		}
	}
	return nil
}
