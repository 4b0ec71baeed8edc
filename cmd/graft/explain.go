package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/report"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "explain [CODE]",
		Short:             "Explain a code, or list them all",
		Example:           "  graft explain\n  graft explain FLOW_RUNS_TWICE",
		Args:              optionalArg,
		ValidArgsFunction: completeCode,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return report.CodeList(cmd.OutOrStdout(), codes.Catalogue())
			}
			entry, err := findCode(args[0])
			if err != nil {
				return err
			}
			return report.Explanation(cmd.OutOrStdout(), entry)
		},
	}
}

// asCode accepts `flow-runs-twice` for FLOW_RUNS_TWICE.
func asCode(typed string) string { return strings.ToUpper(strings.ReplaceAll(typed, "-", "_")) }

func findCode(typed string) (*codes.Entry, error) {
	if entry := codes.Lookup(diag.Code(asCode(typed))); entry != nil {
		return entry, nil
	}
	names := slices.DeleteFunc(codes.Names(), func(name string) bool { return !strings.Contains(name, asCode(typed)) })
	if len(names) > 0 && len(typed) > 2 {
		return nil, fmt.Errorf("there is no code %q; did you mean %s?", typed, strings.Join(names, " or "))
	}
	if guess := diag.Nearest(asCode(typed), codes.Names()); guess != "" {
		return nil, fmt.Errorf("there is no code %q; did you mean %s?", typed, guess)
	}
	return nil, fmt.Errorf("there is no code %q; `graft explain` lists them all", typed)
}

func completeCode(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	for _, entry := range codes.Catalogue() {
		if len(args) == 0 && strings.HasPrefix(string(entry.Code), asCode(typed)) {
			names = append(names, cobra.CompletionWithDesc(string(entry.Code), entry.Summary))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
