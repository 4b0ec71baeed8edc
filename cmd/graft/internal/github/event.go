package github

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/compiler/load"
)

// An Event is what started the job, and on which GitHub. Outside a runner it is empty: there is no
// default address, so nothing is ever sent to a host that the job did not name.
type Event struct {
	Name       string `json:"-"`
	Commit     string `json:"-"` // what is checked out by default
	Rerun      bool   `json:"-"` // this is not the job's first attempt
	Repository string `json:"-"` // owner/name
	ServerURL  string `json:"-"`
	APIURL     string `json:"-"`
	GraphQLURL string `json:"-"`

	Action        string
	Sender        User
	Changes       struct{ Base *struct{} } // of the action `edited`
	WorkflowRun   *WorkflowRun             `json:"workflow_run"`
	Ref           string                   // that was pushed to
	Label         struct{ Name string }    // that was put on or taken off
	Pull          *Pull                    `json:"pull_request"`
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

// A WorkflowRun is the run of another workflow, which started this one.
type WorkflowRun struct {
	Event          string
	HeadSHA        string     `json:"head_sha"`
	HeadBranch     string     `json:"head_branch"`
	HeadRepository Repository `json:"head_repository"`
	CreatedAt      time.Time  `json:"created_at"`
}

// About returns an event for a pull request in the same repository, without the rest of the payload.
func (e *Event) About(pull *Pull) *Event {
	return &Event{Name: e.Name, Repository: e.Repository, ServerURL: e.ServerURL, Pull: pull}
}

// ReadEvent returns the event that the environment describes.
func (r Runner) ReadEvent() (*Event, error) {
	event := &Event{
		Name:       r.Env("GITHUB_EVENT_NAME"),
		Commit:     r.Env("GITHUB_SHA"),
		Rerun:      cmp.Or(r.Env("GITHUB_RUN_ATTEMPT"), "1") != "1",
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
	case event.Name == "workflow_run" && (event.WorkflowRun == nil || event.WorkflowRun.HeadSHA == ""):
		return nil, fmt.Errorf("the payload of the %s event describes no run", event.Name)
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
