package main

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/compare"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

type checkCommand struct {
	options workspace.Options
	format  *choice
	failOn  config.FailOn
	fix     bool
}

func newCheckCommand() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:        "check [path...]",
		SuggestFor: []string{"lint", "validate"},
		Short:      "Find mistakes, and estimate each graph's tokens and cost",
		Long: `Find mistakes, and estimate each graph's tokens and cost.

A path is a file, a folder or a glob; with none, every .gft file below the
current folder is checked. Paths narrow what is reported, never what is imported.`,
		Example: `  graft check
  graft check review.gft
  graft check 'pipelines/**/*.gft' --format json`,
	}
	c.format = addFormatFlag(cmd, "text", "json", "sarif", "github")
	addFailOnFlag(cmd, &c.failOn, "the least finding that gives exit status 1: error (the default), warning or never")
	cmd.Flags().BoolVar(&c.fix, "fix", false, "first make the fixes that keep the meaning, and save the files")
	runOnSelection(cmd, &c.options, c.run)
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, t *target) error {
	checked, err := c.analyze(cmd.Context(), t)
	if err != nil {
		return err
	}
	printWarnings(cmd, checked.Notices)
	failOn := func(settings *config.Config) config.FailOn { return cmp.Or(c.failOn, settings.FailOn) }
	if checked.Findings, err = t.withoutOld(cmd, checked.Findings, compare.Hook{FailOn: failOn, Find: (*lint.Analyzer).Findings}); err != nil {
		return err
	}
	unstagedFixes := c.options.Staged && checked.Fixed > 0 // the index still has those findings
	return outcome(c.write(cmd.OutOrStdout(), checked, t.Path), unstagedFixes || anyFails(failOn(t.Config), checked.Findings))
}

func (c *checkCommand) analyze(ctx context.Context, t *target) (*result.Check, error) {
	if c.fix {
		return lint.Fix(ctx, t.Workspace, t.selection)
	}
	// Only JSON, and the report on a single file, show nodes. A hook compares them with the last commit's.
	t.NoNodes = c.format.value != "json" && len(t.selection.Files) > 1 && t.commit == nil
	return t.Check(ctx, t.selection)
}

func (c *checkCommand) write(out io.Writer, checked *result.Check, paths result.PathFunc) error {
	switch c.format.value {
	case "json":
		return report.CheckJSON(out, checked)
	case "sarif":
		return report.SARIF(out, checked.Findings, version())
	case "github":
		return github.Check(out, checked)
	}
	return report.CheckText(out, paths.Check(checked))
}
