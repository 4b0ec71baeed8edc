package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/cmd/graft/internal/lsp"
)

func newLSPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor, over standard input and output",
		Long: `Serve an editor, over standard input and output.

An editor starts this itself, and speaks the Language Server Protocol to it. It
gives findings as you type, figures, completion, navigation and renames.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			out := cmd.OutOrStdout()
			os.Stdout = os.Stderr // one stray line would break the protocol's framing
			err := lsp.Serve(cmd.Context(), cmd.InOrStdin(), out, cmd.ErrOrStderr(), version())
			if errors.Is(err, lsp.ErrAbandoned) {
				return errFindings // the protocol asks for status 1
			}
			return err
		},
	}
	cmd.Flags().Bool("stdio", true, "accepted because some editors pass it; there is no other transport")
	return cmd
}
