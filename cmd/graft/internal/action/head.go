package action

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/graft-lang/graft-action/lint/workspace"
)

// openHead returns the files to judge, and the paths in them.
func (j *job) openHead(ctx context.Context) (*workspace.Workspace, []string, error) {
	options := workspace.Options{Dir: j.checkout.dir, Config: j.config}
	if j.head != "" {
		options.Repo = j.history.Repo(ctx, j.checkout.root)
		j.history.Sources(ctx, j.head, cmp.Or(j.base.Commit, j.head))
	}
	if j.fromGit {
		options.Revision = j.head
		if j.checkout.repo == nil {
			j.findArchiveRoot(ctx, j.head)
			options.Repo = j.history.Repo(ctx, j.checkout.root)
		}
	}
	if pull := j.event.Pull; j.fromGit && pull != nil && pull.FromFork() {
		options.Repo = options.Repo.WithoutFilters()
	}
	// The head may have a folder that the disk lacks, in a sparse checkout or one of the base branch.
	from := func(path string) string {
		if filepath.IsAbs(path) {
			return j.checkout.absolute(path)
		}
		return path
	}
	if !isFolder(options.Dir) {
		options.Dir, from = j.checkout.root, j.checkout.absolute
		if options.Config != "" {
			options.Config = from(options.Config)
		}
	}
	head, err := workspace.Open(ctx, options)
	if err != nil {
		return nil, nil, err
	}
	paths := splitPaths(j.paths, func(path string) bool {
		_, err := head.Select(ctx, []string{from(path)})
		return err == nil
	})
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for i, path := range paths {
		paths[i] = from(path)
	}
	return head, paths, nil
}

// findArchiveRoot finds where an archive was unpacked: if the working directory is src/agents
// and the commit has agents but no src/agents, the repository's root is src.
func (j *job) findArchiveRoot(ctx context.Context, commit string) {
	c, start := j.checkout, j.checkout.root
	for c.root != c.dir {
		if j.history.HasPath(ctx, commit, c.folder()) {
			return
		}
		next, _, _ := strings.Cut(c.folder(), "/")
		if c.root = filepath.Join(c.root, next); !isFolder(c.root) {
			c.root = start
			return
		}
	}
}
