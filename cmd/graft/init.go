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
	"github.com/graft-lang/graft-action/report"
)

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [folder]",
		Short: "Write a starter pipeline, the workflow and the pre-commit entry",
		Long: `Write pipeline.gft into a folder, by default the current one, and the GitHub workflow and
the pre-commit configuration at the repository's root. No file that exists is changed.`,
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
	folder, err := filepath.Abs(arg)
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		return err
	}
	top, branch, repo := folder, "main", git.Find(folder)
	if repo != nil {
		top, branch = repo.Root, cmp.Or(defaultBranch(ctx, repo), branch)
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()

	files, err := starter.Write(root, relativeTo(top, folder), branch, release)
	var text strings.Builder
	for i := range files {
		parent, base := filepath.Split(filepath.Join(top, files[i].Name))
		files[i].Name = report.LogLine(path.Join(relativeTo(".", parent), base))
		text.WriteString(describeStarter(&files[i]))
	}
	if err == nil {
		text.WriteString(nextSteps(files[0], repo != nil))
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
	return fmt.Sprintf("Kept %s, which does not use Graft yet. Add this to it:\n\n%s\n", file.Name, file.Text)
}

func nextSteps(pipeline starter.File, inRepository bool) string {
	steps := []string{
		"graft check    to see the pipeline's tokens and cost",
		"graft test     to try each branch without a model",
	}
	if pipeline.Outcome == starter.Written {
		steps = append(steps, `graft run pipeline.gft --input '{"text": "I was charged twice"}' --dry-run`)
	}
	if !inRepository {
		steps = append(steps, "git init -b main")
	}
	steps = append(steps, "pre-commit install")
	where := ""
	if folder := path.Dir(pipeline.Name); folder != "." {
		where = ", in " + folder
	}
	return "\nNext" + where + ":\n  " + strings.Join(steps, "\n  ") + "\nThen commit and push. Each pull request will be told what it does to the budget.\n"
}
