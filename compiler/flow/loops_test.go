package flow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

const loopNodes = `
context In(max_tokens: 9) { }
node Plan(model: haiku, budget: 9k/1k) { produces Jobs { l: List<Int> } }
node Write(model: haiku, budget: 9k/1k) { produces Draft { l: List<Int> } }
node Revise(model: haiku, budget: 9k/1k) { reads: [Draft] produces Draft { n: Int } }
node Redo(model: haiku, budget: 9k/1k) { reads: [Redo] produces Draft { n: Int } }
node Judge(model: haiku, budget: 9k/1k) { reads: [Draft] produces Score { n: Int } }
node Risky(model: haiku, budget: 9k/1k) { on_failure: skip produces Draft { n: Int } }
node Try(model: haiku, budget: 9k/1k) { on_failure: fallback(Revise) produces Tried { n: Int } }
node Fork(model: haiku, budget: 9k/1k) { produces Forked { n: Int } }
edge Fork -> { when n > 0 -> Write  else -> Judge }
`

// loopProgram writes `loop(3) {` as a foreach step.
func loopProgram(t *testing.T, steps, more string) *check.Program {
	source := strings.ReplaceAll("graph Main { Plan "+steps+" }\n"+more, "loop(", "foreach(Plan.output.l as item, max_iterations: ")
	return gfttest.Program(t, loopNodes+source)
}

func TestCollected(t *testing.T) {
	const with = "graph With(input: In, output: Jobs, budget: 1k, who: Node) { who -> done }"
	for _, test := range []struct{ name, body, more, want string }{
		{"nothing is read early", "Write Judge", "", "Draft Judge Score Write"},
		{"a node reads its own output", "Revise Judge", "", "Judge Score"},
		{"by its own name", "Redo", "", ""},
		{"an earlier node reads it", "Judge Write", "", "Judge Score"},
		{"every producer of a carried output", "Revise Write", "", ""},
		{"only a later producer reads it", "Write Revise", "", "Draft Revise Write"},
		{"the first producer may be skipped", "Risky Judge", "", "Draft Judge Risky Score"},
		{"a fallback reads it", "Try", "", "Tried Try"},
		{"a parallel sibling reads it", "parallel { Write Judge }", "", "Judge Score"},
		{"another branch reads it", "Fork", "", "Fork Forked Judge Score"},
		{"routing leads from the producer to the reader", "Fork", "edge Write -> { else -> Judge }", "Draft Fork Forked Judge Score Write"},
		{"an expression uses it", "let n = len(Write.l) Write", "", ""},
		{"an inner loop iterates it", "foreach(Write.output.l as j, max_iterations: 2) { Plan } Write", "", "Jobs Plan"},
		{"an inner loop refines it", "Write loop(2) { Revise }", "", "Draft Revise Write"},
		{"a callee makes it", "With(who: Write) With(who: Revise)", with, "Draft Revise Write"},
		{"a callee reads it", "With(who: Revise) With(who: Write)", with, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := loopProgram(t, "loop(3) { "+test.body+" }", test.more)
			names := map[*check.Symbol]string{}
			for _, node := range p.Nodes {
				names[node.Symbols[0]], names[node.Symbols[1]] = node.Name, node.OutputName()
			}
			var got []string
			for _, symbol := range flow.NewLoops(p).Collected(flow.Root(p.Graphs[0]), &p.Graphs[0].Steps[1]) {
				got = append(got, names[symbol])
			}
			if slices.Sort(got); strings.Join(got, " ") != test.want {
				t.Errorf("collects %v, want %s", got, test.want)
			}
		})
	}
}

// TestLists follows a flow to its last step, and into that if it is a loop. It compares what Draft can hold there.
func TestLists(t *testing.T) {
	const sub = "graph Sub(input: In, output: Jobs, budget: 1k, who: Node) { loop(2) { who } -> done }"
	for steps, want := range map[string]string{
		"loop(3) { Write } Judge":                             "Write[3]",
		"loop(1) { Write } Judge":                             "Write[1]",
		"Write loop(3) { Revise } Judge":                      "",
		"loop(3) { Write } Revise Judge":                      "",
		"loop(3) { Write } Risky Judge":                       "Write[3]",
		"loop(3) { Write } Fork Judge":                        "Write[3]",
		"loop(3) { Write } parallel { Revise Plan } Judge":    "",
		"parallel { loop(3) { Write } Revise } Judge":         "Write[3]",
		"loop(3) { Write } loop(2) { Risky } Judge":           "Risky[2]",
		"loop(3) { Write } loop(2) { Revise } Judge":          "Write[3]",
		"loop(3) { Write Risky } Judge":                       "Risky[3] Write[3]",
		"loop(3) { loop(4) { Write } } Judge":                 "Write[3 4]",
		"loop(3) { Write loop(4) { Revise } } Judge":          "Revise[3] Write[3]",
		"loop(3) { Sub(who: Write) } Judge":                   "Write[3 2]",
		"loop(3) { Sub(who: Write) } Sub(who: Revise) Judge":  "Write[3 2]",
		"loop(3) { Judge loop(4) { Write } }":                 "Write[4]",
		"loop(3) { Fork loop(4) { Write } } loop(2) { Plan }": "Write[4]",
		"loop(3) { Write loop(4) { Risky } }":                 "",
	} {
		t.Run(steps, func(t *testing.T) {
			p := loopProgram(t, steps, sub)
			loops, frame, all := flow.NewLoops(p), flow.Root(p.Graphs[0]), p.Graphs[0].Steps
			var lists *flow.Lists
			for i := range all[:len(all)-1] {
				lists = loops.After(frame, &all[i], lists)
			}
			if last := &all[len(all)-1]; last.Decl.Kind == syntax.ForeachStep {
				lists = loops.Inside(frame, last, lists)
			}
			var got []string
			for _, list := range lists.Of(p.Node("Write").Symbols[1]) {
				var passes []int64
				for _, loop := range list.Loops {
					passes = append(passes, loop.Decl.Loop.Max.Value)
				}
				got = append(got, fmt.Sprint(list.Node.Name, passes))
			}
			if slices.Sort(got); strings.Join(got, " ") != want {
				t.Errorf("Draft holds %v, want %s", got, want)
			}
		})
	}
}

func TestLoopsDoNotEnumerateCalls(t *testing.T) {
	var graphs strings.Builder
	for i := range 90 {
		fmt.Fprintf(&graphs, "graph G%d { G%d() G%[2]d() }\n", i, i+1)
	}
	p := loopProgram(t, "loop(3) { G0() }", graphs.String()+"graph G90 { Write }")
	if got := flow.NewLoops(p).Collected(flow.Root(p.Graphs[0]), &p.Graphs[0].Steps[1]); len(got) != 2 {
		t.Errorf("collects %d names, want Write and Draft", len(got))
	}
}

// Each graph calls the next with its 12 nodes rotated, and with two of them swapped: millions of bindings.
func TestTooManyBindingsAreRefused(t *testing.T) {
	list := func(item func(i int) string) string {
		items := make([]string, 12)
		for i := range items {
			items[i] = item(i)
		}
		return strings.Join(items, ", ")
	}
	source := loopNodes
	for i := range 12 {
		source += fmt.Sprintf("node N%d(model: haiku, budget: 1k/1k) { produces { } }\n", i)
	}
	source += "graph Main { Plan foreach(Plan.output.l as item) { G0(" + list(func(i int) string { return fmt.Sprintf("p%d: N%[1]d", i) }) + ") } }\n"
	params := list(func(i int) string { return fmt.Sprintf("p%d: Node", i) })
	rotated := list(func(i int) string { return fmt.Sprintf("p%d: p%d", i, (i+1)%12) })
	swapped := strings.Replace(list(func(i int) string { return fmt.Sprintf("p%d: p%[1]d", i) }), "p0: p0, p1: p1", "p0: p1, p1: p0", 1)
	for i := range 60 {
		source += fmt.Sprintf("graph G%d(input: In, output: Jobs, budget: 1k, %s) { G%d(%s) -> G%[3]d(%[5]s) -> done }\n", i, params, i+1, rotated, swapped)
	}
	source += "graph G60(input: In, output: Jobs, budget: 1k, " + params + ") { p0 -> done }"
	p := gfttest.Load(t, map[string]string{"main.gft": source}, "main.gft")
	if last := p.Diagnostics[len(p.Diagnostics)-1]; p.Valid() || last.Code != diag.InputLimit {
		t.Errorf("want INPUT_LIMIT, got:\n%s", gfttest.Describe(p.Diagnostics))
	}
}

func TestStandsIn(t *testing.T) {
	for _, test := range []struct {
		have, want string
		fits       bool
	}{
		{"a: String  b: Int", "b: Float  a: TokenBounded<String, 9>", true},
		{"a: enum(x)", "a: enum(x, y)  b: Optional<Int>", true},
		{"a: List<S { n: Int }>", "a: List<T { n: Int }>", true},
		{"a: List<S { n: Int }>", "a: List<S { m: Int }>", false},
		{"a: String  b: Int", "a: String", false},
		{"a: String", "a: String  b: Int", false},
		{"a: Optional<Int>", "a: Int", false},
		{"a: Float", "a: Float(0..1)", false},
		{"a: enum(x, z)", "a: enum(x, y)", false},
		{"", "a: Optional<Int>", false},
	} {
		p := gfttest.Program(t, fmt.Sprintf(`context In(max_tokens: 9) { }
			node A(model: haiku, budget: 1k/1k) { produces Have { %s } }
			node B(model: haiku, budget: 1k/1k) { produces Want { %s } }
			graph G(input: In, output: Want, budget: 9k) { A -> done }`, test.have, test.want))
		if got := flow.StandsIn(p.Node("A"), p.Graphs[0]); got != test.fits {
			t.Errorf("{ %s } for { %s }: %t, want %t", test.have, test.want, got, test.fits)
		}
	}
}
