package compare_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	diff "github.com/graft-lang/graft-action/lint/compare"
	"github.com/graft-lang/graft-action/lint/git"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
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

func compare(t gfttest.TB, base, head files) *result.Diff {
	t.Helper()
	d, err := compareWith(t, base, head, diff.Options{Base: workspace.Baseline{Commit: "base"}})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return d
}

// compareWith commits both sides to a new repository, the first as the branch `base`.
func compareWith(t gfttest.TB, base, head files, options diff.Options) (*result.Diff, error) {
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
	dir, err = filepath.EvalSymlinks(dir)
	must(err)
	// Starting git is most of what these tests cost, so this stands in for `git init`.
	must(os.MkdirAll(dir+"/.git/objects", 0o777))
	must(os.Mkdir(dir+"/.git/refs", 0o777))
	must(os.WriteFile(dir+"/.git/HEAD", []byte("ref: refs/heads/main\n"), 0o666))

	var stream strings.Builder
	for branch, side := range map[string]files{"base": base, "change": head} {
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter test <test@example.com> 0 +0000\ndata 0\n", branch)
		for name, text := range side {
			fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", name, len(text), text)
		}
	}
	importer := exec.Command("git", "--git-dir", dir+"/.git", "-c", "fastimport.unpackLimit=0", "-c", "core.fsync=none", "fast-import", "--quiet")
	importer.Stdin = strings.NewReader(stream.String())
	must(importer.Run())

	ctx := context.Background()
	options.Head, err = workspace.Open(ctx, workspace.Options{Dir: dir, Revision: "change", Repo: git.At(dir).WithCachedSettings(ctx)})
	must(err)
	defer options.Head.Close()
	return diff.Run(ctx, options)
}

func TestPaths(t *testing.T) {
	const library = "context Task(max_tokens: 1k) { text: String }\n"
	importer := with(pipeline, library, "import { Task } from \"../lib.gft\"\n")
	base := files{"lib.gft": library, "api/a.gft": importer, "web/a.gft": importer, "old/a.gft": unrelated}
	head := files{"lib.gft": with(library, "1k", "2k"), "api/a.gft": importer, "web/a.gft": importer, "new/a.gft": "}"}
	for path, want := range map[string]string{
		"api":       "changed api/a.gft:Main",
		"w*/*.gft":  "changed web/a.gft:Main",
		"old":       "removed old/a.gft:Album",
		"new/a.gft": "PARSE_UNEXPECTED_TOKEN new/a.gft:1; FAIL findings",
		"apu":       "apu: no such file or folder; did you mean api?",
	} {
		d, err := compareWith(t, base, head, diff.Options{Base: workspace.Baseline{Commit: "base"}, Paths: []string{path}})
		got := fmt.Sprint(err)
		if err == nil {
			got = summary(d)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestWithNoBaseOnlyErrorsFail(t *testing.T) {
	head := files{"a.gft": sized("5k"), "b.gft": "}"}
	d, err := compareWith(t, head, head, diff.Options{Base: workspace.Baseline{NoBase: "the branch is new"}})
	if err != nil {
		t.Fatal(err)
	}
	want := "added a.gft:Main without baseline" + exceeded + "; PARSE_UNEXPECTED_TOKEN b.gft:1; FAIL findings"
	if got := summary(d); got != want || d.WorstDelta != 0 {
		t.Errorf("got %q with a change of %v, want %q with none", got, d.WorstDelta, want)
	}
}

func TestALargeRepositoryIsDryRunInPart(t *testing.T) {
	base := files{"a.gft": pipeline, "b.gft": unrelated}
	for i := range 500 {
		base[fmt.Sprint(i, ".gft")] = ""
	}
	for changed, want := range map[string]int{"a.gft": 1, ".graft.yml": 2} {
		head := maps.Clone(base)
		head[changed] = map[string]string{"a.gft": sized("2k"), ".graft.yml": "fail-on: warning"}[changed]
		d, err := compareWith(t, base, head, diff.Options{Base: workspace.Baseline{Commit: "base"}, DryRun: true})
		if err != nil {
			t.Fatal(err)
		}
		if len(d.Test.Graphs) != want || d.TestPartial != (want == 1) {
			t.Errorf("%s: ran %d graphs (in part: %v), want %d", changed, len(d.Test.Graphs), d.TestPartial, want)
		}
	}
}

func TestAnUnusedIgnoreOfDryRunsIsAFinding(t *testing.T) {
	head := one("// graft:ignore-file DRY_RUN_FAILED\n" + pipeline)
	d, err := compareWith(t, one(pipeline), head, diff.Options{Base: workspace.Baseline{Commit: "base"}, DryRun: true})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := summary(d), "UNUSED_SUPPRESSION a.gft:1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnOldErrorHidesAChange(t *testing.T) {
	const mistake = "edge Nobody -> Work\n"
	base := files{"a.gft": pipeline + mistake, "untouched.gft": pipeline + mistake, "b.gft": pipeline}
	head := files{"a.gft": sized("9k") + mistake, "untouched.gft": pipeline + mistake, "b.gft": pipeline + mistake}
	if got := compare(t, base, head).Unmeasured; !slices.Equal(got, []string{"a.gft"}) {
		t.Errorf("got %v, want a.gft alone", got)
	}
}

func TestOnlyNewDryRunFailuresFail(t *testing.T) {
	const quiet = "rules: {FOREACH_NOT_LIST: off, FLOW_RUNS_TWICE: off, FLOW_LOOP_OUTPUT_LOST: off}"
	sound := with(pipeline, "budget: 5k", "budget: 9k", "Work -> done", "Work -> foreach(Work.output.list as x, max_iterations: 1) { Work } -> done")
	failing := with(sound, "List<String>", "String")
	for name, test := range map[string]struct {
		head files
		want string
	}{
		"untouched": {files{"a.gft": sound, "old.gft": failing}, ""},
		"shifted":   {files{"a.gft": sound, "old.gft": "\n" + failing}, ""},
		"moved":     {files{"a.gft": sound, "b.gft": failing}, "moved b.gft:Main from old.gft:Main"},
		"brought":   {files{"a.gft": failing, "old.gft": failing}, "changed a.gft:Main; DRY_RUN_FAILED a.gft:7; FAIL findings"},
	} {
		test.head[".graft.yml"] = quiet
		base := files{".graft.yml": quiet, "a.gft": sound, "old.gft": failing}
		d, err := compareWith(t, base, test.head, diff.Options{Base: workspace.Baseline{Commit: "base"}, DryRun: true})
		if err != nil {
			t.Fatal(err)
		}
		if got := summary(d); got != test.want || d.OldFindings != 1 || len(d.Test.Graphs) != 2 {
			t.Errorf("%s: got %q with %d old findings, want %q with 1", name, got, d.OldFindings, test.want)
		}
	}
}

func TestOldWarningsAboutSettingsAreLeftOutOfAnUnrelatedChange(t *testing.T) {
	base := files{"a.gft": pipeline, ".graft.yaml": "", ".graft-usage.yml": "pipelines: {a.gft#Gone: {runs-per-month: 1}}"}
	for changed, want := range map[string]int{"README.md": 0, "b.gft": 2, ".graft.yaml": 2} {
		head := maps.Clone(base)
		head[changed] = "\n"
		if got := compare(t, base, head).Notices; len(got) != want {
			t.Errorf("%s: got %q, want %d", changed, got, want)
		}
	}
}
