package github

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// Pull returns a pull request as it is now; an event's payload is as old as the job's first run.
// If only its labels can be read, the rest is left empty.
func (c *Client) Pull(ctx context.Context, number int) (*Pull, error) {
	pull := &Pull{Number: number}
	if err := c.get(ctx, fmt.Sprintf("pulls/%d", number), pull); pull.Labels != nil || err != nil && !Refused(err) {
		return pull, err
	}
	return pull, c.get(ctx, fmt.Sprintf("issues/%d/labels?per_page=%d", number, pageSize), &pull.Labels)
}

// LabelledAt returns when a label was last put on a pull request, or the zero time if GitHub does
// not tell.
func (c *Client) LabelledAt(ctx context.Context, number int, label string) (at time.Time) {
	events, _ := list[*gh.IssueEvent](ctx, c, fmt.Sprintf("issues/%d/events", number))
	for _, event := range events {
		if event.GetEvent() == "labeled" && strings.EqualFold(event.GetLabel().GetName(), label) && event.GetCreatedAt().After(at) {
			at = event.GetCreatedAt().Time
		}
	}
	return at
}

// PullsOf returns the pull requests that a commit came with. If GitHub will not list them, the
// commit's message may name one.
func (c *Client) PullsOf(ctx context.Context, commit Commit) ([]*Pull, error) {
	var pulls []*Pull
	err := c.get(ctx, "commits/"+url.PathEscape(commit.ID)+"/pulls", &pulls)
	subject, _, _ := strings.Cut(commit.Message, "\n")
	named := regexp.MustCompile(`^Merge pull request #(\d+) |\(#(\d+)\)$`).FindStringSubmatch(subject)
	if len(pulls) > 0 || named == nil {
		return pulls, err
	}
	number, _ := strconv.Atoi(named[1] + named[2])
	// Anyone can write such a message, so the pull request must agree.
	if pull, err := c.Pull(ctx, number); err == nil && pull.MergeCommit == commit.ID {
		return []*Pull{pull}, nil
	}
	return nil, err
}

// MergeBase returns the best common ancestor of two revisions, or "" if GitHub does not tell.
func (c *Client) MergeBase(ctx context.Context, base, head string) string {
	var comparison struct {
		MergeBase struct{ SHA string } `json:"merge_base_commit"`
	}
	_ = c.get(ctx, "compare/"+url.PathEscape(base)+"..."+url.PathEscape(head)+"?per_page=1", &comparison)
	return comparison.MergeBase.SHA
}
