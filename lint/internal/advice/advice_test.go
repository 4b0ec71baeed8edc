package advice

import (
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/gfttest"
)

func advise(t *testing.T, source string) (budget.Tokens, []Advice) {
	t.Helper()
	program := gfttest.Program(t, source+"\ncontext C(max_tokens: 1) { }")
	estimate := gfttest.Estimate(program, nil)
	return estimate.Graphs[0].Worst, For(program, estimate, &estimate.Graphs[0], new(budget.Counter))
}

// Each piece of advice is followed by hand, and must save what it said.
func TestAdviceSavesWhatItSays(t *testing.T) {
	type edit struct{ message, old, new string }
	const flow = "graph G(input: C, output: X, budget: 1) { A -> B -> done }\n"
	reader := func(reads string) string {
		return "node B(model: haiku, budget: 1/10) { reads: [" + reads + "] produces Y { } }\n"
	}
	const words = "node A(model: haiku, budget: 1/4k) { produces X { a: String b: String n: Int } }\n"
	for name, test := range map[string]struct {
		source string
		want   []edit
	}{
		"the three largest": {words + `
			node B(model: haiku, budget: 1/1k) { reads: [X] on_failure: retry(2) produces Y { } }
			node D(model: haiku, budget: 1/5) { on_failure: retry(1) produces Z { } }
			graph G(input: C, output: X, budget: 1) { A -> Each() -> D -> done }
			graph Each(input: C, output: X, budget: 1) { foreach(A.output.a as i, max_iterations: 5) { B } -> done }`, []edit{
			{"lower `max_iterations` from 5 to 3 in the loop over `A.a`", "max_iterations: 5", "max_iterations: 3"},
			{"lower `retry(2)` to `retry(1)` on `B`", "retry(2)", "retry(1)"},
			{"add `| truncate(2000)` to a new `edge A -> B`", "graph G(", "edge A -> B | truncate(2000) graph G("},
		}},
		"another branch becomes the dearest": {`
			node A(model: haiku, budget: 1/1) { produces X { n: Int } }
			node B(model: haiku, budget: 1/1k) { on_failure: retry(1) produces Y { } }
			node D(model: haiku, budget: 1/1900) { produces Y { } }
			edge A -> { when n > 1 -> B  else -> D }
			graph G(input: C, output: X, budget: 1) { A -> done }`, []edit{
			{"remove `retry(1)` from `B`", "on_failure: retry(1)", ""},
		}},
		"a large read comes first": {`
			context Manual(max_tokens: 30k) { text: String }
			node A(model: haiku, budget: 1/600) { on_failure: retry(1) produces X { a: String } }` + reader("X, Manual.text") + flow, []edit{
			{"take `Manual` out of the reads of `B`", ", Manual.text", ""},
			{"wrap the type of `text` in `TokenBounded<…, 15000>`", "text: String", "text: TokenBounded<String, 15000>"},
			{"remove `retry(1)` from `A`", "on_failure: retry(1)", ""},
		}},
		"what a node cannot do without": {`
			context In(max_tokens: 8k) { text: String }
			memory Log(max_tokens: 2k) { text: String }
			node A(model: haiku, budget: 1/1500) { reads: [In, Log] writes: [Log] produces X { text: String } }
			graph G(input: In, output: X, budget: 1) { A -> done }`, []edit{
			{"lower `max_tokens` of `In` from 8k to 4k", "8k", "4k"},
			{"lower `max_tokens` of `Log` from 2k to 1k", "2k", "1k"},
		}},
		"the items of a loop, and what it collects": {`
			node A(model: haiku, budget: 1/9k) { produces X { l: List<String> } }
			node W(model: haiku, budget: 1/800) { reads: [X.l] produces Z { a: String } }` + reader("Z") + `
			graph G(input: C, output: X, budget: 1) { A -> foreach(A.output.l as i, max_iterations: 4) { W } -> B -> done }`, []edit{
			{"lower `max_iterations` from 4 to 2 in the loop over `A.l`", "max_iterations: 4", "max_iterations: 2"},
			{"wrap the type of `l` in `TokenBounded<…, 4500>`", "List<String>", "TokenBounded<List<String>, 4500>"},
			{"add `| truncate(400)` to a new `edge W -> B`", "graph G(", "edge W -> B | truncate(400) graph G("},
		}},
		"select and compact save nothing": {words + reader("X") + flow + "edge A -> B | select(a) | compact", []edit{
			{"add `| truncate(2000)` to `edge A -> B`", "compact", "compact | truncate(2000)"},
		}},
		"a lower limit": {words + reader("X.a") + flow + "edge A -> B | truncate(1k)", []edit{
			{"lower the limit to `truncate(500)` on `edge A -> B`", "truncate(1k)", "truncate(500)"},
		}},
		"bounded text": {reader("X.a") + flow + "node A(model: haiku, budget: 1/4k) { produces X { a: TokenBounded<String, 3000> } }", []edit{
			{"add `| truncate(1500)` to a new `edge A -> B`", "graph G(", "edge A -> B | truncate(1500) graph G("},
		}},
		"every node that makes the output": {`
			node A(model: haiku, budget: 1/10) { produces Pick { n: Int } }
			node D(model: haiku, budget: 1/4k) { on_failure: fallback(E) produces X { a: String } }
			node E(model: haiku, budget: 1/3k) { produces X { a: String } }
			node Short(model: haiku, budget: 1/500) { produces X { a: String } }
			edge A -> { when n > 1 -> D  else -> Short }` + reader("X") + flow + "edge D -> B | select(a)", []edit{
			{"add `| truncate(2000)` to `edge D -> B` and to a new `edge E -> B`", "select(a)", "select(a) | truncate(2000) edge E -> B | truncate(2000)"},
		}},
		"a draft that its reader makes again": {words + `
			node B(model: haiku, budget: 1/4k) { reads: [X] produces X { a: String } }
			graph G(input: C, output: X, budget: 1) { A -> B -> B -> done }`, []edit{
			{"add `| truncate(2000)` to a new `edge A -> B` and to a new `edge B -> B`", "graph G(", "edge A -> B | truncate(2000) edge B -> B | truncate(2000) graph G("},
		}},
		"no edge that would run nothing": {words + flow + "node B(model: haiku, budget: 1/9k) { reads: [X] produces X { a: String } }", nil},
		"short text":                     {reader("X.a") + flow + "node A(model: haiku, budget: 1/4k) { produces X { a: Optional<TokenBounded<String, 50>> } }", nil},
		"a number cannot be shortened":   {words + reader("X.n") + flow, nil},
		"nor can what the edge removed":  {words + reader("X") + flow + "edge A -> B | select(n)", nil},
	} {
		t.Run(name, func(t *testing.T) {
			worst, got := advise(t, test.source)
			if len(got) != len(test.want) {
				t.Fatalf("got %+v, want %d pieces of advice", got, len(test.want))
			}
			for i, want := range test.want {
				after, _ := advise(t, strings.Replace(test.source, want.old, want.new, 1))
				if got[i].Message != want.message || got[i].Saving != worst-after {
					t.Errorf("got %q saving %s, want %q saving %s", got[i].Message, got[i].Saving, want.message, worst-after)
				}
			}
		})
	}
}
