package action

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/lint/git"
)

// A checkout is where the job's files are. All its names are absolute.
type checkout struct {
	workspace string    // free of links
	aliases   []string  // the runner's names for the workspace
	dir       string    // where the paths in inputs start; it need not exist on disk
	root      string    // of the repository
	repo      *git.Repo // nil if the files came as an archive
}

// maxCheckoutDepth is how many folders below the workspace a repository is looked for.
const maxCheckoutDepth = 3

// findCheckout finds the repository that the input `working-directory` lies in. If that is none, the
// workflow may have checked out into a folder of the workspace.
func findCheckout(runner github.Runner, input string) (*checkout, error) {
	named := runner.Env("GITHUB_WORKSPACE")
	workspace, err := filepath.Abs(named)
	if err == nil {
		workspace, err = filepath.EvalSymlinks(workspace)
	}
	if err != nil {
		return nil, fmt.Errorf("the workspace: %w", err)
	}
	c := &checkout{workspace: workspace, aliases: []string{named}, dir: workspace, root: workspace}
	// In a container, the runner rewrites the host's name for the workspace only at the start of an input.
	if parent := runner.Env("RUNNER_WORKSPACE"); parent != "" {
		c.aliases = append(c.aliases, filepath.Join(parent, filepath.Base(parent)))
	}
	c.dir = c.absolute(input)
	if !git.Holds(workspace, c.dir) && filepath.IsAbs(input) {
		c.root = c.dir
	} else if resolved, err := filepath.EvalSymlinks(c.dir); !git.Holds(workspace, c.dir) || err == nil && !git.Holds(workspace, resolved) {
		return nil, fmt.Errorf("the input `working-directory`: %s is outside the workspace", input)
	}
	// A repository around the workspace is not the job's.
	if repo := git.Find(git.RealPath(c.dir)); repo != nil && (named == "" || git.Holds(c.root, repo.Root) || c.root != workspace) {
		return c.withRepo(repo.Root), nil
	}
	below, exists := c.dir, isFolder(c.dir)
	if !exists {
		below = workspace
	}
	switch roots := repositoriesBelow(below); {
	case len(roots) > 1:
		return nil, fmt.Errorf("the workspace holds several repositories (%s); name one in the input `working-directory`", strings.Join(roots, ", "))
	case len(roots) == 1 && !exists:
		c.dir = filepath.Join(roots[0], input)
		return c.withRepo(roots[0]), nil
	case len(roots) == 1:
		c.dir = roots[0]
		return c.withRepo(roots[0]), nil
	}
	return c, nil
}

// withRepo sets the repository. A container's user is not the workspace's owner, which git would refuse.
// The setting lasts only for our own commands, and covers submodules too.
func (c *checkout) withRepo(root string) *checkout {
	c.root, c.repo = root, git.At(root).WithConfig("safe.directory", "*")
	return c
}

// absolute returns the name of a path in an input.
func (c *checkout) absolute(path string) string {
	if !filepath.IsAbs(path) {
		return filepath.Join(c.dir, path)
	}
	for _, alias := range c.aliases {
		if rest, err := filepath.Rel(alias, path); err == nil && filepath.IsLocal(rest) {
			return filepath.Join(c.workspace, rest)
		}
	}
	return filepath.Clean(path)
}

// folder returns the working directory's name in the repository.
func (c *checkout) folder() string {
	name, _ := filepath.Rel(c.root, c.dir)
	return filepath.ToSlash(name)
}

// repositoriesBelow returns the repositories that are nearest below a folder.
func repositoriesBelow(dir string) (roots []string) {
	level := []string{dir}
	for depth := 0; depth < maxCheckoutDepth && len(roots) == 0; depth++ {
		var next []string
		for _, parent := range level {
			entries, _ := os.ReadDir(parent)
			for _, entry := range entries {
				if !entry.IsDir() {
					continue
				}
				folder := filepath.Join(parent, entry.Name())
				next = append(next, folder)
				if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
					roots = append(roots, folder)
				}
			}
		}
		level = next
	}
	return roots
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
