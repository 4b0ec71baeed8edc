// Package gfttest supports the tests of the other packages: programs from source text, fixtures
// with their expected findings beside the line, and seeded random programs.
package gfttest

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/load"
)

// TB is what this package needs of *testing.T and *rapid.T.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Must returns a value, or panics with the error that came with it.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Repeat joins the texts for the numbers from 0 to count-1.
func Repeat(count int, text func(i int) string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(text(i))
	}
	return all.String()
}

// Source returns a repository that holds the given files, by canonical name.
func Source(files map[string]string) load.Source {
	return load.Overlay(load.Confined(new(emptyTree), ""), files)
}

type emptyTree struct{ load.Listing }

func (*emptyTree) ReadLink(string) (string, error) { return "", load.ErrMissing }
func (*emptyTree) Read(string) ([]byte, error)     { return nil, load.ErrMissing }

// Load checks one of a set of files. The program need not be valid.
func Load(t TB, files map[string]string, name string) *check.Program {
	t.Helper()
	module, err := load.NewLoader(Source(files)).Load(name)
	if err != nil {
		t.Fatalf("loading %s: %v", name, err)
	}
	program := new(check.Checker).Check(module)
	flow.Check(program)
	return program
}

// Files returns the text of each .gft file in a folder, by its name. It stops the test if there is none.
func Files(t TB, dir string) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*.gft"))
	if len(paths) == 0 {
		t.Fatalf("no .gft files in %s", dir)
	}
	files := make(map[string]string)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatalf("%v", err)
		}
		files[filepath.Base(path)] = string(text)
	}
	return files
}

// Analysis analyzes a loaded program again, without adding its findings a second time.
func Analysis(p *check.Program) *flow.Analysis {
	again := *p
	again.Diagnostics = nil
	return flow.Check(&again)
}

// Estimate returns the estimate of a valid program.
func Estimate(p *check.Program, prices budget.Prices) *budget.Estimate {
	return budget.Of(p, flow.NewLoops(p), prices)
}

// Program checks source text as main.gft, and stops the test unless it is valid.
func Program(t TB, source string) *check.Program {
	t.Helper()
	program := Load(t, map[string]string{"main.gft": source}, "main.gft")
	if !program.Valid() {
		t.Fatalf("invalid program:\n%s\n%s", Describe(program.Diagnostics), source)
	}
	return program
}

// Tests are short of CPU time and not of memory, so they collect garbage less often.
func init() { debug.SetGCPercent(400) }

// setDefaults gives rapid our own defaults for what neither a flag nor a variable sets.
var setDefaults = sync.OnceValue(func() (err error) {
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": "50"}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, value := range defaults {
		if os.Getenv(strings.ToUpper(strings.Replace(name, ".", "_", 1))) == "" {
			err = errors.Join(err, flag.Set(name, value))
		}
	}
	return err
})

// Property is rapid.Check with the same 50 cases on every run. The flags -rapid.seed and -rapid.checks,
// or the variables RAPID_SEED and RAPID_CHECKS, explore others.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := setDefaults(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}
