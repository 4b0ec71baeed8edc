package gfttest

import (
	"github.com/graft-lang/graft-action/compiler/arena"
	"github.com/graft-lang/graft-action/compiler/load"
)

// Source returns a repository that holds the given files, by canonical name.
func Source(files map[string]string) load.Source {
	tree := &fileMap{files: files}
	for name := range files {
		tree.Add(name, 0)
	}
	return load.Confined(tree, "")
}

type fileMap struct {
	load.Listing
	files map[string]string
}

func (f *fileMap) ReadLink(string) (string, error) { return "", load.ErrMissing }

func (f *fileMap) Read(memory *arena.Arena, name string) ([]byte, error) {
	text, known := f.files[name]
	switch {
	case !known:
		return nil, load.ErrMissing
	case len(text) > load.MaxFileSize:
		return nil, load.ErrTooLarge
	}
	return arena.Copy(memory, []byte(text)...), nil
}
