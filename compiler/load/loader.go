package load

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/internal/arena"
	"github.com/graft-lang/graft-action/compiler/internal/memo"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Loader makes Modules of a Source's files. It is safe for concurrent use.
//
// Loading has two phases. First a worker parses the file and all that it leads to; it may wait for
// another worker to parse one file, but a parse waits for nothing, so a cycle cannot cause a deadlock.
// Then, under a lock, it finds the cycles among those files and links them.
type Loader struct {
	source   Source
	targets  memo.Map[string, target]   // by the name that an import spells
	guesses  memo.Map[string, string]   // for a missing name, the nearest one in its folder
	listings memo.Map[string, []string] // of the folders with a missing name

	mu    sync.Mutex // guards units, and linking
	units map[string]*unit
}

// A unit is a file on its way to being a linked Module.
type unit struct {
	name     string
	imported bool // guarded by Loader.mu

	read, parse, follow sync.Once // the steps of loading, in order

	text    *diag.File
	module  Module
	targets []*unit // of each import; nil where it has none
	err     error
	linked  atomic.Bool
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
	modules, err := l.LoadIn([]*arena.Arena{nil}, []string{canonical})
	if err != nil {
		return nil, err
	}
	return modules[0], nil
}

// LoadIn is Load for several canonical names, which it takes through each step together. Each module is
// allocated in its own scratch, which may be nil. If other files may import it, it is kept there for good.
func (l *Loader) LoadIn(scratch []*arena.Arena, names []string) ([]*Module, error) {
	roots, modules := make([]*unit, len(names)), make([]*Module, len(names))
	for i, name := range names {
		roots[i] = l.unit(name, false)
		l.read(roots[i])
	}
	for i, root := range roots {
		l.parse(root, scratch[i])
	}
	for _, root := range roots {
		if err := l.followAll(root, map[*unit]bool{}); err != nil {
			for i := range scratch {
				scratch[i].Keep()
			}
			return nil, err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, root := range roots {
		link(root)
		// A file without a graph exists only to be imported, so its importers are still to come.
		if modules[i] = &root.module; !root.imported && len(root.module.Syntax.Graphs) > 0 && l.units[root.name] == root {
			delete(l.units, root.name)
		} else {
			scratch[i].Keep()
		}
	}
	return modules, nil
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

func (l *Loader) read(u *unit) {
	u.read.Do(func() { u.text, u.err = ReadText(l.source, u.name) })
}

func (l *Loader) parse(u *unit, scratch *arena.Arena) {
	l.read(u)
	u.parse.Do(func() {
		if u.err == nil {
			u.module.Syntax = syntax.ParseIn(scratch, u.text)
		} else if errors.Is(u.err, ErrTooLarge) {
			u.module.Syntax, u.err = tooLarge(u.name), nil
		}
	})
}

func tooLarge(name string) *syntax.File {
	tree := &syntax.File{Source: &diag.File{Name: name}}
	tree.Diagnostics.Errorf(diag.InputLimit, tree.Source.At(diag.Span{}), "the file is %v", ErrTooLarge).
		WithHelp("split it into files that import one another")
	return tree
}

// followAll parses a file and all that its imports lead to.
func (l *Loader) followAll(u *unit, seen map[*unit]bool) error {
	if u == nil || u.linked.Load() || seen[u] {
		return nil
	}
	seen[u] = true
	l.parse(u, nil)
	u.follow.Do(func() {
		if u.err == nil {
			u.err = l.followImports(u)
		}
	})
	if u.err != nil {
		return u.err
	}
	for _, target := range u.targets {
		if err := l.followAll(target, seen); err != nil {
			return err
		}
	}
	return nil
}

func (l *Loader) followImports(u *unit) (err error) {
	imports := u.module.Syntax.Imports
	u.module.Targets, u.targets = make([]string, 0, len(imports)), make([]*unit, len(imports))
	for i := 0; i < len(imports) && err == nil; i++ {
		u.targets[i], err = l.follow(&u.module, &imports[i])
	}
	return err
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
