package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint"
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
	}
	c.format = addFormatFlag(cmd, "text", "json")
	runOnSelection(cmd, &c.options, c.run)
	return cmd
}

func (c *testCommand) run(cmd *cobra.Command, workspace *lint.Workspace, selection lint.Selection) error {
	tested, err := workspace.DryRun(cmd.Context(), selection)
	if err != nil {
		return err
	}
	write := report.TestText
	if c.format.value == "json" {
		write = report.TestJSON
	}
	if err := write(cmd.OutOrStdout(), tested); err != nil {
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
