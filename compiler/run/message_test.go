package run_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/run"
)

func TestEachValueIsSentOnce(t *testing.T) {
	const first, second = `"the first of two items"`, `"the second of two items"`
	plan := node("P", "", "s: String  l: List<String>")
	inLoop := func(reads string) string {
		return plan + node("R", "reads: ["+reads+"]", "") + "graph G { P" + each("P", "i", "R") + "}"
	}
	for source, want := range map[string]string{
		plan + node("R", "reads: [P.s, POut.s]", "") + "graph G { P R }": `{"reads":{"P = POut":{"s":"x"}}}`,
		plan + node("R", "reads: [P.s, POut]", "") + "graph G { R }":     `{"reads":{},"absent":["P","POut"]}`,

		inLoop(""):            `{"reads":{},"items":{"i":` + second + `}}`,
		inLoop("P.l, POut.l"): `{"reads":{},"items":{"i":` + second + `}}`,
		inLoop("P.{s, l}"):    `{"reads":{"P":{"s":"x"}},"items":{"i":` + second + `}}`,
		inLoop("P, POut.l"):   `{"reads":{"P = POut":{"l":[` + first + `,"(see items.i)"],"s":"x"}},"items":{"i":` + second + `}}`,
		inLoop("P.l") + "edge P -> R | select(l) | truncate(5)": `{"reads":{},"items":{"i":"the second"}}`,

		plan + node("R", "", "") + "graph G { P" + each("P", "i", "H()") + "} graph H { P" + each("P", "i", "R") + "}": `{"reads":{},"items":{"i#1":` + second + `,"i":` + second + `}}`,
		plan + node("W", "", "") + node("R", "reads: [W, WOut]", "") + "graph G { P" + each("P", "i", "W") + "R }":     `{"reads":{"W = WOut":[{},{}]}}`,
	} {
		calls := execute(t, source, replies{"P": {`{"s":"x","l":[` + first + "," + second + "]}"}}).Calls
		if got := calls[len(calls)-1].Message(); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", source, got, want)
		}
	}
}

func TestAReadOfAnItemGetsOnlyItsOwnElementOfACollectedOutput(t *testing.T) {
	source := node("P", "", "l: list") + node("W", "", "n: Int  s: String  l: list") + node("R", "reads: [W.n, WOut.{l, s}]", "") +
		"graph G { P" + each("P", "i", "W") + each("W", "j", "R") + "}"
	calls := execute(t, source, replies{"P": {`{"l":[1,2]}`}, "W": {`{"n":1,"s":"a","l":[]}`, `{"n":2,"s":"b","l":[7]}`}}).Calls
	if got := calls[len(calls)-1].Message(); got != `{"reads":{"W = WOut":[{"n":1},{"n":2,"s":"b"}]},"items":{"j":7}}` {
		t.Error(got)
	}
}

func TestARetryIsToldWhyItsAnswerDidNotFit(t *testing.T) {
	source := node("A", "on_failure: retry(2, fallback(F))", "n: Int") + node("F", "", "") + "graph G { A }"
	var got []string
	for _, call := range execute(t, source, replies{"A": {"", `{"n":"one"}`}}).Calls {
		got = append(got, call.Message())
	}
	const plain = `{"reads":{}}`
	told := `{"reads":{},"retry":"Your last answer was refused: ` + "`n` must be of type `Int`" + `, but is \"one\""}`
	if want := strings.Join([]string{plain, plain, told, plain}, "\n"); strings.Join(got, "\n") != want {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), want)
	}
}

func TestAGraphWithNoHeaderGivesItsInputToItsFirstStep(t *testing.T) {
	nodes := node("A", "on_failure: retry(1, fallback(F))", "") + node("F", "", "") + node("B", "", "") + node("C", "", "") + "edge B -> { else -> C }\n"
	for flow, want := range map[string]string{
		"A C A":                  "A<{}! A<{}! F<{} C A! A! F",
		"let v = 1 B B":          "B<{} C B C",
		"parallel { C C -> B }":  "C<{} C<{} B C",
		"H() H() } graph H { C ": "C<{} C",
	} {
		ran := execute(t, nodes+"graph G { "+flow+" }", replies{"A": {""}}, func(o *run.Options) { o.Input = run.Object{} })
		if got := story(ran); got != want {
			t.Errorf("%s: got %s, want %s", flow, got, want)
		}
	}
}

func TestKeysNumberTheCallsOfEachBranch(t *testing.T) {
	source := node("A", "", "") + node("B", "on_failure: retry(1)", "") + "graph G { A parallel { B -> A H() } A } graph H { A }"
	var keys []string
	for _, call := range execute(t, source, replies{"B": {"", "{}"}}).Calls {
		keys = append(keys, call.Key)
	}
	if got := strings.Join(keys, " "); got != "1 2.1.1 2.1.2 2.1.3 2.2.1 3" {
		t.Error(got)
	}
}

// The worst case has slack that would hide a few bytes, so the text around the values is checked alone.
func TestMeasureCoversAllButTheValues(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		p := gfttest.Program(t, withLongNames(gfttest.Draw(t, gfttest.Shape{Sizes: true}).String()))
		agent := newFiller(p, 1)
		options := agent.options(p, p.Graphs[0], new(run.Scratch))
		options.MaxSteps = 100
		for _, call := range run.Run(t.Context(), options).Calls {
			var message struct{ Reads, Items map[string]json.RawMessage }
			text := call.Message()
			if err := json.Unmarshal([]byte(text), &message); err != nil {
				t.Fatalf("%v in %s", err, text)
			}
			around := len(prompt.System(call.Node)) + len(prompt.Schema(&call.Node.Decl.Fields)) + len(text)
			for _, values := range []map[string]json.RawMessage{message.Reads, message.Items} {
				for _, value := range values {
					around -= len(value)
				}
			}
			counted := prompt.Measure(call.Node).Bytes
			perName := map[string]int{}
			for _, read := range call.Node.Reads {
				perName[read.Decl.Name.Name] = prompt.ReadBytes(read.Decl)
			}
			for _, bytes := range perName {
				counted += bytes
			}
			for _, iteration := range call.Iterations {
				counted += prompt.ItemBytes(iteration.Loop)
			}
			if call.Attempt > 1 {
				counted += prompt.RetryBytes
			}
			if message.Reads[prompt.InputName] != nil {
				counted += prompt.InputBytes
			}
			if around > counted || counted-around > 80*(1+len(call.Inputs)+len(call.Iterations)) {
				t.Fatalf("%d bytes are written and %d counted, for %s", around, counted, text)
			}
		}
	})
}
