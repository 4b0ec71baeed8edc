package lint_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/internal/diagram"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// FuzzAnalysis takes a file and a library through every phase. With a seed it takes a mutant of them instead.
func FuzzAnalysis(f *testing.F) {
	for _, sample := range gfttest.Samples(f, "..") {
		f.Add(sample.Text, sample.Library, "")
	}
	empty := openAt(f, f.TempDir())
	f.Fuzz(func(t *testing.T, main, library, seed string) {
		sample := gfttest.Sample{Text: main, Library: library}
		if seed != "" {
			sample = sample.Mutant(seed)
		}
		w := empty.WithOverlay(sample.Files())
		kept := runEveryPhase(t, w, sample)

		// Kept files stay out of the reused arenas, which must make no difference.
		checked, err := lint.Analyze(t.Context(), w, sampleFiles)
		if diff := cmp.Diff(kept, checked, cmp.Comparer(sameCost)); err != nil || diff != "" {
			t.Fatalf("a second analysis differs (%v):\n%s", err, diff)
		}
	})
}

var sampleFiles = workspace.Selection{Files: []string{"lib.gft", "main.gft"}}

// runEveryPhase checks, draws, compiles and dry-runs the sample that w holds, and returns the check.
func runEveryPhase(t *testing.T, w *workspace.Workspace, sample gfttest.Sample) *result.Check {
	finished := false
	defer func() {
		if !finished || t.Failed() {
			t.Logf("%s:\n%s\nits library:\n%s", sample.Name, sample.Text, sample.Library)
		}
	}()
	a := lint.NewAnalyzer(w)
	file := gfttest.Must(a.File("main.gft"))
	if estimate := file.Estimate(); estimate != nil && len(file.Program.Graphs) > 0 {
		for _, graph := range file.Program.Graphs {
			diagram.Of(graph, estimate)
		}
		harness.Generate(estimate, harness.Origin{Source: "main.gft", Command: "graft"})
	}
	checked := gfttest.Must(a.Check(t.Context(), sampleFiles))
	checkInvariants(t, checked)
	gfttest.Must(a.DryRun(t.Context(), sampleFiles))
	finished = true
	return checked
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
