// Package gfttest supports the tests of the other packages: programs from source text, fixtures
// with their expected findings beside the line, and seeded random programs.
package gfttest

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/load"
)

// TB is what this package needs of *testing.T and *rapid.T.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
}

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

// Analysis analyzes a loaded program again, without adding its findings a second time.
func Analysis(p *check.Program) *flow.Analysis {
	again := *p
	again.Diagnostics = nil
	return flow.Check(&again)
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

var seed = sync.OnceValue(func() error {
	if flag.Lookup("rapid.seed").Value.String() != "0" {
		return nil
	}
	return flag.Set("rapid.seed", "1")
})

// Property is rapid.Check with the same cases on every run. The flags -rapid.seed and
// -rapid.checks explore others.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := seed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}
