package main

import (
	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/lint/entrypoint"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

// findEntry returns a file's graph, by default its first. If an error in the file rules that out,
// it prints the findings to stderr and returns errFindings.
func findEntry(cmd *cobra.Command, w *workspace.Workspace, file, graph string) (*entrypoint.Entry, error) {
	entry, err := entrypoint.Find(cmd.Context(), w, file, graph)
	if err != nil || entry.Graph != nil {
		return entry, err
	}
	return nil, refuse(cmd, w, entry.Findings)
}

// refuse prints the findings that keep a command from its work, and returns errFindings.
func refuse(cmd *cobra.Command, w *workspace.Workspace, findings []result.Finding) error {
	return outcome(report.FindingsText(cmd.ErrOrStderr(), result.PathFunc(w.Path).Findings(findings)), true)
}
