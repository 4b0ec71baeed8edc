package lint_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/compare"
	"github.com/graft-lang/graft-action/lint/git/gittest"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

func TestMutantsPassThroughEveryPhase(t *testing.T) {
	empty, withFigures, all := openAt(t, t.TempDir()), 0, 0
	for _, sample := range gfttest.Samples(t, "..") {
		count := 4
		if strings.Contains(sample.Name, "dense.txtar") {
			count = 250
		}
		for _, seed := range gfttest.Seeds(count) {
			mutant := sample.Mutant(seed)
			if all++; len(runEveryPhase(t, empty.WithOverlay(mutant.Files()), mutant).Graphs) > 0 {
				withFigures++
			}
		}
	}
	if withFigures < all/20 || withFigures > all/2 {
		t.Errorf("%d of %d mutants have figures, so they do not test both valid and invalid programs", withFigures, all)
	}
}

// Each sample has a folder in one repository, where its mutant is compared with it, formatted and fixed.
func TestMutantsInARepository(t *testing.T) {
	r, ctx, samples := gittest.New(t), t.Context(), gfttest.Samples(t, "..")
	inFolders := func(edit func(gfttest.Sample) gfttest.Sample) map[string]string {
		files := map[string]string{}
		for i, sample := range samples {
			for name, text := range edit(sample).Files() {
				if text != "" {
					files[fmt.Sprint(i, "/", name)] = text
				}
			}
		}
		return files
	}
	originals := inFolders(func(s gfttest.Sample) gfttest.Sample { return s })
	base, all := r.Commit(originals), workspace.Selection{Files: slices.Sorted(maps.Keys(originals))}
	was := worstCases(gfttest.Must(lint.Analyze(ctx, openAt(t, r.Root), all)))
	for _, seed := range gfttest.Seeds(1) {
		t.Run(seed, func(t *testing.T) {
			mutants := inFolders(func(s gfttest.Sample) gfttest.Sample { return s.Mutant(seed) })
			r.Write(mutants)
			d := gfttest.Must(compare.Run(ctx, compare.Options{Head: openAt(t, r.Root), Base: workspace.Baseline{Commit: base}, DryRun: true}))
			is, reported := worstCases(d.Head), map[graphName]bool{}
			for _, g := range d.Graphs {
				reported[graphName{g.File, g.Name}] = true
			}
			for graph, worst := range is {
				if before, had := was[graph]; had && before != worst && !reported[graph] {
					t.Errorf("%v went from %s to %s, and the comparison leaves it out:\n%s", graph, before, worst, mutants[graph.file])
				}
			}

			w, texts := openAt(t, r.Root), map[string]string{}
			formatted, _, err := lint.Format(ctx, w, all, lint.FormatReturn)
			if err != nil {
				t.Fatal(err)
			}
			for _, file := range formatted {
				texts[file.File] = file.Text
			}
			afterFormat := gfttest.Must(lint.Analyze(ctx, w.WithOverlay(texts), all))
			afterFix := gfttest.Must(lint.Fix(ctx, w, all))
			for command, after := range map[string]*result.Check{"fmt": afterFormat, "--fix": afterFix} {
				checkInvariants(t, after)
				now := worstCases(after)
				for graph, worst := range is {
					if now[graph] != worst {
						t.Errorf("%s takes %v from %s to %s:\n%s", command, graph, worst, now[graph], mutants[graph.file])
					}
				}
			}
			for _, f := range afterFix.Findings {
				if f.Fix != nil && f.Fix.Safe && !hasError(afterFix, f.File) {
					t.Errorf("%s is still to be fixed:\n%s", f.Code, mutants[f.File])
				}
			}
		})
	}
}

type graphName struct{ file, name string }

func worstCases(checked *result.Check) map[graphName]string {
	cases := map[graphName]string{}
	for _, g := range checked.Graphs {
		cases[graphName{g.File, g.Name}] = g.Worst.String()
	}
	return cases
}

func hasError(checked *result.Check, file string) bool {
	return slices.ContainsFunc(checked.Findings, func(f result.Finding) bool { return f.File == file && f.Severity == diag.Error })
}
