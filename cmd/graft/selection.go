package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/compare"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

// A target is the files that a command was given.
type target struct {
	*lint.Analyzer
	selection workspace.Selection
	commit    *workspace.Commit // with --staged
}

// runOnSelection gives a command the flags that say which files it reads, and makes it run a job on them.
func runOnSelection(cmd *cobra.Command, options *workspace.Options, job func(*cobra.Command, *target) error) {
	cmd.Flags().BoolVar(&options.Staged, "staged", false, cmd.Name()+" the git index: the paths, the staged changes and all that imports them")
	addConfigFlag(cmd, &options.Config)
	cmd.ValidArgsFunction = completeSources
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		options.Paths, options.Unstaged = paths, underPreCommit()
		w, err := workspace.Open(cmd.Context(), *options)
		if err != nil {
			return err
		}
		defer w.Close()
		t := &target{Analyzer: lint.NewAnalyzer(w)}
		if options.Staged {
			// pre-commit names the changed files that its own settings do not exclude, but no deleted ones.
			// A hook that is passed no names at all has no `--` either.
			allNamed := underPreCommit() && (len(paths) > 0 || cmd.ArgsLenAtDash() >= 0)
			t.selection, t.commit, err = w.SelectStaged(cmd.Context(), paths, hookRange(), allNamed)
		} else {
			t.selection, err = w.Select(cmd.Context(), paths)
		}
		if err != nil {
			return err
		}
		t.narrowUsage(paths)
		warnOfUnusedConfiguration(cmd, w, t.selection)
		return job(cmd, t)
	}
}

// narrowUsage lets a command on named files, or on a commit that leaves the usage file alone, read only their entries.
func (t *target) narrowUsage(paths []string) {
	if t.commit == nil {
		if len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return !workspace.IsSource(path) }) {
			t.Usage = t.UsageOf(t.selection.Files)
		}
		return
	}
	changed := t.commit.Changed // with deleted files, whose entries get a warning
	if len(changed) > 0 && !t.ChangedBy(changed, config.UsageFileName) {
		t.Usage = t.UsageOf(slices.Concat(t.selection.Files, changed))
	}
}

func warnOfUnusedConfiguration(cmd *cobra.Command, w *workspace.Workspace, selection workspace.Selection) {
	printWarnings(cmd, w.UnusedConfiguration(selection.Files))
}

func printWarnings(cmd *cobra.Command, lines []string) {
	for _, line := range lines {
		cmd.PrintErrln("graft: warning:", report.LogLine(line))
	}
}

// withoutOld drops the findings that a hook does not hold against a commit, and says so.
func (t *target) withoutOld(cmd *cobra.Command, findings []result.Finding, hook compare.Hook) ([]result.Finding, error) {
	if hook.Commit = t.commit; t.commit == nil {
		return findings, nil
	}
	kept, err := hook.WithoutOld(cmd.Context(), t.Analyzer, findings)
	if old := len(findings) - len(kept); old > 0 && err == nil {
		cmd.PrintErrf("graft: not counted: %s in files that the commit leaves alone; `graft %s` shows all.\n", diag.Plural(old, "old finding"), cmd.Name())
	}
	return kept, err
}

// underPreCommit reports whether a hook should read the disk. For a commit, pre-commit makes that
// the same as the index; for --all-files it leaves the user's edits there, and means those.
func underPreCommit() bool { return os.Getenv("PRE_COMMIT") == "1" }

// hookRange returns the commits that pre-commit was told to run on, if any.
func hookRange() workspace.Range {
	return workspace.Range{From: os.Getenv("PRE_COMMIT_FROM_REF"), To: os.Getenv("PRE_COMMIT_TO_REF")}
}
