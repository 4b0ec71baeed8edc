package compare

import (
	"cmp"
	"context"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/stale"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// A Finder is the method that gives one kind of finding.
type Finder func(*lint.Analyzer, context.Context, workspace.Selection) ([]result.Finding, error)

// newAmong returns the head's findings that find does not also give at the base. A finding outside the
// affected files is old, unless the configuration changed.
func (c *run) newAmong(ctx context.Context, findings []result.Finding, find Finder) ([]result.Finding, error) {
	var candidates []result.Finding
	for _, finding := range findings {
		if c.base == nil || len(c.diff.Config) > 0 || sorted.Has(c.affected, workspace.SourceOf(finding.File)) {
			candidates = append(candidates, finding)
		}
	}
	if c.base == nil || len(candidates) == 0 {
		return candidates, nil
	}
	// An old finding was in the same file or, if it moved, in one that changed.
	files := slices.Clone(c.changed)
	for i := range candidates {
		files = append(files, workspace.SourceOf(candidates[i].File))
	}
	before, err := find(c.base, ctx, c.atBase.Among(sorted.Set(files)))
	if err != nil {
		return nil, err
	}
	return c.trees.newFindings(before, candidates)
}

// maxDryRunFiles is the most files that are all dry-run, for the sake of counting old failures.
const maxDryRunFiles = 500

// dryRunsAll reports whether files that the change does not reach are dry-run too. A changed
// configuration can make an old failure a new finding in any file.
func (c *run) dryRunsAll() bool {
	return len(c.reported.Files) <= maxDryRunFiles || len(c.diff.Config) > 0
}

func (c *run) dryRun(ctx context.Context) (err error) {
	if !c.DryRun {
		return nil
	}
	// A glob of sources matches none that was deleted, though its cases may be left.
	deleted, err := c.Head.Resolve(ctx, sorted.Without(c.atBase.Files, c.reported.Files))
	if err != nil {
		return err
	}
	selection := c.reported.Plus(workspace.Selection{Gone: deleted.Gone})
	if !c.dryRunsAll() {
		selection = selection.Among(c.affected)
		c.diff.TestPartial = len(selection.Files) < len(c.reported.Files)
	}
	if c.diff.Test, err = c.head.DryRun(ctx, selection); err != nil {
		return err
	}
	// The compiler's errors are the check's to report.
	failures := slices.DeleteFunc(slices.Clone(c.diff.Test.Findings), func(f result.Finding) bool {
		return !workspace.IsCases(f.File) && f.Code != codes.DryRunFailed && f.Code != codes.UnusedSuppression && (f.Code != diag.InputLimit || sorted.Has(c.diff.Test.Withheld, f.File))
	})
	fresh, err := c.newAmong(ctx, failures, (*lint.Analyzer).Failures)
	c.addFindings(failures, fresh)
	return err
}

// addFindings adds findings that the check does not make, and those of them that are new.
func (c *run) addFindings(all, fresh []result.Finding) {
	c.diff.Head.Findings, c.diff.NewFindings = mergeFindings(c.diff.Head.Findings, all), mergeFindings(c.diff.NewFindings, fresh)
}

func mergeFindings(findings, more []result.Finding) []result.Finding {
	if len(more) == 0 {
		return findings
	}
	return slices.SortedStableFunc(slices.Values(slices.Concat(findings, more)), func(a, b result.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

// checksHarnessOf reports whether the harness of a source is part of the comparison.
func (c *run) checksHarnessOf(source string) bool {
	if !c.Head.Holds(source) {
		return sorted.Has(c.atBase.Files, source) || len(c.Paths) == 0 && c.Head.Config.Includes(source)
	} else if !sorted.Has(c.reported.Files, source) {
		return false
	}
	file, err := c.head.File(source)
	return err != nil || !file.Withheld() // if so, its error is the finding to show
}

// addStaleHarnesses adds the head's stale harnesses to the diff. Those that the base had too are old findings.
func (c *run) addStaleHarnesses(ctx context.Context, found []result.Finding) (err error) {
	if len(found) == 0 {
		return nil
	}
	before := new(result.Harnesses)
	if c.base != nil {
		if before, err = stale.Harnesses(ctx, c.base, c.base.Config.Includes); err != nil {
			return err
		}
	}
	fresh := slices.DeleteFunc(slices.Clone(found), func(finding result.Finding) bool {
		return slices.ContainsFunc(before.Findings, func(old result.Finding) bool {
			return old.File == finding.File && old.Message == finding.Message
		})
	})
	c.addFindings(found, fresh)
	return nil
}
