package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

func newVisualizeCommand() *cobra.Command {
	var graph string
	cmd := &cobra.Command{
		Use:   "visualize FILE",
		Short: "Print a graph as a Mermaid flowchart",
		Example: `  graft visualize review.gft
  graft visualize review.gft --graph Triage > triage.mmd`,
		Args:              oneArg,
		ValidArgsFunction: completeSources,
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := workspace.Open(cmd.Context(), workspace.Options{Paths: args})
			if err != nil {
				return err
			}
			defer w.Close()
			entry, err := findEntry(cmd, w, args[0], graph)
			if err != nil {
				return err
			}
			drawn := entry.Diagram()
			_, err = io.WriteString(cmd.OutOrStdout(), report.Mermaid(drawn, nil))
			return err
		},
	}
	cmd.Flags().StringVar(&graph, "graph", "", "the graph to draw, by `name` (default: the file's first)")
	return cmd
}
