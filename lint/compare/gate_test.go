package compare_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/graft-lang/graft-action/lint/result"
)

// Its best case is 2,000 tokens. Its worst case is 2,940 tokens, of which 940 are the prompt.
const pipeline = `context Task(max_tokens: 1k) { text: String }
node Work(model: sonnet, budget: 90k/1k) {
  reads: [Task]
  produces Done { list: List<String> }
}
graph Main(input: Task, output: Done, budget: 5k) {
  Work -> done
}
`

const unrelated = `context Photo(max_tokens: 300) { url: String }
node Caption(model: haiku, budget: 1k/100) {
  reads: [Photo]
  produces Words { text: String }
}
graph Album(input: Photo, output: Words, budget: 3k) {
  Caption -> done
}
`

func with(text string, edits ...string) string { return strings.NewReplacer(edits...).Replace(text) }

func sized(tokens string) string { return with(pipeline, "max_tokens: 1k", "max_tokens: "+tokens) }

// summary lists a diff's graphs, new findings and tripped gates.
func summary(d *result.Diff) string {
	var parts []string
	for _, g := range d.Graphs {
		part := fmt.Sprintf("%s %s:%s", g.Status, g.File, g.Name)
		if g.OldName != "" {
			part += fmt.Sprintf(" from %s:%s", g.OldFile, g.OldName)
		}
		if g.NoBaseline {
			part += " without baseline"
		}
		parts = append(parts, part)
	}
	for _, f := range d.NewFindings {
		parts = append(parts, fmt.Sprintf("%s %s:%d", f.Code, f.File, f.Line))
	}
	for _, f := range d.Failures {
		if !f.Waived {
			parts = append(parts, "FAIL "+string(f.Gate))
		}
	}
	return strings.Join(parts, "; ")
}

type gateTest struct {
	name       string
	base, head files
	want       string
}

func runGateTests(t *testing.T, tests []gateTest) {
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, summary(compare(t, test.base, test.head))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func one(text string) files { return files{"a.gft": text} }

func configured(settings, text string) files { return files{".graft.yml": settings, "a.gft": text} }

const changed, exceeded = "changed a.gft:Main", "; BUDGET_EXCEEDED a.gft:6"

func TestBudgetGates(t *testing.T) {
	headerless := with(pipeline, "(input: Task, output: Done, budget: 5k)", "")
	endless := with(pipeline, "Work -> done", "Work -> foreach(Work.output.list as x) { Work } -> done")
	const quiet = "rules: {FOREACH_UNBOUNDED: off, SYNTAX_NONPORTABLE: off, FLOW_RUNS_TWICE: off, FLOW_LOOP_OUTPUT_LOST: off, UNKNOWN_MODEL: off}\n"
	limited := func(limits, text string) files { return configured(quiet+"budget: {"+limits+"}", text) }
	runGateTests(t, []gateTest{
		{"up to the budget", one(pipeline), one(sized("3060")), changed},
		{"over the budget", one(pipeline), one(sized("3061")), changed + exceeded + "; FAIL over-budget"},
		{"further over", one(sized("5k")), one(sized("6k")), changed + "; FAIL over-budget"},
		{"less far over", one(sized("6k")), one(sized("5k")), changed},
		{"as far over a raised budget", one(sized("5k")), one(with(sized("6k"), "budget: 5k", "budget: 6k")), changed},
		{"budget lowered under it", one(pipeline), one(with(pipeline, "budget: 5k", "budget: 1k")), changed + exceeded + "; FAIL over-budget"},
		{"new and over", files{}, one(sized("5k")), "added a.gft:Main" + exceeded + "; FAIL over-budget"},
		{"removed", one(sized("5k")), files{}, "removed a.gft:Main"},
		{"budget lost", limited("", pipeline), limited("", headerless), changed + "; FAIL lost-budget"},
		{"unbounded", limited("", pipeline), limited("", endless), changed + exceeded + "; FAIL unbounded"},
		{"unbounded before", limited("max-increase: 0", endless), limited("max-increase: 0", with(endless, "budget: 5k", "budget: 4k")), changed},
		{"unbounded before, and the best case grows", limited("max-increase: 0", endless), limited("", with(endless, "/1k", "/2k")), changed + "; FAIL max-increase"},
		{"no longer parses", one(pipeline), one(pipeline + "}"), "broken a.gft:Main; PARSE_UNEXPECTED_TOKEN a.gft:9; FAIL lost-figures; FAIL findings"},
		{"no longer stands alone", one(pipeline), one(with(pipeline, "5k)", "5k, by: Node)")), "broken a.gft:Main; FAIL lost-figures"},
		{"mended", one(pipeline + "}"), one(pipeline), "added a.gft:Main without baseline"},
		{"mended, and over", one(pipeline + "}"), one(sized("5k")), "added a.gft:Main without baseline" + exceeded + "; FAIL over-budget"},
		{"at the threshold", limited("max-increase: 10%", pipeline), limited("max-increase: 10%", sized("1200")), changed},
		{"past the threshold", limited("max-increase: 10%", pipeline), limited("max-increase: 10%", sized("1201")), changed + "; FAIL max-increase"},
		{"dearer model", limited("max-cost-increase: 50%", pipeline), limited("", with(pipeline, "sonnet", "opus")), changed + "; FAIL max-cost-increase"},
		{"unpriced model", limited("max-cost-increase: $9", pipeline), limited("", with(pipeline, "sonnet", "mine")), changed + "; FAIL max-cost-increase"},
	})
}

func TestAChangeCannotLoosenItsGate(t *testing.T) {
	const strict, cost = "budget: {max-increase: 10%}\noverrides: [{paths: [lab], budget: {max-increase: 900%}}]\n", "budget: {max-cost-increase: 10%}\n"
	base := configured(strict, pipeline)
	runGateTests(t, []gateTest{
		{"threshold", base, configured("budget: {max-increase: 900%}", sized("2k")), changed + "; FAIL max-increase"},
		{"configuration deleted", base, one(sized("2k")), changed + "; FAIL max-increase"},
		{"exclude", one(pipeline), configured("exclude: [a.gft]", sized("5k")), changed + "; FAIL over-budget"},
		{"new file, and an empty include", files{}, configured("include: []", sized("5k")), "added a.gft:Main; FAIL over-budget"},
		{"new file, and an include replaced by a merge", files{".graft.yml": "include: [a.gft, b]"}, configured("{<<: {include: a.gft}, include: b}", sized("5k")), "added a.gft:Main; FAIL over-budget"},
		{"rule", one(pipeline), configured("rules: {BUDGET_EXCEEDED: off}", sized("5k")), changed + "; FAIL over-budget"},
		{"comment", one(pipeline), one("// graft:ignore-file BUDGET_EXCEEDED\n" + sized("5k")), changed + "; FAIL over-budget"},
		{"price", configured(cost, pipeline), configured(cost+"models: {opus: {input: 0, output: 0}}", with(pipeline, "sonnet", "opus")), changed + "; FAIL max-cost-increase"},
		{"a price alone", configured(cost, pipeline), configured(cost+"models: {sonnet: {input: 9, output: 90}}", pipeline), ""},
		{"move under an override", base, files{".graft.yml": strict, "lab/a.gft": sized("2k")}, "moved lab/a.gft:Main from a.gft:Main; FAIL max-increase"},
		{"move under an exclude", configured("exclude: [lab]", pipeline), files{".graft.yml": "exclude: [lab]", "lab/a.gft": sized("5k")}, "moved lab/a.gft:Main from a.gft:Main; FAIL over-budget"},
		{"excluded at the base", configured("exclude: [a.gft]", pipeline), configured("exclude: [a.gft]", sized("5k")), ""},
		{"base that does not parse", configured("budget: [", pipeline), configured(strict, sized("2k")), changed},
	})
	if d := compare(t, one(pipeline), configured("fail-on: never", sized("5k"))); !d.Blocks() {
		t.Error("the change's own `fail-on: never` let it through")
	}
	if d := compare(t, configured("fail-on: never", pipeline), configured("fail-on: never", sized("5k"))); d.Blocks() || d.Passed() {
		t.Error("`fail-on: never` at the base must show the failure and block nothing")
	}
}

func TestMoves(t *testing.T) {
	over := sized("5k")
	runGateTests(t, []gateTest{
		{"file", one(over), files{"b/c.gft": over}, "moved b/c.gft:Main from a.gft:Main"},
		{"file that grows", one(over), files{"b.gft": sized("6k")}, "moved b.gft:Main from a.gft:Main; FAIL over-budget"},
		{"graph renamed", one(over), one(with(over, "Main", "Chief")), "moved a.gft:Chief from a.gft:Main"},
		{"graph and node renamed", one(over), one(with(over, "Main", "Chief", "Work", "Toil")), "moved a.gft:Chief from a.gft:Main"},
		{"both at once", one(over), files{"b.gft": with(over, "Main", "Chief")}, "moved b.gft:Chief from a.gft:Main"},
		{"files swapped", files{"a.gft": over, "b.gft": unrelated}, files{"a.gft": unrelated, "b.gft": over}, "moved a.gft:Album from b.gft:Album; moved b.gft:Main from a.gft:Main"},
		{"copy", one(over), files{"a.gft": over, "b.gft": over}, "added b.gft:Main; BUDGET_EXCEEDED b.gft:6; FAIL over-budget"},
		{"unrelated graph of the same name", one(pipeline), files{"b.gft": with(unrelated, "Album", "Main")}, "added b.gft:Main; removed a.gft:Main"},
		{"unrelated graph in the same file", one(pipeline), one(unrelated), "added a.gft:Album; removed a.gft:Main"},
		{"file that does not parse", one(pipeline + "}"), files{"b.gft": pipeline + "}"}, ""},
	})
}

func TestGraphsMoveOutOfALargeFile(t *testing.T) {
	numbered := func(i int, edits ...string) string {
		n := fmt.Sprint(i)
		text := with(pipeline, "Task", "Task"+n, "Work", "Work"+n, "Done", "Done"+n, "Main", "Main"+n, "list", "list"+n, "1k) {\n", fmt.Sprint(1000+i, ") {\n"), "5k", "2k")
		return with(text, edits...)
	}
	var stay string
	for i := range 40 {
		stay += numbered(i)
	}
	const settings = "rules: {GRAPH_MULTIPLE: off}"
	d := compare(t, configured(settings, stay+numbered(40)+numbered(41)),
		under(settings, files{"a.gft": stay, "b.gft": numbered(40, "Work", "Toil", "Done", "Over"), "c.gft": numbered(41, "Main", "Chief")}))
	// Both were over their budgets, which stays an old finding.
	if got, want := summary(d), "moved b.gft:Main40 from a.gft:Main40; moved c.gft:Chief41 from a.gft:Main41"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
	for _, g := range d.Graphs {
		if len(g.Nodes) > 0 {
			t.Errorf("%s: a new name shows as an edit: %v", g.Name, g.Nodes)
		}
	}
}

func TestFindings(t *testing.T) {
	faulty := with(pipeline, "[Task]", "[Task, Missing]")
	library := "context Task(max_tokens: 1k) { text: String }\n"
	importer := with(pipeline, library, "import { Task } from \"./lib.gft\"\n")
	lender := unrelated + library
	runGateTests(t, []gateTest{
		{"old error on a new line", one(faulty), one("\n\n" + faulty), ""},
		{"old error in a renamed node", one(faulty), one(with(faulty, "Work", "Toil")), ""},
		{"a second copy", one(faulty), one(with(faulty, "[Task, ", "[Missing,\nTask, ")), "SCOPE_UNDEFINED_REF a.gft:4; FAIL findings"},
		{"another name", one(with(faulty, "Missing", "Gone1")), one(with(faulty, "Missing", "Gone2")), "SCOPE_UNDEFINED_REF a.gft:3; FAIL findings"},
		{"mended here, made there", files{"a.gft": faulty, "b.gft": pipeline}, files{"a.gft": pipeline, "b.gft": faulty},
			"broken b.gft:Main; added a.gft:Main without baseline; SCOPE_UNDEFINED_REF b.gft:3; FAIL lost-figures; FAIL findings"},
		{"library deleted", files{"a.gft": importer, "lib.gft": library}, one(importer), "broken a.gft:Main; IMPORT_NOT_FOUND a.gft:1; FAIL lost-figures; FAIL findings"},
		{"last importer deleted", files{"a.gft": importer, "lib.gft": lender}, files{"lib.gft": lender}, "removed a.gft:Main; UNUSED_DECLARATION lib.gft:9"},
		{"one importer of two deleted", files{"a.gft": importer, "b.gft": importer, "lib.gft": lender}, files{"b.gft": importer, "lib.gft": lender}, "removed a.gft:Main"},
		{"new warning", configured("fail-on: warning", unrelated), configured("fail-on: warning", lender), "UNUSED_DECLARATION a.gft:9; FAIL findings"},
		{"rule made graver", one(lender), configured("rules: {UNUSED_DECLARATION: error}", lender), "UNUSED_DECLARATION a.gft:9; FAIL findings"},
		{"rule made milder", one(lender), configured("rules: {UNUSED_DECLARATION: note}", lender), ""},
		{"file no longer excluded", configured("exclude: [a.gft]", faulty), one(faulty), "SCOPE_UNDEFINED_REF a.gft:3; FAIL findings"},
	})
	d := compare(t, files{"a.gft": faulty, "b.gft": unrelated}, files{"a.gft": faulty, "b.gft": lender})
	if d.OldFindings != 1 || len(d.NewFindings) != 1 || len(d.Head.Findings) != 2 {
		t.Errorf("got %d old findings and %d new of %d, want 1 and 1 of 2", d.OldFindings, len(d.NewFindings), len(d.Head.Findings))
	}
}

func TestTotalsCountACalledGraphOnce(t *testing.T) {
	base := one(with(pipeline, "Work -> done\n}", "Inner() -> Inner() -> done\n}\ngraph Inner(input: Task, output: Done, budget: 5k) { Work -> done }"))
	d := compare(t, base, base.edited(t, "max_tokens: 1k", "max_tokens: 1500"))
	if got := fmt.Sprintf("%d %v %v %.4f", len(d.Graphs), d.WorstBefore, d.WorstDelta, d.CostDelta); got != "2 5,880 1,000 0.0020" {
		t.Errorf("graphs, before, delta and cost: %s", got)
	}
}

func TestApprovals(t *testing.T) {
	base := configured("budget: {max-cost-increase: 10%}", pipeline)
	stored, err := json.Marshal(compare(t, base, one(sized("6k"))).Approval())
	var approvals result.Approval
	if err != nil || json.Unmarshal(stored, &approvals) != nil {
		t.Fatal("approvals do not survive JSON: ", err)
	}
	for name, test := range map[string]struct {
		head   files
		passed bool
	}{
		"the same figures": {one(sized("6k")), true},
		"lower ones":       {one(sized("5k")), true},
		"further growth":   {one(sized("6001")), false},
		"a dearer model":   {one(with(sized("6k"), "sonnet", "opus")), false},
		"the budget lost":  {one(with(sized("6k"), "(input: Task, output: Done, budget: 5k)", "")), false},
		"another graph":    {files{"a.gft": sized("6k"), "b.gft": sized("6k")}, false},
		"a new error":      {files{"a.gft": sized("6k"), "b.gft": "}"}, false},
	} {
		d := compare(t, base, test.head)
		if d.Waive(approvals, 0); d.Passed() != test.passed {
			t.Errorf("%s: %s", name, summary(d))
		}
	}
	d := compare(t, base, one(pipeline+"}"))
	if d.Waive(d.Approval(), 0); !strings.HasSuffix(summary(d), "a.gft:9; FAIL findings") {
		t.Errorf("approving a broken graph must leave its error alone: %s", summary(d))
	}
}
