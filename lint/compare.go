package lint

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/diff"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/rules"
)

// A Baseline is what a change is compared with.
type Baseline struct {
	Commit string // its id; empty if there is none
	NoBase string // why there is none
	First  bool   // there is none because nothing came before, so every graph is new
	// Merged is the other parent of a merge that is being made. What comes from it unchanged is not
	// the merge's doing.
	Merged string
}

// CompareOptions say what to compare, and how to judge it.
type CompareOptions struct {
	Head *Workspace // the work tree, the index or a revision
	Base Baseline
	// Paths narrow the comparison as they narrow a check, but each need exist on one side only.
	Paths []string
	// Limits and FailOn override the configuration, where they are set.
	Limits config.Budget
	FailOn config.FailOn
	DryRun bool
	// OnlyIfChanged asks for ErrNoChange in place of a check of the head alone.
	OnlyIfChanged bool
}

// ErrNoChange says that a change touches no source file and no configuration.
var ErrNoChange = errors.New("no " + load.Extension + " file changed")

// Compare returns what a change does to the pipelines, and the gate's verdict on it.
func Compare(ctx context.Context, options CompareOptions) (*result.Diff, error) {
	c, err := newComparison(ctx, options)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if options.OnlyIfChanged && !c.changesSources() {
		return nil, ErrNoChange
	}
	for _, step := range []func(context.Context) error{c.checkHead, c.explain, c.dropMerged, c.dryRun, c.findStaleHarnesses} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	c.judge()
	return c.diff, c.trees.Draw(c.diff.Graphs)
}

// A comparison is one call of Compare.
type comparison struct {
	CompareOptions
	base *Workspace     // nil if there is none
	gate *config.Config // the base's; without a base, the head's

	changed  []string  // the names that differ, of any kind
	suspect  []string  // those, their importers, and what any of them imports
	reported Selection // at the head
	atBase   Selection // the same paths at the base
	gated    Selection // the same paths at the head, by the base's configuration
	trees    diff.Trees
	diff     *result.Diff
}

func (c *comparison) close() {
	if c.base != nil {
		c.base.Close()
	}
}

func (c *comparison) checkHead(ctx context.Context) (err error) {
	if c.diff.Head, err = c.Head.Analyze(ctx, c.reported, nil); err == nil {
		c.diff.Files = c.diff.Head.Files
	}
	return err
}

// explain finds the graphs that differ and the findings that are new.
func (c *comparison) explain(ctx context.Context) error {
	reached, err := c.reached(ctx)
	if err != nil {
		return err
	}
	if c.trees.Files, err = c.pairFiles(ctx, reached); err != nil {
		return err
	}
	c.trees.Head = c.Head.side(c.gate.Prices)
	if c.base != nil {
		c.trees.Base = c.base.side(c.gate.Prices)
	}
	imported, err := c.imported(ctx)
	if err != nil {
		return err
	}
	if c.diff.Graphs, err = c.trees.Graphs(ctx); err != nil {
		return err
	}
	if c.base == nil && !c.Base.First {
		for i := range c.diff.Graphs {
			g := &c.diff.Graphs[i]
			g.NoBaseline, g.Nodes = g.Head != nil, nil
		}
	}
	c.suspect = sortedNames(append(reached, imported...))
	c.diff.NewFindings, err = c.newAmong(c.diff.Head.Findings, func(files Selection) ([]result.Finding, error) {
		before, err := c.base.Analyze(ctx, files, nil)
		if err != nil {
			return nil, err
		}
		return before.Findings, nil
	})
	return err
}

// side returns what analyzes a file of w again, at given prices. No rule runs.
func (w *Workspace) side(prices budget.Prices) diff.Side {
	loader, checker := load.NewLoader(w.Source), new(check.Checker)
	return func(name string) (*diff.File, error) {
		module, err := loader.LoadIn(nil, name)
		if err != nil {
			return nil, err
		}
		file := &diff.File{Program: checker.Check(module)}
		if !file.Program.Valid() {
			return file, nil
		}
		if estimate := budget.Of(file.Program, prices); !estimate.Diagnostics.HasErrors() {
			file.Estimate, file.Graphs = estimate, graphsOf(file.Program, estimate)
		}
		return file, nil
	}
}

// newAmong returns those of the head's findings that find does not give at the base. Any outside
// the suspect files is old, unless the configuration changed.
func (c *comparison) newAmong(findings []result.Finding, find func(Selection) ([]result.Finding, error)) ([]result.Finding, error) {
	var candidates []result.Finding
	for _, finding := range findings {
		if c.base == nil || len(c.diff.Config) > 0 || has(c.suspect, finding.File) {
			candidates = append(candidates, finding)
		}
	}
	if c.base == nil || len(candidates) == 0 {
		return candidates, nil
	}
	// An old finding was in the same file or, if it moved, in one that changed.
	files := slices.Clone(c.changed)
	for i := range candidates {
		files = append(files, candidates[i].File)
	}
	before, err := find(c.atBase.among(sortedNames(files)))
	if err != nil {
		return nil, err
	}
	return c.trees.NewFindings(before, candidates, c.diff.Graphs)
}

// maxDryRunFiles is the most files that are all dry-run, for the sake of counting old failures.
const maxDryRunFiles = 500

func (c *comparison) dryRun(ctx context.Context) (err error) {
	if !c.DryRun {
		return nil
	}
	selection := c.reported
	// A changed configuration can make an old failure a new finding, in any file.
	if len(selection.Files) > maxDryRunFiles && len(c.diff.Config) == 0 {
		selection = selection.among(c.suspect)
		c.diff.TestPartial = len(selection.Files) < len(c.reported.Files)
	}
	if c.diff.Test, err = c.Head.DryRun(ctx, selection); err != nil {
		return err
	}
	// The compiler's errors are the check's to report.
	failures := slices.DeleteFunc(slices.Clone(c.diff.Test.Findings), func(f result.Finding) bool {
		return f.Code != rules.DryRunFailed && f.Code != rules.UnusedSuppression && (f.Code != diag.InputLimit || has(c.diff.Test.Withheld, f.File))
	})
	fresh, err := c.newAmong(failures, func(files Selection) ([]result.Finding, error) {
		before, err := c.base.DryRun(ctx, files)
		if err != nil {
			return nil, err
		}
		return before.Findings, nil
	})
	c.addFindings(failures, fresh)
	return err
}

// addFindings adds findings that the check does not make, and those of them that are new.
func (c *comparison) addFindings(all, fresh []result.Finding) {
	merged := func(findings, more []result.Finding) []result.Finding {
		if len(more) == 0 {
			return findings
		}
		return slices.SortedStableFunc(slices.Values(slices.Concat(findings, more)), func(a, b result.Finding) int {
			return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
		})
	}
	c.diff.Head.Findings, c.diff.NewFindings = merged(c.diff.Head.Findings, all), merged(c.diff.NewFindings, fresh)
}

// dropMerged keeps only what differs from both parents of a merge.
func (c *comparison) dropMerged(ctx context.Context) error {
	if c.Base.Merged == "" {
		return nil
	}
	options := c.CompareOptions
	options.Base = Baseline{Commit: c.Base.Merged}
	other, err := newComparison(ctx, options)
	if err != nil {
		return err
	}
	defer other.close()
	other.diff.Head = c.diff.Head
	if err := other.explain(ctx); err != nil {
		return err
	}
	diff.Intersect(c.diff, other.diff)
	return nil
}

func (c *comparison) judge() {
	gate := diff.Gate{Limits: c.Limits, FailOn: cmp.Or(c.FailOn, c.Head.Config.FailOn)}
	if c.base != nil || c.Base.First {
		gate.Base = c.gate
	}
	// A change that only itself says `never` is still stopped by the budget gates.
	c.diff.ReportOnly = gate.FailOn == config.FailNever && cmp.Or(c.FailOn, c.gate.FailOn) == config.FailNever
	c.diff.OldFindings = len(c.diff.Head.Findings) - len(c.diff.NewFindings)
	c.diff.Unmeasured = c.unmeasured()
	gate.Judge(c.diff)
}

func (c *comparison) unmeasured() []string {
	var reached, told []string
	for _, pair := range c.trees.Files {
		if pair.Base != "" && has(c.diff.Head.Withheld, pair.Head) {
			reached = append(reached, pair.Head)
		}
	}
	for i := range c.diff.Graphs {
		told = append(told, c.diff.Graphs[i].File)
	}
	for i := range c.diff.NewFindings {
		if f := &c.diff.NewFindings[i]; f.Severity == diag.Error {
			told = append(told, f.File)
		}
	}
	return without(sortedNames(reached), sortedNames(told))
}
