package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/lint/compare"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

type diffCommand struct {
	options      workspace.Options
	comparison   compare.Options
	base         string
	format       *choice
	noFail, hook bool
}

func newDiffCommand() *cobra.Command {
	var c diffCommand
	cmd := &cobra.Command{
		Use:   "diff [base]",
		Short: "Show what a change does to each graph's budget and why, and judge it",
		Long: `Show what a change does to each graph's budget and why, and judge it.

The work tree, untracked files included, is compared with its merge base with
base: a branch, a tag or a commit, by default the default branch. The exit status
is 1 if the change takes a graph over its budget, a threshold or a limit, or
brings an error.`,
		Example: `  graft diff
  graft diff HEAD
  graft diff origin/main --max-increase 10% --format markdown`,
		Args:              optionalArg,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				c.base = args[0]
			}
			return c.excuse(cmd, c.run(cmd.Context(), cmd.OutOrStdout()))
		},
	}
	c.format = addFormatFlag(cmd, "text", "json", "markdown")
	flags := cmd.Flags()
	flags.Var(&c.comparison.Thresholds.MaxIncrease, "max-increase", "fail if a pipeline's best or worst case grows by more: 10%, 5k or 5000")
	flags.Var(&c.comparison.Thresholds.MaxCostIncrease, "max-cost-increase", "fail if a pipeline's cost grows by more: 25%, or dollars such as 0.50")
	flags.Var(&c.comparison.Thresholds.MaxMonthlyIncrease, "max-monthly-increase", "fail if the dollars a month grow by more: 10%, or dollars such as 100")
	addFailOnFlag(cmd, &c.comparison.FailOn, "the least new finding that fails: error (the default) or warning; never is --no-fail")
	flags.BoolVar(&c.noFail, "no-fail", false, "show the verdict, but exit with 0 if it is a failure")
	flags.BoolVar(&c.comparison.DryRun, "dry-run", false, "also dry-run the graphs, as the Action does, and fail on new failures")
	flags.BoolVar(&c.options.Staged, "staged", false, "compare the git index, by default with HEAD")
	flags.BoolVar(&c.hook, "hook", false, "run as a pre-commit hook: show the commit's change, and exit with 0 whatever happens")
	addConfigFlag(cmd, &c.options.Config)
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return c.excuse(cmd, explainFlag(cmd, err)) })
	return cmd
}

// excuse keeps trouble from blocking a commit.
func (c *diffCommand) excuse(cmd *cobra.Command, err error) error {
	switch {
	case err == nil || !c.hook:
		return err
	case errors.Is(err, compare.ErrNoChange):
		fmt.Fprintf(cmd.OutOrStdout(), "Graft: nothing to compare: %v.\n", err)
	default:
		printError(cmd.ErrOrStderr(), fmt.Errorf("the budgets were not compared: %w", err))
	}
	return nil
}

func (c *diffCommand) run(ctx context.Context, out io.Writer) error {
	if c.hook {
		c.noFail, c.comparison.OnlyIfChanged, c.options.Staged = true, true, true
		if commits := hookRange(); commits.From != "" && commits.To != "" {
			c.base, c.options.Revision = commits.From, commits.To
		}
	}
	head, err := workspace.Open(ctx, c.options)
	if err != nil {
		return err
	}
	defer head.Close()
	go head.Listing() //nolint:errcheck // it lists the files while git finds the base, and keeps any error
	if c.options.Staged && c.base == "" {
		c.comparison.Base, err = head.Parents(ctx)
	} else {
		c.comparison.Base, err = head.ForkFrom(ctx, c.base)
	}
	if err != nil && (strings.Contains(c.base, "..") || strings.HasSuffix(c.base, ".gft")) {
		return fmt.Errorf("%w; `graft diff` takes no range or file, only a base such as `main` to compare the work tree with", err)
	} else if err != nil {
		return err
	}
	c.comparison.Head, c.comparison.Paths = head, []string{head.Root}
	d, err := compare.Run(ctx, c.comparison)
	if err != nil {
		return err
	}
	d.ReportOnly = d.ReportOnly || c.noFail
	return outcome(c.write(out, d, head.Path), d.Blocks())
}

func (c *diffCommand) write(out io.Writer, d *result.Diff, paths result.PathFunc) error {
	switch c.format.value {
	case "json":
		return report.DiffJSON(out, d)
	case "markdown":
		_, err := io.WriteString(out, report.Markdown(d, report.MarkdownOptions{Limit: report.CommentLimit}))
		return err
	}
	if c.hook {
		return report.DiffBrief(out, paths.Diff(d))
	}
	return report.DiffText(out, paths.Diff(d))
}
