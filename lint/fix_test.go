package lint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// withFixableFaults gives a random program, here and there, faults that have a safe fix.
func withFixableFaults(t *rapid.T, text string) string {
	for _, fault := range [][2]string{
		{`(?m)(: Int)$`, "$1,"},
		{`(\w)\]`, "$1,]"},
		{`budget: (\w+)/\w+`, "max_tokens: $1"},
		{`edge (\w+) -> \{\n  when (pick == \d) -> `, "edge $1 -> Label {\n  when($1.output.$2): "},
		{`else ->`, "else:"},
		{`select\(a, n, items\)`, "select(a) | select(n, items,)"},
		{`(?m)(reads: .*)$`, "$1 // graft:ignore TYPE_EMPTY_RANGE"},
	} {
		pattern := regexp.MustCompile(fault[0])
		text = pattern.ReplaceAllStringFunc(text, func(match string) string {
			if rapid.Bool().Draw(t, "fault") {
				return pattern.ReplaceAllString(match, fault[1])
			}
			return match
		})
	}
	return `import { Spare, Extra, } from "./spare.gft"` + "\n" + text
}

func TestFixConvergesAndKeepsTheFigures(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	gfttest.Property(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		text := withFixableFaults(t, gfttest.Draw(t, gfttest.Shape{}).String())
		must(os.WriteFile(filepath.Join(dir, "main.gft"), []byte(text), 0o644))
		must(os.WriteFile(filepath.Join(dir, "spare.gft"), []byte("context Spare(max_tokens: 1) {} context Extra(max_tokens: 1) {}"), 0o644))
		w, err := workspace.Open(ctx, workspace.Options{Dir: dir})
		must(err)
		defer w.Close()
		selection, err := w.Select(ctx, nil)
		must(err)
		before, err := lint.Analyze(ctx, w, selection)
		must(err)
		fixed, err := lint.Fix(ctx, w, selection)
		must(err)
		after, err := lint.Analyze(ctx, w, selection)
		must(err)

		figures := func(checked *result.Check) (all []string) {
			for _, graph := range checked.Graphs {
				all = append(all, fmt.Sprint(graph.Name, graph.Figures))
			}
			return all
		}
		if len(before.Graphs) == 0 || !slices.Equal(figures(before), figures(after)) {
			t.Fatalf("the figures went from %v to %v\n%s", figures(before), figures(after), text)
		}
		if fixed.Fixed == 0 || len(fixed.Findings) != len(after.Findings) {
			t.Fatalf("%d fixes left %d findings, but the saved file has %d", fixed.Fixed, len(fixed.Findings), len(after.Findings))
		}
		for _, finding := range after.Findings {
			if finding.Fix != nil && finding.Fix.Safe {
				t.Fatalf("%s is still to be fixed\n%s", finding.Code, text)
			}
		}
	})
}
