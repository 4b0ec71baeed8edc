package main

import (
	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/compare"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

type testCommand struct {
	options workspace.Options
	format  *choice
}

func newTestCommand() *cobra.Command {
	c := testCommand{options: workspace.Options{Cases: true}}
	cmd := &cobra.Command{
		Use:   "test [path...]",
		Short: "Try all the branches of each graph on mock agents, and run its cases",
		Long: `Try each graph on all of its branches, retries, fallbacks and skips, and run the
cases in the NAME.test.yml beside each NAME.gft.

Agents are mocked, so this needs no model, key or network, and it writes nothing.
Paths are as for graft check; a file of cases stands for its pipeline.`,
		Example: `  graft test
  graft test review.gft --format json`,
	}
	c.format = addFormatFlag(cmd, "text", "json")
	runOnSelection(cmd, &c.options, c.run)
	return cmd
}

func (c *testCommand) run(cmd *cobra.Command, t *target) error {
	tested, err := t.DryRun(cmd.Context(), t.selection)
	if err != nil {
		return err
	}
	if tested.Findings, err = t.withoutOld(cmd, tested.Findings, compare.Hook{FailOn: dryRunFailOn, Find: (*lint.Analyzer).Failures}); err != nil {
		return err
	}
	failed := anyFails(dryRunFailOn(t.Config), tested.Findings)
	if c.format.value == "json" {
		return outcome(report.TestJSON(cmd.OutOrStdout(), tested), failed)
	}
	return outcome(report.TestText(cmd.OutOrStdout(), result.PathFunc(t.Path).Test(tested)), failed)
}

// dryRunFailOn lets a failed dry run fail the command even under `fail-on: never`.
func dryRunFailOn(settings *config.Config) config.FailOn {
	if settings.FailOn == config.FailNever {
		return config.FailOnError
	}
	return settings.FailOn
}
