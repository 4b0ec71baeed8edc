package diff_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/git"
	"github.com/graft-lang/graft-action/lint/result"
)

// files is a repository's text, by name.
type files map[string]string

// edited returns the files with pairs of old and new text replaced, each in its only place.
func (f files) edited(t *testing.T, edits ...string) files {
	t.Helper()
	edited := maps.Clone(f)
	for i := 0; i < len(edits); i += 2 {
		found := 0
		for name, text := range edited {
			found += strings.Count(text, edits[i])
			edited[name] = strings.Replace(text, edits[i], edits[i+1], 1)
		}
		if found != 1 {
			t.Fatalf("%q occurs %d times", edits[i], found)
		}
	}
	return edited
}

// compare commits both sides to a new repository, and compares the two commits.
func compare(t gfttest.TB, base, head files) *result.Diff {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%v", err)
		}
	}
	dir, err := os.MkdirTemp("", "graft-diff")
	must(err)
	defer os.RemoveAll(dir)
	ctx, repo := context.Background(), git.At(dir)
	_, err = repo.Run(ctx, "init", "--quiet", "--template=")
	must(err)

	var stream strings.Builder
	for branch, side := range map[string]files{"base": base, "change": head} {
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter test <test@example.com> 0 +0000\ndata 0\n", branch)
		for name, text := range side {
			fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", name, len(text), text)
		}
	}
	importer := exec.Command("git", "--git-dir", dir+"/.git", "fast-import", "--quiet")
	importer.Stdin = strings.NewReader(stream.String())
	must(importer.Run())

	workspace, err := lint.Open(ctx, lint.Options{Dir: dir, Revision: "change"})
	must(err)
	defer workspace.Close()
	d, err := lint.Compare(ctx, lint.CompareOptions{Head: workspace, Base: lint.Baseline{Commit: "base"}})
	must(err)
	return d
}
