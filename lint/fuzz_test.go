package lint_test

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/internal/diagram"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// FuzzAnalysis takes a file and a library through every phase, dry runs included.
func FuzzAnalysis(f *testing.F) {
	seedAnalysis(f)
	empty, err := workspace.Open(f.Context(), workspace.Options{Dir: f.TempDir()})
	if err != nil {
		f.Fatal(err)
	}
	defer empty.Close()
	f.Fuzz(func(t *testing.T, main, library string) {
		w := empty.WithOverlay(map[string]string{"main.gft": main, "lib.gft": library, "shared.gft": library})
		selection := workspace.Selection{Files: []string{"lib.gft", "main.gft"}}
		checked, err := lint.Analyze(t.Context(), w, selection)
		if err != nil {
			t.Fatal(err)
		}
		checkInvariants(t, checked)

		// Kept files stay out of the reused arenas, which must make no difference.
		a := lint.NewAnalyzer(w)
		file, err := a.File("main.gft")
		if err != nil {
			t.Fatal(err)
		}
		if estimate := file.Estimate(); estimate != nil && len(estimate.Graphs) > 0 {
			diagram.Of(estimate.Graphs[0].Graph, estimate)
			harness.Generate(file.Estimate(), harness.Origin{Source: "main.gft", Command: "graft"})
		}
		visited, err := a.Check(t.Context(), selection)
		if diff := cmp.Diff(checked, visited, cmp.Comparer(sameCost)); err != nil || diff != "" {
			t.Fatalf("a second analysis differs (%v):\n%s", err, diff)
		}
		if _, err := a.DryRun(t.Context(), selection); err != nil {
			t.Fatal(err)
		}
	})
}

func sameCost(a, b budget.Dollars) bool { return a == b || a.Unknown() && b.Unknown() }

func checkInvariants(t *testing.T, checked *result.Check) {
	t.Helper()
	for _, finding := range checked.Findings {
		if codes.Lookup(finding.Code) == nil || finding.Message == "" || finding.Column < 1 || finding.EndLine < finding.Line {
			t.Errorf("malformed finding %+v", finding)
		}
	}
	if len(checked.Withheld) > 0 && len(checked.Findings) == 0 {
		t.Errorf("no finding says why %v has no figures", checked.Withheld)
	}
	for _, graph := range checked.Graphs {
		var sum budget.Tokens
		for _, node := range graph.Nodes {
			sum = sum.Plus(node.Worst)
		}
		if graph.Best < 0 || graph.Best > graph.Worst || sum != graph.Worst {
			t.Errorf("%s: best %s, worst %s, and its nodes add up to %s", graph.Name, graph.Best, graph.Worst, sum)
		}
	}
}

// seedAnalysis adds the examples and the fixtures, each with the library that it imports.
func seedAnalysis(f *testing.F) {
	add := func(files map[string]string) {
		for _, text := range files {
			f.Add(text, files["lib.gft"]+files["shared.gft"])
		}
	}
	add(gfttest.Files(f, "../testdata/examples"))
	for _, pattern := range []string{"../compiler/*/testdata/*.txtar", "internal/*/testdata/*.txtar"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				f.Fatal(err)
			}
			files := map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			add(files)
		}
	}
}
