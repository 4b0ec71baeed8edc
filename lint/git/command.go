package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// With returns r with more environment variables, each written NAME=value.
func (r *Repo) With(env ...string) *Repo {
	with := *r
	with.env = slices.Concat(r.env, env)
	return &with
}

// WithConfig returns r with a setting, as `git -c` gives one. It travels in the environment, so a
// secret shows in no argument list.
func (r *Repo) WithConfig(key, value string) *Repo {
	count := 0
	for _, setting := range r.env {
		if text, ok := strings.CutPrefix(setting, "GIT_CONFIG_COUNT="); ok {
			count, _ = strconv.Atoi(text)
		}
	}
	return r.With(
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", count+1),
	)
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	// A file system monitor is a program that the repository's own configuration names.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	cmd.Dir = r.Root
	cmd.Env = append(slices.Clip(r.env), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	return cmd
}

// Run runs a git command at the root, and returns its output without the last line end.
func (r *Repo) Run(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	var stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", &commandError{args[0], stderr.String(), err}
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}

// records runs a command that ends each record with a NUL.
func (r *Repo) records(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Run(ctx, args...)
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), nil
}

// query runs a command that exits with 1 to say that there is no answer, and returns "" for that.
func (r *Repo) query(ctx context.Context, args ...string) (string, error) {
	out, err := r.Run(ctx, args...)
	var exit *exec.ExitError
	if errors.As(err, &exit) && exit.ExitCode() == 1 {
		return "", nil
	}
	return out, err
}

type commandError struct {
	command, stderr string
	err             error
}

func (e *commandError) Error() string {
	if said := strings.Join(strings.Fields(e.stderr), " "); said != "" {
		return "git " + e.command + ": " + said
	}
	return "git " + e.command + ": " + e.err.Error()
}

func (e *commandError) Unwrap() error { return e.err }
