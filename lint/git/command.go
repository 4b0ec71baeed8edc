package git

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"slices"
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
	const variable = "GIT_CONFIG_PARAMETERS=" // what -c sets; GIT_CONFIG_COUNT would need git 2.31
	earlier := ""
	for _, setting := range r.env {
		if text, ok := strings.CutPrefix(setting, variable); ok {
			earlier = text
		}
	}
	quoted := "'" + strings.ReplaceAll(key+"="+value, "'", `'\''`) + "'"
	return r.With(variable + strings.TrimSpace(earlier+" "+quoted))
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
	out, err := r.feed(ctx, "", args...)
	return strings.TrimSuffix(out, "\n"), err
}

// feed runs a git command with some input, and returns all of its output.
func (r *Repo) feed(ctx context.Context, input string, args ...string) (string, error) {
	var stdout strings.Builder
	var stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	if err := cmd.Run(); err != nil {
		return "", &commandError{args[0], stderr.String(), err}
	}
	return stdout.String(), nil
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
