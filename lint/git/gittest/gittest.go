// Package gittest makes real git repositories for tests.
package gittest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/lint/git"
)

// A Repo is a work tree in a temporary folder. Its methods stop the test if they fail.
type Repo struct {
	Root string
	t    testing.TB
}

// New returns an empty repository on the branch main. For the rest of the test, git has an identity
// and none of the user's settings.
func New(t testing.TB) *Repo {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		t.Setenv("GIT_"+role+"_NAME", "test")
		t.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
	}
	r := folder(t)
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	return r
}

func folder(t testing.TB) *Repo {
	root, err := filepath.EvalSymlinks(t.TempDir())
	r := &Repo{Root: root, t: t}
	r.check(err)
	return r
}

// Clone returns a clone that is made as over a network, with more options for `git clone`.
func (r *Repo) Clone(options ...string) *Repo {
	r.t.Helper()
	clone := folder(r.t)
	r.Git(append([]string{"clone", "--quiet", "--no-local", r.Root, clone.Root}, options...)...)
	return clone
}

// Git runs a command and returns its output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	out, err := git.At(r.Root).Run(r.t.Context(), args...)
	r.check(err)
	return out
}

// Write writes files, by name. A text of the form "-> target" makes a symbolic link.
func (r *Repo) Write(files map[string]string) {
	r.t.Helper()
	for name, text := range files {
		name = filepath.Join(r.Root, name)
		r.check(os.MkdirAll(filepath.Dir(name), 0o777))
		r.check(os.RemoveAll(name))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			r.check(os.Symlink(target, name))
		} else {
			r.check(os.WriteFile(name, []byte(text), 0o666))
		}
	}
}

// Commit writes files, commits all that is in the work tree, and returns the commit's id.
func (r *Repo) Commit(files map[string]string) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("-c", "maintenance.auto=false", "commit", "--quiet", "--allow-empty", "--message=change")
	return r.Git("rev-parse", "HEAD")
}

func (r *Repo) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
