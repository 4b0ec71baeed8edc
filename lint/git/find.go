// Package git reads a repository through the git program: which files it has, what changed, and
// the work tree, the index or a revision as a load.Source. It writes to none of them, nor to a ref.
package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Repo is a work tree, with the settings that git is run with. It is safe for concurrent use.
type Repo struct {
	Root   string // absolute and free of links
	gitDir string
	env    []string

	noFilters bool
	settings  func() (readSettings, error) // nil unless they are cached
}

// Find returns the repository that holds a folder, or nil. It starts no git. dir must be absolute
// and free of links.
func Find(dir string) *Repo {
	cwd := RealPath(".")
	gitDir := os.Getenv("GIT_DIR")
	root := findRoot(dir)
	if tree := os.Getenv("GIT_WORK_TREE"); gitDir != "" && tree != "" && Holds(RealPath(tree), dir) {
		root = RealPath(tree)
	} else if root == "" {
		return nil
	} else if root != findRoot(cwd) {
		return At(root)
	}
	// A hook is told which repository and index the commit is being made in.
	repo := &Repo{Root: root, gitDir: gitDirOf(root), env: os.Environ()}
	if gitDir != "" {
		repo.gitDir = RealPath(gitDir)
		return repo.With("GIT_DIR="+repo.gitDir, "GIT_WORK_TREE="+root)
	}
	return repo
}

// At returns the repository at root, whichever one the environment names.
func At(root string) *Repo { return (&Repo{env: os.Environ()}).nested(root) }

// nested returns another repository, with those of r's settings that are not about r itself.
func (r *Repo) nested(root string) *Repo {
	env := slices.DeleteFunc(slices.Clone(r.env), func(setting string) bool {
		switch name, _, _ := strings.Cut(setting, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY",
			"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_NAMESPACE":
			return true
		}
		return false
	})
	return &Repo{Root: root, gitDir: gitDirOf(root), env: env, noFilters: r.noFilters}
}

// Holds reports whether name is dir or lies below it. Both must be absolute.
func Holds(dir, name string) bool {
	relative, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(relative)
}

func findRoot(dir string) string {
	var ceilings []string
	for _, ceiling := range filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES")) {
		if filepath.IsAbs(ceiling) {
			ceilings = append(ceilings, RealPath(ceiling))
		}
	}
	for gitDirOf(dir) == "" {
		parent := filepath.Dir(dir)
		if parent == dir || slices.Contains(ceilings, parent) {
			return ""
		}
		dir = parent
	}
	return dir
}

// gitDirOf returns the folder where git keeps the state of the work tree at root, or "".
func gitDirOf(root string) string {
	dir := filepath.Join(root, ".git")
	info, err := os.Stat(dir)
	if err != nil {
		return ""
	}
	if info.Mode().IsRegular() { // in a linked work tree or a submodule
		text, _ := os.ReadFile(dir)
		dir = strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:"))
		if filepath.IsAbs(dir) {
			return dir
		}
		return filepath.Join(root, dir)
	}
	if _, err := os.Lstat(filepath.Join(dir, "HEAD")); os.IsNotExist(err) || !info.IsDir() {
		return ""
	}
	return dir
}

// RealPath makes a name absolute, and resolves the links in as much of it as exists.
func RealPath(name string) string {
	name, _ = filepath.Abs(name)
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(RealPath(parent), filepath.Base(name))
	}
	return name
}
