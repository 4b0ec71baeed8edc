package compare_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var shop = files{
	"lib.gft": `context Order(max_tokens: 1k) { id: Int  note: Optional<String> }
memory Seen(max_tokens: 500) { ids: List<Int>  last: String }
`,
	"main.gft": `import { Order } from "./lib.gft"
node Score(model: haiku, budget: 9k/100) { reads: [Order]  produces Risk { value: Float(0..1)  flags: List<String> } }
node Deep(model: opus, budget: 9k/900) { produces Verdict { state: enum(ok, held)  lines: List<Line { sku: String  count: Int }> } }
node Fast(model: haiku, budget: 9k/200) { produces Verdict { state: enum(ok, held)  lines: List<Row { count: Int  sku: String }> } }
edge Score -> {
  when value > 0.9 -> Deep
  when depth > 2 -> Deep
  else -> Fast
}
graph Check(input: Order, output: Verdict, budget: 90k, depth: Int = 1) { Score -> done }
`,
}

func TestBreaks(t *testing.T) {
	for _, test := range []struct {
		name        string
		edits, want []string
	}{
		{"an output field goes", []string{"/900) { produces Verdict { state: enum(ok, held) ", "/900) { produces Verdict {"},
			[]string{"output main.gft:3 `Check`: its output no longer has `state`"}},
		{"a nested one is retyped", []string{"{ count: Int ", "{ count: Optional<Int> "},
			[]string{"output main.gft:4 `Check`: its output's `lines.count` changed from `Int` to `Optional<Int>`"}},
		{"another node's output", []string{"output: Verdict", "output: Risk"},
			[]string{"output main.gft:2 `Check`: its output no longer has `lines`", "output main.gft:2 `Check`: its output no longer has `state`"}},
		{"the output is collected", []string{"{ Score -> done", "{ Score -> foreach(Score.output.flags as f, max_iterations: 2) { Fast } -> done"},
			[]string{"output main.gft:10 `Check`: its output is now a list, with a value for each pass of a loop"}},
		{"types that hold the same data", []string{"Row { count: Int  sku: String", "Item { sku: TokenBounded<String, 9>  count: Int  more: Bool"}, nil},
		{"a field that stays inside", []string{"flags: List<String>", "flags: Int"}, nil},
		{"a required input", []string{"id: Int ", "id: Int  shop: String  tag: Optional<String> "}, []string{"input lib.gft:1 `Check`: its input now requires `shop`"}},
		{"an input no longer optional", []string{"Optional<String>", "String"}, []string{"input lib.gft:1 `Check`: its input now requires `note`"}},
		{"an input retyped", []string{"id: Int ", "id: String "}, []string{"input lib.gft:1 `Check`: its input's `id` changed from `Int` to `String`"}},
		{"an input made optional", []string{"id: Int ", "id: Optional<Int> "}, nil},
		{"a required parameter", []string{"= 1)", "= 1, rush: Bool)"}, []string{"input main.gft:10 `Check`: it now requires the parameter `rush`"}},
		{"a threshold", []string{"> 0.9", "> 0.1"}, []string{"routing main.gft:6 `Score`: the condition for `Deep` changed from `value > 0.9` to `value > 0.1`"}},
		{"a variable's default", []string{"= 1)", "= 3)"},
			[]string{"routing main.gft:7 `Score`: the condition for `Deep` changed from `depth > 2 (depth: Int = 1)` to `depth > 2 (depth: Int = 3)`"}},
		{"a branch to done", []string{"  else", "  when value < 0.1 -> done\n  else"}, []string{"routing main.gft:8 `Score`: now routes to `done` on `value < 0.1`"}},
		{"a branch goes", []string{"when value > 0.9 -> Deep", ""}, []string{"routing main.gft:5 `Score`: no longer routes to `Deep` on `value > 0.9`"}},
		{"another order", []string{"when value > 0.9 -> Deep", "", "  else", "  when value > 0.9 -> Deep\n  else"},
			[]string{"routing main.gft:5 `Score`: its conditions are tested in another order"}},
		{"names and spelling", []string{"node Fast", "node Quick", "-> Fast", "-> Quick", "{ value:", "{ risk:", "value > 0.9", "risk>0.90"}, nil},
		{"a memory renamed", []string{"memory Seen", "memory Known"},
			[]string{"memory lib.gft:2 `Known`: the memory was renamed from `Seen`, so it starts empty, and what is stored is left behind"}},
		{"a memory removed", []string{"memory Seen", "// Seen"}, []string{"memory :0 `Seen`: the memory was removed from `lib.gft`, and what is stored is left behind"}},
		{"a memory retyped", []string{"List<Int>  last: String", "List<String>"}, []string{
			"memory lib.gft:2 `Seen`: the memory no longer has `last`, so what is stored there is left behind",
			"memory lib.gft:2 `Seen`: the memory's `ids` changed from `List<Int>` to `List<String>`, and what is stored keeps the old type",
		}},
		{"a memory moved and enlarged", []string{"memory Seen", "// Seen", "edge Score", "memory Seen(max_tokens: 9k) { ids: List<Int>  last: String  n: Int }\nedge Score"}, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			d := compare(t, shop, shop.edited(t, test.edits...))
			var got []string
			for _, b := range d.Breaks {
				got = append(got, fmt.Sprintf("%s %s:%d %s", b.Kind, b.File, b.Line, b.Message))
			}
			if diff := cmp.Diff(test.want, got); diff != "" || !d.Passed() {
				t.Error(diff, summary(d))
			}
		})
	}
}

func TestBreaksWithoutTheSameNameOrAHeader(t *testing.T) {
	headerless := func(steps string, edits ...string) files {
		return one(help(append(edits, "(input: Mail, output: Answer, budget: 50k) { Tag -> Reply -> done }", " { "+steps+" }")...))
	}
	const routes = "edge Tag -> { when urgent == true -> Reply  else -> done }\n"
	routerEdited := func(branches string) (base, head files) {
		edge := "edge Tag -> { " + branches + " }\ncontext Mail"
		return headerless("Tag", "context Mail", edge, "urgent:", "topic: String  urgent:"), headerless("Tag", "context Mail", edge)
	}
	unmatchedBase, unmatchedHead := routerEdited("when urgent == true -> Reply")
	coveredBase, coveredHead := routerEdited("when urgent == true -> Reply  when urgent == false -> Reply  else -> done")
	routed := help("Tag -> Reply", "Tag") + routes
	const rest = "graph Rest(input: Manual, output: Answer, budget: 50k) { Reply -> done }\n"
	for _, test := range []gateTest{
		{"replaced", one(helpdesk), files{"b.gft": disguised(help("5k", "5001"))}, ""},
		{"replaced, with other fields", one(helpdesk), files{"b.gft": disguised(help("text: String", "text: Int", "body:", "id: Int  body:", "5k", "5001"))},
			"`Assist`, in place of `Help`: its input now requires `id`; `Assist`, in place of `Help`: its output's `text` changed from `String` to `Int`"},
		{"replaced, with another condition", one(routed), files{"b.gft": disguised(with(routed, "true", "false", "5k", "5001"))},
			"`Mark`: the condition for `Respond` changed from `urgent == true` to `urgent == false`"},
		{"split, with a piece that is like it", one(helpdesk), one(help("Help", "First", "Tag -> Reply", "Tag", "output: Answer", "output: Tags") + with(rest, "input: Manual", "input: Mail")), ""},
		{"merged", one(help("Tag -> Reply", "Tag", "output: Answer", "output: Tags") + rest), one(helpdesk),
			"`Help`: its output no longer has `urgent`; `Help`, in place of `Rest`: its input now requires `body`"},
		{"deleted", one(helpdesk), files{}, ""},

		{"the last node's field", headerless("Tag  Reply"), headerless("Tag  Reply", "text:", "words:"), "`Help`: its output no longer has `text`"},
		{"an earlier node's field", headerless("Tag  Reply"), headerless("Tag  Reply", "urgent:", "late:"), ""},
		{"another last node", headerless("Tag  Reply"), headerless("Reply  Tag"), "`Help`: its output no longer has `text`"},
		{"the end of a branch", headerless("Tag", "context Mail", routes+"context Mail"), headerless("Tag", "context Mail", routes+"context Mail", "text:", "words:"),
			"`Help`: its output no longer has `text`"},
		{"a router whose branches may all fail to match", unmatchedBase, unmatchedHead, "`Help`: its output no longer has `topic`"},
		{"a router that never gets to its `done`", coveredBase, coveredHead, ""},
		{"the last node of a call", headerless("Tag  Rest()", "context Mail", rest+"context Mail"), headerless("Tag  Rest()", "context Mail", rest+"context Mail", "text:", "words:"),
			"`Help`: its output no longer has `text`"},
		{"a new loop", headerless("Tag  Reply", "Bool", "List<Int>"), headerless("Tag  foreach(Tag.output.urgent as x, max_iterations: 2) { Reply }", "Bool", "List<Int>"),
			"`Help`: its output is now a list, with a value for each pass of a loop"},
		{"a new header", headerless("Tag  Reply"), one(helpdesk), "`Help`: its input now requires `body`"},
		{"a header taken away", one(helpdesk), headerless("Tag  Reply"), ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			var got []string
			d := compare(t, test.base, test.head)
			for _, b := range d.Breaks {
				got = append(got, b.Message)
			}
			if slices.Sort(got); strings.Join(got, "; ") != strings.Join(slices.Sorted(strings.SplitSeq(test.want, "; ")), "; ") {
				t.Errorf("got %q, want %q: %s", got, test.want, summary(d))
			}
		})
	}
}
