package github

import (
	"context"
	"fmt"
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

// Review makes our inline comments with a key match the candidates, which come most important first.
// It posts the missing ones as one review, and deletes those that no longer hold, unless someone replied.
// The notices say what had to be left out.
func (c *Client) Review(ctx context.Context, pull *Pull, key string, candidates []Candidate) (notices []string, _ error) {
	r := &reviewer{Client: c, pull: pull, marker: marker{key}}
	var unplaced int
	if len(candidates) > 0 {
		diff, err := c.pullDiff(ctx, pull.Number)
		if err != nil {
			return nil, err
		}
		r.wanted, unplaced = diff.place(candidates)
	}
	if more := len(r.wanted) - maxInline; more > 0 {
		r.wanted = r.wanted[:maxInline]
		notices = append(notices, fmt.Sprintf("The inline review is capped at %d comments, and leaves out %s more.", maxInline, diag.Thousands(int64(more))))
	}
	if unplaced > 0 {
		notices = append(notices, "Skipped "+diag.Plural(unplaced, "inline comment")+": GitHub gives no diff for a file or a change this large.")
	}
	for i := range r.wanted {
		r.wanted[i].body = r.marker.sign(r.wanted[i].body, "")
	}
	err := r.compare(ctx)
	if err == nil && len(r.missing) > 0 {
		// A review cannot be deleted, but one with no text disappears with its comments. So it gets text only if GitHub insists.
		if err = r.post(ctx, nil); answered(err, http.StatusUnprocessableEntity) {
			err = r.post(ctx, gh.String("Graft marked the lines that make pipelines cost more, and those that it can fix."))
		}
		if err == nil { // another job may have posted the same comments meanwhile, and then the later ones are stale
			_ = r.compare(ctx)
		}
	}
	for i := 0; err == nil && i < len(r.stale); i++ {
		err = c.delete(ctx, "pulls", r.stale[i].GetID())
	}
	return notices, err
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
	comments, err := list[*gh.PullRequestComment](ctx, r.Client, fmt.Sprintf("pulls/%d/comments", r.pull.Number))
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
			if r.isUs(comment.GetUser().GetLogin()) {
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

func (r *reviewer) post(ctx context.Context, text *string) error {
	return r.retries.create(ctx, func() (*gh.Response, error) {
		review := &gh.PullRequestReviewRequest{CommitID: &r.pull.Head.SHA, Event: gh.String("COMMENT"), Body: text}
		for _, comment := range r.missing {
			draft := &gh.DraftReviewComment{Path: &comment.file, Line: &comment.endLine, Side: gh.String("RIGHT"), Body: &comment.body}
			if comment.line < comment.endLine {
				draft.StartLine, draft.StartSide = &comment.line, draft.Side
			}
			review.Comments = append(review.Comments, draft)
		}
		return r.request(ctx, http.MethodPost, fmt.Sprintf("pulls/%d/reviews", r.pull.Number), review, nil)()
	}, func() (bool, error) {
		err := r.compare(ctx)
		return len(r.missing) == 0, err
	})
}
