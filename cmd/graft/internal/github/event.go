package github

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/graft-lang/graft-action/compiler/load"
)

// An Event is what started the job, and on which GitHub. Outside a runner it is empty: there is no
// default address, so nothing is ever sent to a host that the job did not name.
type Event struct {
	Name       string `json:"-"`
	Commit     string `json:"-"` // what is checked out by default
	Repository string `json:"-"` // owner/name
	ServerURL  string `json:"-"`
	APIURL     string `json:"-"`
	GraphQLURL string `json:"-"`

	Action        string
	Label         struct{ Name string } // that was put on or taken off
	Pull          *Pull                 `json:"pull_request"`
	Before, After string
	Commits       []Commit // of a push, the oldest first
	HeadCommit    Commit   `json:"head_commit"`
	MergeGroup    *struct {
		BaseSHA string `json:"base_sha"`
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`
}

// A Commit is one that was pushed.
type Commit struct{ ID, Message string }

// A Pull is a pull request, as an event or the API describes it.
type Pull struct {
	Number      int
	State       string
	Merged      bool
	Head, Base  Branch
	Labels      []gh.Label
	UpdatedAt   time.Time `json:"updated_at"`
	MergedAt    time.Time `json:"merged_at"`
	MergeCommit string    `json:"merge_commit_sha"`
}

// A Branch is one end of a pull request.
type Branch struct{ Ref, SHA string }

// HasLabel reports whether p carries a label. As on GitHub, case makes no difference.
func (p *Pull) HasLabel(name string) bool {
	for _, label := range p.Labels {
		if strings.EqualFold(label.GetName(), name) {
			return true
		}
	}
	return false
}

// Abandoned reports whether p was closed without being merged.
func (p *Pull) Abandoned() bool { return p.State == "closed" && !p.Merged && p.MergedAt.IsZero() }

// ReadEvent returns the event that the environment describes.
func (r Runner) ReadEvent() (*Event, error) {
	event := &Event{
		Name:       r.Env("GITHUB_EVENT_NAME"),
		Commit:     r.Env("GITHUB_SHA"),
		Repository: r.Env("GITHUB_REPOSITORY"),
		ServerURL:  strings.TrimRight(r.Env("GITHUB_SERVER_URL"), "/"),
		APIURL:     strings.TrimRight(r.Env("GITHUB_API_URL"), "/"),
		GraphQLURL: r.Env("GITHUB_GRAPHQL_URL"),
	}
	if name := r.Env("GITHUB_EVENT_PATH"); name != "" {
		if err := event.readPayload(name); err != nil {
			return nil, fmt.Errorf("cannot read the event's payload: %w", err)
		}
	}
	switch {
	case strings.HasPrefix(event.Name, "pull_request") && (event.Pull == nil || event.Pull.Head.SHA == ""):
		return nil, fmt.Errorf("the payload of the %s event describes no pull request", event.Name)
	case event.Name == "merge_group" && event.MergeGroup == nil:
		return nil, fmt.Errorf("the payload of the %s event describes no merge group", event.Name)
	}
	return event, nil
}

func (e *Event) readPayload(name string) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	text, err := load.Decode(data)
	if err != nil {
		return err
	}
	payload := struct {
		*Event
		Number int
	}{Event: e}
	if err := json.Unmarshal([]byte(text), &payload); err != nil {
		return err
	}
	if e.Pull != nil && e.Pull.Number == 0 {
		e.Pull.Number = payload.Number
	}
	return nil
}

// RepositoryURL returns the repository's address on the web, or "" if it is not known.
func (e *Event) RepositoryURL() string {
	if e.ServerURL == "" || e.Repository == "" {
		return ""
	}
	return e.ServerURL + "/" + e.Repository
}

// QueuedPull returns the number of the pull request that a merge group adds to the queue, or zero.
// Only the name of the group's branch tells it.
func (e *Event) QueuedPull() (number int) {
	_, _ = fmt.Sscanf(path.Base(e.MergeGroup.HeadRef), "pr-%d-", &number)
	return number
}
