// Package claudetest runs the real Claude Code in a sandbox, against a Messages API whose model is
// a Go function. The tests that use it have the build tag `contract`, and .ci/claude runs them.
//
// The sandbox is bubblewrap's. It has an empty environment, a private home and /etc, a placeholder
// key, and a network with only loopback. The API runs in the test's own process, on a Unix socket
// that the relay program makes reachable from inside.
package claudetest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Project is the path of a sandbox's project folder as seen from inside.
const Project = "/project"

// A Sandbox runs commands that have `claude` and `graft` on their PATH.
type Sandbox struct {
	Dir  string   // the project folder, as seen from outside
	Home string   // the home folder, as seen from outside
	Env  []string // more variables, as NAME=VALUE

	t      testing.TB
	api    *api
	mounts []string
}

// New returns a sandbox with an empty project, whose requests model answers. The environment
// variable GRAFT_TEST_CLAUDE must name the client, since one found on PATH may be logged in.
func New(t testing.TB, model Model) *Sandbox {
	t.Helper()
	client := os.Getenv("GRAFT_TEST_CLAUDE")
	if client == "" {
		t.Fatal("GRAFT_TEST_CLAUDE is not set; run .ci/claude")
	}
	programs, err := build()
	if err != nil {
		t.Fatal(err)
	}
	s := &Sandbox{Dir: t.TempDir(), Home: t.TempDir(), t: t, api: &api{model: model}}
	s.mounts = []string{
		"--bind", s.Dir, Project, "--bind", s.Home, "/home/user", "--bind", s.listen(), "/run/api.sock",
		"--ro-bind", programs, "/opt/graft", "--ro-bind", client, "/opt/claude/claude",
	}
	return s
}

// build compiles graft and the relay, once. Their folder outlives the tests, so that the next
// `go build` has nothing to do if they are current.
var build = sync.OnceValues(func() (string, error) {
	const module = "github.com/graft-lang/graft-action"
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return "", fmt.Errorf("go list: %w", err)
	}
	dir := filepath.Join(strings.TrimSpace(string(root)), ".ci", "bin")
	cmd := exec.Command("go", "build", "-tags", "contract", "-o", dir+"/", module+"/cmd/graft", module+"/compiler/run/claude/claudetest/relay")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return dir, nil
})

// listen serves the API until the test ends, and returns its socket.
func (s *Sandbox) listen() string {
	dir, err := os.MkdirTemp("", "api") // a socket's path must be shorter than those of t.TempDir
	s.check(err)
	socket := filepath.Join(dir, "sock")
	listener, err := net.Listen("unix", socket)
	s.check(err)
	server := &http.Server{Handler: s.api}
	go server.Serve(listener) //nolint:errcheck // it ends with an error when closed
	s.t.Cleanup(func() { s.check(errors.Join(server.Close(), os.RemoveAll(dir))) })
	return socket
}

const isolation = `--unshare-all --die-with-parent --new-session --clearenv --uid 1000 --gid 1000
	--ro-bind /usr /usr --tmpfs /usr/local --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64
	--tmpfs /etc --ro-bind-try /etc/alternatives /etc/alternatives --tmpfs /tmp --proc /proc --dev /dev`

const environment = `PATH=/opt/claude:/opt/graft:/usr/bin HOME=/home/user SHELL=/bin/bash LANG=C.UTF-8
	ANTHROPIC_API_KEY=placeholder DISABLE_TELEMETRY=1 DISABLE_ERROR_REPORTING=1 DISABLE_AUTOUPDATER=1
	CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1`

// Command returns a command that runs in the project folder. Killing it kills all that it started.
func (s *Sandbox) Command(ctx context.Context, args ...string) *exec.Cmd {
	options := slices.Concat(strings.Fields(isolation), s.mounts, []string{"--chdir", Project})
	for _, variable := range append(strings.Fields(environment), s.Env...) {
		name, value, _ := strings.Cut(variable, "=")
		options = append(options, "--setenv", name, value)
	}
	cmd := exec.CommandContext(ctx, "bwrap", slices.Concat(options, []string{"/opt/graft/relay", "/run/api.sock"}, args)...)
	cmd.Env = []string{} // bwrap's own environment can be read from inside, in /proc
	return cmd
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a command to its end. The test fails if the sandbox cannot be made.
func (s *Sandbox) Run(args ...string) Result {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := s.Command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if cmd.ProcessState == nil || ctx.Err() != nil || strings.HasPrefix(stderr.String(), "bwrap:") || strings.HasPrefix(stderr.String(), "relay:") {
		s.t.Fatalf("%q in the sandbox: %v\n%s%s", args, err, &stdout, &stderr)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Exchanges returns the requests that were answered since the last call to it.
func (s *Sandbox) Exchanges() []Exchange {
	s.api.mutex.Lock()
	defer s.api.mutex.Unlock()
	exchanges := s.api.exchanges
	s.api.exchanges = nil
	return exchanges
}

// Write creates a file in the project, and its folder.
func (s *Sandbox) Write(name, text string) {
	s.t.Helper()
	path := filepath.Join(s.Dir, name)
	s.check(os.MkdirAll(filepath.Dir(path), 0o777))
	s.check(os.WriteFile(path, []byte(text), 0o666))
}

// Read returns a file of the project, or "" if there is none.
func (s *Sandbox) Read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.Dir, name))
	return string(data)
}

// Trust marks the project as a folder that the user trusts.
func (s *Sandbox) Trust() {
	s.t.Helper()
	const settings = `{"projects": {"` + Project + `": {"hasTrustDialogAccepted": true}}}`
	s.check(os.WriteFile(filepath.Join(s.Home, ".claude.json"), []byte(settings), 0o666))
}

func (s *Sandbox) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
