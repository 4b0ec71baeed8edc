package load

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/internal/arena"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Loader makes Modules of a Source's files. It is safe for concurrent use.
//
// Loading has two phases. First a worker parses the file and all that it leads to; it may wait for
// another worker to parse one file, but a parse waits for nothing, so a cycle cannot cause a deadlock.
// Then, under a lock, it finds the cycles among those files and links them.
type Loader struct {
	source   Source
	targets  sync.Map // the name that an import spells → target
	guesses  sync.Map // a missing name → the nearest one in its folder
	listings sync.Map // a folder with a missing name → its entries

	mu    sync.Mutex // guards units, and linking
	units map[string]*unit
}

// A unit is a file on its way to being a linked Module.
type unit struct {
	name     string
	imported bool // guarded by Loader.mu

	parse   sync.Once
	module  Module
	targets []*unit // of each import; nil where it has none
	err     error
	linked  atomic.Bool
}

// cached returns what a map holds for key, and computes it if need be. Workers that race all get one value.
func cached[V any](m *sync.Map, key string, compute func() V) V {
	value, known := m.Load(key)
	if !known {
		value, _ = m.LoadOrStore(key, compute())
	}
	return value.(V)
}

// NewLoader returns a Loader that reads from source.
func NewLoader(source Source) *Loader {
	return &Loader{source: source, units: map[string]*unit{}}
}

// Load returns the module of the file that name leads to. What is wrong in the file or with its
// imports is in the module's diagnostics; an error means that name leads to no file (see NoFile),
// or that some file could not be read.
func (l *Loader) Load(name string) (*Module, error) {
	canonical, err := l.source.Resolve(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return l.LoadIn(nil, canonical)
}

// LoadIn is Load for a canonical name. The module is allocated in scratch, which may be nil. If
// other files may import it, it is kept there for good.
func (l *Loader) LoadIn(scratch *arena.Arena, name string) (*Module, error) {
	root := l.unit(name, false)
	if err := l.parseAll(root, scratch, map[*unit]bool{}); err != nil {
		scratch.Keep()
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	link(root)
	// A file without a graph exists only to be imported, so its importers are still to come.
	if !root.imported && len(root.module.Syntax.Graphs) > 0 && l.units[name] == root {
		delete(l.units, name)
	} else {
		scratch.Keep()
	}
	return &root.module, nil
}

func (l *Loader) unit(name string, imported bool) *unit {
	l.mu.Lock()
	defer l.mu.Unlock()
	u := l.units[name]
	if u == nil {
		u = &unit{name: name}
		l.units[name] = u
	}
	u.imported = u.imported || imported
	return u
}

func (l *Loader) parseAll(u *unit, scratch *arena.Arena, seen map[*unit]bool) error {
	if u == nil || u.linked.Load() || seen[u] {
		return nil
	}
	seen[u] = true
	u.parse.Do(func() { u.err = l.parse(u, scratch) })
	if u.err != nil {
		return u.err
	}
	for _, target := range u.targets {
		if err := l.parseAll(target, nil, seen); err != nil {
			return err
		}
	}
	return nil
}

func (l *Loader) parse(u *unit, scratch *arena.Arena) error {
	file, err := ReadText(l.source, u.name)
	if errors.Is(err, ErrTooLarge) {
		file = &diag.File{Name: u.name}
		u.module.Syntax = &syntax.File{Source: file}
		u.module.Syntax.Diagnostics.Errorf(diag.InputLimit, file.At(diag.Span{}), "the file is %v", ErrTooLarge).
			WithHelp("split it into files that import one another")
		return nil
	} else if err != nil {
		return err
	}
	u.module.Syntax = syntax.ParseIn(scratch, file)
	u.module.Targets = make([]string, 0, len(u.module.Syntax.Imports))
	u.targets = make([]*unit, len(u.module.Syntax.Imports))
	for i := range u.targets {
		if u.targets[i], err = l.follow(&u.module, &u.module.Syntax.Imports[i]); err != nil {
			return err
		}
	}
	return nil
}

// ReadText reads and decodes a file, given its canonical name.
func ReadText(source Source, name string) (*diag.File, error) {
	data, err := source.Read(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &diag.File{Name: name, Text: text}, nil
}
