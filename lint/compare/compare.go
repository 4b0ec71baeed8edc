package compare

import (
	"cmp"
	"context"
	"errors"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// Options say what to compare, and how to judge it.
type Options struct {
	Head *workspace.Workspace // the work tree, the index or a revision
	Base workspace.Baseline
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

// Run returns what a change does to the pipelines, and the gate's verdict on it.
func Run(ctx context.Context, options Options) (*result.Diff, error) {
	c, err := newRun(ctx, options)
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

// A run is one call of Run.
type run struct {
	Options
	base *workspace.Workspace // nil if there is none
	gate *config.Config       // the base's; without a base, the head's

	changed  []string            // the names that differ, of any kind
	suspect  []string            // those, their importers, and what any of them imports
	reported workspace.Selection // at the head
	atBase   workspace.Selection // the same paths at the base
	gated    workspace.Selection // the same paths at the head, by the base's configuration
	trees    Trees
	diff     *result.Diff
}

func (c *run) close() {
	if c.base != nil {
		c.base.Close()
	}
}

func (c *run) checkHead(ctx context.Context) (err error) {
	if c.diff.Head, err = lint.Analyze(ctx, c.Head, c.reported, nil); err == nil {
		c.diff.Files = c.diff.Head.Files
	}
	return err
}

// explain finds the graphs that differ and the findings that are new.
func (c *run) explain(ctx context.Context) error {
	reached, err := c.reached(ctx)
	if err != nil {
		return err
	}
	if c.trees.Files, err = c.pairFiles(ctx, reached); err != nil {
		return err
	}
	c.trees.Head = side(c.Head, c.gate.Prices)
	if c.base != nil {
		c.trees.Base = side(c.base, c.gate.Prices)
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
	c.suspect = sorted.Set(append(reached, imported...))
	c.diff.NewFindings, err = c.newAmong(c.diff.Head.Findings, func(files workspace.Selection) ([]result.Finding, error) {
		before, err := lint.Analyze(ctx, c.base, files, nil)
		if err != nil {
			return nil, err
		}
		return before.Findings, nil
	})
	return err
}

// dropMerged keeps only what differs from both parents of a merge.
func (c *run) dropMerged(ctx context.Context) error {
	if c.Base.Merged == "" {
		return nil
	}
	options := c.Options
	options.Base = workspace.Baseline{Commit: c.Base.Merged}
	other, err := newRun(ctx, options)
	if err != nil {
		return err
	}
	defer other.close()
	other.diff.Head = c.diff.Head
	if err := other.explain(ctx); err != nil {
		return err
	}
	Intersect(c.diff, other.diff)
	return nil
}

func (c *run) judge() {
	gate := Gate{Limits: c.Limits, FailOn: cmp.Or(c.FailOn, c.Head.Config.FailOn)}
	if c.base != nil || c.Base.First {
		gate.Base = c.gate
	}
	// A change that only itself says `never` is still stopped by the budget gates.
	c.diff.ReportOnly = gate.FailOn == config.FailNever && cmp.Or(c.FailOn, c.gate.FailOn) == config.FailNever
	c.diff.OldFindings = len(c.diff.Head.Findings) - len(c.diff.NewFindings)
	c.diff.Unmeasured = c.unmeasured()
	gate.Judge(c.diff)
}

func (c *run) unmeasured() []string {
	var reached, told []string
	for _, pair := range c.trees.Files {
		if pair.Base != "" && sorted.Has(c.diff.Head.Withheld, pair.Head) {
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
	return sorted.Without(sorted.Set(reached), sorted.Set(told))
}

// side returns what analyzes a file of w again, at given prices. No rule runs.
func side(w *workspace.Workspace, prices budget.Prices) Side {
	analyze := lint.Estimator(w, prices)
	return func(name string) (*File, error) {
		file, err := analyze(name)
		return (*File)(file), err
	}
}
