package check

import (
	"iter"
	"slices"
	"sync"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/internal/arena"
	"github.com/graft-lang/graft-action/compiler/internal/memo"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Checker turns modules into programs, and checks each library once however many files import
// it. The zero value is ready for concurrent use.
type Checker struct {
	// Recover binds what could be parsed of a file with syntax errors, for an editor. Without it such
	// a program is empty, since its further findings would mostly follow from those errors.
	Recover bool

	arenas    arena.Pool
	libraries memo.Map[*load.Module, func() *Program]
	exports   memo.Map[*Program, *diag.Dictionary]
	guesses   memo.Map[missingExport, string]
}

// Check resolves a module.
func (shared *Checker) Check(module *load.Module) *Program { return shared.checkIn(nil, module) }

// A Loan is a checked file whose memory is reused once Borrow returns. Unless Keep is set, no pointer into
// its module, tree or program may be kept. Strings, source files and diagnostics are always safe to keep.
type Loan struct {
	Module  *load.Module
	Program *Program
	Keep    bool
}

// BatchSize returns how many of some files a worker should Borrow at once. It then takes them through
// each phase together, since the code of one phase fits the processor's instruction cache and that of
// all phases does not. Few files get small batches, so that they still spread over the cores.
func BatchSize(files int) int { return min(32, 1+files/128) }

// Borrow loads and checks some files, given their canonical names, and lends them to use. They share an
// arena, so keeping one keeps the memory of all.
func (shared *Checker) Borrow(loader *load.Loader, names []string, use func([]Loan)) error {
	scratch := shared.arenas.Get()
	defer shared.arenas.Put(scratch)
	modules, err := loader.LoadIn(scratch, names)
	if err != nil {
		return err
	}
	loans := make([]Loan, len(names))
	for i, module := range modules {
		loans[i] = Loan{Module: module, Program: shared.checkIn(scratch, module)}
	}
	use(loans)
	// A file without a graph is not in the arena.
	if slices.ContainsFunc(loans, func(loan Loan) bool { return loan.Keep && len(loan.Program.File.Graphs) > 0 }) {
		scratch.Keep()
	}
	return nil
}

func (shared *Checker) checkIn(scratch *arena.Arena, module *load.Module) *Program {
	if len(module.Syntax.Graphs) == 0 { // it exists only to be imported
		return shared.library(module)
	}
	return shared.check(scratch, module)
}

func (shared *Checker) check(scratch *arena.Arena, module *load.Module) *Program {
	file := module.Syntax
	p := arena.New(scratch, Program{File: file, Diagnostics: slices.Concat(file.Diagnostics, module.Diagnostics)})
	if file.Diagnostics.HasErrors() {
		if p.unusable = "does not parse"; !shared.Recover {
			return p
		}
	}
	c := arena.New(scratch, checker{Program: p, arena: scratch, shared: shared})
	c.declare(module)
	for _, node := range p.Nodes {
		c.bindNode(node)
	}
	c.breakFallbackCycles()
	c.bindEdges()
	c.bindGraphs()
	c.explainVariableReads()
	return p
}

// library returns the program of an imported module, which it checks once. Waiting for it cannot deadlock,
// because imports never loop.
func (shared *Checker) library(module *load.Module) *Program {
	return shared.libraries.Get(module, func() func() *Program {
		return sync.OnceValue(func() *Program { return shared.check(nil, module) })
	})()
}

// A checker is the state of checking one file.
type checker struct {
	*Program
	arena   *arena.Arena // may be nil
	shared  *Checker
	speller diag.Speller
	unbound []unboundRead

	lostImport bool // an import failed, so any output name may be one that it would have brought

	scope   scope
	hasVars bool
	work    int // spent on following flows; see maxWork
}

// box and alloc allocate parts of the program.
func box[T any](c *checker, value T) *T  { return arena.New(c.arena, value) }
func alloc[T any](c *checker, n int) []T { return arena.Make[T](c.arena, n) }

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

// maxWork bounds the checks that follow calls, routes and fallbacks from many places, whose work
// can grow with the square of a file's size.
const maxWork = 40_000_000

func (c *checker) spend(work int) bool {
	c.work += work
	return c.work <= maxWork
}
