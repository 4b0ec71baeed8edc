package run_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/run"
)

// maker is a node whose output has a name that other nodes may share.
func maker(name, clauses, output, fields string) string {
	return strings.Replace(node(name, clauses, fields), name+"Out {", output+" {", 1)
}

func each(source, binding, body string) string {
	return fmt.Sprintf(" foreach(%s.output.l as %s, max_iterations: 3) { %s } ", source, binding, body)
}

func numbered(ns ...int) (answers []string) {
	for _, n := range ns {
		answers = append(answers, fmt.Sprintf(`{"n":%d}`, n))
	}
	return answers
}

func TestLoops(t *testing.T) {
	plan, work, sum := node("P", "", "l: list"), node("W", "", "n: Int"), node("S", "reads: [WOut]", "")
	two := []string{`{"l":[1,2]}`}
	for _, c := range []struct {
		name, source string
		replies      replies
		want         string
	}{{
		"a reader after the loop gets every pass, each through the edge",
		plan + node("W", "", "n: Int  s: Optional<String>") + node("S", "reads: [WOut, W.n]", "") + "edge W -> S | drop(s) graph G { P" + each("P", "i", "W") + "S }",
		replies{"P": two, "W": {`{"n":1,"s":"x"}`, `{"n":2}`}}, `P W W S<[{"n":1},{"n":2}]<[{"n":1},{"n":2}]`,
	}, {
		"a pass does not see what only an earlier item was routed to",
		plan + node("C", "", "n: Int") + work + sum + "edge C -> { when n == 1 -> W } graph G { P" + each("P", "i", "C S") + "S }",
		replies{"P": two, "C": numbered(1, 0), "W": numbered(7)}, `P C W S<{"n":7} C S<null S<[{"n":7}]`,
	}, {
		"each pass starts with the value from before the loop, which is not in the list",
		plan + node("C", "", "n: Int") + work + sum + "edge C -> { when n == 1 -> W } graph G { W P" + each("P", "i", "C S") + "S }",
		replies{"P": two, "C": numbered(1, 0), "W": numbered(5, 7)}, `W P C W S<{"n":7} C S<{"n":5} S<[{"n":7}]`,
	}, {
		"a skipped pass is left out, and a fallback's answer is not",
		plan + node("W", "on_failure: fallback(F)", "n: Int") + node("F", "on_failure: skip", "n: Int") + sum + "graph G { P" + each("P", "i", "W") + "S }",
		replies{"P": {`{"l":[1,2,3]}`}, "W": {`{"n":1}`, ""}, "F": {"", `{"n":3}`}}, `P W W! F! W! F S<[{"n":1},{"n":3}]`,
	}, {
		"no items give an empty list", plan + work + sum + "graph G { P" + each("P", "i", "W") + "S }", replies{"P": {`{"l":[]}`}}, `P S<[]`,
	}, {
		"a second loop starts the list afresh, and a later step replaces it",
		plan + work + sum + "graph G { P" + each("P", "i", "W") + each("P", "j", "W") + "S W S }",
		replies{"P": two, "W": numbered(1, 2, 3, 4, 5)}, `P W W W W S<[{"n":3},{"n":4}] W S<{"n":5}`,
	}, {
		"nested loops give one flat list",
		plan + work + sum + "graph G { P" + each("P", "i", each("P", "j", "W")+"S") + "S }",
		replies{"P": two, "W": numbered(1, 2, 3, 4)}, `P W W S<[{"n":1},{"n":2}] W W S<[{"n":3},{"n":4}] S<[{"n":1},{"n":2},{"n":3},{"n":4}]`,
	}, {
		"a draft is carried from pass to pass",
		plan + maker("Write", "", "Draft", "n: Int") + maker("Revise", "reads: [Draft]", "Draft", "n: Int") + node("S", "reads: [Draft]", "") + "graph G { P Write" + each("P", "i", "Revise") + "S }",
		replies{"P": two, "Write": numbered(0), "Revise": numbered(1, 2)}, `P Write Revise<{"n":0} Revise<{"n":1} S<{"n":2}`,
	}, {
		"calls and parallel blocks in a pass are collected too",
		plan + work + node("V", "", "") + sum + "graph G { P" + each("P", "i", "parallel { H() V }") + "S } graph H { W }",
		replies{"P": two, "W": numbered(1, 2)}, `P W V W V S<[{"n":1},{"n":2}]`,
	}, {
		"an expression after the loop sees the last pass",
		plan + work + node("C", "", "") + node("D", "", "") + "edge C -> { when v == 2 -> D } graph G { P" + each("P", "i", "W") + "let v = W.n C }",
		replies{"P": two, "W": numbered(1, 2)}, `P W W C D`,
	}, {
		"a loop over a collected output takes the items of every pass",
		plan + node("W", "", "n: Int  l: list") + node("S", "reads: [W.{n, l}]", "") + "graph G { P" + each("P", "i", "W") + each("W", "j", "S") + "}",
		replies{"P": two, "W": {`{"n":1,"l":["a"]}`, `{"n":2,"l":["b","c","d"]}`}}, `P W W S<{"l":"a","n":1} S<{"l":"b","n":2} S<{"l":"c","n":2}`,
	}} {
		t.Run(c.name, func(t *testing.T) {
			if got := story(execute(t, c.source, c.replies)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestResults(t *testing.T) {
	const header = "context In(max_tokens: 1k) {}\ngraph G(input: In, output: WOut, budget: 9k) "
	const none = "null the run ended without producing `WOut`, so its result is null"
	plan, work := node("P", "", "l: list"), node("W", "", "n: Int")
	routed := work + "edge C -> { when n == 1 -> W }\n" + header + "{ C -> done }"
	fallback := node("W", "on_failure: fallback(F)", "n: Int") + node("F", "", "s: String")
	for _, c := range []struct {
		name, source string
		replies      replies
		want         string
	}{
		{"a collected output", plan + work + header + "{ P ->" + each("P", "i", "W") + "-> done }", replies{"P": {`{"l":[1,2]}`}, "W": numbered(1, 2)}, `[{"n":1},{"n":2}]`},
		{"a collected output, with no header", plan + work + "graph G { P" + each("P", "i", "W") + "}", replies{"P": {`{"l":[1]}`}, "W": numbered(1)}, `[{"n":1}]`},
		{"no passes", plan + work + header + "{ P ->" + each("P", "i", "W") + "-> done }", replies{"P": {`{"l":[]}`}}, `[]`},
		{"an output of the same shape", node("C", "", "n: Int") + routed, replies{"C": numbered(0)}, `{"n":0}`},
		{"an output of another shape", node("C", "", "n: Int  why: String") + routed, replies{"C": {`{"n":0,"why":""}`}}, none},
		{"a fallback of another shape", fallback + header + "{ W -> done }", replies{"W": {""}, "F": {`{"s":""}`}}, none},
		{"a fallback that makes the graph's output itself", strings.Replace(fallback, "FOut", "WOut", 1) + header + "{ W -> done }", replies{"W": {""}, "F": {`{"s":""}`}}, `{"s":""}`},
		{"a fallback of another shape in one pass", plan + fallback + header + "{ P ->" + each("P", "i", "W") + "-> done }",
			replies{"P": {`{"l":[1,2]}`}, "W": {`{"n":1}`, ""}, "F": {`{"s":""}`}}, "[{\"n\":1}] the result leaves out 1 of 2 answers, which lack the shape of `WOut`"},
	} {
		ran := execute(t, c.source, c.replies)
		if got := strings.TrimSpace(run.JSON(ran.Output) + " " + warnings(ran)); got != c.want || ran.Err != nil {
			t.Errorf("%s: got %s (%v), want %s", c.name, got, ran.Err, c.want)
		}
	}
}

// warnings returns a run's warnings without their places.
func warnings(ran *run.Result) string {
	var texts []string
	for _, warning := range ran.Warnings {
		_, text, _ := strings.Cut(warning, ": ")
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n")
}
