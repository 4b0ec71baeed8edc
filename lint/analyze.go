// Package lint analyzes the files of a workspace in parallel, and applies the configuration, the
// ignore comments and the fixes.
package lint

import (
	"context"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/parallel"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// A Visit is called once with each selected program that has figures, on many goroutines at once.
// What it keeps of a program stays in memory.
type Visit func(*check.Program, *budget.Estimate) error

// Analyze reports on exactly the selected files. visit may be nil.
func Analyze(ctx context.Context, w *workspace.Workspace, selection workspace.Selection, visit Visit) (*result.Check, error) {
	a := &analysis{Workspace: w, selected: selection.Files, loader: load.NewLoader(w.Source)}
	outcomes := make([]outcome, len(a.selected))
	w.Prefetch(a.selected)
	err := parallel.For(ctx, len(outcomes), func(i int) (err error) {
		outcomes[i], err = a.analyze(a.selected[i], nil, visit)
		return err
	})
	if err != nil {
		return nil, err
	}
	w.RecordImports(a.selected, func(i int) []string { return outcomes[i].targets })
	if err := a.settle(ctx, outcomes); err != nil {
		return nil, err
	}
	return gather(selection, outcomes), nil
}

func gather(selection workspace.Selection, outcomes []outcome) *result.Check {
	findings, graphs := len(selection.Outside), 0
	for i := range outcomes {
		findings += len(outcomes[i].findings)
		graphs += len(outcomes[i].graphs)
	}
	checked := &result.Check{Files: len(outcomes) + len(selection.Outside)}
	checked.Findings, checked.Graphs = slices.Grow(checked.Findings, findings), slices.Grow(checked.Graphs, graphs)
	for i := range outcomes {
		checked.Findings = append(checked.Findings, outcomes[i].findings...)
		checked.Graphs = append(checked.Graphs, outcomes[i].graphs...)
		if outcomes[i].withheld {
			checked.Withheld = append(checked.Withheld, selection.Files[i])
		}
	}
	if len(selection.Outside) == 0 {
		return checked
	}
	for _, link := range selection.Outside {
		checked.Findings = append(checked.Findings, result.Finding{
			Code: diag.ImportInvalidPath, Severity: diag.Error,
			Message: "the file is behind a symbolic link that leads outside the repository",
			Help:    "copy it into the repository, or exclude it in the configuration",
			Place:   result.Place{File: link, Line: 1, Column: 1, EndLine: 1, EndColumn: 1},
		})
	}
	slices.SortStableFunc(checked.Findings, func(a, b result.Finding) int { return strings.Compare(a.File, b.File) })
	checked.Withheld = sorted.Set(append(checked.Withheld, selection.Outside...))
	return checked
}
