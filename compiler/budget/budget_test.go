package budget_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
)

var shorthand = regexp.MustCompile(`(?m)^\s*(\w+) (\w+) (\d+k?):(.*)$`)

// estimate expands each line `Name model out: clauses` into a node that produces NameOut, and each
// `graph G {` into a header, beside a context C of 1,000 tokens.
func estimate(t *testing.T, source string) *budget.Estimate {
	t.Helper()
	source = shorthand.ReplaceAllString(source, "node $1(model: $2, budget: 900k/$3) { $4 produces ${1}Out { a: Int b: Int c: Int d: Int l: List<Int> } }")
	source = regexp.MustCompile(`graph (\w+)(?:\((.*?)\))? \{`).ReplaceAllString(source, "graph $1(input: C, output: AOut, budget: 9000000k, $2) {")
	return gfttest.Estimate(gfttest.Program(t, source+"\ncontext C(max_tokens: 1k) { a: Int b: Int c: Int d: Int }"), budget.DefaultPrices())
}

// outputs returns the part of a worst case that is output budgets, which shows how often each node is called.
func outputs(g *budget.Graph) (total budget.Tokens) {
	for _, share := range g.Shares {
		total = total.Plus(share.Calls.Times(budget.Tokens(share.Node.Decl.Out.Value)))
	}
	return total
}

// Each want is a graph's best case, and the output budgets of its worst.
func TestFigures(t *testing.T) {
	const pair = "A haiku 1k:\n graph G { B -> done }\n"
	for name, test := range map[string]struct{ source, want string }{
		"context":               {pair + "B haiku 1: reads: [C]", "G 1,001..1"},
		"one field":             {pair + "B haiku 1: reads: [C.a]", "G 301..1"},
		"three fields round":    {pair + "B haiku 1: reads: [C.{a, b, c}]", "G 900..1"},
		"four fields are whole": {pair + "B haiku 1: reads: [C.{a, b, c, d}]", "G 1,001..1"},
		"read by node name":     {pair + "B haiku 1: reads: [A]\n edge A -> B | compact", "G 701..1"},
		"transforms in order":   {pair + "B haiku 1: reads: [AOut.a]\n edge A -> B | truncate(333) | drop(a) | filter(l, a > 1)", "G 43..1"},
		"adjacent selects":      {pair + "B haiku 1: reads: [AOut]\n edge A -> B | select(a) | select(b, a)", "G 601..1"},
		"selects apart":         {pair + "B haiku 1: reads: [AOut]\n edge A -> B | select(a) | truncate(5k) | select(a)", "G 91..1"},
		"largest supplier": {pair + `B haiku 1: reads: [AOut]
			node Twin(model: haiku, budget: 1/5k) { produces AOut { a: Int } }
			edge Twin -> B | truncate(10)`, "G 1,001..1"},
		"context named like an output": {pair + "B haiku 1: reads: [AOut]\n context AOut(max_tokens: 3k) { }", "G 3,001..1"},
		"producer's fallback is larger": {`A haiku 1k: on_failure: fallback(F)
			F haiku 4k:
			B haiku 1: reads: [AOut]
			edge A -> B | compact
			graph G { B -> done }`, "G 2,801..1"},
		"fallbacks with their own policy, not their routes": {`A haiku 1: on_failure: retry(2, fallback(F))
			F haiku 10: on_failure: retry(1, fallback(L))
			L haiku 100: on_failure: skip
			X haiku 1k:
			edge F -> { else -> X }
			graph G { A -> done }`, "G 1..123"},
		"routes in parallel": {`A haiku 1:
			B haiku 10: on_failure: fallback(D)
			D haiku 100:
			edge A -> { when a > 1 -> B  when a > 0 -> D }
			graph G { parallel { A  D } -> done }`, "G 111..211"},
		"a hop back is free": {`A haiku 1:
			B haiku 10:
			edge A -> { else -> B }
			edge B -> { when a > 1 -> A  else -> B }
			graph G { A -> B -> done }`, "G 21..22"},
		"nested loops": {`A haiku 1:
			graph G { foreach(A.output.l as i, max_iterations: 3) { A -> foreach(A.output.l as j, max_iterations: 10) { A } } -> done }`, "G 2..33"},
		"no max_iterations": {"A haiku 1:\n graph G { foreach(A.output.l as i) { A } -> done }", "G 1..unbounded"},
		"billions":          {"A haiku 9k: on_failure: retry(3000000000)\n graph G { foreach(A.output.l as i, max_iterations: 3000000000) { A } -> done }", "G 9,000..unbounded"},
		"node parameters": {`A haiku 1:
			B haiku 10:
			D haiku 100:
			edge B -> { when a > 1 -> D  else -> done }
			graph G { Twice(w: B) -> Default() -> Default(A: D) -> done }
			graph Twice(w: Node) { w -> Default(A: w) -> done }
			graph Default(A: Node = A) { A -> done }`, "G 121..321 Default 1..1"},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, g := range estimate(t, test.source).Graphs {
				got = append(got, fmt.Sprintf("%s %s..%s", g.Graph.Name, g.Best, outputs(&g)))
			}
			if strings.Join(got, " ") != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestDollars(t *testing.T) {
	const branches = "A sonnet 1k: reads: [C]\n edge A -> { when a > 1 -> Long  else -> Dear }\n graph G { A -> done }\n Long haiku 9k:\n"
	g := estimate(t, branches+"Dear opus 2k:").Graphs[0]
	// Each call's prompt adds about 1,000 tokens to the worst case.
	if outputs(&g) != 10_000 || g.WorstUSD < 0.052+0.005 || g.WorstUSD > 0.052+0.007 || !near(g.BestUSD, 0.012+0.0045) {
		t.Errorf("%s tokens, $%v to $%v: each metric should take its own branch", g.Worst, g.BestUSD, g.WorstUSD)
	}
	if g := estimate(t, branches+"Dear mystery 2k:").Graphs[0]; !g.WorstUSD.Unknown() {
		t.Errorf("a model without a price costs $%v", g.WorstUSD)
	}
	if g := estimate(t, "A haiku 1:\n graph G { foreach(A.output.l as i) { A } -> done }").Graphs[0]; g.WorstUSD.Finite() || g.WorstUSD.Unknown() {
		t.Errorf("an unbounded loop costs $%v", g.WorstUSD)
	}
	prices := budget.DefaultPrices()
	if short, long := prices.Cost("haiku", 100_000, 0), prices.Cost("haiku", 200_000, 0); !near(short, 0.01) || !near(long, 0.1) {
		t.Errorf("a short prompt costs $%v and a long one $%v", short, long)
	}
}

func near(a, b budget.Dollars) bool { return math.Abs(float64(a-b)) < 1e-9 }

func TestFindings(t *testing.T) {
	gfttest.Fixtures(t, "testdata/*.txtar", func(t *testing.T, files map[string]string, name string) diag.List {
		program := gfttest.Load(t, files, name)
		if !program.Valid() {
			t.Fatal(gfttest.Describe(program.Diagnostics))
		}
		return gfttest.Estimate(program, nil).Diagnostics
	})
}

// routing returns a graph that starts A, which routes to N0. Node Ni costs cost(i).
func routing(nodes int, cost func(i int) int, routes func(from, to int) bool) string {
	var source strings.Builder
	source.WriteString("A haiku 1:\n edge A -> { else -> N0 }\n graph G { A -> done }\n")
	for from := range nodes {
		fmt.Fprintf(&source, "N%d haiku %d:\nedge N%d -> {", from, cost(from), from)
		for to := range nodes {
			if routes(from, to) {
				fmt.Fprintf(&source, " when a == %d -> N%d", to, to)
			}
		}
		source.WriteString(" }\n")
	}
	return source.String()
}

func TestLargeRouting(t *testing.T) {
	one, rising := func(int) int { return 1 }, func(i int) int { return i + 1 }
	next, all := func(from, to int) bool { return to == from+1 }, func(from, to int) bool { return from != to }
	for name, test := range map[string]struct {
		source string
		worst  budget.Tokens
		exact  bool
		codes  string
	}{
		"ten hops":        {routing(10, one, next), 11, true, "[]"},
		"eleven hops":     {routing(11, one, next), 11, true, "[BUDGET_CHAIN_DEPTH]"},
		"a ring too long": {routing(12, one, func(from, to int) bool { return to == (from+1)%12 }), 11, true, "[BUDGET_CHAIN_DEPTH]"},
		"wide and deep":   {routing(120, rising, func(from, to int) bool { return to/12 == from/12+1 }), 650, true, "[]"},
		"12 all to all":   {routing(12, rising, all), 74, true, "[BUDGET_CHAIN_CYCLE BUDGET_CHAIN_DEPTH]"},
		"30 equal nodes":  {routing(30, one, all), 11, true, "[BUDGET_CHAIN_CYCLE BUDGET_CHAIN_DEPTH]"},
		"30 all to all":   {routing(30, rising, all), 236, false, "[BUDGET_CHAIN_CYCLE BUDGET_CHAIN_DEPTH]"},
	} {
		t.Run(name, func(t *testing.T) {
			e := estimate(t, test.source)
			if g := &e.Graphs[0]; g.UpperBound == test.exact || outputs(g) < test.worst || test.exact && outputs(g) != test.worst {
				t.Errorf("outputs of %s (upper bound: %t), want %s (exact: %t)", outputs(g), g.UpperBound, test.worst, test.exact)
			}
			var codes []diag.Code
			for _, d := range e.Diagnostics {
				codes = append(codes, d.Code)
			}
			if fmt.Sprint(codes) != test.codes {
				t.Errorf("findings %v, want %s", codes, test.codes)
			}
		})
	}
}

func TestDeepCalls(t *testing.T) {
	calls := func(depth int, step string) string {
		var source strings.Builder
		for i := range depth {
			fmt.Fprintf(&source, "N%d haiku 1:\ngraph G%d { %s -> done }\n", i, i, strings.NewReplacer("NEXT", fmt.Sprintf("G%d()", i+1), "OWN", fmt.Sprint("N", i)).Replace(step))
		}
		return source.String() + fmt.Sprintf("A haiku 1:\ngraph G%d { A -> done }", depth)
	}
	for depth, want := range map[int]budget.Tokens{30: 1 << 30, 53: 1 << 53, 54: budget.Unbounded, 90: budget.Unbounded} {
		if got := estimate(t, calls(depth, "NEXT -> NEXT")).Graphs[0].Best; got != want {
			t.Errorf("%d doublings give %s, want %s", depth, got, want)
		}
	}
	if e := estimate(t, calls(3000, "OWN -> NEXT")); len(e.Graphs) > 0 || e.Diagnostics[0].Code != diag.InputLimit {
		t.Errorf("millions of shares give %d graphs and %s", len(e.Graphs), gfttest.Describe(e.Diagnostics))
	}
}

// Graph i calls the next twice, once in a loop over its own node's list. So the last has 2^40 ways to be in loops.
func TestDeepCallsInLoops(t *testing.T) {
	const depth = 40
	for name, test := range map[string]struct {
		reads  string
		growth int // of the output budgets, and so of the items
	}{
		"lists that the callee replaces":   {"PREVIOUS", 0},
		"items that only one callee reads": {"PREVIOUS.l", 0},
		"items of many sizes":              {"C", 7},
	} {
		t.Run(name, func(t *testing.T) {
			source := gfttest.Repeat(depth+1, func(i int) string {
				reads := strings.Replace(test.reads, "PREVIOUS", fmt.Sprint("N", max(i-1, 0)), 1)
				return fmt.Sprintf("node N%d(model: haiku, budget: 900k/%d) { reads: [%s] produces Out%[1]d { l: List<String> } }\n", i, 100+i*test.growth, reads)
			}) + gfttest.Repeat(depth, func(i int) string {
				return fmt.Sprintf("graph G%d { N%[1]d -> G%d() -> foreach(N%[1]d.output.l as item, max_iterations: 1) { G%[2]d() } -> done }\n", i, i+1)
			})
			e := estimate(t, source+fmt.Sprintf("graph G%d { N%[1]d -> done }\nA haiku 1:", depth))
			if len(e.Graphs) != depth+1 {
				t.Fatal(gfttest.Describe(e.Diagnostics))
			}
			for i, share := range e.Graphs[0].Shares {
				if share.Calls != 1<<i {
					t.Errorf("%s is called %s times, want 2^%d", share.Node.Name, share.Calls, i)
				}
			}
		})
	}
}

// Graph i calls the next twice, after a loop over A's list and after the same loop over B's. The last reads all that they collect.
func TestDeepCallsAfterLoopsOverEitherList(t *testing.T) {
	const depth = 14
	source := gfttest.Repeat(depth, func(i int) string {
		return fmt.Sprintf(`
			graph G%d { Each%[1]d(p: A) -> G%[2]d() -> Each%[1]d(p: B) -> G%[2]d() }
			graph Each%[1]d(input: In, output: X%[1]d, budget: 9k, p: Node) { foreach(p.output.l as item, max_iterations: 2) { W%[1]d } -> done }
			node W%[1]d(model: haiku, budget: 900k/10) { produces X%[1]d { } }`, i, i+1)
	}) + fmt.Sprintf(`
		graph G%d { Last }
		context In(max_tokens: 10) { }
		node A(model: haiku, budget: 900k/10) { produces AOut { l: List<String> } }
		node B(model: haiku, budget: 900k/10) { produces BOut { l: List<String> } }
		node Last(model: haiku, budget: 900k/10) { reads: [%sIn] produces Out { } }`, depth, gfttest.Repeat(depth, func(i int) string { return fmt.Sprintf("X%d, ", i) }))
	if e := gfttest.Estimate(gfttest.Program(t, source), nil); len(e.Graphs) != depth+1 {
		t.Error(gfttest.Describe(e.Diagnostics))
	}
}

// A called graph must cost what its steps cost when written in its place, whichever of its calls comes first.
func TestCallsCostWhatTheirStepsDo(t *testing.T) {
	const nodes = `
		node A(model: sonnet, budget: 900k/1k) { produces AOut { l: List<String> } }
		node Huge(model: sonnet, budget: 900k/150k) { produces HugeOut { l: List<String> } }
		node Item(model: haiku, budget: 900k/10) { reads: [AOut.l] produces ItemOut { } }
		node Whole(model: haiku, budget: 900k/10) { reads: [AOut] produces WholeOut { } }
		node Maybe(model: haiku, budget: 900k/20) { on_failure: skip produces AOut { l: List<String> } }
	`
	places := []string{
		"CALL",
		"foreach(A.output.l as i, max_iterations: 3) { CALL }",
		"foreach(Huge.output.l as i, max_iterations: 2) { CALL }",
		"foreach(Huge.output.l as i, max_iterations: 5) { A } -> CALL",
	}
	for _, steps := range []string{"Item", "Whole", "A -> Whole", "Maybe -> Whole", "parallel { A Whole }"} {
		for _, first := range places {
			for _, second := range places {
				main := nodes + "graph G { A -> Huge -> " + first + " -> " + second + " -> done }\n"
				called := estimate(t, strings.ReplaceAll(main, "CALL", "Sub()")+"graph Sub { "+steps+" -> done }")
				inline := estimate(t, strings.ReplaceAll(main, "CALL", steps))
				if got, want := called.Graphs[0], inline.Graphs[0]; got.Worst != want.Worst || !near(got.WorstUSD, want.WorstUSD) {
					t.Errorf("%s in %s and %s: %s tokens and $%v, want %s and $%v", steps, first, second, got.Worst, got.WorstUSD, want.Worst, want.WorstUSD)
				}
				for i, node := range called.Program().Nodes {
					if got, want := called.LargestTry(node), inline.LargestTry(inline.Program().Nodes[i]); got != want {
						t.Errorf("%s in %s and %s: the largest try of %s is %v, want %v", steps, first, second, node.Name, got, want)
					}
				}
			}
		}
	}
}
