package run_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
)

type agentFunc func(context.Context, *run.Call) (run.Reply, error)

func (f agentFunc) Call(ctx context.Context, call *run.Call) (run.Reply, error) { return f(ctx, call) }

func node(name, clauses, fields string) string {
	return fmt.Sprintf("node %s(model: haiku, budget: 1k/1k) { %s produces %sOut { %s } }\n", name, clauses, name, fields)
}

func object(t *testing.T, text string) (o run.Object) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		t.Fatal(err)
	}
	return o
}

// replies holds what each node answers, call after call. The last reply repeats, an empty one is
// a failure, and a node with none answers {}.
type replies map[string][]string

func execute(t *testing.T, source string, script replies, setUp ...func(*run.Options)) *run.Result {
	t.Helper()
	p := gfttest.Program(t, source)
	agent := func(_ context.Context, call *run.Call) (run.Reply, error) {
		reply := "{}"
		if left := script[call.Node.Name]; len(left) > 0 {
			reply, script[call.Node.Name] = left[0], left[min(1, len(left)-1):]
		}
		if reply == "" {
			return run.Reply{}, errors.New("down")
		}
		return run.Reply{Output: object(t, reply)}, nil
	}
	options := run.Options{Program: p, Graph: p.Graphs[0], Agent: agentFunc(agent), Memory: new(run.Scratch), Parallel: run.Sequential}
	for _, change := range setUp {
		change(&options)
	}
	return run.Run(t.Context(), options)
}

// story writes each call with its inputs, a failed one with a !, and then the run's error.
func story(ran *run.Result) string {
	var parts []string
	for _, call := range ran.Calls {
		part := call.Node.Name
		for _, input := range call.Inputs {
			part += "<" + run.JSON(input.Value)
		}
		if call.Err != nil {
			part += "!"
		}
		parts = append(parts, part)
	}
	if ran.Err != nil {
		parts = append(parts, "| "+ran.Err.Error())
	}
	return strings.Join(parts, " ")
}

func hops(n int) (source string) {
	for i := range n {
		source += node(fmt.Sprint("N", i), "", "") + fmt.Sprintf("edge N%d -> { else -> N%d }\n", i, i+1)
	}
	return source + node(fmt.Sprint("N", n), "", "") + "graph G { N0 }"
}

func TestExecution(t *testing.T) {
	const loop = "graph G { A foreach(A.output.items as item, max_iterations: 2) { B } }"
	const ten = "N0 N1 N2 N3 N4 N5 N6 N7 N8 N9 N10"
	for _, c := range []struct {
		name, source string
		replies      replies
		want         string
	}{{
		"memory passes between iterations, and a write keeps other fields",
		"memory M(max_tokens: 1k) { turns: Int  summary: String }\n" + node("A", "writes: [M]", "items: list  turns: Int") +
			node("B", "reads: [M] writes: [M.summary]", "summary: String  turns: Int") + loop,
		replies{"A": {`{"items":[1,2,3],"turns":7}`}, "B": {`{"summary":"one","turns":0}`}},
		`A B<{"turns":7} B<{"summary":"one","turns":7}`,
	}, {
		"a loop iterates the fallback's output, one item at a time",
		node("A", "on_failure: retry(1, fallback(F))", "items: list") + node("F", "", "items: list") + node("B", "reads: [AOut.items]", "") + loop,
		replies{"A": {""}, "F": {`{"items":["x","y"]}`}},
		`A! A! F B<{"items":"x"} B<{"items":"y"}`,
	}, {
		"a loop over a skipped source is skipped",
		node("A", "on_failure: skip", "items: list") + node("B", "", "") + loop, replies{"A": {""}}, "A!",
	}, {
		"a loop needs a list",
		node("A", "", "items: Int") + node("B", "", "") + loop, replies{"A": {`{"items":1}`}},
		"A | cannot loop over `A.items`: it is a number, not a list",
	}, {
		"an error names the iteration",
		node("A", "", "items: list") + node("B", "", "n: Int") + loop, replies{"A": {`{"items":[1,2]}`}, "B": {`{"n":1}`, `{"n":0.5}`}},
		"A B B! | `B` failed: its output does not fit `BOut`: `n` must be of type `Int`, but is 0.5 (in iteration 2 of 2 over `A.items`)",
	}, {
		"a skip leaves no earlier output behind",
		node("A", "on_failure: skip", "") + node("B", "reads: [AOut]", "") + "graph G { A B A B }", replies{"A": {"{}", ""}}, "A B<{} A! B<null",
	}, {
		"ten hops pass", hops(10), nil, ten,
	}, {
		"eleven fail", hops(11), nil, ten + " | routing from `N10` to `N11` is an 11th hop, and a chain may take 10",
	}, {
		"a cycle is caught on its first revisit",
		node("A", "", "") + node("B", "", "") + "edge A -> { else -> B } edge B -> { else -> A } graph G { A }", nil,
		"A B | routing cycle: `A -> B -> A` returns to a node of its chain",
	}, {
		"aliases hold along a chain",
		node("A", "", "") + node("B", "on_failure: fallback(F)", "n: Int  s: String") + node("F", "", "n: Int  s: String") + node("C", "reads: [BOut, B, FOut]", "") +
			"edge A -> { else -> B } edge B -> { when n == 1 -> C } edge B -> C | select(s) edge F -> { else -> A } graph G { A }",
		replies{"B": {""}, "F": {`{"n":1,"s":"x"}`}}, `A B! F C<{"s":"x"}<{"s":"x"}<{"n":1,"s":"x"}`,
	}, {
		"a fallback's own edge applies to a read of its output, if the failed node has none",
		node("A", "on_failure: fallback(F)", "n: Int  s: String") + strings.Replace(node("F", "", "n: Int  s: String"), "FOut", "AOut", 1) +
			node("C", "reads: [AOut]", "") + "edge F -> C | select(n) graph G { A C }",
		replies{"A": {""}, "F": {`{"n":1,"s":"x"}`}}, `A! F C<{"n":1}`,
	}, {
		"one branch's skip leaves a sibling's output of the same name",
		node("A", "", "n: Int") + strings.Replace(node("B", "on_failure: skip", "n: Int"), "BOut", "AOut", 1) +
			node("C", "reads: [AOut]", "") + "graph G { B parallel { A B } C }",
		replies{"A": {`{"n":1}`}, "B": {`{"n":2}`, ""}}, `B A B! C<{"n":1}`,
	}, {
		"a variable hides a field, and a callee has its own",
		"context In(max_tokens: 1k) {}\n" + node("A", "", "n: Int") + node("B", "reads: [In]", "") + "edge A -> { when n == 2 -> B }\n" +
			"graph G { A let n = A.n + 1  A  H(w: A) } graph H(input: In, output: AOut, budget: 9k, w: Node) { w -> done }",
		replies{"A": {`{"n":1}`}}, "A A B<null A",
	}, {
		"a parallel branch does not see its siblings",
		node("A", "", "") + node("B", "reads: [AOut]", "") + "graph G { parallel { A B } B }", nil, "A B<null B<{}",
	}} {
		t.Run(c.name, func(t *testing.T) {
			if got := story(execute(t, c.source, c.replies)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestTransforms(t *testing.T) {
	const output = `{"a":"ééééééééééééééééééééééééééééééééééééééééé","b":{"c":[null,"",{}],"d":0},"l":[{"k":"low"},{"k":"high"},{"k":"mid"}]}`
	for transforms, want := range map[string]string{
		"select(b) | compact":             `{"b":{"d":0}}`,
		"drop(a) | drop(l)":               `{"b":{"c":[null,"",{}],"d":0}}`,
		"select(l) | filter(l, k >= mid)": `{"l":[{"k":"high"},{"k":"mid"}]}`,
		"select(a) | truncate(3)":         `{"a":"éé"}`,
		"select(b) | truncate(3)":         `{"b":{}}`,
		"truncate(3)":                     `{"a":"éé"}`,
		"truncate(0)":                     `{}`,
		"select(l) | truncate(5)":         `{"l":[{"k":"low"}]}`,
	} {
		p := gfttest.Program(t, node("A", "", "a: String  b: Map<String, Int>  l: List<I { k: enum(low, mid, high) }>")+node("B", "", "")+"edge A -> B | "+transforms)
		before := object(t, output)
		if got := run.JSON(run.Transform(p.Edges[0], before, &p.Nodes[0].Decl.Fields)); got != want || run.JSON(before) != output {
			t.Errorf("%s: got %s, want %s; the source became %v", transforms, got, want, before)
		}
	}
}

func TestExpressions(t *testing.T) {
	a := object(t, `{"s":"né","l":[1,2],"m":{"b":1,"a":2},"one":1}`)
	for expr, want := range map[string]string{
		"7 / 2": "3.5", "7 % 4 - -1": "4", "1 / 0": "0", "round(2.5)": "3", "round(-2.5)": "-2", "round(-0.2)": "0",
		`A.one == "1"`: "false", "A.no < 1": "false", "A.no.x ?? 4": "4", "0 ?? 4": "0", `A.no || ""`: "false", "!A.no && A.l": "true",
		"len(A.s) + len(A.l)": "4", "keys(A.m)": `["a","b"]`, "max(abs(-3), min(1, 2))": "3",
		`"${A.s}: ${A.l} " + str(0.5)`: `"né: [1,2] 0.5"`, "if A.one - 1 then 1 else 2": "2",
	} {
		p := gfttest.Program(t, node("A", "", "")+"graph G { A let v = "+expr+" }")
		evaluator := run.Evaluator{Lookup: func(string) any { return a }}
		if got := run.JSON(evaluator.Evaluate(p.Graphs[0].Steps[1].Decl.Value)); got != want {
			t.Errorf("%s = %s, want %s", expr, got, want)
		}
	}
}

func TestOnlyAnEvaluatedDivisionByZeroWarns(t *testing.T) {
	ran := execute(t, "graph G {\nlet a = false && 1 / 0 > 0\nlet b = 1 % 0 }", nil)
	if got := strings.Join(ran.Warnings, "; "); got != "main.gft:3: division by zero gives 0" {
		t.Error(got)
	}
}

func TestAFieldThatTheFallbackLacksWarns(t *testing.T) {
	source := node("A", "on_failure: fallback(F)", "n: Int  o: Optional<Int>  s: String") + node("F", "", "n: Int") +
		node("B", "reads: [A.{n, o}]", "") + node("C", "reads: [AOut.s]", "") + "graph G { A B C }"
	ran := execute(t, source, replies{"A": {""}, "F": {`{"n":1}`}})
	if ran.Err != nil || len(ran.Warnings) != 1 || !strings.HasSuffix(ran.Warnings[0], "`C` reads `AOut.s`, which the fallback `F` did not produce") {
		t.Errorf("%s, with warnings %q", story(ran), ran.Warnings)
	}
}

func TestValidateNamesThePath(t *testing.T) {
	p := gfttest.Program(t, node("A", "", "l: List<I { r: Float(0..1)  o: Optional<Int> }>  m: Map<enum(a, b), TokenBounded<String, 2>>"))
	fields := &p.Nodes[0].Decl.Fields
	for text, want := range map[string]string{
		run.JSON(new(run.Mock).Output(p.Nodes[0])): "<nil>",
		`{"l":[{"r":1}],"m":{},"x":1}`:             "<nil>",
		`{"l":[{"r":1},{"r":2}]}`:                  "`l[1].r` must be of type `Float(0..1)`, but is 2",
		`{"l":[{}]}`:                               "`l[0].r` is missing; it must be of type `Float(0..1)`",
		`{"l":[],"m":{"c":""}}`:                    "`m[\"c\"]` has a key that is not of type `enum(a, b)`",
	} {
		if got := fmt.Sprint(run.Validate(object(t, text), fields)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestParallelBranchesRunAtOnceWithinTheBound(t *testing.T) {
	p := gfttest.Program(t, node("A", "", "")+"graph G { parallel { A A A A } }")
	var running, started atomic.Int32
	var pair sync.WaitGroup
	pair.Add(2)
	agent := func(context.Context, *run.Call) (run.Reply, error) {
		defer running.Add(-1)
		if running.Add(1) > 2 {
			return run.Reply{}, errors.New("too many at once")
		}
		if started.Add(1) <= 2 {
			pair.Done()
			pair.Wait()
		}
		return run.Reply{Output: run.Object{}}, nil
	}
	if got := story(run.Run(t.Context(), run.Options{Program: p, Graph: p.Graphs[0], Agent: agentFunc(agent), Concurrency: 2})); got != "A A A A" {
		t.Error(got)
	}
}

func TestCancellationOverridesOnFailure(t *testing.T) {
	p := gfttest.Program(t, node("A", "on_failure: retry(9)", "")+"graph G { A }")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	agent := func(context.Context, *run.Call) (run.Reply, error) {
		cancel()
		return run.Reply{}, ctx.Err()
	}
	ran := run.Run(ctx, run.Options{Program: p, Graph: p.Graphs[0], Agent: agentFunc(agent)})
	if got := story(ran); got != "A! | the run was stopped: context canceled" {
		t.Error(got)
	}
}
