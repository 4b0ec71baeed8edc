package action

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/cmd/graft/internal/github/githubtest"
)

type (
	files   = githubtest.Files
	fault   = githubtest.Fault
	payload = map[string]any
	// with holds inputs, and in capitals other variables.
	with = map[string]string
)

// library is what every pipeline imports. Its size is on line 2.
func library(size string) string {
	return "// What the pipelines share.\ncontext Brief(max_tokens: " + size + ") {\n  text: String\n}\n"
}

// pipeline is within its budget while the library's size is at most 9k. It reads on line 4.
func pipeline(name string) string {
	return fmt.Sprintf(`import { Brief } from "./shared.gft"

node %[1]sWriter(model: sonnet, budget: 20k/1k) {
  reads: [Brief]

  produces Draft {
    text: String
  }
}

graph %[1]s(input: Brief, output: Draft, budget: 10k) {
  %[1]sWriter -> done
}
`, name)
}

// misspelt is a pipeline with an error on line 4, for which there is a fix.
func misspelt(name string) string { return strings.Replace(pipeline(name), "[Brief]", "[Breif]", 1) }

func project() files {
	return files{"README.md": "Pipelines\n", "shared.gft": library("1k"), "review.gft": pipeline("Review")}
}

func under(folder string, all files) files {
	moved := files{}
	for name, text := range all {
		moved[folder+"/"+name] = text
	}
	return moved
}

var gitFolder = flag.String("git", "", "the folder of another git for the Action to run")

func TestMain(m *testing.M) {
	for _, setting := range os.Environ() { // the tests may themselves run in a git hook
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "GIT_") {
			os.Unsetenv(name)
		}
	}
	temp, err := os.MkdirTemp("", "action-test-")
	if err != nil {
		log.Fatal(err)
	}
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("TMPDIR", temp)
	debug.SetGCPercent(400)
	fetchPauses = []time.Duration{0, 0}
	if flag.Parse(); *gitFolder != "" {
		os.Setenv("PATH", *gitFolder+string(filepath.ListSeparator)+os.Getenv("PATH"))
	}
	m.Run()
	if err := os.Remove(temp); err != nil {
		log.Fatal("files were left behind: ", err)
	}
}

// A fixture is a fake GitHub, and the runner of its jobs.
type fixture struct {
	*githubtest.Server
	t *testing.T
}

// setup returns a fixture whose main branch has some files. The test runs in parallel with others.
func setup(t *testing.T, onMain files) *fixture {
	t.Parallel()
	return setupSerial(t, onMain)
}

func setupSerial(t *testing.T, onMain files) *fixture {
	f := &fixture{githubtest.NewServer(t), t}
	f.Repo.Commit("main", onMain)
	return f
}

func (f *fixture) openPull(changes files) *githubtest.Pull {
	branch := fmt.Sprintf("topic-%d", len(f.Pulls))
	f.Repo.Commit(branch, changes)
	return f.OpenPull(branch)
}

// A testJob is ready to run the Action. Each run after the first is a re-run.
type testJob struct {
	*fixture
	workspace, event, commit string
	payload                  []byte
	attempts                 int
}

// on returns a job for an event, with nothing checked out.
func (f *fixture) on(event, commit string, about payload) *testJob {
	data, err := json.Marshal(about)
	if err != nil {
		f.t.Fatal(err)
	}
	return &testJob{f, f.t.TempDir(), event, commit, data, 0}
}

func (f *fixture) onPull(p *githubtest.Pull, action string) *testJob {
	return f.on("pull_request", p.GetMergeCommitSHA(), payload{"action": action, "pull_request": p.PullRequest, "label": payload{"name": label}, "sender": payload{"login": p.Sender}})
}

const (
	label    = "budget-approved"
	reviewer = "reviewer"
)

// clone checks out the event's commit with all history. Tests that are about fetching use checkout.
func (s *testJob) clone() *testJob {
	s.Clone(s.workspace, s.commit)
	return s
}

func (s *testJob) checkout() *testJob { return s.checkoutAt(s.commit) }

func (s *testJob) checkoutAt(commit string) *testJob {
	s.Checkout(s.workspace, commit)
	return s
}

// judge runs the Action on a pull request with its test merge checked out.
func (f *fixture) judge(p *githubtest.Pull, inputs with) outcome {
	f.t.Helper()
	return f.onPull(p, "synchronize").clone().run(inputs)
}

type outcome struct {
	t                 *testing.T
	status            int
	problem, requests string
	log, summary      string
	outputs           map[string]string
}

// run also checks what holds for every run: the token is not shown, and the checkout is not changed.
func (s *testJob) run(inputs with) outcome {
	t := s.t
	t.Helper()
	temp := t.TempDir()
	if err := os.WriteFile(filepath.Join(temp, "event"), s.payload, 0o644); err != nil {
		t.Fatal(err)
	}
	s.attempts++
	env := with{
		"GITHUB_RUN_ATTEMPT": fmt.Sprint(s.attempts),
		"GITHUB_WORKSPACE":   s.workspace, "GITHUB_EVENT_NAME": s.event, "GITHUB_SHA": s.commit, "GITHUB_REPOSITORY": githubtest.Repository,
		"GITHUB_SERVER_URL": s.URL, "GITHUB_API_URL": s.URL, "GITHUB_GRAPHQL_URL": s.URL + "/graphql", "INPUT_GITHUB-TOKEN": githubtest.Token,
		"GITHUB_EVENT_PATH": filepath.Join(temp, "event"), "GITHUB_OUTPUT": filepath.Join(temp, "output"),
		"GITHUB_STEP_SUMMARY": filepath.Join(temp, "summary"),
	}
	for name, value := range inputs {
		if name != strings.ToUpper(name) {
			name = "INPUT_" + strings.ToUpper(name)
		}
		env[name] = value
	}
	before := gitFiles(s.workspace)

	var log strings.Builder
	var blocked bool
	var err error
	requests := s.Serve(func() { blocked, err = Run(t.Context(), github.Runner{Log: &log, LookupEnv: lookupIn(env)}, "v0") })
	o := outcome{t: t, requests: strings.Join(requests, "\n"), log: log.String(), summary: read(env["GITHUB_STEP_SUMMARY"]), outputs: map[string]string{}}
	if err != nil {
		o.status, o.problem = 2, err.Error()
	} else if blocked {
		o.status = 1
	}
	for line := range strings.FieldsSeq(read(env["GITHUB_OUTPUT"])) {
		name, value, _ := strings.Cut(line, "=")
		o.outputs[name] = value
	}

	lacks(t, o.log+o.summary+o.problem, githubtest.Token)
	if changes := cmp.Diff(before, gitFiles(s.workspace)); changes != "" {
		t.Errorf("the repository was changed:\n%s", changes)
	}
	return o
}

func lookupIn(env with) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, set := env[name]
		return value, set
	}
}

// gitFiles returns the size and time of all that git keeps below a folder.
func gitFiles(dir string) map[string]string {
	found := map[string]string{}
	_ = filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() && strings.Contains(filepath.ToSlash(name), "/.git/") {
			found[name] = fmt.Sprint(info.Size(), info.ModTime())
		}
		return nil
	})
	return found
}

func read(name string) string {
	data, _ := os.ReadFile(name)
	return string(data)
}

func (o outcome) exits(status int) outcome {
	o.t.Helper()
	if o.status != status {
		o.t.Fatalf("exit status %d, want %d: %s\n%.4000s", o.status, status, o.problem, o.log)
	}
	return o
}

func (o outcome) grew(tokens string) outcome {
	o.t.Helper()
	if got := o.outputs["worst-delta"]; got != tokens {
		o.t.Errorf("worst-delta is %q, want %s\n%.4000s", got, tokens, o.log)
	}
	return o
}

// commands returns the lines that a runner would obey, and that start with a prefix.
func (o outcome) commands(prefix string) (commands []string) {
	resume := ""
	for line := range strings.SplitSeq(o.log, "\n") {
		if word, stops := strings.CutPrefix(line, "::stop-commands::"); stops && resume == "" {
			resume = "::" + word + "::"
		} else if line == resume {
			resume = ""
		} else if resume == "" && line != "" && strings.HasPrefix(line, prefix) {
			commands = append(commands, line)
		}
	}
	return commands
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.4000s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.4000s", part, text)
		}
	}
}

// count stops a test unless a list has n items.
func count[Item any](t *testing.T, items []Item, n int) []Item {
	t.Helper()
	if len(items) != n {
		t.Fatalf("%d items, want %d: %.4000s", len(items), n, fmt.Sprint(items))
	}
	return items
}

func only[Item any](t *testing.T, items []Item) Item {
	t.Helper()
	return count(t, items, 1)[0]
}
