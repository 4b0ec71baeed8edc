// Package lint analyzes the files of a workspace in parallel, and applies the configuration, the
// ignore comments and the fixes.
package lint

import (
	"context"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/internal/limits"
	"github.com/graft-lang/graft-action/lint/internal/rules"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/internal/suppress"
	"github.com/graft-lang/graft-action/lint/parallel"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// Analyze returns the findings and the figures of the selected files.
func Analyze(ctx context.Context, w *workspace.Workspace, selection workspace.Selection) (*result.Check, error) {
	return NewAnalyzer(w).Check(ctx, selection)
}

// Check returns the findings and the figures of the selected files.
func (a *Analyzer) Check(ctx context.Context, selection workspace.Selection) (*result.Check, error) {
	return a.figures(ctx, selection, a.lint)
}

// Findings is Check without the figures.
func (a *Analyzer) Findings(ctx context.Context, selection workspace.Selection) ([]result.Finding, error) {
	checked, err := a.analyze(ctx, selection, a.lint)
	if err != nil {
		return nil, err
	}
	return checked.Findings, nil
}

// A fileResult collects what is found in one file. It does not point into the file's tree or program, so
// it can outlive them.
type fileResult struct {
	found       diag.List
	conditional []conditional // these wait until the file's importers are known
	comments    *suppress.Set
	linted      bool // every rule ran in full
	outline     outline

	findings []result.Finding
	graphs   []result.Graph
	withheld bool
	targets  []string // the names that the file's imports spell
}

// A phase adds to the result of the i-th selected file.
type phase func(i int, file *File, d *fileResult)

// batchSize is a variable so that tests can have large batches of few files.
var batchSize = check.BatchSize

// analyze gathers the compiler's findings in each selected file, and what more phases add to them.
func (a *Analyzer) analyze(ctx context.Context, selection workspace.Selection, more ...phase) (*result.Check, error) {
	phases := slices.Concat([]phase{func(_ int, file *File, d *fileResult) { d.start(file, selection) }}, more, []phase{a.leave})
	results := make([]fileResult, len(selection.Files))
	a.Prefetch(selection.Files)
	batch := batchSize(len(results))
	err := parallel.For(ctx, (len(results)+batch-1)/batch, func(n int) error {
		first := n * batch
		return a.BorrowAll(selection.Files[first:min(first+batch, len(results))], func(files []*File) {
			for _, run := range phases {
				for i, file := range files {
					run(first+i, file, &results[first+i])
				}
			}
			if a.Visit != nil {
				a.Visit(files)
			}
		})
	})
	if err != nil {
		return nil, err
	}
	a.RecordImports(selection.Files, func(i int) []string { return results[i].targets })
	if err := a.finishConditional(ctx, results); err != nil {
		return nil, err
	}
	return gather(selection, results), nil
}

// start fills a fileResult with what the compiler found.
func (d *fileResult) start(file *File, selection workspace.Selection) {
	p := file.Program
	*d = fileResult{found: slices.Clone(p.Diagnostics), comments: suppress.Of(p.File), withheld: file.Withheld(), targets: file.Module.Targets}
	if file.Estimate(); file.estimate != nil {
		d.found = append(d.found, file.estimate.Diagnostics...)
	}
	// An import is reported as unusable only if the library's own error is not being shown.
	unshown := func(blocker check.Blocker) *diag.Diagnostic {
		if sorted.Has(selection.Files, blocker.Library) {
			return nil
		}
		return blocker.Diagnostic
	}
	for _, blocker := range p.Blockers {
		d.add(unshown(blocker))
	}
	for _, name := range p.Open {
		d.conditional = append(d.conditional, conditional{use: declares(name.OpenName), without: name.Diagnostic})
	}
	for _, name := range p.Dependencies {
		if name.Lacking != nil {
			d.conditional = append(d.conditional, conditional{use: declares(name.OpenName), with: name.Lacking, without: unshown(name.Blocker)})
		}
	}
}

func (d *fileResult) add(found *diag.Diagnostic) {
	if found != nil {
		d.found.Add(found)
	}
}

// lint adds the rules' findings to the fileResult of a file that has figures.
func (a *Analyzer) lint(_ int, file *File, d *fileResult) {
	if file.Estimate() == nil {
		return
	}
	onPhase(a.Workspace, "rules", file.Module.Name())
	linted := rules.Run(file.Program, file.flow, file.Estimate(), a.Config.Prices)
	d.found, d.linted = append(d.found, linted.Diagnostics...), !linted.Partial
	if a.Config.HasLimits() {
		d.found = append(d.found, limits.Check(a.Config.Policy(file.Module.Name()).Limits, file.Program, file.Graphs(), a.Config.Prices)...)
	}
	for _, unused := range linted.Pending {
		// A rule that is switched off is not worth a search for importers.
		if severityOf(a.Config, unused.Diagnostic) != diag.Off {
			d.conditional = append(d.conditional, conditional{use: use{file: file.Module.Name(), name: unused.Name}, without: unused.Diagnostic})
		}
	}
}

// leave is the last phase that has the file's tree.
func (a *Analyzer) leave(_ int, file *File, d *fileResult) {
	if len(d.found)+len(d.conditional) > 0 || d.comments != nil {
		d.outline = outlineOf(file.Program.File)
	}
	if len(d.conditional) == 0 {
		a.finish(d)
	}
}

// finish applies the ignore comments and the configuration, and drops all references to the file's text.
func (a *Analyzer) finish(d *fileResult) {
	found := append(d.comments.Filter(d.found), d.comments.Unused(suppress.Ran{Rules: d.linted, Config: a.Config})...)
	*d = fileResult{findings: d.outline.findings(a.Config, found), graphs: d.graphs, withheld: d.withheld, targets: d.targets}
}

func gather(selection workspace.Selection, results []fileResult) *result.Check {
	checked := &result.Check{Files: len(results) + len(selection.Outside)}
	findings, graphs := make([][]result.Finding, len(results)), make([][]result.Graph, len(results))
	for i := range results {
		findings[i], graphs[i] = results[i].findings, results[i].graphs
		if results[i].withheld {
			checked.Withheld = append(checked.Withheld, selection.Files[i])
		}
	}
	checked.Findings, checked.Graphs = slices.Concat(findings...), slices.Concat(graphs...)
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
	slices.SortStableFunc(checked.Findings, byFile)
	checked.Withheld = sorted.Set(append(checked.Withheld, selection.Outside...))
	return checked
}

func byFile(a, b result.Finding) int { return strings.Compare(a.File, b.File) }
