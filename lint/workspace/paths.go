package workspace

// This file converts between paths, as users give and read them, and names, which start at the root.

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/git"
)

func absolute(dir, arg string) string {
	if filepath.IsAbs(arg) {
		return filepath.Clean(arg)
	}
	return filepath.Join(dir, arg)
}

// nearestFolder splits an absolute name into the deepest folder on it that exists, free of links,
// and the rest.
func nearestFolder(name string) (folder, rest string) {
	for ; name != filepath.Dir(name); name = filepath.Dir(name) {
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			if folder, err := filepath.EvalSymlinks(name); err == nil {
				return folder, rest
			}
		}
		rest = filepath.Join(filepath.Base(name), rest)
	}
	return name, rest
}

// realName returns an absolute name with no link in the folders on it that exist.
func realName(name string) string {
	folder, rest := nearestFolder(name)
	return filepath.Join(folder, rest)
}

// Path returns the path of a file from the current folder, given its name. No name gives no path.
func (w *Workspace) Path(name string) string {
	if w.dir == w.Root || name == "" {
		return name
	}
	absolute := filepath.Join(w.Root, name)
	relative, _ := filepath.Rel(w.dir, absolute) // it fails between two drives
	return filepath.ToSlash(cmp.Or(relative, absolute))
}

// RealPath returns the absolute form of a path as a user gives it, free of links as far as it exists.
func (w *Workspace) RealPath(arg string) string { return realName(absolute(w.dir, arg)) }

// Name returns the name, relative to the root, of a path as a user gives it. It follows no links
// inside the workspace.
func (w *Workspace) Name(arg string) (string, error) {
	name := absolute(w.dir, arg)
	if !git.Holds(w.Root, name) { // it may reach the root by another name
		name = realName(name)
	}
	name, err := filepath.Rel(w.Root, name)
	if err != nil || w.Repo != nil && !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s: %w at %s", arg, load.ErrOutside, w.Root)
	}
	return filepath.ToSlash(name), nil
}
