package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/lint/workspace"
)

// A selectionJob is the work of a command on the files that it was given.
type selectionJob func(*cobra.Command, *workspace.Workspace, workspace.Selection) error

// runOnSelection gives a command the flags that say which files it reads, and makes it run a job on them.
func runOnSelection(cmd *cobra.Command, options *workspace.Options, job selectionJob) {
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
		selection, err := selectFiles(cmd.Context(), w, *options)
		if err != nil {
			return err
		}
		return job(cmd, w, selection)
	}
}

// underPreCommit reports whether a hook should read the disk. For a commit, pre-commit makes that
// the same as the index; for --all-files it leaves the user's edits there, and means those.
func underPreCommit() bool { return os.Getenv("PRE_COMMIT") == "1" }

// selectFiles returns the files that a command's paths and its --staged flag stand for.
func selectFiles(ctx context.Context, w *workspace.Workspace, options workspace.Options) (workspace.Selection, error) {
	if !options.Staged {
		return w.Select(ctx, options.Paths)
	}
	// For a range of commits pre-commit names the changed files, but not the deleted ones.
	return w.SelectStaged(ctx, options.Paths, hookRange())
}

// hookRange returns the commits that pre-commit was told to run on, if any.
func hookRange() workspace.Range {
	return workspace.Range{From: os.Getenv("PRE_COMMIT_FROM_REF"), To: os.Getenv("PRE_COMMIT_TO_REF")}
}
