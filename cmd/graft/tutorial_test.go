package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github/githubtest"
)

// Wherever the tutorial runs `graft diff`, the change also goes to a pull request on a fake GitHub.
func TestTheTutorial(t *testing.T) {
	r := newReader(t)
	answer := `{"type": "result", "subtype": "success", "structured_output": %s, "total_cost_usd": %v, "usage": {"input_tokens": %d, "output_tokens": %d}}`
	r.repo.Write(map[string]string{
		".gitignore":     "/answers\n/seen\n",
		"answers/Sorter": fmt.Sprintf(answer, `{"needs_expert": true}`, 0.0001, 620, 20),
		"answers/Expert": fmt.Sprintf(answer, `{"text": "One charge is probably a hold. Please check again tomorrow."}`, 0.0016, 640, 35),
	})
	if err := os.RemoveAll(filepath.Join(r.repo.Root, ".git")); err != nil {
		t.Fatal(err)
	}
	pull := tutorialPull{reader: r, hub: githubtest.NewServer(t)}
	var verdicts []int
	r.after = func(command string) {
		if command == "graft diff" {
			verdicts = append(verdicts, pull.push())
		}
	}
	r.follow(filepath.Join(projectRoot, "docs/tutorial.md"))
	if !slices.Equal(verdicts, []int{1, 0}) {
		t.Errorf("the pull request's checks exited with %v, want a failure and then a pass", verdicts)
	}
}

// A tutorialPull is the pull request that the tutorial's reader opens.
type tutorialPull struct {
	*reader
	hub  *githubtest.Server
	pull *githubtest.Pull
}

// push sends the reader's work tree to the pull request, runs the Action, and returns its exit status.
// The pull request must then have one comment, with the headline of `graft diff`.
func (p *tutorialPull) push() int {
	edited, err := os.ReadFile(filepath.Join(p.repo.Root, "pipeline.gft"))
	if err != nil {
		p.t.Fatal(err)
	}
	change := githubtest.Files{"pipeline.gft": string(edited)}
	if p.pull == nil {
		p.hub.Repo.Git("fetch", "--quiet", p.repo.Root, "main:main")
		p.hub.Repo.Commit("topic", change)
		p.pull = p.hub.OpenPull("topic")
	} else {
		p.pull.Push(change)
	}

	job := p.job()
	p.hub.Serve(func() { job.run("graft action") })
	local := *p.reader
	local.status = 0
	headline, _, _ := strings.Cut(local.run("graft diff --format markdown"), "\n")
	if comments := p.pull.Comments; len(comments) != 1 || !strings.HasPrefix(comments[0].GetBody(), headline+"\n") {
		p.t.Errorf("want one comment that starts with %q, got %v", headline, comments)
	}
	return job.status
}

// job returns a runner that has the pull request's test merge checked out.
func (p *tutorialPull) job() *reader {
	job := newReader(p.t)
	commit := p.pull.GetMergeCommitSHA()
	job.repo.Root = p.hub.Clone(p.t.TempDir(), commit).Dir
	eventFile := filepath.Join(p.t.TempDir(), "event.json")
	event, err := json.Marshal(map[string]any{"action": "synchronize", "pull_request": p.pull.PullRequest})
	if err == nil {
		err = os.WriteFile(eventFile, event, 0o644)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	job.env = append(job.env,
		"GITHUB_SERVER_URL="+p.hub.URL, "GITHUB_API_URL="+p.hub.URL, "GITHUB_GRAPHQL_URL="+p.hub.URL+"/graphql",
		"GITHUB_REPOSITORY="+githubtest.Repository, "GITHUB_TOKEN="+githubtest.Token, "GITHUB_WORKSPACE="+job.repo.Root,
		"GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH="+eventFile, "GITHUB_SHA="+commit)
	return job
}
