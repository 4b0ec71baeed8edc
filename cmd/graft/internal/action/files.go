package action

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/lint/git"
)

// writeFile writes a report, with any folders that it needs. What it makes gets the workspace's
// owner, or the next checkout on this runner could not remove it. A pull request can commit a
// link under any name in the workspace, so none is followed there.
func (c *checkout) writeFile(path string, data []byte) error {
	name, top := c.absolute(path), c.workspace
	if !git.Holds(top, name) {
		if c.lostWithContainer(name) {
			return fmt.Errorf("%s would be lost with the Action's container; name a file in the workspace or in `runner.temp`", path)
		}
		top = filepath.Dir(name)
		for !isFolder(top) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	owner, err := os.Stat(c.workspace)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	name, _ = filepath.Rel(top, name)
	var way string
	for part := range strings.SplitSeq(name, string(filepath.Separator)) {
		way = filepath.Join(way, part)
		info, err := root.Lstat(way)
		isNew := errors.Is(err, fs.ErrNotExist)
		switch {
		case err != nil && !isNew:
		case !isNew && info.Mode()&fs.ModeSymlink != 0:
			err = fmt.Errorf("%s is a symbolic link, which a report is not written through", way)
		case way == name:
			err = root.WriteFile(way, data, 0o644)
		case isNew:
			err = root.Mkdir(way, 0o755)
		}
		if err == nil && isNew {
			err = copyOwner(root, way, owner)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lostWithContainer reports whether the job runs in a container, and a file is in none of the folders
// that the runner shares with it.
func (c *checkout) lostWithContainer(name string) bool {
	mounts, inContainer := strings.CutSuffix(c.workspace, "/github/workspace")
	return inContainer && !slices.ContainsFunc([]string{"workspace", "runner_temp", "home", "workflow"}, func(folder string) bool {
		return git.Holds(mounts+"/github/"+folder, name)
	})
}
