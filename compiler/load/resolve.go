package load

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// maxLinks is how many symbolic links one name may pass, as on Linux.
const maxLinks = 40

// Confined returns the Source over a repository's tree: no name and no link leads out of it, or
// into git's own folder. root is where the tree is checked out, free of links, so that an absolute
// link that stays inside can be followed.
func Confined(tree Tree, root string) Source {
	return &resolver{Tree: tree, root: root, confined: true}
}

// A resolver makes a Source of a Tree. All Sources share it, so they agree on what a name means.
type resolver struct {
	Tree
	root     string
	confined bool
	folders  sync.Map // name → destination
}

// A destination is where a name leads.
type destination struct {
	name  string // canonical; after ErrMissing, the name that the entry would have
	mode  fs.FileMode
	links []string // those passed on the way; shared, so never appended to in place
	err   error
}

func (r *resolver) Resolve(name string) (string, error) {
	to := r.find(path.Clean(name))
	switch {
	case to.err != nil:
		return "", to.err
	case to.mode.IsDir():
		return to.name, ErrFolder
	case !to.mode.IsRegular():
		return "", ErrIrregular
	}
	return to.name, nil
}

func (r *resolver) Trail(name string) []string {
	to := r.find(path.Clean(name))
	return append(slices.Clip(to.links), path.Clean(to.name))
}

func (r *resolver) find(name string) destination {
	if name == "." {
		return destination{name: ".", mode: fs.ModeDir}
	}
	if path.IsAbs(name) || len(name) > maxNameLength {
		return destination{name: ".", err: ErrMissing}
	}
	folder, base := split(name)
	if from, known := r.folders.Load(folder); known {
		return r.step(from.(destination), base)
	}
	from := r.find(folder)
	if from.err == nil { // there is no limit to names that lead nowhere, so they are not cached
		r.folders.Store(folder, from)
	}
	return r.step(from, base)
}

// split returns the folder and the last part of a clean name.
func split(name string) (folder, base string) {
	if slash := strings.LastIndexByte(name, '/'); slash >= 0 {
		return name[:slash], name[slash+1:]
	}
	return ".", name
}

// maxNameLength is the longest path that Linux takes. It bounds the work on one name.
const maxNameLength = 4096

// step goes from a folder to one of its entries, and on to its target if that is a link.
func (r *resolver) step(from destination, base string) destination {
	if from.err != nil {
		from.name += "/" + base
		return from
	}
	to := destination{name: path.Join(from.name, base), links: from.links}
	above := to.name == ".." || strings.HasPrefix(to.name, "../")
	switch {
	case !from.mode.IsDir():
		to.err = ErrMissing
		return to
	case r.confined && (above || isGitFolder(base)):
		to.err = ErrOutside
		return to
	case above: // the way may lead back in, and a file has only one canonical name
		to.name, _ = r.relative(filepath.Join(r.root, to.name))
	}
	if to.name == "." {
		to.mode = fs.ModeDir
		return to
	}
	if to.mode, to.err = r.Type(to.name); to.err != nil || to.mode&fs.ModeSymlink == 0 {
		return to
	}
	return r.follow(from.name, to)
}

// follow goes from a link in a folder to its target.
func (r *resolver) follow(folder string, link destination) destination {
	if len(link.links) >= maxLinks {
		link.err = ErrLinkLoop
		return link
	}
	target, err := r.ReadLink(link.name)
	if err != nil {
		link.err = err
		return link
	}
	to := destination{name: folder, mode: fs.ModeDir, links: append(slices.Clip(link.links), link.name)}
	if filepath.IsAbs(target) || path.IsAbs(target) {
		// The root may be reached by another name, as /tmp is on macOS.
		if parent, err := filepath.EvalSymlinks(filepath.Dir(target)); err == nil {
			target = filepath.Join(parent, filepath.Base(target))
		}
		to.name = "."
		target, to.err = r.relative(target)
	}
	if len(target) > maxNameLength {
		to.err = ErrMissing
		return to
	}
	for base := range strings.SplitSeq(filepath.ToSlash(target), "/") {
		to = r.step(to, base)
	}
	return to
}

func (r *resolver) relative(absolute string) (string, error) {
	name, err := filepath.Rel(r.root, absolute)
	if err != nil {
		return "", ErrOutside
	}
	return filepath.ToSlash(name), nil
}

// isGitFolder reports whether a name means .git on some file system. Credentials are kept there.
func isGitFolder(base string) bool {
	return strings.EqualFold(strings.TrimRight(base, ". "), ".git") || strings.EqualFold(base, "git~1")
}
