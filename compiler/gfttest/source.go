package gfttest

import "github.com/graft-lang/graft-action/compiler/load"

// Source returns a repository that holds the given files, by canonical name.
func Source(files map[string]string) load.Source {
	return load.Overlay(load.Confined(new(emptyTree), ""), files)
}

type emptyTree struct{ load.Listing }

func (*emptyTree) ReadLink(string) (string, error) { return "", load.ErrMissing }
func (*emptyTree) Read(string) ([]byte, error)     { return nil, load.ErrMissing }
