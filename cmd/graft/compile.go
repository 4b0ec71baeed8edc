package main

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/stale"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

type compileCommand struct {
	options workspace.Options
	outDir  string
	command string
	check   bool
}

func newCompileCommand() *cobra.Command {
	var c compileCommand
	cmd := &cobra.Command{
		Use:   "compile FILE",
		Short: "Write the Claude Code harness of a pipeline",
		Long: `Write the Claude Code harness of a file's first graph: an agent for each node,
a plan and hooks. Files that this source did not generate are never replaced.

With --check and no file, every harness in the repository is compared with the
source that it records.`,
		Example: `  graft compile review.gft
  graft compile pipelines/review.gft --out-dir services/api
  graft compile --check`,
		Args:              optionalArg,
		ValidArgsFunction: completeSources,
		RunE: func(cmd *cobra.Command, args []string) error {
			c.options.Paths = args
			return c.run(cmd)
		},
	}
	cmd.Flags().StringVar(&c.outDir, "out-dir", ".", "the project `folder` that gets .claude and .graft")
	cmd.Flags().StringVar(&c.command, "command", "", "the `program` that the harness calls (default: as last compiled, else "+harness.DefaultCommand+")")
	cmd.Flags().BoolVar(&c.check, "check", false, "write nothing; list the stale files, and exit 1 if there are any")
	cmd.Flags().BoolVar(&c.options.Staged, "staged", false, "with --check and no file: check the git index")
	return cmd
}

func (c *compileCommand) run(cmd *cobra.Command) error {
	all := len(c.options.Paths) == 0
	switch {
	case all && !c.check:
		return errors.New("name a file to compile, or use --check to check every harness")
	case all && (cmd.Flags().Changed("out-dir") || c.command != ""):
		return errors.New("--out-dir and --command need a file: without one, each harness is checked as it was compiled")
	case !all && c.options.Staged:
		return errors.New("--staged takes no file")
	case strings.ContainsFunc(c.command, unicode.IsControl):
		return errors.New("--command holds a control character")
	}
	c.options.Unstaged = underPreCommit()
	w, err := workspace.Open(cmd.Context(), c.options)
	if err != nil {
		return err
	}
	defer w.Close()
	if all {
		return checkHarnesses(cmd, w)
	}
	entry, err := findEntry(cmd, w, c.options.Paths[0], "")
	if err != nil {
		return err
	}
	compiled, problems, err := entry.Compile(c.outDir, c.command)
	if err != nil {
		return err
	}
	checked, err := entry.Check(cmd.Context())
	if err != nil {
		return err
	}
	findings := slices.Concat(problems, checked.Findings)
	if compiled == nil || anyFails(config.FailOnError, findings) {
		return refuse(cmd, w, findings)
	}
	if c.check {
		stale := harness.Stale(compiled.Changes)
		return outcome(report.StaleFiles(cmd.OutOrStdout(), c.outDir, stale), len(stale) > 0)
	}
	if err := compiled.Install(cmd.Context()); err != nil {
		return err
	}
	if err := report.CheckText(cmd.OutOrStdout(), result.PathFunc(w.Path).Check(&result.Check{Files: 1, Findings: findings, Graphs: checked.Graphs})); err != nil {
		return err
	}
	return report.CompiledFiles(cmd.OutOrStdout(), c.outDir, entry.Graph.Name, compiled.Changes)
}

func checkHarnesses(cmd *cobra.Command, w *workspace.Workspace) error {
	harnesses, err := stale.Harnesses(cmd.Context(), lint.NewAnalyzer(w), w.Config.Includes)
	if err != nil {
		return err
	}
	harnesses.Findings = result.PathFunc(w.Path).Findings(harnesses.Findings)
	return outcome(report.HarnessesText(cmd.OutOrStdout(), harnesses), anyFails(w.Config.FailOn, harnesses.Findings))
}
