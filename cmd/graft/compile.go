package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/git"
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
	remove  bool
}

func newCompileCommand() *cobra.Command {
	var c compileCommand
	cmd := &cobra.Command{
		Use:   "compile [FILE]",
		Short: "Write the Claude Code harness of a pipeline, or bring all of them up to date",
		Long: `Write the Claude Code harness of a file's first graph: an agent for each node,
a plan and hooks. Files that this source did not generate are never replaced.

With no file, every harness in the repository is compiled again from the source
that it records, or with --check is compared with it.`,
		Example: `  graft compile review.gft
  graft compile pipelines/review.gft --out-dir services/api
  graft compile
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
	cmd.Flags().BoolVar(&c.remove, "remove", false, "delete the harness of FILE, which need not exist any more")
	cmd.Flags().BoolVar(&c.options.Staged, "staged", false, "with --check and no file: check the git index")
	return cmd
}

func (c *compileCommand) run(cmd *cobra.Command) error {
	all := len(c.options.Paths) == 0
	switch {
	case c.remove && (all || c.check || c.command != ""):
		return errors.New("--remove takes a file, and no other flag but --out-dir")
	case c.options.Staged && !c.check:
		return errors.New("--staged needs --check")
	case all && (cmd.Flags().Changed("out-dir") || c.command != ""):
		return errors.New("--out-dir and --command need a file: without one, each harness keeps its own")
	case !all && c.options.Staged:
		return errors.New("--staged takes no file")
	case strings.ContainsFunc(c.command, unicode.IsControl):
		return errors.New("--command holds a control character")
	}
	if c.remove {
		return c.removeHarness(cmd, c.options.Paths[0])
	}
	c.options.Unstaged = underPreCommit()
	w, err := workspace.Open(cmd.Context(), c.options)
	if err != nil {
		return err
	}
	defer w.Close()
	if all && c.check {
		return c.checkHarnesses(cmd, w)
	} else if all {
		return c.refreshHarnesses(cmd, w)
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
	runDir := filepath.Dir(c.options.Paths[0])
	if len(entry.Program.Memories) == 0 || w.RealPath(runDir) == w.RealPath(c.outDir) {
		runDir = ""
	}
	return report.CompiledFiles(cmd.OutOrStdout(), c.outDir, entry.Graph.Name, compiled.Changes, runDir)
}

func (c *compileCommand) removeHarness(cmd *cobra.Command, file string) error {
	removal, err := harness.Removal(git.RealPath(c.outDir), relativeTo(c.outDir, file))
	if err != nil {
		return err
	} else if removal == nil {
		return fmt.Errorf("%s holds no harness of %s; --out-dir names another project folder", filepath.Join(c.outDir, ".claude"), file)
	} else if err := removal.Install(cmd.Context()); err != nil {
		return err
	}
	return report.ChangedFiles(cmd.OutOrStdout(), c.outDir, harness.Stale(removal.Changes))
}

// refreshHarnesses compiles every harness again, and then reports those that are still stale.
func (c *compileCommand) refreshHarnesses(cmd *cobra.Command, w *workspace.Workspace) error {
	changes, err := stale.Refresh(cmd.Context(), lint.NewAnalyzer(w), w.Config.Includes)
	if err := errors.Join(err, report.ChangedFiles(cmd.OutOrStdout(), w.Path("."), changes)); err != nil {
		return err
	}
	refreshed, err := workspace.Open(cmd.Context(), workspace.Options{}) // w lists the files as they were
	if err != nil {
		return err
	}
	defer refreshed.Close()
	return c.checkHarnesses(cmd, refreshed)
}

func (c *compileCommand) checkHarnesses(cmd *cobra.Command, w *workspace.Workspace) error {
	harnesses, err := stale.Harnesses(cmd.Context(), lint.NewAnalyzer(w), w.Config.Includes)
	if err != nil {
		return err
	} else if harnesses.Checked == 0 && !c.check {
		return errors.New("name a file to compile: there is no harness to bring up to date, unless git ignores it")
	}
	harnesses.Findings = result.PathFunc(w.Path).Findings(harnesses.Findings)
	return outcome(report.HarnessesText(cmd.OutOrStdout(), harnesses), anyFails(w.Config.FailOn, harnesses.Findings))
}
