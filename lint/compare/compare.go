// Package compare sets two states of a repository side by side, and gives the changes, their causes
// and the gate's verdict. It works in four stages:
//
//   - files.go, trees.go, moves.go and renames.go pair files, graphs and declarations with their base versions.
//   - causes.go explains why each figure moved, and breaks.go what else the change breaks.
//   - findings.go tells new findings from old ones.
//   - replacement.go finds the pipelines that stand in for others, and gate.go judges.
//     They see only a summary of each graph (summary.go), never a cause.
package compare

import (
	"context"
	"errors"
	"runtime"
	"runtime/metrics"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/stale"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// Options say what to compare, and how to judge it.
type Options struct {
	Head *workspace.Workspace // the work tree, the index or a revision
	Base workspace.Baseline
	// Paths narrow the comparison as they narrow a check, but each need exist on one side only.
	Paths []string
	// Thresholds and FailOn override the configuration, where they are set.
	Thresholds config.Budget
	FailOn     config.FailOn
	DryRun     bool // and run cases; Run sets Head.Cases to match
	// OnlyIfChanged asks for ErrNoChange in place of a check of the head alone.
	OnlyIfChanged bool
}

// ErrNoChange says that a change touches no source file and no configuration.
var ErrNoChange = errors.New("no " + load.Extension + " file changed")

// Run returns what a change does to the pipelines, and the gate's verdict on it.
func Run(ctx context.Context, options Options) (*result.Diff, error) {
	d, err := diffOf(ctx, options)
	// The analyses of a large file are garbage now, but the collector would let the heap double before it looked.
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	if metrics.Read(heap); heap[0].Value.Uint64() > largeHeap {
		runtime.GC()
	}
	return d, err
}

const largeHeap = 128 << 20

func diffOf(ctx context.Context, options Options) (*result.Diff, error) {
	options.Head.Cases = options.DryRun
	c, err := newRun(ctx, options, lint.NewAnalyzer(options.Head))
	if err != nil {
		return nil, err
	}
	defer c.close()
	if options.OnlyIfChanged && !c.changesSources() {
		return nil, ErrNoChange
	}
	runs := []*run{c}
	if options.Base.Merged != "" {
		options.Base = workspace.Baseline{Commit: options.Base.Merged}
		merged, err := newRun(ctx, options, c.head)
		if err != nil {
			return nil, err
		}
		defer merged.close()
		runs = append(runs, merged)
	}
	if err := c.compare(ctx, runs); err != nil {
		return nil, err
	}
	if err := c.reprice(ctx); err != nil {
		return nil, err
	}
	c.judge()
	return c.diff, c.trees.Draw(c.diff.Graphs)
}

// A run compares the head with one base.
type run struct {
	Options
	head, base *lint.Analyzer // base is nil if there is none
	gate       *config.Config // the base's; without a base, the head's

	changed  []string            // the names that differ, of any kind
	affected []string            // with their importers and imports: the files whose findings may differ
	reported workspace.Selection // at the head
	atBase   workspace.Selection // the same paths at the base
	gated    workspace.Selection // the same paths at the head, by the base's configuration
	trees    Trees
	changes  []*change
	replaced *replacement // among changes
	diff     *result.Diff
}

func (c *run) close() {
	if c.base != nil {
		c.base.Close()
	}
}

// compare fills in all of the diff but the verdict. runs holds c and, for a merge, the run against
// the other parent.
func (c *run) compare(ctx context.Context, runs []*run) error {
	var changed []string
	for _, r := range runs {
		changed = append(changed, r.changed...)
	}
	reaches := reachedBy(sorted.Set(changed))
	c.head.Keep = reaches
	c.head.OnlyTotals = len(c.diff.Config) == 0 // reprice looks at the nodes of every graph
	if c.DryRun && c.dryRunsAll() {
		c.head.Keep = keepAll
	}
	for _, r := range runs {
		if err := r.pairFiles(ctx, r.changed); err != nil {
			return err
		}
	}
	c.head.Visit = func(files []*lint.File) { c.trees.visit(files, reaches) }
	// Harnesses come first, so that the check finds their sources analyzed.
	harnesses, err := stale.Harnesses(ctx, c.head, c.checksHarnessOf)
	if err != nil {
		return err
	}
	checked, err := c.head.Check(ctx, c.reported)
	if c.head.Visit = nil; err != nil {
		return err
	}
	for _, r := range runs {
		r.diff.Head, r.diff.Files = checked, checked.Files
		if err := r.explain(ctx); err != nil {
			return err
		}
	}
	for _, merged := range runs[1:] {
		c.intersect(merged)
	}
	if err := c.dryRun(ctx); err != nil {
		return err
	}
	return c.addStaleHarnesses(ctx, harnesses.Findings)
}

func keepAll(*load.Module) bool { return true }

// explain finds the graphs that differ and the findings that are new.
func (c *run) explain(ctx context.Context) (err error) {
	// The head's importers are enough: a file that imported a changed file only at the base has itself
	// changed.
	var importers []string
	if c.base != nil {
		if importers, err = c.Head.Importers(ctx, c.changed); err != nil {
			return err
		}
		c.base.CopyImports(c.Head, c.changed)
	}
	if err := c.pairFiles(ctx, sorted.Without(importers, c.changed)); err != nil {
		return err
	}
	if c.changes, c.diff.Breaks, err = c.trees.changes(ctx); err != nil {
		return err
	}
	if c.base == nil && !c.Base.First {
		for _, g := range c.changes {
			g.NoBaseline, g.Nodes = g.Head != nil, nil
		}
	}
	if err := c.followReplacement(); err != nil {
		return err
	}
	// What the paired files import is affected too, since some findings in a file depend on its importers.
	c.affected = sorted.Set(slices.Concat(c.changed, importers, c.trees.imports))
	// A base that is only encrypted must not pass for a broken one, which no threshold applies to.
	if c.base != nil && slices.ContainsFunc(c.changes, func(g *change) bool { return g.NoBaseline }) {
		if err := c.base.MissingFilter(c.affected); err != nil {
			return err
		}
	}
	c.diff.NewFindings, err = c.newAmong(ctx, c.diff.Head.Findings, (*lint.Analyzer).Findings)
	return err
}

// unmeasured returns the files that the change reaches, but that have no figures because of an old error.
func (c *run) unmeasured() []string {
	var reached, told []string
	for _, pair := range c.trees.Files {
		if pair.Base != "" && sorted.Has(c.diff.Head.Withheld, pair.Head) {
			reached = append(reached, pair.Head)
		}
	}
	for _, g := range c.changes {
		told = append(told, g.File)
	}
	for i := range c.diff.NewFindings {
		if f := &c.diff.NewFindings[i]; f.Severity == diag.Error {
			told = append(told, f.File)
		}
	}
	return sorted.Without(sorted.Set(reached), sorted.Set(told))
}
