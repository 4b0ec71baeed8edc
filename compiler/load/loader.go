package load

import (
	"errors"
	"fmt"
	"strings"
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
	shared   memo.Map[string, *unit]    // the files that others may import, by canonical name
	targets  memo.Map[string, target]   // by the name that an import spells
	guesses  memo.Map[string, string]   // for a missing name, the nearest one in its folder
	listings memo.Map[string, []string] // of the folders with a missing name
	linking  sync.Mutex
}

// A unit is a file on its way to being a linked Module.
type unit struct {
	name                string
	read, parse, follow sync.Once // the steps of loading, in order

	text    *diag.File
	module  Module
	targets []*unit // of each import; nil where it has none
	err     error
	linked  atomic.Bool
}

// NewLoader returns a Loader that reads from source.
func NewLoader(source Source) *Loader { return &Loader{source: source} }

// Load returns the module of the file that name leads to. What is wrong in the file or with its
// imports is in the module's diagnostics; an error means that name leads to no file (see NoFile),
// or that some file could not be read.
func (l *Loader) Load(name string) (*Module, error) {
	canonical, err := l.source.Resolve(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	modules, err := l.LoadIn(nil, []string{canonical})
	if err != nil {
		return nil, err
	}
	return modules[0], nil
}

// LoadIn is Load for several canonical names, which it takes through each step together. A file with a graph
// is seldom imported, so unless it has been, it is parsed in scratch, which may be nil, and is not kept.
func (l *Loader) LoadIn(scratch *arena.Arena, names []string) (modules []*Module, err error) {
	units := make([]unit, len(names))
	for i, name := range names {
		if units[i].name = name; !l.shared.Has(name) {
			l.read(&units[i])
		}
	}
	for i := range units {
		if u := &units[i]; u.text != nil && strings.Contains(u.text.Text, "graph") {
			l.parse(u, scratch)
		}
	}
	modules = make([]*Module, len(names))
	for i := 0; i < len(units) && err == nil; i++ {
		modules[i], err = l.ownOrShared(&units[i])
	}
	return modules, err
}

// ownOrShared returns the module of a unit that is not shared, or else the one that importers get.
func (l *Loader) ownOrShared(own *unit) (*Module, error) {
	if tree := own.module.Syntax; tree != nil && len(tree.Graphs) > 0 {
		// If the file's imports lead back to it, only the shared module shows that cycle.
		if module, err := l.finish(own); err != nil || !l.shared.Has(own.name) {
			return module, err
		}
	}
	shared := l.unit(own.name)
	if own.text != nil {
		shared.read.Do(func() { shared.text = own.text })
	}
	return l.finish(shared)
}

// unit returns the shared unit of a file.
func (l *Loader) unit(name string) *unit {
	return l.shared.Get(name, func() *unit { return &unit{name: name} })
}

// finish takes a unit through the steps that are left.
func (l *Loader) finish(u *unit) (*Module, error) {
	if err := l.followAll(u, map[*unit]bool{}); err != nil {
		return nil, err
	}
	l.linking.Lock()
	defer l.linking.Unlock()
	link(u)
	return &u.module, nil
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
