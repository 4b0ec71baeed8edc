package dryrun_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/internal/dryrun"
	"github.com/graft-lang/graft-action/lint/result"
)

func dryRun(p *check.Program) ([]result.TestedGraph, diag.List) {
	return dryrun.Test(context.Background(), p, gfttest.Estimate(p, budget.DefaultPrices()))
}

func node(name, clauses, fields string) string {
	return fmt.Sprintf("node %s(model: haiku, budget: 1k/1k) { %s produces { %s } }\n", name, clauses, fields)
}

func TestFailures(t *testing.T) {
	gfttest.Fixtures(t, "testdata/*.txtar", func(t *testing.T, files map[string]string, name string) diag.List {
		_, found := dryRun(gfttest.Program(t, files[name]))
		return found
	})
}

func TestSteeringThroughVariables(t *testing.T) {
	declarations := "context In(max_tokens: 1k) {}\n" + node("B", "", "k: Int") + node("S", "on_failure: skip", "n: Int") +
		node("A", "", "n: Int  m: Int  r: Float(0..1)  q: Float(0..1)  s: String  b: Bool  e: enum(x, y, z)  o: Optional<Int>  l: List<I { p: Int }>  t: List<String>")
	for flow, conditions := range map[string]string{
		"let v = A.r * 100 B":                "v > 90; v >= 70; v == 0",
		"let v = (A.n * 2 + 1) / 3 B":        "v == 7; v < 0",
		"let v = A.r + A.q B":                "v > 1.9; v < 0.1",
		"let v = A.n % 5 B":                  "v == 3; v == 0",
		"let v = round(abs(min(A.n, 50))) B": "v > 40; v == 0",
		"let v = len(A.l) B":                 "v > 30; v == 0",
		"let v = len(A.s) > 500 B":           "v == true",
		"let v = A.n > 9 && A.m < 0 && !A.b && A.e == \"z\" && A.r > 0.9 B":        "v == true",
		"let v = A.b || A.n > 0 || A.e != \"y\" B":                                 "v == false",
		"let v = if A.r > 0.8 then \"hi\" else if A.n < 0 then \"lo\" else \"\" B": "v == hi; v == lo",
		"let v = \"id-${A.n}\" B":                                                  `v == "id-42"`,
		"let v = A.s + \"!\" B":                                                    `v == "go!"`,
		"let v = A.o ?? A.n > 3 B":                                                 "v == true; v == 8",
		"S let v = S.n ?? \"none\" B":                                              "v == none; v == 5",
		"let u = A.e let v = u B":                                                  "v != x; k > 3",
		"foreach(A.output.l as i) { let v = i.p - 1 B }":                           "v == 99",
		"foreach(A.output.t as v) { B }":                                           "v == urgent",
		"H(v: A.n + 1)":                                                            "v > 10; v == 0",
		"H(v: 1) H(v: 2) H()":                                                      "v == 1; v == 2",
	} {
		source := declarations + "edge B -> { when " + strings.ReplaceAll(conditions, ";", " -> done when") + " -> done else -> done }\ngraph G { A " + flow + " }\n"
		if strings.HasPrefix(flow, "H") {
			source += "graph H(input: In, output: B, budget: 9k, v: Int = 5) { B -> done }"
		}
		graphs, found := dryRun(gfttest.Program(t, source))
		for _, g := range graphs {
			if !g.Passed || g.Branches < 2 || g.BranchesCovered != g.Branches {
				t.Errorf("%s with %s: %+v\n%s", flow, conditions, g, gfttest.Describe(found))
			}
		}
	}
}

func TestScenariosKeepToDeclaredSizes(t *testing.T) {
	source := "node A(model: haiku, budget: 1k/12) { produces { s: String  l: List<I { note: String }>  t: TokenBounded<T { s: String }, 3> } }\n" +
		node("B", "", "") + "edge B -> { when n == 9 -> done when n > 100 -> done when m > 20 -> done else -> done }\n" +
		"graph G { A let n = len(A.s) let m = len(A.t.s) B }"
	graphs, found := dryRun(gfttest.Program(t, source))
	if g := graphs[0]; !g.Passed || g.BranchesCovered != 2 || len(g.Uncovered) != 2 {
		t.Errorf("%+v\n%s", g, gfttest.Describe(found))
	}
}

func TestEveryFeasibleBranchIsTaken(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		source := gfttest.Draw(t, gfttest.Shape{}).String()
		graphs, found := dryRun(gfttest.Program(t, source))
		for _, g := range graphs {
			if !g.Passed || g.BranchesCovered != g.Branches {
				t.Fatalf("%+v\n%s%s", g, gfttest.Describe(found), source)
			}
		}
	})
}

// Every branch of a random program is feasible, so the estimator knows which chains go wrong.
func TestFailsExactlyWhenAChainCanGoWrong(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		source := gfttest.Draw(t, gfttest.Shape{Cycles: true}).String()
		p := gfttest.Program(t, source)
		warnings := gfttest.Estimate(p, budget.DefaultPrices()).Diagnostics
		warned := slices.ContainsFunc(warnings, func(d *diag.Diagnostic) bool {
			return d.Code == diag.BudgetChainCycle || d.Code == diag.BudgetChainDepth
		})
		if _, found := dryRun(p); warned != (len(found) > 0) {
			t.Fatalf("%s%s%s", gfttest.Describe(warnings), gfttest.Describe(found), source)
		}
	})
}

func TestShapes(t *testing.T) {
	f := fmt.Sprintf
	wide := gfttest.Repeat(2000, func(i int) string { return f("f%d: Int ", i) })
	roomy := func(fields string) string { return strings.Replace(node("A", "", fields), "/1k", "/9k", 1) }
	chain := func(hops int) string {
		return gfttest.Repeat(hops, func(i int) string {
			return node(f("N%d", i), "", "n: Int") + f("edge N%d -> { when n == 7 -> N%d }\n", i, i+1)
		}) + node(f("N%d", hops), "", "") + "graph G { N5 N0 }"
	}
	for _, c := range []struct {
		name, source  string
		code          diag.Code // of every finding; empty if the graph passes
		mostScenarios int
	}{
		{"ten hops", chain(10), "", 21},
		{"eleven hops", chain(11), "DRY_RUN_FAILED", 23},
		{"billions", node("A", "on_failure: retry(4000000000, fallback(B))", "l: list") + node("B", "", "l: list") +
			"graph G { A foreach(A.output.l as i, max_iterations: 4000000000) { A } }", "", 3},
		{"a long flow", gfttest.Repeat(2000, func(i int) string {
			return node(f("N%d", i), "on_failure: retry(1)", "n: Int") + f("edge N%d -> { when n > 1 -> done else -> done }\n", i)
		}) + "graph G { " + gfttest.Repeat(2000, func(i int) string { return f("N%d ", i) }) + "}", "", 4},
		{"wide and deep routing", gfttest.Repeat(120, func(i int) string {
			return node(f("N%d", i), "", "n: Int") + f("edge N%d -> { ", i) +
				gfttest.Repeat(12, func(j int) string { return f("when n == %d -> N%d ", j, min(i/12*12+12+j, 120)) }) + "}\n"
		}) + node("N120", "", "") + "graph G { N0 }", "", 120 * 13},
		{"all route to all", gfttest.Repeat(30, func(i int) string {
			return node(f("N%d", i), "", "n: Int") + f("edge N%d -> { ", i) + gfttest.Repeat(30, func(j int) string { return f("when n == %d -> N%d ", j, j) }) + "}\n"
		}) + "graph G { N0 }", "DRY_RUN_FAILED", 2 * 30 * 31},
		{"a branch that only a fallback takes", node("A", "on_failure: fallback(B)", "") + node("B", "", "n: Int") +
			"edge A -> { when n > 5 -> done } graph G { A }", "", 3},
		{"calls that double", node("A", "", "") + gfttest.Repeat(90, func(i int) string { return f("graph G%d { G%d() G%[2]d() }\n", i, i+1) }) + "graph G90 { A }", "INPUT_LIMIT", 1},
		{"many writes to a large memory", "memory M(max_tokens: 1k) { " + wide + "}" + node("A", "writes: [M]", "f0: Int") +
			"graph G { " + strings.Repeat("A ", 2000) + "}", "INPUT_LIMIT", 1},
		{"many transforms of a large struct", roomy("s: S { "+wide+"}") + node("B", "reads: [A]", "") +
			"edge A -> B " + strings.Repeat("| compact ", 2000) + "graph G { A B }", "", 1},
		{"many comparisons of a large output", roomy(wide) +
			"graph G { A " + gfttest.Repeat(2000, func(i int) string { return f("let v%d = A == A ", i) }) + "}", "INPUT_LIMIT", 1},
		{"those comparisons in one expression", roomy(wide) +
			"graph G { A let v = true" + strings.Repeat(" && A == A", 2000) + "}", "INPUT_LIMIT", 1},
		{"many lists of a large output's keys", roomy(wide) +
			"graph G { A " + gfttest.Repeat(2000, func(i int) string { return f("let v%d = keys(A) ", i) }) + "}", "INPUT_LIMIT", 1},
		{"many reads of a long collected list", node("A", "", "l: list") + node("B", "", "l: list") + node("C", "reads: [B.l]", "") + "graph G { A " +
			gfttest.Repeat(11, func(i int) string { return f("foreach(A.output.l as i%d) { ", i) }) + "B" + strings.Repeat("}", 11) + " foreach(B.output.l as j) { C } }", "", 1},
		{"strings that double", "graph G { let s0 = \"ab\" " + gfttest.Repeat(90, func(i int) string { return f("let s%d = s%d + s%[2]d ", i+1, i) }) + "}", "INPUT_LIMIT", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			graphs, found := dryRun(gfttest.Program(t, c.source))
			g := graphs[0]
			if g.Passed != (c.code == "") || g.Passed != (len(found) == 0) || g.Scenarios > c.mostScenarios || !g.Incomplete && g.BranchesCovered != g.Branches {
				t.Errorf("passed %t in %d scenarios, with %d of %d branches\n%s", g.Passed, g.Scenarios, g.BranchesCovered, g.Branches, gfttest.Describe(found))
			}
			for _, d := range found {
				if d.Code != c.code {
					t.Errorf("unexpected %s: %s", d.Code, d.Message)
				}
			}
		})
	}
}

func TestGraphsThatAreTooLargeLeaveTheOthersTested(t *testing.T) {
	f := fmt.Sprintf
	nested := "A " + gfttest.Repeat(20, func(i int) string { return f("foreach(A.output.l as i%d) { ", i) }) + "A" + strings.Repeat("}", 20)
	source := node("A", "", "l: list") + gfttest.Repeat(8, func(i int) string { return f("graph Loops%d { %s }\n", i, nested) }) +
		gfttest.Repeat(30, func(i int) string { return f("graph G%d { G%d() G%[2]d() }\n", i, i+1) }) + "graph G30 { A }"
	graphs, found := dryRun(gfttest.Program(t, source))
	if len(found) != 1 || found[0].Code != diag.InputLimit {
		t.Errorf("want one INPUT_LIMIT, got\n%s", gfttest.Describe(found))
	}
	if hopeless := graphs[8]; !hopeless.Incomplete || hopeless.Scenarios > 0 {
		t.Errorf("%+v", hopeless)
	}
	for _, small := range graphs[len(graphs)-10:] {
		if !small.Passed {
			t.Errorf("%+v", small)
		}
	}
}

func TestASearchThatRunsOutFailsNothing(t *testing.T) {
	f := fmt.Sprintf
	source := node("A", "", "a: Int  b: Float(0..1)  l: list") + gfttest.Repeat(45, func(i int) string {
		return node(f("N%d", i), "", "") + f("edge N%d -> { ", i) + gfttest.Repeat(5, func(j int) string {
			return f("when %c %s %d -> N%d ", "xyz"[(i+j)%3], []string{"==", "<", ">"}[(i/3+j)%3], (7*i+11*j)%20, min(i/5*5+5+j, 45))
		}) + "}\n"
	}) + node("N45", "", "") + "graph G { A let x = A.a * 2 let y = round(A.b * 10) + A.a let z = len(A.l) N0 }"
	graphs, found := dryRun(gfttest.Program(t, source))
	if g := graphs[0]; !g.Passed || g.BranchesCovered < 20 || len(g.Uncovered) != g.Branches-g.BranchesCovered {
		t.Errorf("passed %t with %d of %d branches\n%s", g.Passed, g.BranchesCovered, g.Branches, gfttest.Describe(found))
	}
}
