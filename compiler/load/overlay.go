package load

import (
	"errors"
	"io/fs"
	"slices"
)

// Overlay returns source with some files replaced or added, given by canonical name. The folders
// that an added file needs are added with it.
func Overlay(source Source, files map[string]string) Source { return source.overlay(files) }

func (r *resolver) overlay(files map[string]string) Source {
	tree := &overlayTree{Tree: r.Tree, files: files}
	for name := range files {
		tree.added.Add(name, 0)
	}
	return &resolver{Tree: tree, root: r.root, confined: r.confined}
}

type overlayTree struct {
	Tree
	files map[string]string
	added Listing
}

func (o *overlayTree) Type(name string) (fs.FileMode, error) {
	mode, err := o.Tree.Type(name)
	if errors.Is(err, ErrMissing) {
		return o.added.Type(name)
	}
	return mode, err
}

func (o *overlayTree) Read(name string) ([]byte, error) {
	text, replaced := o.files[name]
	switch {
	case !replaced:
		return o.Tree.Read(name)
	case len(text) > MaxFileSize:
		return nil, ErrTooLarge
	}
	return []byte(text), nil
}

func (o *overlayTree) List(folder string) []string {
	names := slices.Concat(o.Tree.List(folder), o.added.List(folder))
	slices.Sort(names)
	return slices.Compact(names)
}
