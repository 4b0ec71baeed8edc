package main

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/report"
)

type testCommand struct {
	options lint.Options
	format  *choice
}

func newTestCommand() *cobra.Command {
	var c testCommand
	cmd := &cobra.Command{
		Use:   "test [path...]",
		Short: "Dry-run every graph down every branch",
		Long: `Dry-run every graph down every branch, and through every retry, fallback and skip.

Agents are mocked, so this needs no model, key or network, and it writes nothing.
Paths are as for graft check.`,
		Example: `  graft test
  graft test review.gft --format json`,
		ValidArgsFunction: completeSources,
		RunE: func(cmd *cobra.Command, paths []string) error {
			c.options.Paths, c.options.Unstaged = paths, underPreCommit()
			return c.run(cmd.Context(), cmd.OutOrStdout())
		},
	}
	c.format = addFormatFlag(cmd, "text", "json")
	cmd.Flags().BoolVar(&c.options.Staged, "staged", false, "test the git index: the paths, the staged changes and all that imports them")
	cmd.Flags().StringVar(&c.options.Config, "config", "", "configuration `file` to read in place of "+config.FileName)
	return cmd
}

func (c *testCommand) run(ctx context.Context, out io.Writer) error {
	workspace, err := lint.Open(ctx, c.options)
	if err != nil {
		return err
	}
	defer workspace.Close()
	selection, err := selectFiles(ctx, workspace, c.options)
	if err != nil {
		return err
	}
	tested, err := workspace.DryRun(ctx, selection)
	if err != nil {
		return err
	}
	write := report.TestText
	if c.format.value == "json" {
		write = report.TestJSON
	}
	if err := write(out, tested); err != nil {
		return err
	}
	fails := func(f result.Finding) bool {
		return f.Severity == diag.Error || workspace.Config.FailOn.Fails(f.Severity)
	}
	if slices.ContainsFunc(tested.Findings, fails) {
		return errFindings
	}
	return nil
}
