package main

import (
	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

type testCommand struct {
	options workspace.Options
	format  *choice
}

func newTestCommand() *cobra.Command {
	var c testCommand
	cmd := &cobra.Command{
		Use:   "test [path...]",
		Short: "Try all the branches of each graph on mock agents",
		Long: `Try each graph on all of its branches, retries, fallbacks and skips.

Agents are mocked, so this needs no model, key or network, and it writes nothing.
Paths are as for graft check.`,
		Example: `  graft test
  graft test review.gft --format json`,
	}
	c.format = addFormatFlag(cmd, "text", "json")
	runOnSelection(cmd, &c.options, c.run)
	return cmd
}

func (c *testCommand) run(cmd *cobra.Command, w *workspace.Workspace, selection workspace.Selection) error {
	tested, err := lint.NewAnalyzer(w).DryRun(cmd.Context(), selection)
	if err != nil {
		return err
	}
	write := report.TestText
	if c.format.value == "json" {
		write = report.TestJSON
	}
	// A failed dry run fails the command even under `fail-on: never`.
	failed := anyFails(config.FailOnError, tested.Findings) || anyFails(w.Config.FailOn, tested.Findings)
	return outcome(write(cmd.OutOrStdout(), tested), failed)
}
