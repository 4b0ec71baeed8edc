package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/cmd/graft/internal/action"
	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
)

func newActionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "action",
		Short: "Run as the GitHub Action",
		Long: `Run as the GitHub Action: judge the change that the workflow's event is about,
and report on it in the job and on the pull request.

Inputs and the event come from the environment that GitHub's runner sets up.
On any other system, use "graft diff".`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			blocked, err := action.Run(cmd.Context(), github.Runner{Log: cmd.OutOrStdout(), LookupEnv: os.LookupEnv}, version())
			if blocked {
				return errFindings
			}
			return err
		},
	}
}
