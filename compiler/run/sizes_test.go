package run_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
)

func nested(depth int) any {
	var value any
	for range depth {
		value = []any{value}
	}
	return value
}

func TestCheckAnswer(t *testing.T) {
	const source = `node A(model: haiku, budget: 1k/50) { produces Out {
		s: Optional<String>  b: Optional<TokenBounded<String, 2>>  p: Optional<P { n: Int }>  f: Optional<Float>  l: Optional<list> } }`
	a := gfttest.Program(t, source).Nodes[0]
	full := strings.Repeat("é", 96) // with {"s":""}, 200 bytes
	for _, c := range []struct {
		output run.Object
		held   bool
		want   string
	}{
		{run.Object{"s": full}, false, `{"s":"` + full + `"}`},
		{run.Object{"s": full + "x"}, false, "it is 51 tokens, over its limit of 50"},
		{run.Object{"s": full + "x"}, true, `{"s":"` + full + `x"}`},
		{run.Object{"b": "sixsix"}, false, `{"b":"sixsix"}`},
		{run.Object{"b": "sixsix!"}, true, "`b` is 3 tokens, over its limit of 2"},
		{run.Object{"x": nested(5000), "p": run.Object{"n": 1.0, "y": full + full}}, false, `{"p":{"n":1}}`},
		{run.Object{"l": nested(90)}, false, "`l[0]` nests more than 64 deep"},
		{run.Object{"p": run.Object{"n": json.Number("12345678901234567890123")}}, false, `{"p":{"n":12345678901234567890123}}`},
		{run.Object{"p": run.Object{"n": json.Number(strings.Repeat("9", 26))}}, false, "`p.n` is too long for an `Int`"},
		{run.Object{"f": json.Number("0.5" + strings.Repeat("0", 300))}, false, `{"f":0.5}`},
	} {
		output, err := run.CheckAnswer(a, run.Reply{Output: c.output, Held: c.held})
		if err == nil && run.JSON(output) != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %s, %v; want %s", run.JSON(output), err, c.want)
		}
	}
}

func TestInputsAreCheckedForSize(t *testing.T) {
	p := gfttest.Program(t, "context C(max_tokens: 10) { s: TokenBounded<String, 3> }\n"+strings.Replace(node("A", "reads: [C]", ""), "1k/", "20/", 1)+"graph G { A }")
	for _, c := range []struct{ context, input, want string }{
		{`{"s":"0123456789","more":"0123456789012"}`, `{}`, "context `C` is 11 tokens, over its limit of 10"},
		{`{"s":"0123456789","more":"012345678901"}`, `{}`, "<nil>"},
		{`{"s":"0123456789a"}`, `{}`, "context `C`: `s` is 4 tokens, over its limit of 3"},
		{`{"s":""}`, `{"q":"` + strings.Repeat("x", 73) + `"}`, "the input of `A` is 21 tokens, over its limit of 20"},
	} {
		options := run.Options{Program: p, Graph: p.Graphs[0], Contexts: map[string]run.Object{"C": object(t, c.context)}, Input: object(t, c.input)}
		var inDryRun error
		for _, given := range options.Given() {
			if _, err := given.Mock(); err != nil {
				inDryRun = err
			}
		}
		if got := fmt.Sprint(options.CheckInputs()); !strings.HasPrefix(got, c.want) || got != fmt.Sprint(inDryRun) {
			t.Errorf("got %s, and %v in a dry run; want %s", got, inDryRun, c.want)
		}
	}
}

func TestAContextKeepsUndeclaredFieldsUnlessABoundedFieldIsRead(t *testing.T) {
	source := "context C(max_tokens: 1k) { p: P { n: Int }  q: Q { s: String } }\n" + node("A", "reads: [C]", "") + node("B", "reads: [C.{p, q}]", "") + "graph G { A B }"
	const given = `{"p":{"n":1,"x":1},"q":{"s":"","x":1},"x":1}`
	ran := execute(t, source, nil, func(o *run.Options) { o.Contexts = map[string]run.Object{"C": object(t, given)} })
	if got := story(ran); got != "A<"+given+` B<{"p":{"n":1},"q":{"s":"","x":1}}` {
		t.Error(got)
	}
}

func TestMemoryIsNeverCut(t *testing.T) {
	long := strings.Repeat("x", 60)
	source := "memory M(max_tokens: 10) { s: String  n: Int  unsaved: Int }\n" + node("A", "reads: [M] writes: [M]", "s: String") + "graph G { A }"
	memory := &run.Scratch{Stored: func(string) (run.Object, error) { return run.Object{"n": "one"}, nil }}
	use := func(o *run.Options) { o.Memory = memory }
	const want = "memory `M`: `n` must be of type `Int`, but is \"one\"; it is kept as it is\nmemory `M` is 20 tokens, over its limit of 10"
	if got := warnings(execute(t, source, replies{"A": {`{"s":"` + long + `"}`}}, use)); !strings.HasPrefix(got, want) {
		t.Errorf("the run that overfills it warns:\n%s", got)
	}
	next := execute(t, source, replies{"A": {`{"s":""}`}}, use)
	if story(next) != `A<{"n":"one","s":"`+long+`"}` || !strings.Contains(warnings(next), "20 tokens") {
		t.Errorf("the next run is %s, and warns:\n%s", story(next), warnings(next))
	}
}

func TestACallThatPassesItsFigureWarns(t *testing.T) {
	ran := execute(t, node("A", "", "")+node("Bee", "", "")+"graph G { A Bee A }", nil, func(o *run.Options) {
		o.Figure = func(n *check.Node) int64 { return int64(10 * len(n.Name)) }
		o.Agent = agentFunc(func(context.Context, *run.Call) (run.Reply, error) {
			return run.Reply{Output: run.Object{}, Spent: run.Spent{Input: 20, Output: 10}}, nil
		})
	})
	if got := warnings(ran); got != "a call of `A` spent 30 tokens, more than the 10 that its worst case counts" {
		t.Error(got)
	}
}

func TestTruncateCutsMapsAndKeepsEnumsWhole(t *testing.T) {
	p := gfttest.Program(t, node("A", "", "e: enum(considerable)  m: Map<String, Int>")+node("B", "", "")+"edge A -> B | truncate(50)")
	counts := run.Object{}
	for i := range 900 {
		counts[fmt.Sprint(100+i)] = 1.0
	}
	got := run.Transform(p.Edges[0], run.Object{"e": "considerable", "m": counts}, &p.Nodes[0].Decl.Fields)
	if size := bytesOf(got); size > 200 || size < 190 || got["e"] != "considerable" {
		t.Errorf("%d bytes: %s", size, run.JSON(got))
	}
}

func TestTruncateAlwaysReachesItsLimit(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		a := gfttest.Program(t, gfttest.Draw(t, gfttest.Shape{Sizes: true}).String()).Nodes[0]
		limit := rapid.IntRange(1, 120).Draw(t, "limit")
		p := gfttest.Program(t, node("A", "", "")+fmt.Sprintf("edge A -> A | truncate(%d)", limit))
		output := newFiller(p, uint64(limit)).object(&a.Decl.Fields, 800, nil)
		if got := run.Transform(p.Edges[0], output, &a.Decl.Fields); bytesOf(got) > 4*limit {
			t.Fatalf("%s is over %d tokens", run.JSON(got), limit)
		}
	})
}

func TestMockValuesFit(t *testing.T) {
	const fields = "summary: String  findings: List<F { path: FilePath  note: String }>  extra: Optional<String>"
	for _, c := range []struct {
		tokens       int
		fields, want string
	}{
		{30, fields, `{"extra":"m","findings":[{"note":"m1","path":"m1"},{"note":"m2","path":"m2"}],"summary":"m"}`},
		{20, fields, `{"extra":"m","findings":[{"note":"m1","path":"m1"}],"summary":"m"}`},
		{7, fields, `{"findings":[],"summary":""}`},
		{99, "a: TokenBounded<List<String>, 2>  b: TokenBounded<enum(considerable, no), 1>  c: TokenBounded<Map<String, Int>, 1>", `{"a":["m1"],"b":"no","c":{}}`},
	} {
		a := gfttest.Program(t, fmt.Sprintf("node A(model: haiku, budget: 1k/%d) { produces Out { %s } }", c.tokens, c.fields)).Nodes[0]
		output, err := run.CheckAnswer(a, run.Reply{Output: new(run.Mock).Output(a)})
		if got := run.JSON(output); err != nil || got != c.want {
			t.Errorf("in %d tokens: got %s, %v; want %s", c.tokens, got, err, c.want)
		}
	}
}
