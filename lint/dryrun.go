package lint

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/internal/dryrun"
	"github.com/graft-lang/graft-action/lint/internal/suppress"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// DryRun runs the scenarios of every graph in the selected files. Its findings are the failures,
// the comments that would silence one in vain, and the compiler's errors, which keep a file from being run.
func DryRun(ctx context.Context, w *workspace.Workspace, selection workspace.Selection) (*result.Test, error) {
	var mutex sync.Mutex
	test := new(result.Test)
	checked, err := Analyze(ctx, w, selection, func(p *check.Program, estimate *budget.Estimate) error {
		graphs, found := dryrun.Test(ctx, p, estimate)
		findings := dryRunFindings(w, p.File, graphs, found)
		mutex.Lock()
		defer mutex.Unlock()
		test.Graphs, test.Findings = append(test.Graphs, graphs...), append(test.Findings, findings...)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	test.Files, test.Withheld = checked.Files, checked.Withheld
	for _, finding := range checked.Findings {
		// A lint rule that the configuration makes an error stops no run.
		if finding.Severity == diag.Error && codes.Lookup(finding.Code).Severity == diag.Error {
			test.Findings = append(test.Findings, finding)
		}
	}
	slices.SortStableFunc(test.Findings, func(a, b result.Finding) int { return strings.Compare(a.File, b.File) })
	slices.SortStableFunc(test.Graphs, func(a, b result.TestedGraph) int { return cmp.Compare(a.File, b.File) })
	return test, nil
}

// dryRunFindings applies a file's ignore comments to its failures, and judges the comments that
// name DRY_RUN_FAILED, which a check cannot.
func dryRunFindings(w *workspace.Workspace, file *syntax.File, graphs []result.TestedGraph, found diag.List) []result.Finding {
	comments := suppress.Of(file)
	found = comments.Filter(found)
	complete := !slices.ContainsFunc(graphs, func(g result.TestedGraph) bool { return g.Incomplete })
	for _, d := range comments.Unused(suppress.Ran{Rules: true, DryRuns: complete, Config: w.Config}) {
		if file.Source.Slice(d.Span) == string(codes.DryRunFailed) {
			d.Fix = nil // `check --fix` makes no dry runs
			found.Add(d)
		}
	}
	return levelled(w, file, found)
}
