package lint

import (
	"cmp"
	"context"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/internal/dryrun"
	"github.com/graft-lang/graft-action/lint/internal/suppress"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// DryRun runs the scenarios and the cases of every graph in the selected files. Its findings are the failures,
// the ignore comments for failures that do not occur, and the errors that keep a file from being run.
func (a *Analyzer) DryRun(ctx context.Context, selection workspace.Selection) (*result.Test, error) {
	graphs, failures := make([][]result.TestedGraph, len(selection.Files)), make([][]result.Finding, len(selection.Files))
	unread := make([]error, len(selection.Files))
	caseFiles := a.FindCases(selection.Files)
	checked, err := a.analyze(ctx, selection, func(i int, file *File, _ *fileResult) {
		if estimate := file.Estimate(); estimate != nil {
			onPhase(a.Workspace, "dry run", file.Module.Name())
			tested, found := dryrun.Test(ctx, file.Program, estimate)
			ofCases, err := a.runCases(ctx, file, caseFiles(selection.Files[i]), tested)
			graphs[i], failures[i], unread[i] = tested, append(a.dryRunFindings(file.Program.File, tested, found), ofCases...), err
		}
	})
	if err = cmp.Or(err, cmp.Or(unread...)); err != nil {
		return nil, err
	}
	// A warning that the configuration makes an error stops no run.
	errs := slices.DeleteFunc(checked.Findings, func(f result.Finding) bool {
		return f.Severity != diag.Error || codes.Lookup(f.Code).Severity != diag.Error
	})
	findings := slices.Concat(slices.Concat(failures...), errs, a.strayCases(selection.Gone))
	slices.SortStableFunc(findings, byFile)
	return &result.Test{Files: checked.Files, Findings: findings, Graphs: slices.Concat(graphs...), Withheld: checked.Withheld}, nil
}

// Failures returns only the findings of DryRun.
func (a *Analyzer) Failures(ctx context.Context, selection workspace.Selection) ([]result.Finding, error) {
	tested, err := a.DryRun(ctx, selection)
	if err != nil {
		return nil, err
	}
	return tested.Findings, nil
}

// dryRunFindings applies a file's ignore comments to its failures, and reports the unused comments
// that name DRY_RUN_FAILED, which a check cannot tell.
func (a *Analyzer) dryRunFindings(file *syntax.File, graphs []result.TestedGraph, found diag.List) []result.Finding {
	comments := suppress.Of(file)
	found = comments.Filter(found)
	complete := !slices.ContainsFunc(graphs, func(g result.TestedGraph) bool { return g.Incomplete })
	for _, d := range comments.Unused(suppress.Ran{Rules: true, DryRuns: complete, Config: a.Config}) {
		if file.Source.Slice(d.Span) == string(codes.DryRunFailed) {
			d.Fix = nil // `check --fix` makes no dry runs
			found.Add(d)
		}
	}
	if len(found) == 0 {
		return nil
	}
	return outlineOf(file).findings(a.Config, found)
}
