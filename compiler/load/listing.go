package load

import (
	"io/fs"
	"path"
	"slices"
)

// A Listing implements Type and List for a Tree whose entries are all known ahead. The zero
// value is empty. Once filled, it is safe for concurrent use.
type Listing struct {
	types   map[string]fs.FileMode
	entries map[string][]string // by folder
}

// Add records an entry, and the folders above it.
func (l *Listing) Add(name string, mode fs.FileMode) {
	if l.types == nil {
		l.types, l.entries = map[string]fs.FileMode{".": fs.ModeDir}, map[string][]string{}
	}
	if _, known := l.types[name]; known {
		return
	}
	l.types[name] = mode
	folder := path.Dir(name)
	l.entries[folder] = append(l.entries[folder], path.Base(name))
	l.Add(folder, fs.ModeDir)
}

// Type returns the type bits of an entry's mode, or ErrMissing.
func (l *Listing) Type(name string) (fs.FileMode, error) {
	if mode, known := l.types[name]; known {
		return mode, nil
	}
	return 0, ErrMissing
}

// List returns the sorted names in a folder.
func (l *Listing) List(folder string) []string {
	return slices.Sorted(slices.Values(l.entries[folder]))
}
