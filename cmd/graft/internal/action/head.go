package action

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/graft-lang/graft-action/lint/workspace"
)

// openHead returns the files to judge, and the paths in them.
func (j *job) openHead(ctx context.Context, c change) (*workspace.Workspace, []string, error) {
	options := workspace.Options{Dir: j.checkout.dir, Config: j.config}
	if c.head != "" {
		options.Repo = j.history.view()
		j.history.fill(ctx, c.head, cmp.Or(c.base.Commit, c.head))
	}
	if !c.onDisk {
		options.Revision = c.head
		if j.checkout.repo == nil {
			j.findArchiveRoot(ctx, c.head)
			options.Repo = j.history.view()
		}
	}
	// The head may have a folder that the disk lacks, in a sparse checkout or one of the base branch.
	from := func(path string) string { return path }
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

// findArchiveRoot finds where an archive was unpacked: the first folder on the way to the working
// directory from which the commit has the rest of the way.
func (j *job) findArchiveRoot(ctx context.Context, commit string) {
	c, start := j.checkout, j.checkout.root
	for c.root != c.dir {
		if _, err := j.history.scratch.Run(ctx, "cat-file", "-e", commit+":"+c.folder()); err == nil {
			return
		}
		next, _, _ := strings.Cut(c.folder(), "/")
		if c.root = filepath.Join(c.root, next); !isFolder(c.root) {
			c.root = start
			return
		}
	}
}
