package check

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/arena"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Checker turns modules into programs, and checks each library once however many files import
// it. The zero value is ready for concurrent use.
type Checker struct {
	libraries sync.Map // *load.Module → func() *Program
}

// Check resolves a module. A file with syntax errors gets no further findings, since they would
// mostly follow from those.
func (shared *Checker) Check(module *load.Module) *Program { return shared.CheckIn(nil, module) }

// CheckIn is Check for a program that lives in an arena.
func (shared *Checker) CheckIn(memory *arena.Arena, module *load.Module) *Program {
	file := module.Syntax
	p := arena.New(memory, Program{File: file, Memory: memory, Diagnostics: slices.Concat(file.Diagnostics, module.Diagnostics)})
	if file.Diagnostics.HasErrors() {
		p.unusable = "does not parse"
		return p
	}
	c := arena.New(memory, checker{Program: p, shared: shared})
	c.declare(module)
	for _, node := range p.Nodes {
		c.bindNode(node)
	}
	c.breakFallbackCycles()
	c.bindEdges()
	c.bindGraphs()
	return p
}

// library cannot deadlock, because the imports of modules never loop.
func (shared *Checker) library(module *load.Module) *Program {
	once, ok := shared.libraries.Load(module)
	if !ok {
		once, _ = shared.libraries.LoadOrStore(module, sync.OnceValue(func() *Program { return shared.Check(module) }))
	}
	return once.(func() *Program)()
}

// A checker is the state of checking one file.
type checker struct {
	*Program
	shared  *Checker
	speller diag.Speller

	lostImport bool // an import failed, so any output name may be one that it would have brought
	lostStep   bool // a step or a branch is unbound, so the order of the flow is not known

	scope   scope
	hasUses bool // some expression names a node
	hasVars bool
	work    int // spent on following flows; see maxWork
}

func (c *checker) errorf(code diag.Code, span diag.Span, format string, args ...any) *diag.Diagnostic {
	return c.Diagnostics.Errorf(code, c.At(span), format, args...)
}

func (c *checker) warnf(code diag.Code, span diag.Span, format string, args ...any) *diag.Diagnostic {
	return c.Diagnostics.Warnf(code, c.At(span), format, args...)
}

// duplicate reports the second of two things that must differ in name.
func (c *checker) duplicate(second diag.Span, first diag.Place, format string, args ...any) {
	c.errorf(diag.ScopeDuplicateName, second, format, args...).WithRelated(first, "the other one is here")
}

// missingField reports a field that fields lacks.
func (c *checker) missingField(code diag.Code, field syntax.Ident, fields iter.Seq[string], format string, args ...any) {
	d := c.errorf(code, field.Span, format, args...).WithGuess(c.speller.Nearest(field.Name, fields))
	if d.Help == "" {
		d.Help = "its fields are " + quoteSome(fields, ", ")
	}
}

// quoteSome lists the first few names.
func quoteSome(names iter.Seq[string], separator string) string {
	const most = 12
	var quoted []string
	for name := range names {
		if len(quoted) == most {
			quoted = append(quoted, "…")
			break
		}
		quoted = append(quoted, "`"+name+"`")
	}
	if len(quoted) == 0 {
		return "none"
	}
	return strings.Join(quoted, separator)
}

// namesOf yields the name of each item.
func namesOf[T any](items []T, name func(T) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, item := range items {
			if !yield(name(item)) {
				return
			}
		}
	}
}

// either yields the names of each list in turn.
func either(lists ...iter.Seq[string]) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, list := range lists {
			for name := range list {
				if !yield(name) {
					return
				}
			}
		}
	}
}

func storeNames(stores []*Store) iter.Seq[string] {
	return namesOf(stores, func(s *Store) string { return s.Name })
}

func nodeNames(nodes []*Node) iter.Seq[string] {
	return namesOf(nodes, func(n *Node) string { return n.Name })
}

func graphNames(graphs []*Graph) iter.Seq[string] {
	return namesOf(graphs, func(g *Graph) string { return g.Name })
}

func varNames(vars []*Var) iter.Seq[string] {
	return namesOf(vars, func(v *Var) string { return v.Name.Name })
}

func outputNames(nodes []*Node) iter.Seq[string] {
	return either(namesOf(nodes, (*Node).OutputName), nodeNames(nodes))
}

// appendLast appends the last element of all to list. Most such lists never get a second
// element, so the first borrows its room from all.
func appendLast[T any](list, all []T) []T {
	if n := len(all); list == nil {
		return all[n-1 : n : n]
	}
	return append(list, all[len(all)-1])
}
