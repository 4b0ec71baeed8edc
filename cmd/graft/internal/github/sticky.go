package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"

	gh "github.com/google/go-github/v60/github"

	"github.com/graft-lang/graft-action/report"
)

// A Sticky is the one comment that a job keeps current on a pull request.
type Sticky struct {
	// State is text that is kept hidden in the comment, from one run to the next.
	State string

	client *Client
	path   string // of the pull request's comments
	marker marker
	marked []*gh.IssueComment // by anyone, the oldest first
}

// Sticky finds the comment with a key on a pull request, or prepares to post it.
func (c *Client) Sticky(ctx context.Context, pull int, key string) (*Sticky, error) {
	s := &Sticky{client: c, path: fmt.Sprintf("issues/%d/comments", pull), marker: marker{key}}
	if err := s.find(ctx); err != nil {
		return nil, err
	}
	if ours := s.ours(); len(ours) > 0 {
		s.State, _ = s.marker.read(ours[0].GetBody())
	}
	return s, nil
}

func (s *Sticky) find(ctx context.Context) error {
	c := s.client
	comments, err := list[*gh.IssueComment](ctx, c, s.path)
	s.marked = nil
	for _, comment := range comments {
		if _, signed := s.marker.read(comment.GetBody()); signed {
			s.marked = append(s.marked, comment)
		}
	}
	if len(s.marked) > 0 {
		return c.identify(ctx)
	}
	return err
}

// ours leaves out the comments of others, since anyone can paste a marker.
func (s *Sticky) ours() (ours []*gh.IssueComment) {
	for _, comment := range s.marked {
		if s.client.isUs(comment.User) {
			ours = append(ours, comment)
		}
	}
	return ours
}

// Exists reports whether the comment has been posted.
func (s *Sticky) Exists() bool { return len(s.ours()) > 0 }

// Room returns how many bytes of Markdown fit in the comment, beside its marker and its state.
func (s *Sticky) Room() int { return report.CommentLimit - 1 - len(s.marker.sign("", s.State)) }

// Write makes the comment say markdown. If it does already, nothing is written.
func (s *Sticky) Write(ctx context.Context, markdown string) error {
	body := s.marker.sign(markdown, s.State)
	if !s.Exists() {
		return s.post(ctx, body)
	}
	c, first := s.client, s.ours()[0]
	if !sameReport(first.GetBody(), body) {
		err := c.send(ctx, http.MethodPatch, fmt.Sprintf("issues/comments/%d", first.GetID()), gh.IssueComment{Body: &body}, nil)
		if answered(err, http.StatusNotFound) && s.find(ctx) == nil && !s.Exists() { // just deleted by someone
			return s.post(ctx, body)
		}
		if err != nil {
			return err
		}
	}
	s.remove(ctx, s.ours()[1:]) // from jobs that ran at the same moment
	return nil
}

func (s *Sticky) post(ctx context.Context, body string) error {
	c := s.client
	return c.retries.create(ctx, func() (*gh.Response, error) {
		var posted gh.IssueComment
		response, err := c.request(ctx, http.MethodPost, s.path, gh.IssueComment{Body: &body}, &posted)()
		if err == nil {
			// The answer says for certain who we are, and so may show an older comment to be ours.
			c.login = cmp.Or(posted.GetUser().GetLogin(), c.login)
			s.remove(ctx, s.ours())
		}
		return response, err
	}, func() (bool, error) {
		known := len(s.marked)
		err := s.find(ctx)
		return s.Exists() || len(s.marked) > known && s.marked[len(s.marked)-1].GetBody() == body, err
	})
}

// remove deletes surplus comments. One that stays is removed by the next run.
func (s *Sticky) remove(ctx context.Context, comments []*gh.IssueComment) {
	for _, comment := range comments {
		_ = s.client.delete(ctx, "issues", comment.GetID())
	}
}

// sameReport reports whether two comments differ at most in the commit that their links lead to.
// The old links still show the same lines, so that is not worth an edit.
func sameReport(a, b string) bool {
	commit := regexp.MustCompile(`/blob/[0-9a-f]{40,}/`)
	return commit.ReplaceAllString(normalize(a), "") == commit.ReplaceAllString(normalize(b), "")
}
