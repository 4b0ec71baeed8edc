package load

import (
	"io/fs"
	"slices"
)

// A Listing implements Type and List for a Tree whose entries are all known ahead. The zero
// value is empty. Once filled, it is safe for concurrent use.
type Listing struct {
	types   map[string]fs.FileMode
	entries map[string][]string // by folder
}

// Add records an entry by its clean name, and the folders above it.
func (l *Listing) Add(name string, mode fs.FileMode) {
	if l.types == nil {
		l.types, l.entries = map[string]fs.FileMode{".": fs.ModeDir}, map[string][]string{}
	}
	if _, known := l.types[name]; known {
		return
	}
	l.types[name] = mode
	folder, base := split(name)
	l.entries[folder] = append(l.entries[folder], base)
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
