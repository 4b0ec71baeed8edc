package main

import (
	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/usage"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

type usageCommand struct {
	workspace workspace.Options
	options   usage.Options
	format    *choice
}

func newUsageCommand() *cobra.Command {
	var c usageCommand
	cmd := &cobra.Command{
		Use:   "usage [path...]",
		Short: "Show what real runs have spent, and learn the usage file from them",
		Long: `Show what real runs have spent, and learn the usage file from them.

Each real run leaves a record under .graft/runs. With an entry in ` + config.UsageFileName + `,
check and diff give a pipeline's expected tokens and its dollars a month.`,
		Example: `  graft usage
  graft usage support/router.gft --write
  graft usage --records ~/runs-from-production --write`,
		ValidArgsFunction: completeSources,
		RunE:              c.run,
	}
	c.format = addFormatFlag(cmd, "text", "json")
	cmd.Flags().BoolVar(&c.options.Write, "write", false, "save the measurements in "+config.UsageFileName)
	cmd.Flags().StringArrayVar(&c.options.Records, "records", nil, "also read the records in this `folder`; may be repeated")
	addConfigFlag(cmd, &c.workspace.Config)
	return cmd
}

func (c *usageCommand) run(cmd *cobra.Command, paths []string) error {
	c.workspace.Paths = paths
	w, err := workspace.Open(cmd.Context(), c.workspace)
	if err != nil {
		return err
	}
	defer w.Close()
	if c.options.Selection, err = w.Select(cmd.Context(), paths); err != nil {
		return err
	}
	spent, err := usage.Run(cmd.Context(), w, c.options)
	if err != nil {
		return err
	}
	printWarnings(cmd, spent.Notices)
	if c.format.value == "json" {
		return report.UsageJSON(cmd.OutOrStdout(), spent)
	}
	return report.UsageText(cmd.OutOrStdout(), result.PathFunc(w.Path).Usage(spent), w.Path(config.UsageFileName))
}
