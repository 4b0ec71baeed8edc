package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// A Pull is a pull request, as an event or the API describes it.
type Pull struct {
	Number      int
	State       string
	User        User // the author
	Head, Base  Branch
	Labels      []gh.Label
	UpdatedAt   time.Time `json:"updated_at"`
	Merged      bool
	MergedAt    time.Time `json:"merged_at"`
	MergeCommit string    `json:"merge_commit_sha"` // the test merge, until it is merged
}

// A Branch is one end of a pull request.
type Branch struct {
	Ref, SHA string
	Repo     Repository
}

// A Repository has no name if it was deleted.
type Repository struct {
	FullName string `json:"full_name"`
}

// A User is a person or an app.
type User struct{ Login string }

// HasLabel reports whether p carries a label. As on GitHub, case makes no difference.
func (p *Pull) HasLabel(name string) bool {
	return slices.ContainsFunc(p.Labels, func(label gh.Label) bool { return strings.EqualFold(label.GetName(), name) })
}

// FromFork reports whether p's head is in another repository than its base.
func (p *Pull) FromFork() bool { return p.Head.Repo != p.Base.Repo }

// Abandoned reports whether p was closed without being merged.
func (p *Pull) Abandoned() bool { return p.State == "closed" && !p.Merged && p.MergedAt.IsZero() }

// Pull returns a pull request as it is now; an event's payload is as old as the job's first run.
// If only its labels can be read, the rest is left empty.
func (c *Client) Pull(ctx context.Context, number int) (*Pull, error) {
	pull := &Pull{Number: number}
	if err := c.get(ctx, fmt.Sprintf("pulls/%d", number), pull); pull.Labels != nil || err != nil && !Refused(err) {
		return pull, err
	}
	return pull, c.get(ctx, fmt.Sprintf("issues/%d/labels?per_page=%d", number, pageSize), &pull.Labels)
}

// PullsOfRun returns the open pull requests from the branch that a workflow ran for or, if there are
// none, a closed one that ended at its commit. The list in the event is of no use: it is empty for a
// fork, and can name pull requests into other repositories.
func (c *Client) PullsOfRun(ctx context.Context, run *WorkflowRun) ([]*Pull, error) {
	query := "state=open" // a deleted fork has no owner to filter by
	if owner, _, named := strings.Cut(run.HeadRepository.FullName, "/"); named {
		query = "state=all&head=" + url.QueryEscape(owner+":"+run.HeadBranch)
	}
	pulls, err := list[*Pull](ctx, c, "pulls?"+query)
	if err != nil {
		return nil, err
	}
	var open, closed []*Pull
	for _, p := range pulls {
		sameCommit := p.Head.SHA == run.HeadSHA
		sameBranch := p.Head.Ref == run.HeadBranch && strings.EqualFold(p.Head.Repo.FullName, run.HeadRepository.FullName)
		switch {
		case !sameBranch || p.Head.Repo.FullName == "" && !sameCommit: // only the commit tells deleted forks apart
		case p.State != "closed":
			open = append(open, p)
		case sameCommit:
			closed = append(closed, p)
		}
	}
	if len(open) > 0 {
		return open, nil
	} else if len(closed) > 0 {
		return closed[:1], nil
	}
	return nil, errors.New("none is open for the branch " + run.HeadBranch)
}

// A Timeline is what GitHub has recorded about a pull request. Nobody can edit it. What is not known is zero.
type Timeline struct {
	Labeler     string    // who last put the label on
	LabeledAt   time.Time // and when
	UnlabeledAt time.Time // when it was last taken off
	Retargeted  bool      // the base branch was changed at some time
	RewroteAt   time.Time // the last forced push or change of the base branch
}

// Timeline reads a pull request's events.
func (c *Client) Timeline(ctx context.Context, number int, label string) (t Timeline, _ error) {
	events, err := list[*gh.IssueEvent](ctx, c, fmt.Sprintf("issues/%d/events", number))
	slices.SortStableFunc(events, func(a, b *gh.IssueEvent) int { return a.GetCreatedAt().Compare(b.GetCreatedAt().Time) })
	for _, event := range events {
		kind, at := event.GetEvent(), event.GetCreatedAt().Time
		switch ours := strings.EqualFold(event.GetLabel().GetName(), label); {
		case kind == "labeled" && ours:
			t.Labeler, t.LabeledAt = event.GetActor().GetLogin(), at
		case kind == "unlabeled" && ours: // if the label is on even so, it was put on after this, by someone not yet listed
			t.Labeler, t.LabeledAt, t.UnlabeledAt = "", at, at
		case kind == "base_ref_changed", kind == "automatic_base_change_succeeded":
			t.Retargeted, t.RewroteAt = true, at
		case kind == "head_ref_force_pushed":
			t.RewroteAt = at
		}
	}
	return t, err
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
