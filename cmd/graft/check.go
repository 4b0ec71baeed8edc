package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/report"
	"github.com/graft-lang/graft-action/report/github"
)

type checkCommand struct {
	options lint.Options
	format  *choice
	failOn  config.FailOn
	fix     bool
}

func newCheckCommand() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check [path...]",
		Short: "Find mistakes, and estimate each graph's tokens and cost",
		Long: `Find mistakes, and estimate each graph's tokens and cost.

A path is a file, a folder or a glob; with none, every .gft file below the
current folder is checked. Paths narrow what is reported, never what is imported.`,
		Example: `  graft check
  graft check review.gft
  graft check 'pipelines/**/*.gft' --format json`,
		ValidArgsFunction: completeSources,
		RunE: func(cmd *cobra.Command, paths []string) error {
			c.options.Paths, c.options.Unstaged = paths, underPreCommit()
			return c.run(cmd.Context(), cmd.OutOrStdout())
		},
	}
	c.format = addFormatFlag(cmd, "text", "json", "sarif", "github")
	cmd.Flags().Var(&c.failOn, "fail-on", "the least finding that gives exit status 1: error (the default), warning or never")
	cmd.Flags().BoolVar(&c.fix, "fix", false, "first make the fixes that keep the meaning, and save the files")
	cmd.Flags().BoolVar(&c.options.Staged, "staged", false, "check the git index: the paths, the staged changes and all that imports them")
	cmd.Flags().StringVar(&c.options.Config, "config", "", "configuration `file` to read in place of "+config.FileName)
	completeFlag(cmd, "fail-on", string(config.FailOnError), string(config.FailOnWarning), string(config.FailNever))
	return cmd
}

func (c *checkCommand) run(ctx context.Context, out io.Writer) error {
	workspace, err := lint.Open(ctx, c.options)
	if err != nil {
		return err
	}
	defer workspace.Close()
	selection, err := selectFiles(ctx, workspace, c.options)
	if err != nil {
		return err
	}
	checked, err := c.analyze(ctx, workspace, selection)
	if err != nil {
		return err
	}
	if err := c.write(out, checked); err != nil {
		return err
	}
	failOn := cmp.Or(c.failOn, workspace.Config.FailOn)
	unstagedFixes := c.options.Staged && checked.Fixed > 0 // the index still has those findings
	if unstagedFixes || slices.ContainsFunc(checked.Findings, func(f result.Finding) bool { return failOn.Fails(f.Severity) }) {
		return errFindings
	}
	return nil
}

func (c *checkCommand) analyze(ctx context.Context, workspace *lint.Workspace, selection lint.Selection) (*result.Check, error) {
	if c.fix {
		return workspace.Fix(ctx, selection)
	}
	return workspace.Analyze(ctx, selection, nil)
}

// underPreCommit reports whether a hook should read the disk. For a commit, pre-commit makes that
// the same as the index; for --all-files it leaves the user's edits there, and means those.
func underPreCommit() bool { return os.Getenv("PRE_COMMIT") == "1" }

// selectFiles returns the files that a command's paths and its --staged flag stand for.
func selectFiles(ctx context.Context, workspace *lint.Workspace, options lint.Options) (lint.Selection, error) {
	if !options.Staged {
		return workspace.Select(ctx, options.Paths)
	}
	// For a range of commits pre-commit names the changed files, but not the deleted ones.
	return workspace.SelectStaged(ctx, options.Paths, hookRange())
}

func (c *checkCommand) write(out io.Writer, checked *result.Check) error {
	switch c.format.value {
	case "json":
		return report.CheckJSON(out, checked)
	case "sarif":
		return report.SARIF(out, checked.Findings, version())
	case "github":
		return github.Check(out, checked)
	}
	return report.CheckText(out, checked)
}
