package rules

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/internal/rewrite"
)

// lint returns the compiler's warnings too, so that fixtures show where one cause has two findings.
func lint(t gfttest.TB, p *check.Program) (found diag.List, partial bool) {
	t.Helper()
	if !p.Valid() {
		t.Fatalf("invalid program:\n%s", gfttest.Describe(p.Diagnostics))
	}
	estimate, analysis := gfttest.Estimate(p, budget.DefaultPrices()), gfttest.Analysis(p)
	linted := Run(p, analysis, estimate, budget.DefaultPrices())
	found = slices.Concat(p.Diagnostics, estimate.Diagnostics, linted.Diagnostics)
	for _, pending := range linted.Pending {
		found.Add(pending.Diagnostic)
	}
	for _, d := range found {
		if d.File != p.File.Source {
			t.Fatalf("%s stands in %s", d.Code, d.File.Name)
		}
	}
	return slices.DeleteFunc(found, func(d *diag.Diagnostic) bool { return d.Code == diag.SyntaxNonportable }), linted.Partial
}

// fixed applies safe fixes until none is left.
func fixed(t gfttest.TB, files map[string]string, name string) string {
	t.Helper()
	for range 10 {
		found, _ := lint(t, gfttest.Load(t, files, name))
		var fixes [][]diag.Edit
		for _, d := range found {
			if d.Fix != nil && d.Fix.Safe {
				fixes = append(fixes, d.Fix.Edits)
			}
		}
		if len(fixes) == 0 {
			return files[name]
		}
		files[name], _ = rewrite.Apply(files[name], fixes)
	}
	t.Fatalf("fixing does not converge:\n%s", files[name])
	return ""
}

func TestFixtures(t *testing.T) {
	gfttest.Fixtures(t, "testdata/*.txtar", func(t *testing.T, files map[string]string, name string) diag.List {
		found, _ := lint(t, gfttest.Load(t, files, name))
		plain := maps.Clone(files)
		plain[name] = regexp.MustCompile(`(?m) // want .*$`).ReplaceAllString(files[name], "")
		want, changes := files[name+".fixed"]
		if !changes {
			want = plain[name]
		}
		if diff := cmp.Diff(want, fixed(t, plain, name)); diff != "" {
			t.Errorf("after fixing (-want +got):\n%s", diff)
		}
		return found
	})
}

func TestFixingKeepsTheFigures(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		figures := func(source string) (all []budget.Tokens) {
			for _, g := range gfttest.Estimate(gfttest.Program(t, source), budget.DefaultPrices()).Graphs {
				all = append(all, g.Best, g.Worst)
			}
			return all
		}
		source := gfttest.Draw(t, gfttest.Shape{Cycles: true}).String()
		if after := fixed(t, map[string]string{"main.gft": source}, "main.gft"); !slices.Equal(figures(source), figures(after)) {
			t.Fatalf("fixing changed the figures of:\n%s", source)
		}
	})
}

func TestLargeFlows(t *testing.T) {
	const unreadable = "node Late(model: haiku, budget: 1k/1k) { reads: [Late] tools: [lint] produces Done { n: Int } }\n"
	node := func(i int) string {
		return fmt.Sprintf("node N%d(model: haiku, budget: 1k/1k) { tools: [lint] produces O%[1]d { n: Int } }\n", i)
	}
	// layers routes from N0 through ten layers of twelve nodes.
	layers := gfttest.Repeat(121, func(i int) string {
		if i > 108 {
			return node(i)
		}
		next := (i+11)/12*12 + 1
		return node(i) + fmt.Sprintf("edge N%d -> { %s else -> done }\n", i, gfttest.Repeat(12, func(j int) string { return fmt.Sprintf("when n == %d -> N%d ", j, next+j) }))
	})
	readsAll := "node All(model: haiku, budget: 999k/1k) { reads: [O0" + gfttest.Repeat(120, func(i int) string { return fmt.Sprintf(", O%d", i+1) }) + "] tools: [lint] produces Sum { n: Int } }\n"
	const early, limit = "FLOW_READ_BEFORE_PRODUCED", diag.InputLimit
	for name, test := range map[string]struct {
		source string
		want   []diag.Code
	}{
		"20,000 steps": {gfttest.Repeat(20_000, node) + "graph G { " + gfttest.Repeat(20_000, func(i int) string { return fmt.Sprintf("N%d ", i) }) + "Late }", []diag.Code{early}},
		"90 graphs that each call the next twice": {node(0) + "graph G { G0() Late }\n" + gfttest.Repeat(90, func(i int) string {
			return fmt.Sprintf("graph G%d { G%d() G%[2]d() }\n", i, i+1)
		}) + "graph G90 { N0 }", []diag.Code{limit}},
		"30 nodes that all route to one another": {gfttest.Repeat(30, func(i int) string {
			return node(i) + fmt.Sprintf("edge N%d -> { %s else -> done }\n", i, gfttest.Repeat(30, func(j int) string { return fmt.Sprintf("when n == %d -> N%[1]d ", j) }))
		}) + "graph G { N0 Late }", []diag.Code{early}},
		"routing 12 wide and 10 deep":       {layers + "graph G { N0 Late }", []diag.Code{early}},
		"the same, where every path counts": {layers + readsAll + "graph G { N0 All Late }", append([]diag.Code{early}, slices.Repeat([]diag.Code{"FLOW_READ_MAYBE_MISSING"}, 120)...)},
	} {
		t.Run(name, func(t *testing.T) {
			found, partial := lint(t, gfttest.Program(t, unreadable+test.source))
			found = slices.DeleteFunc(found, func(d *diag.Diagnostic) bool { return !strings.HasPrefix(string(d.Code), "FLOW_") && d.Code != limit })
			if partial != (test.want[0] == limit) || !slices.EqualFunc(found, test.want, func(d *diag.Diagnostic, code diag.Code) bool { return d.Code == code }) {
				t.Fatalf("partial is %t, with:\n%s", partial, gfttest.Describe(found))
			}
			if note := found[0]; partial && (note.Severity != diag.Note || !strings.Contains(note.Message, early)) {
				t.Errorf("want a note that names the rules, got:\n%s", gfttest.Describe(found))
			}
		})
	}
}

func BenchmarkRun(b *testing.B) {
	files := map[string]string{}
	for _, name := range []string{"shared.gft", "router.gft", "release_notes.gft"} {
		text, err := os.ReadFile("../../../testdata/examples/" + name)
		if err != nil {
			b.Fatal(err)
		}
		files[name] = string(text)
	}
	for _, name := range []string{"router.gft", "release_notes.gft"} {
		b.Run(name, func(b *testing.B) {
			p, prices := gfttest.Load(b, files, name), budget.DefaultPrices()
			estimate := gfttest.Estimate(p, prices)
			b.ReportAllocs()
			for b.Loop() {
				Run(p, flow.Check(p), estimate, prices)
			}
		})
	}
}
