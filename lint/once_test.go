package lint_test

import (
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/compare"
	"github.com/graft-lang/graft-action/lint/entrypoint"
	"github.com/graft-lang/graft-action/lint/git/gittest"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// phasesOf returns the phases that a command takes each file through. A file of another workspace
// than head is given as "base NAME".
func phasesOf(t *testing.T, head *workspace.Workspace, command func() error) map[string]string {
	var mu sync.Mutex
	phases := map[string]string{}
	defer func(old func(*workspace.Workspace, string, string)) { *lint.OnPhase = old }(*lint.OnPhase)
	*lint.OnPhase = func(w *workspace.Workspace, phase, name string) {
		mu.Lock()
		defer mu.Unlock()
		if w != head {
			name = "base " + name
		}
		phases[name] = strings.TrimPrefix(phases[name]+", "+phase, ", ")
	}
	if err := command(); err != nil {
		t.Fatal(err)
	}
	return phases
}

func TestEachCommandDoesOnlyItsOwnWorkOnce(t *testing.T) {
	ctx, r := t.Context(), gittest.New(t)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// The library leaves X to its importer. That has an unused node and a routing cycle, and so
	// findings that are looked for at the base too.
	library := nodeReading("N", "C, X")
	r.Write(map[string]string{
		"lib.gft":   library,
		"user.gft":  "import { N } from \"./lib.gft\"\nedge N -> { else -> N }\n" + contextNamed("X") + nodeReading("Spare", "C") + pipeline("N"),
		"other.gft": nodeReading("M", "C") + pipeline("M"),
	})
	open := func() *workspace.Workspace {
		w, err := workspace.Open(ctx, workspace.Options{Dir: r.Root})
		must(err)
		t.Cleanup(w.Close)
		return w
	}
	entry, err := entrypoint.Find(ctx, open(), "user.gft", "")
	must(err)
	compiled, _, err := entry.Compile(r.Root, "")
	must(err)
	must(compiled.Install(ctx))
	base := r.Commit(nil)
	r.Write(map[string]string{"lib.gft": strings.Replace(library, "9k/1k", "9k/2k", 1)})

	all := workspace.Selection{Files: []string{"lib.gft", "other.gft", "user.gft"}}
	const checked, compared, tested = "check, estimate, figures, rules", "check, estimate, rules, figures", "check, estimate, dry run"
	type phases = map[string]string
	for name, test := range map[string]struct {
		run  func(*workspace.Workspace) (any, error)
		want phases
	}{
		"check": {
			func(w *workspace.Workspace) (any, error) { return lint.Analyze(ctx, w, all) },
			phases{"lib.gft": checked, "other.gft": checked, "user.gft": checked},
		},
		"check of the library": {
			func(w *workspace.Workspace) (any, error) { return lint.Analyze(ctx, w, all.Among([]string{"lib.gft"})) },
			phases{"lib.gft": checked, "user.gft": "check"},
		},
		"test": {
			func(w *workspace.Workspace) (any, error) { return lint.NewAnalyzer(w).DryRun(ctx, all) },
			phases{"lib.gft": tested, "other.gft": tested, "user.gft": tested},
		},
		"visualize": {
			func(w *workspace.Workspace) (any, error) {
				entry, err := entrypoint.Find(ctx, w, "user.gft", "")
				must(err)
				return entry.Diagram(), nil
			},
			phases{"user.gft": "check, estimate"},
		},
		"fmt": {
			func(w *workspace.Workspace) (any, error) {
				files, _, err := lint.Format(ctx, w, all, lint.FormatCompare)
				return files, err
			},
			phases{},
		},
		"diff": {
			func(w *workspace.Workspace) (any, error) {
				return compare.Run(ctx, compare.Options{Head: w, Base: workspace.Baseline{Commit: base}, DryRun: true})
			},
			phases{
				"lib.gft": compared + ", dry run", "user.gft": compared + ", dry run",
				"other.gft":    "check, estimate, rules, dry run", // the change does not reach it, so its totals are enough
				"base lib.gft": "check, estimate, figures, rules, dry run", "base user.gft": "check, estimate, figures, rules, dry run",
			},
		},
	} {
		w := open()
		got := phasesOf(t, w, func() error { _, err := test.run(w); return err })
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAnOverlayCanAddAnImporter(t *testing.T) {
	w, err := workspace.Open(t.Context(), workspace.Options{Dir: repositoryOf(t, map[string]string{"lib.gft": nodeReading("N", "C")})})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	added := map[string]string{"new/user.gft": "import { N } from \"../lib.gft\"\n" + pipeline("N")}
	for _, test := range []struct {
		overlay map[string]string
		want    int
	}{{nil, 1}, {added, 0}, {nil, 1}} {
		checked, err := lint.Analyze(t.Context(), w.WithOverlay(test.overlay), workspace.Selection{Files: []string{"lib.gft"}})
		if err != nil || len(checked.Findings) != test.want {
			t.Errorf("with %d added files: got %q, %v", len(test.overlay), summary(checked.Findings), err)
		}
	}
}

func TestADiffIsTheSameWhenNoFileIsKept(t *testing.T) {
	r, library := gittest.New(t), nodeReading("N", "C")
	user := "import { N } from \"./lib.gft\"\n" + nodeReading("Spare", "C")
	base := r.Commit(map[string]string{
		"lib.gft": library, "a.gft": user + pipeline("N"), "b.gft": user + pipeline("N"), "gone.gft": nodeReading("M", "C") + pipeline("M"),
	})
	r.Write(map[string]string{
		"lib.gft": strings.Replace(library, "9k/1k", "9k/2k", 1), "gone.gft": "", "b.gft": user + pipeline("Spare"),
		"new.gft": nodeReading("M", "C") + pipeline("M"),
	})
	diff := func() *result.Diff {
		w, err := workspace.Open(t.Context(), workspace.Options{Dir: r.Root})
		if err != nil {
			t.Fatal(err)
		}
		defer w.Close()
		d, err := compare.Run(t.Context(), compare.Options{Head: w, Base: workspace.Baseline{Commit: base}, DryRun: true})
		if err != nil || len(d.Graphs) < 3 {
			t.Fatalf("got %+v, %v", d, err)
		}
		return d
	}
	want := diff()
	defer func(old int64) { *lint.MaxKept = old }(*lint.MaxKept)
	*lint.MaxKept = 0
	if got := diff(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestADiffAnalyzesEachVersionOnceThoughNoneIsKept(t *testing.T) {
	defer func(old int64) { *lint.MaxKept = old }(*lint.MaxKept)
	*lint.MaxKept = 0
	r, library := gittest.New(t), nodeReading("N", "C")
	files := map[string]string{"lib.gft": library}
	for _, name := range []string{"a.gft", "b.gft", "c.gft", "d.gft"} {
		files[name] = "import { N } from \"./lib.gft\"\n" + pipeline("N")
	}
	base := r.Commit(files)
	r.Write(map[string]string{"lib.gft": strings.Replace(library, "9k/1k", "9k/2k", 1)})
	w, err := workspace.Open(t.Context(), workspace.Options{Dir: r.Root})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	phases := phasesOf(t, w, func() error {
		_, err := compare.Run(t.Context(), compare.Options{Head: w, Base: workspace.Baseline{Commit: base}})
		return err
	})
	// The first three are read again for their diagrams.
	if head, base := phases["d.gft"], phases["base d.gft"]; head != "check, estimate, rules, figures" || base != "check, estimate, figures" {
		t.Errorf("the head went through %q, and the base through %q", head, base)
	}
}
