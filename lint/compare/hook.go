package compare

import (
	"context"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// A Hook says what a check or a dry run of a commit fails on.
type Hook struct {
	Commit *workspace.Commit
	// FailOn returns the least finding that fails, under a configuration.
	FailOn func(*config.Config) config.FailOn
	// Find makes the same check or dry run of another revision.
	Find Finder
}

// WithoutOld returns findings less those that failed before the commit too, and that are in files
// which it leaves alone. A commit must not be stopped for what its author never touched.
func (h Hook) WithoutOld(ctx context.Context, head *lint.Analyzer, findings []result.Finding) ([]result.Finding, error) {
	mayBeOld := func(f result.Finding) bool {
		// This code is how an importer reports an error in its library.
		forLibrary := f.Code == diag.ImportParseError && sorted.Has(h.Commit.Changed, f.File)
		return h.FailOn(head.Config).Fails(f.Severity) && (forLibrary || !sorted.Has(h.Commit.Own, workspace.SourceOf(f.File)))
	}
	var own, others []result.Finding
	for _, f := range findings {
		if mayBeOld(f) {
			others = append(others, f)
		} else {
			own = append(own, f)
		}
	}
	for _, parent := range []string{h.Commit.Base.Commit, h.Commit.Base.Merged} {
		if parent != "" && len(others) > 0 {
			var err error
			if others, err = h.newSince(ctx, head, parent, others); err != nil {
				return nil, err
			}
		}
	}
	return mergeFindings(own, others), nil
}

func (h Hook) newSince(ctx context.Context, head *lint.Analyzer, parent string, findings []result.Finding) ([]result.Finding, error) {
	c, err := newRun(ctx, Options{Head: head.Workspace, Base: workspace.Baseline{Commit: parent}, Paths: []string{head.Root}}, head)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if err := c.pairFiles(ctx, c.changed); err != nil {
		return nil, err
	}
	files := slices.Clone(h.Commit.Own)
	for i := range findings {
		files = append(files, workspace.SourceOf(findings[i].File))
	}
	before, err := h.Find(c.base, ctx, c.atBase.Among(sorted.Set(files)))
	if err != nil {
		return nil, err
	}
	before = slices.DeleteFunc(before, func(f result.Finding) bool { return !h.FailOn(c.gate).Fails(f.Severity) })
	return c.trees.newFindings(before, findings)
}
