package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/load"
)

// The fixtures show every finding that a file could get, whatever its importers settle.
func TestFixtures(t *testing.T) {
	gfttest.Fixtures(t, "testdata/*.txtar", func(t *testing.T, files map[string]string, name string) diag.List {
		p := gfttest.Load(t, files, name)
		found := p.Diagnostics
		for _, blocker := range p.Blockers {
			found.Add(blocker.Diagnostic)
		}
		for _, borrowed := range p.Dependencies {
			if borrowed.Lacking != nil {
				found.Add(borrowed.Lacking)
			}
		}
		if p.Valid() == found.HasErrors() {
			t.Errorf("Valid() = %t with these findings:\n%s", p.Valid(), gfttest.Describe(found))
		}
		for _, open := range p.Open {
			found.Add(open.Diagnostic)
		}
		return found
	})
}

func TestRandomProgramsAreValid(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		p := gfttest.Program(t, gfttest.Draw(t, gfttest.Shape{Cycles: true}).Edited(t).String())
		for _, d := range p.Diagnostics {
			if d.Code != diag.GraphMultiple && d.Code != diag.ScopeParallelWrites {
				t.Fatalf("unexpected %s: %s", d.Code, d.Message)
			}
		}
	})
}

func TestImportersAgreeOnOpenNames(t *testing.T) {
	const imports = "import { Worker } from \"./lib.gft\"\n"
	files := map[string]string{
		"lib.gft":      "node Worker(model: haiku, budget: 1k/1k) { reads: [Job] produces Done { ok: Bool } }",
		"has.gft":      imports + "context Job(max_tokens: 1k) { text: String }",
		"lacks.gft":    imports,
		"misspelt.gft": "import { Workr } from \"./lib.gft\"",
	}
	open := gfttest.Load(t, files, "lib.gft").Open
	if len(open) != 1 {
		t.Fatalf("%d open names, want 1", len(open))
	}
	for name, lacks := range map[string]bool{"has.gft": false, "lacks.gft": true, "misspelt.gft": false} {
		borrowed := gfttest.Load(t, files, name).Dependencies
		if len(borrowed) != 1 || borrowed[0].OpenName != open[0].OpenName || (borrowed[0].Lacking != nil) != lacks {
			t.Errorf("%s borrows %+v, want %+v with lacking = %t", name, borrowed, open[0].OpenName, lacks)
		}
	}
}

func TestAdjacentSelectsAreOne(t *testing.T) {
	p := gfttest.Program(t, `
		node A(model: haiku, budget: 1k/1k) { produces Out { a: Int b: Int c: Int } }
		edge A -> A | compact | select(a) | select(b, a) | drop(c) | select(b)`)
	var got []string
	for _, transform := range p.Edges[0].Transforms {
		got = append(got, transform.String())
	}
	if diff := cmp.Diff([]string{"compact", "select(a, b)", "drop(c)", "select(b)"}, got); diff != "" {
		t.Error(diff)
	}
	if written := p.File.Edges[0].Transforms[1].String(); written != "select(a)" {
		t.Errorf("the shared tree was changed: %s", written)
	}
}

func TestNodeWithManySuppliers(t *testing.T) {
	var source strings.Builder
	for i := range 40 {
		fmt.Fprintf(&source, "node N%d(model: haiku, budget: 1k/1k) { reads: [Out.f%d] produces Out { f%d: Int } }\n", i, 39-i, i)
		fmt.Fprintf(&source, "edge N%d -> N0\n", i)
	}
	p := gfttest.Program(t, source.String())
	for i, from := range p.Nodes {
		if p.Edge(from, p.Nodes[0]) != p.Edges[i] {
			t.Errorf("the edge from %s is lost", from.Name)
		}
	}
	source.WriteString("edge N3 -> N0 // want SCOPE_DUPLICATE_NAME\n")
	source.WriteString("node R(model: haiku, budget: 1k/1k) { reads: [Out.f40] produces X { } } // want SCOPE_FIELD_NOT_FOUND\n")
	gfttest.Expect(t, source.String(), gfttest.Load(t, map[string]string{"a.gft": source.String()}, "a.gft").Diagnostics)
}

func TestConditionTestsVariableWhereOneIsInScope(t *testing.T) {
	p := gfttest.Program(t, `
		node A(model: haiku, budget: 1k/1k) { produces X { early: Int late: Int plain: Int } }
		edge A -> { when early > 1 -> done  when late > 1 -> done  when plain > 1 -> done }
		graph G(input: C, output: X, budget: 9k) { let early = 1 -> A -> let late = 2 -> A -> done }
		context C(max_tokens: 1) { }`)
	describe := func(b check.Branch) string { return fmt.Sprint(len(b.Vars), b.Field != nil) }
	for i, want := range []string{"1 false", "1 true", "0 true"} {
		if got := describe(p.Nodes[0].Route.Branches[i]); got != want {
			t.Errorf("branch %d has variables and field %q, want %q", i, got, want)
		}
	}
}

func TestImportersOfOneLibraryGetTheirOwnGuesses(t *testing.T) {
	loader := load.NewLoader(gfttest.Source(map[string]string{
		"lib.gft":   "context Ticket(max_tokens: 1k) { a: Int }  context Review(max_tokens: 1k) { a: Int }",
		"other.gft": "context Tickets(max_tokens: 1k) { a: Int }",
		"a.gft":     `import { Tickt } from "./lib.gft"`,
		"b.gft":     `import { Revew } from "./lib.gft"`,
		"c.gft":     `import { Ticket } from "./other.gft"`,
		"d.gft":     `import { Tickts } from "./other.gft"`,
		"e.gft":     `import { Tickt } from "./lib.gft"`,
	}))
	var checker check.Checker
	for name, want := range map[string]string{"a.gft": "`Ticket`", "b.gft": "`Review`", "c.gft": "`Tickets`", "d.gft": "`Tickets`", "e.gft": "`Ticket`"} {
		module, err := loader.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		if found := checker.Check(module).Diagnostics; len(found) != 1 || !strings.Contains(found[0].Help, want) {
			t.Errorf("%s: want a guess of %s, got\n%s", name, want, gfttest.Describe(found))
		}
	}
}
