package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/cmd/graft/internal/starter"
	"github.com/graft-lang/graft-action/lint/git"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [folder]",
		Short: "Write a starter pipeline, the workflow and the pre-commit entry",
		Long: `Write the GitHub workflow and the pre-commit configuration at the repository's root. If the
folder, by default the current one, holds no .gft file yet, also write pipeline.gft into it.
No file that exists is changed.`,
		Example: `  graft init
  graft init agents`,
		Args: optionalArg,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return initialize(cmd.Context(), cmd.OutOrStdout(), cmp.Or(strings.Join(args, ""), "."))
		},
	}
}

func initialize(ctx context.Context, out io.Writer, arg string) error {
	if err := os.MkdirAll(arg, 0o777); err != nil {
		return err
	}
	w, err := workspace.Open(ctx, workspace.Options{Dir: arg})
	if err != nil {
		return err
	}
	defer w.Close()
	existing, err := w.Select(ctx, nil)
	if err != nil {
		return err
	}
	branch := "main"
	if w.Repo != nil {
		branch = cmp.Or(defaultBranch(ctx, w.Repo), branch)
	}
	root, err := os.OpenRoot(w.Root)
	if err != nil {
		return err
	}
	defer root.Close()

	var files []starter.File
	if len(existing.Files) == 0 {
		pipeline, err := starter.Pipeline(root, relativeTo(w.Root, arg))
		if err != nil {
			return err
		}
		files = append(files, pipeline)
	}
	hasStarter := len(files) > 0 && files[0].Outcome == starter.Written
	checks, err := starter.Checks(root, branch, release)
	files = append(files, checks...)
	var text strings.Builder
	for i := range files {
		parent, base := filepath.Split(filepath.Join(w.Root, files[i].Name))
		files[i].Name = report.LogLine(path.Join(relativeTo(".", parent), base))
		text.WriteString(describeStarter(&files[i]))
	}
	if err == nil {
		text.WriteString(nextSteps(report.LogLine(relativeTo(".", arg)), hasStarter, w.Repo != nil))
	}
	_, writeErr := io.WriteString(out, text.String())
	return errors.Join(err, writeErr)
}

// defaultBranch returns the default branch's name without its remote, or else the current branch,
// which may have no commit yet. It is empty if git cannot tell.
func defaultBranch(ctx context.Context, repo *git.Repo) string {
	branch, _ := repo.DefaultBranch(ctx)
	if branch == "" {
		current, _ := repo.Run(ctx, "branch", "--show-current")
		return strings.TrimSpace(current)
	}
	remotes, _ := repo.Run(ctx, "remote")
	for _, remote := range strings.Fields(remotes) {
		if name, found := strings.CutPrefix(branch, remote+"/"); found {
			return name
		}
	}
	return branch
}

func describeStarter(file *starter.File) string {
	switch file.Outcome {
	case starter.Written:
		return "Wrote " + file.Name + "\n"
	case starter.Present:
		return "Kept " + file.Name + "\n"
	}
	return fmt.Sprintf("Kept %s, which does not use Graft yet. %s\n", file.Name, file.Advice)
}

func nextSteps(folder string, hasStarter, inRepository bool) string {
	steps := []string{
		"graft check    to see each pipeline's tokens and cost",
		"graft test     to try each branch without a model",
	}
	if hasStarter {
		steps = append(steps, `graft run pipeline.gft --input '{"text": "I was charged twice"}' --dry-run`)
	}
	if !inRepository {
		steps = append(steps, "git init -b main")
	}
	steps = append(steps, "pre-commit install")
	where := ""
	if folder != "." {
		where = ", in " + folder
	}
	return "\nNext" + where + ":\n  " + strings.Join(steps, "\n  ") + "\nThen commit and push. Each pull request will be told what it does to the budget.\n"
}
