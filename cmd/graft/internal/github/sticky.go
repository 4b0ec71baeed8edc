package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/graft-lang/graft-action/report"
)

// A Sticky is the one comment that a job keeps current on a pull request. Its fields describe the
// comment as it was found, and are zero if there was none.
type Sticky struct {
	State     string // text that is kept hidden in the comment, from one run to the next
	UpdatedAt time.Time
	// Anyone with write access can edit the comment, and so its state.
	EditedBy      string // who edited it last, unless that was us
	EditorUnknown bool   // it was edited, and GitHub does not tell by whom

	client *Client
	path   string // of the pull request's comments
	marker marker
	marked []*gh.IssueComment // by anyone, the oldest first
}

// Sticky finds the comment with a key on a pull request, or prepares to post it.
func (c *Client) Sticky(ctx context.Context, pull int, key string) (*Sticky, error) {
	s := &Sticky{client: c, path: fmt.Sprintf("issues/%d/comments", pull), marker: marker{key}}
	err := s.find(ctx)
	if err == nil && s.Exists() {
		comment := s.ours()[0]
		s.State, _ = s.marker.read(comment.GetBody())
		s.UpdatedAt = comment.GetUpdatedAt().Time
		err = s.findEditor(ctx, comment)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Sticky) find(ctx context.Context) error {
	comments, err := list[*gh.IssueComment](ctx, s.client, s.path)
	if err != nil {
		return err
	}
	s.marked = nil
	for _, comment := range comments {
		if _, signed := s.marker.read(comment.GetBody()); signed {
			s.marked = append(s.marked, comment)
		}
	}
	if len(s.marked) > 0 {
		return s.client.identify(ctx)
	}
	return nil
}

// findEditor asks GraphQL, since REST does not say who edited a comment.
func (s *Sticky) findEditor(ctx context.Context, comment *gh.IssueComment) error {
	var answer struct {
		Data struct {
			Node struct {
				Body         *string
				LastEditedAt *time.Time
				Editor       *struct {
					Login string
					Type  string `json:"__typename"`
				}
			}
		}
		Errors []struct{}
	}
	const query = "query($id: ID!) { node(id: $id) { ... on IssueComment { body lastEditedAt editor { __typename login } } } }"
	request := map[string]any{"query": query, "variables": map[string]string{"id": comment.GetNodeID()}}
	err := s.client.send(ctx, http.MethodPost, s.client.graphQL.String(), request, &answer)
	if Outage(err) {
		return err
	}
	node := answer.Data.Node
	if node.Body != nil { // it may have been edited since it was listed
		s.State, _ = s.marker.read(*node.Body)
	}
	if node.LastEditedAt != nil {
		s.UpdatedAt = *node.LastEditedAt
	}
	if node.Editor == nil {
		edited := !s.UpdatedAt.Equal(comment.GetCreatedAt().Time)
		unanswered, editorDeleted := err != nil || len(answer.Errors) > 0, node.LastEditedAt != nil
		s.EditorUnknown = edited && unanswered || editorDeleted
		return nil
	}
	login := node.Editor.Login
	if node.Editor.Type == "Bot" { // only REST writes an app's login with the suffix
		login = strings.TrimSuffix(login, "[bot]") + "[bot]"
	}
	if !s.client.isUs(login) {
		s.EditedBy = login
	}
	return nil
}

// ours leaves out the comments of others, since anyone can paste a marker.
func (s *Sticky) ours() (ours []*gh.IssueComment) {
	for _, comment := range s.marked {
		if s.client.isUs(comment.GetUser().GetLogin()) {
			ours = append(ours, comment)
		}
	}
	return ours
}

// Exists reports whether the comment has been posted.
func (s *Sticky) Exists() bool { return len(s.ours()) > 0 }

// Room returns how many bytes of Markdown fit in the comment, beside its marker and a state.
func (s *Sticky) Room(state string) int {
	return report.CommentLimit - 1 - len(s.marker.sign("", state))
}

// Says reports whether the comment has this text, whatever its state. Links to another commit make
// no difference, as they still show the same lines.
func (s *Sticky) Says(markdown string) bool {
	commit := regexp.MustCompile(`/blob/[0-9a-f]{40,}/`)
	plain := func(body string) string { return commit.ReplaceAllString(normalize(body), "") }
	return s.Exists() && plain(s.ours()[0].GetBody()) == plain(s.marker.sign(markdown, s.State))
}

// Write makes the comment say markdown, and hold state. Jobs that run at once may each post a comment,
// so it looks again after posting. All of them then keep the oldest, and delete the rest.
func (s *Sticky) Write(ctx context.Context, markdown, state string) error {
	body := s.marker.sign(markdown, state)
	current := s.Says(markdown) && state == s.State && s.EditedBy == ""
	for tries := 2; ; tries-- {
		if !s.Exists() {
			if err := s.post(ctx, body); err != nil {
				return err
			}
			if s.find(ctx) != nil || !s.Exists() { // it is posted, and the next job deletes any copy
				return nil
			}
			current = normalize(s.ours()[0].GetBody()) == normalize(body)
		}
		var err error
		if !current {
			err = s.client.send(ctx, http.MethodPatch, fmt.Sprintf("issues/comments/%d", s.ours()[0].GetID()), gh.IssueComment{Body: &body}, nil)
		}
		if tries > 0 && answered(err, http.StatusNotFound) && s.find(ctx) == nil { // someone has just deleted it
			continue
		}
		if err == nil {
			for _, duplicate := range s.ours()[1:] {
				_ = s.client.delete(ctx, "issues", duplicate.GetID()) // or else the next job does
			}
		}
		return err
	}
}

func (s *Sticky) post(ctx context.Context, body string) error {
	c := s.client
	return c.retries.create(ctx, func() (*gh.Response, error) {
		var posted gh.IssueComment
		response, err := c.request(ctx, http.MethodPost, s.path, gh.IssueComment{Body: &body}, &posted)()
		// The answer says for certain who we are, and so may show an older comment to be ours.
		c.login = cmp.Or(posted.GetUser().GetLogin(), c.login)
		return response, err
	}, func() (bool, error) {
		known := len(s.marked)
		err := s.find(ctx)
		return s.Exists() || len(s.marked) > known && s.marked[len(s.marked)-1].GetBody() == body, err
	})
}
