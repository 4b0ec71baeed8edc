package cases_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/internal/cases"
)

const pipelines = `
context Ticket(max_tokens: 40) { text: String  vip: Bool }
context Style(max_tokens: 40) { tone: enum(yes, no) }
memory Log(max_tokens: 200) { text: String  id: Int }
node Sort(model: haiku, budget: 1k/200) {
  reads: [Ticket, Style]
  on_failure: retry(5)
  produces Triage { score: Float(0..1)  jobs: List<Job { title: String  size: Int }>  note: Optional<String> }
}
node Hard(model: opus, budget: 1k/30) { on_failure: fallback(Easy)  produces Answer { text: String } }
node Easy(model: haiku, budget: 1k/200) {
  reads: [Log]
  writes: [Log]
  produces Answer { text: String  id: Int  tags: Map<String, Int>  short: TokenBounded<Pair { a: String  b: String }, 6> }
}
node Plan(model: haiku, budget: 1k/200) { produces Steps { steps: List<String> } }
node Work(model: haiku, budget: 1k/200) { reads: [Steps.steps]  on_failure: skip  produces Done { text: String } }
node Gate(model: haiku, budget: 1k/200) { produces Gated { open: Bool } }
edge Sort -> { when score > 0.7 -> Hard  else -> Easy }
edge Gate -> { when level > 2 -> Hard  else -> done }
graph Desk(input: Ticket, output: Answer, budget: 90k) { Sort -> done }
graph Loop(input: Ticket, output: Done, budget: 90k) { Plan -> foreach(Plan.output.steps as step, max_iterations: 40) { Work } -> done }
graph Both(input: Ticket, output: Steps, budget: 90k) { parallel { Easy  Plan } -> done }
graph Levels(input: Ticket, output: Answer, budget: 90k, level: Int = 1) { Gate -> done }
graph Part(input: Ticket, output: Answer, budget: 90k, worker: Node) { worker -> done }
graph Bare { Plan }
`

// outcomes describes each finding in a file of cases, as "line code message: help".
func outcomes(p *check.Program, text string) (found []string) {
	file := &diag.File{Name: "p.test.yml", Text: text}
	ran, mistake := cases.Run(context.Background(), file, p, gfttest.Estimate(p, budget.DefaultPrices()))
	for _, outcome := range append(ran, cases.Outcome{Finding: mistake}) {
		if d := outcome.Finding; d != nil {
			found = append(found, fmt.Sprintf("%d %s %s: %s", file.Line(d.Start), d.Code, d.Message, d.Help))
		}
	}
	return found
}

// Each text is the rest of a case. The finding must be on the line that ends in #, or else on the name's.
var table = []struct{ text, want string }{
	{"answers: {Sort: {score: 0.9}}\nexpect: {path: [Sort, Hard]}", ""},
	{"answers: {Sort: {score: .7}}\nexpect: {path: Sort -> Easy -> done}", ""},
	{"answers: {Sort: [fail, fail, fail, fail, fail, {score: 1}], Hard: fail}\nexpect: {path: [Sort, Hard, Easy], error: false}", ""},
	{"answers: {Sort: [fail]}\nexpect: {path: [Sort, Easy], result: {text: mock text}}", ""},
	{"answers: {Sort: fail}\nexpect: {error: Sort failed 6 times, result: null}", ""},
	{"answers: {Sort: {jobs: [{size: 3}], note: null}}\ncontexts: {Style: {tone: no}}\ninput: {vip: yes}\nexpect: {error: false}", ""},
	{"answers: {Easy: {text: 1.10, tags: {1: 2}, short: {a: x}}}\nexpect: {result: {text: '1.10', tags: {'1': 2.0}, short: {a: x}}}", ""},
	{"memory: {Log: {text: old}}\nanswers: {Sort: {score: 1}}\nexpect: {memory: {Log: {text: old, id: null}}}", ""},
	{"memory: {Log: {text: old}}\nanswers: {Easy: {text: new}}\nexpect: {memory: {Log: {text: new}}}", ""},
	{"graph: Loop\nanswers: {Plan: {steps: [a, b, c]}, Work: [{text: A}, fail, {text: C}]}\nexpect: {path: [Plan, Work, Work, Work], result: [{text: A}, {text: C}]}", ""},
	{"graph: Loop\nanswers: {Work: fail}\nexpect: {result: []}", ""},
	{"graph: Both\nexpect: {path: [Easy, Plan]}", ""},
	{"graph: Levels\nexpect: {path: Gate, result: null}", ""},
	{"graph: Levels\nparams: {level: 3}\nexpect: {path: [Gate, Hard]}", ""},
	{"graph: Levels\ninput: {level: 3}\nexpect: {path: [Gate, Hard]}", ""},
	{"graph: Bare\ninput: {any: [1, {thing: true}]}\nexpect: {path: [Plan]}", ""},
	{"answers: {Sort: {score: 1}, Hard: {text: " + strings.Repeat("x", 200) + "}}\nheld: [Hard]\nexpect: {error: false}", ""},

	{"answers: {Sort: {score: 0.2}}\nexpect:\n  path: [Sort, Hard] #", "CASE_FAILED case `c` takes another path: expected path: `Sort -> Hard`\nactual path:   `Sort -> Easy`\nrouted on `Sort.score = 0.2`"},
	{"expect:\n  path: [] #", "expected path: no node"},
	{"graph: Loop\nanswers: {Plan: {steps: [" + strings.Repeat("a,", 30) + "]}}\nexpect: {path: Plan" + strings.Repeat(" -> Work", 29) + "} #", "actual path:   `… -> Work"},
	{"answers: {Sort: fail}\nexpect: {path: [Sort]}", "ends in an error: error: `Sort` failed 6 times"},
	{"answers: {Sort: fail}\nexpect: {error: cycle} #", "ends in another error"},
	{"expect: {error: true} #", "expects an error, but the run succeeds"},
	{"answers:\n  Hard: #\n    text: x\nexpect: {error: false}", "never used: `Hard` has 1 answer, but gets 0 calls"},
	{"answers:\n  Sort:\n  - {score: 0}\n  - fail #\nexpect: {error: false}", "never used: `Sort` has 2 answers, but gets 1 call"},
	{"expect:\n  result:\n    id: 1\n    text: hi #", "expected `result.text`: `\"hi\"`\nactual `result.text`:   `\"mock text\"`\npath: `Sort -> Easy`"},
	{"answers: {Easy: {id: 9007199254740993}}\nexpect: {result: {id: 9007199254740992}} #", "another result"},
	{"answers: {Easy: {tags: {a: 1, b: 2}}}\nexpect: {result: {tags: {a: 1}}} #", "`result.tags`"},
	{"answers: {Easy: {short: {a: x}}}\nexpect: {result: {short: {a: y}}} #", "`result.short.a`"},
	{"expect: {result: null} #", "another result"},
	{"expect: {result: [{text: mock text}]} #", "another result"},
	{"graph: Levels\nexpect: {result: {text: x}} #", "actual `result`:   `null`"},
	{"graph: Loop\nexpect: {result: [{text: mock text}]} #", "(2 items)"},
	{"graph: Loop\nexpect: {result: {text: mock text}} #", "(2 items)"},
	{"expect: {memory: {Log: {text: null}}} #", "ends with another memory: expected `Log.text`: `null`"},

	{"answers: {Sort: {score: 1}}", "CASE_INVALID the case expects nothing"},
	{"expect: {}", "expects nothing"},
	{"expect:\n  path: #", "say what is expected"},
	{"expect:\n  result: #", "say what is expected"},
	{"expect: {error: null} #", "say what is expected"},
	{"expect: {result: {}} #", "name a field"},
	{"expect: {memory: {}} #", "name a memory"},
	{"expect: {memory: {Log: }} #", "name a field"},
	{"expects: {path: [Sort]} #", "did you mean `expect`?"},
	{"expect: {output: {text: x}} #", "unknown key `output`"},
	{"expect: {result: {txet: null}} #", "unknown field `txet`; did you mean `text`?"},
	{"expect: {memory: {Logs: {text: x}}} #", "unknown memory `Logs`"},
	{"expect:\n  path:\n  - Sort\n  - Eazy #", "unknown node `Eazy`; did you mean `Easy`?"},
	{"expect: {path: [done, Sort]} #", "unknown node `done`"},
	{"expect: {error: false}\nanswers: {Triage: {score: 1}} #", "`Triage` is an output; name the node that makes it, such as `Sort`"},
	{"expect: {error: false}\nanswers:\n  Sort:\n    jobs:\n    - titel: x #", "answers.Sort.jobs[0]: unknown field `titel`"},
	{"expect: {error: false}\nanswers:\n  Sort:\n    score: 1.5 #", "answers.Sort.score must be of type `Float(0..1)`, but is 1.5"},
	{"expect: {error: false}\nanswers: {Sort: {score: '0,5'}} #", "but is \"0,5\""},
	{"expect: {error: false}\nanswers: {Sort: {score: .nan}} #", "must be of type"},
	{"expect: {error: false}\nanswers: {Sort: {jobs: x}} #", "must be of type"},
	{"expect: {error: false}\nanswers: {Easy: {text: }} #", "but is null"},
	{"expect: {error: false}\nanswers: {Easy: {short: {a: far too long for this}}} #", "over its limit of 6"},
	{"expect: {error: false}\nanswers: {Hard: {text: " + strings.Repeat("x", 200) + "}} #", "over its limit of 30"},
	{"expect: {error: false}\nanswers: {Sort: } #", "or the word `fail`"},
	{"expect: {error: false}\nanswers: {Sort: {fail: true}} #", "write the word `fail`"},
	{"expect: {error: false}\nanswers: {Sort: []} #", "the list has no answer"},
	{"expect: {error: false}\nanswers:\n  Sort: fail\n  Sort: fail #", "given twice"},
	{"expect: {error: false}\nheld: [Nobody] #", "unknown node"},
	{"expect: {error: false}\ninput: {txt: x} #", "unknown field `txt`"},
	{"expect: {error: false}\ninput: hello #", "expected `key: value` pairs"},
	{"expect: {error: false}\ninput: {vip: ''} #", "must be of type `Bool`"},
	{"expect: {error: false}\ninput: {text: " + strings.Repeat("x", 200) + "} #", "context `Ticket` is 53 tokens, over its limit of 40"},
	{"expect: {error: false}\ninput: {text: x}\ncontexts: {Ticket: {text: y}} #", "which `input` already gives"},
	{"expect: {error: false}\ncontexts: {Styles: {}} #", "unknown context"},
	{"expect: {error: false}\nparams: {level: 1} #", "unknown field `level`"},
	{"expect: {error: false}\nmemory: {Log: {id: x}} #", "must be of type `Int`"},
	{"expect: {error: false}\ngraph: Dsek #", "did you mean `Desk`?"},
	{"expect: {error: false}\ngraph: Part #", "has a Node parameter"},
	{"expect: {error: false}\ngraph: Bare\ninput: &a {a: *a} #", "nests more than"},
	{"expect: {error: false}\ninput: &a {<<: *a} #", "merges itself"},
}

func oneCase(rest string) string {
	return "cases:\n- name: c\n  " + strings.ReplaceAll(rest, "\n", "\n  ") + "\n"
}

func TestCases(t *testing.T) {
	p := gfttest.Program(t, pipelines)
	for _, test := range table {
		text, line := oneCase(test.text), 2
		if before, _, marked := strings.Cut(text, " #\n"); marked {
			line = 1 + strings.Count(before, "\n")
		}
		for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
			switch got := outcomes(p, text); {
			case test.want == "" && got == nil:
			case test.want == "", len(got) != 1, !strings.HasPrefix(got[0], fmt.Sprint(line, " ")), !strings.Contains(got[0], test.want):
				t.Errorf("%sgot %q\nwant %q on line %d", text, got, test.want, line)
			}
		}
	}
}

func TestWholeFiles(t *testing.T) {
	const sound = "- {name: a, expect: {error: false}}\n"
	bomb := "cases:\n- name: a\n  graph: Bare\n  expect: {error: false}\n  input:\n    a0: &a0 " + strings.Repeat("x", 1000) + "\n"
	for i := range 9 {
		bomb += fmt.Sprintf("    a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	p := gfttest.Program(t, pipelines)
	for text, want := range map[string][]string{
		"":                                 {"1 CASE_INVALID the file has no cases"},
		"cases: []":                        {"1 CASE_INVALID the file has no cases"},
		sound:                              {"1 CASE_INVALID the file must start with `cases:`"},
		"tests:\n" + sound:                 {"1 CASE_INVALID unknown key `tests`"},
		"cases:\n  a: {expect: {}}":        {"2 CASE_INVALID `cases` must be a list"},
		"cases:\n" + sound + "\t- x\n":     {"3 CASE_INVALID not valid YAML"},
		"cases:\n" + sound + sound:         {"3 CASE_INVALID the case on line 2 has this name too"},
		"cases:\n- expect: {error: false}": {"2 CASE_INVALID the case has no `name`"},
		"cases:\n" + sound + "-\n":         {"3 CASE_INVALID the case has no `name`"},
		"#" + strings.Repeat(" ", 4<<20):   {"1 CASE_INVALID the file is larger than 4,096 KiB"},
		bomb + sound + "- {name: b}\n":     {"7 CASE_INVALID the file has more than 800,000 values"},
		"cases:\n- name: x\n" + sound + "- {name: b, expect: {error: true}}": {"2 CASE_INVALID", "4 CASE_FAILED"},
	} {
		got := outcomes(p, text)
		for i := range max(len(got), len(want)) {
			if len(got) != len(want) || !strings.HasPrefix(got[i], want[i]) {
				t.Errorf("%.200s\ngot %q\nwant %q", text, got, want)
				break
			}
		}
	}
}

func TestCasesPastTheLimitHaveNotPassed(t *testing.T) {
	defer func(usual int) { *cases.MaxWork = usual }(*cases.MaxWork)
	*cases.MaxWork = 4
	got := outcomes(gfttest.Program(t, pipelines), "cases:\n- {name: a, expect: {error: false}}\n- {name: b, expect: {error: false}}")
	if len(got) != 1 || !strings.HasPrefix(got[0], "3 CASE_INVALID the cases up to here take more than 4 steps") {
		t.Errorf("got %q", got)
	}
}

func TestOtherToolsFilesHoldNoCases(t *testing.T) {
	for text, want := range map[string]bool{
		oneCase("expect: {path: [Gone]}"):                    true,
		"cases:\n- oops\n- {name: a, expect: {error: true}}": true,
		"services: {db: {image: postgres}}":                  false,
		oneCase("request: /\nexpect: {status: 200}"):         false,
		"{{ template }}: [":                                  false,
	} {
		if got := cases.HoldsCases(text); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

// No text may crash the reader, be blamed outside itself, or give no word at all.
func FuzzCases(f *testing.F) {
	for _, test := range table {
		f.Add(oneCase(test.text))
	}
	p := gfttest.Program(f, pipelines)
	estimate := gfttest.Estimate(p, budget.DefaultPrices())
	f.Fuzz(func(t *testing.T, text string) {
		file := &diag.File{Text: text}
		ran, mistake := cases.Run(t.Context(), file, p, estimate)
		if (len(ran) == 0) == (mistake == nil) {
			t.Fatalf("%d cases, and the mistake %v", len(ran), mistake)
		}
		for _, outcome := range append(ran, cases.Outcome{Finding: mistake}) {
			if d := outcome.Finding; d != nil && (d.Start > d.End || int(d.End) > len(text) || outcome.Passed) {
				t.Fatalf("%+v", d)
			}
		}
		if added, err := cases.Append(file, "added", "- name: added\n  expect: {error: false}\n"); err == nil && !cases.HoldsCases(added) {
			t.Fatalf("the added case is lost:\n%s", added)
		}
	})
}
