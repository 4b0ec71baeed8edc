package compare_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/lint/result"
)

// A mean run of `pipeline` sends 1,000 + 500 tokens and receives 200, for $0.005 on sonnet: $500 a month.
const mainUsage = `pipelines:
  "a.gft#Main":
    runs-per-month: 100k
    measured-runs: 200
    nodes:
      Work: {overhead: 1000, reads: {Task: 50%}, output: 20%}
    needed:
      Work: {900: 1, 600: 12, 100: 200}
      budget: {2500: 3}
`

// used returns files with a threshold of $100 and that usage file, unless they have their own.
func used(own files) files {
	all := files{".graft.yml": "budget: {max-monthly-increase: $100}\nrules: {UNKNOWN_MODEL: off}", ".graft-usage.yml": mainUsage}
	maps.Copy(all, own)
	return all
}

// monthlySummary gives the change in dollars a month, and each gate that is tripped or noted.
func monthlySummary(d *result.Diff) string {
	parts := []string{"none"}
	if delta, known := d.MonthlyDelta(); known {
		parts[0] = fmt.Sprintf("%+.0f", delta)
	}
	for _, f := range d.Failures {
		if !f.Waived {
			parts = append(parts, "FAIL "+string(f.Gate))
		}
	}
	for _, f := range d.Cautions {
		if f.Gate == result.GateLoosened {
			parts = append(parts, f.Subject)
		}
	}
	for _, notice := range d.Notices {
		if strings.Contains(notice, "was not applied") {
			parts = append(parts, "not gated")
		}
	}
	return strings.Join(parts, "; ")
}

func TestMonthlyGate(t *testing.T) {
	const fails = "; FAIL max-monthly-increase"
	const unmeasured = ", since its lower limits were not measured; run `graft usage --write`"
	base, dear := used(one(pipeline)), with(pipeline, "sonnet", "opus")
	usage := func(edits ...string) string { return with(mainUsage, edits...) }
	disguised := with(dear, "Main", "Other", "Work", "Toil", "Task", "Job", "Done", "Over", "list:", "rows:")
	wrapped := pipeline + "node More(model: sonnet, budget: 1k/200) { produces Extra { n: Int } }\n" +
		"graph Outer(input: Task, output: Extra, budget: 5k) { Main() -> More -> done }\n"
	filled := func(source string) files {
		return used(files{"a.gft": source, ".graft-usage.yml": usage("budget: {2500: 3}", "Task: {500: 200}", "{900: 1, 600: 12, 100: 200}", "{200: 200}")})
	}
	shrunk := func(source string) string { return with(source, "/1k", "/200", "max_tokens: 1k", "max_tokens: 500") }
	nodes, _, _ := strings.Cut(dear, "graph")
	twice := mainUsage + usage("pipelines:\n", "", "a.gft", "b.gft")
	for _, c := range []gateTest{
		{"at the threshold", base, used(one(sized("2k"))), "+100"},
		{"past it", base, used(one(sized("2100"))), "+110" + fails},
		{"a dearer model", base, used(one(dear)), "+500" + fails},
		{"a model with no price", base, used(one(with(pipeline, "sonnet", "mine"))), "none" + fails},
		{"no entry", used(files{"b.gft": pipeline}), used(files{"b.gft": dear}), "none; not gated"},
		{"a percentage", used(configured("budget: {max-monthly-increase: 10%}", pipeline)), used(configured("budget: {max-monthly-increase: 10%}", sized("2k"))), "+100" + fails},
		{"spread over two", used(files{"a.gft": pipeline, "b.gft": pipeline, ".graft-usage.yml": twice}),
			used(files{"a.gft": sized("1600"), "b.gft": sized("1600"), ".graft-usage.yml": twice}), "+120" + fails + fails},
		{"one past it, and one not", used(files{"a.gft": pipeline, "b.gft": pipeline, ".graft-usage.yml": twice}),
			used(files{"a.gft": dear, "b.gft": sized("1100"), ".graft-usage.yml": twice}), "+510" + fails},
		{"a new pipeline, by its own entry", base, used(files{"a.gft": pipeline, "b.gft": pipeline, ".graft-usage.yml": twice}), "+500" + fails},
		{"a dearer copy with no entry", base, used(files{"a.gft": pipeline, "b.gft": dear}), "none; `b.gft#Main` has no `runs-per-month`; not gated"},
		{"one with no entry, renamed and edited", used(files{"a.gft": pipeline, "b.gft": dear}), used(files{"a.gft": pipeline, "b.gft": with(dear, "Main", "Other", "/1k", "/1001")}), "none; not gated"},
		{"one with no entry, rewritten while a busy one is wrapped", used(files{"a.gft": pipeline, "b.gft": unrelated}),
			used(files{"a.gft": pipeline + "graph Outer(input: Task, output: Done, budget: 5k) { Main() -> done }", ".graft-usage.yml": usage("#Main", "#Outer"),
				"b.gft": with(unrelated, "Album", "Book", "Caption", "Title", "Words", "Line", "/100", "/101")}), "+0; not gated"},
		{"one with no entry, rewritten while a busy one is deleted", used(files{"a.gft": pipeline, "b.gft": unrelated}),
			used(files{".graft-usage.yml": "", "b.gft": with(unrelated, "Album", "Book", "Caption", "Title", "Words", "Line", "/100", "/101")}), "-500; not gated"},
		{"paid for by limits that no run filled", filled(pipeline), filled(shrunk(dear)), "+80" + fails + "; `a.gft#Main` now counts as $580.00 a month" + unmeasured},
		{"such limits alone", filled(pipeline), filled(shrunk(pipeline)), "-210; `a.gft#Main` now counts as $290.00 a month" + unmeasured},
		{"removed", base, used(files{".graft-usage.yml": ""}), "-500"},

		{"with fewer runs", base, used(files{"a.gft": dear, ".graft-usage.yml": usage("100k", "1k")}), "+500" + fails + "; `a.gft#Main` now counts as $10.00 a month"},
		{"with no usage file", base, used(files{"a.gft": dear, ".graft-usage.yml": ""}), "+500" + fails + "; `a.gft#Main` has no `runs-per-month`"},
		{"smaller measurements alone", base, used(files{"a.gft": pipeline, ".graft-usage.yml": usage("overhead: 1000", "overhead: 0")}), "none; `a.gft#Main` now counts as $300.00 a month"},
		{"new measurements alone", base, used(files{"a.gft": pipeline, ".graft-usage.yml": usage("overhead: 1000", "overhead: 990")}), "none"},
		{"moved with its entry", base, used(files{"b.gft": pipeline, ".graft-usage.yml": usage("a.gft", "b.gft")}), "+0"},
		{"moved without it", base, used(files{"b.gft": dear}), "+500" + fails + "; `b.gft#Main` has no `runs-per-month`"},
		{"a renamed node", base, used(one(with(dear, "Work", "Toil", "Done", "Over"))), "+500" + fails},
		{"a node renamed, and its measurements too", base, used(files{"a.gft": with(pipeline, "Work", "Toil"), ".graft-usage.yml": usage("Work", "Toil")}), "none"},
		{"a context renamed, and its measurements too", used(files{"a.gft": pipeline, ".graft-usage.yml": usage("50%", "0%")}),
			used(files{"a.gft": with(pipeline, "Task", "Job"), ".graft-usage.yml": usage("Task", "Job", "50%", "0%")}), "none"},
		{"a costly node renamed, but not its measurements", used(files{"a.gft": pipeline, ".graft-usage.yml": usage("overhead: 1000", "overhead: 9000")}),
			used(files{"a.gft": with(pipeline, "Work", "Toil"), ".graft-usage.yml": usage("overhead: 1000", "overhead: 9000")}),
			"none; `a.gft#Main` now counts as $1200.00 a month, since its entry still has the old names"},
		{"a node renamed, but not its measurements, and fewer runs", base, used(files{"a.gft": with(pipeline, "Work", "Toil"), ".graft-usage.yml": usage("100k", "1k")}),
			"none; `a.gft#Main` now counts as $12.00 a month"},
		{"a node renamed in both, with smaller measurements and a name long gone", used(files{"a.gft": pipeline, ".graft-usage.yml": usage("nodes:", "nodes:\n      Gone: {}")}),
			used(files{"a.gft": with(pipeline, "Work", "Toil"), ".graft-usage.yml": usage("nodes:", "nodes:\n      Gone: {}", "Work", "Toil", "overhead: 1000", "overhead: 0")}),
			"none; `a.gft#Main` now counts as $300.00 a month"},
		{"all renamed", base, used(files{"z.gft": disguised, ".graft-usage.yml": usage("a.gft#Main", "z.gft#Other", "100k", "1")}),
			"+500" + fails + "; `z.gft#Other` now counts as $0.02 a month"},
		{"wrapped", base, used(one(wrapped)), "+200" + fails + "; `a.gft#Outer` has no `runs-per-month`"},
		{"wrapped, with its entry", base, used(files{"a.gft": pipeline + "graph Outer(input: Task, output: Done, budget: 5k) { Main() -> done }", ".graft-usage.yml": usage("#Main", "#Outer")}), "+0"},
		{"renamed, with an entry that claims less", base, used(files{"z.gft": disguised, ".graft-usage.yml": usage("a.gft#Main", "z.gft#Other", "Work", "Toil", "1000", "0", "Task", "Job", "20%", "1%")}),
			"+500" + fails + "; `z.gft#Other` now counts as $220.00 a month"},
		{"merged into a renamed one that seldom runs", used(files{"a.gft": pipeline + unrelated, ".graft-usage.yml": mainUsage + "  a.gft#Album: {runs-per-month: 0}\n"}),
			used(files{"a.gft": nodes + with(unrelated, "Album", "Both", "Caption ->", "Caption -> Work ->", "3k", "9k"), ".graft-usage.yml": usage("#Main", "#Both")}), "+508" + fails},
		{"called by a new pipeline too", base, used(files{"a.gft": wrapped, ".graft-usage.yml": mainUsage + "  a.gft#Outer: {runs-per-month: 1000}\n"}), "+14"},
		{"a base that does not parse", used(files{"a.gft": pipeline, ".graft-usage.yml": "["}), used(one(dear)), "none; not gated"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if d := compare(t, c.base, c.head); monthlySummary(d) != c.want {
				t.Errorf("got  %s\nwant %s\n%s", monthlySummary(d), c.want, summary(d))
			}
		})
	}
}

// Each pass costs $100 a month, and a list with no lengths makes half of the loop's passes.
func TestOnlyLengthsThatWereInEffectFollowAList(t *testing.T) {
	const source = `
node Plan(model: sonnet, budget: 1k/100) { produces Todo { tasks: List<String>  spare: List<String> } }
node Work(model: sonnet, budget: 1k/100) { produces Done { text: String } }
graph Main { Plan -> foreach(Plan.output.tasks as task, max_iterations: 10) { Work } }`
	const fails = "; FAIL max-monthly-increase"
	tree := func(source, items string) files {
		return used(files{"a.gft": source, ".graft-usage.yml": "pipelines: {a.gft#Main: {runs-per-month: 100k, items: {" + items + "}}}"})
	}
	longer, renamed := with(source, "iterations: 10", "iterations: 20"), with(source, "tasks", "jobs")
	for _, c := range []gateTest{
		{"a stale key and a new comment", tree(source, "Plan.old: 9"), tree("// Plans.\n"+source, "Plan.old: 9"), "none"},
		{"a stale key and more passes", tree(source, "Plan.old: 0"), tree(longer, "Plan.old: 0"), "+500" + fails},
		{"a stale key mended to a small length", tree(source, "Plan.old: 1"), tree("// Plans.\n"+source, "Plan.tasks: 1"), "none; `a.gft#Main` now counts as $200.00 a month"},
		{"a list that no loop iterates, removed", tree(source, "Plan.spare: 0"), tree(with(longer, "spare: List<String>", ""), ""), "+500" + fails},
		{"renamed in both", tree(source, "Plan.tasks: 9"), tree(renamed, "Plan.jobs: 9"), "none"},
		{"renamed in the pipeline", tree(source, "Plan.tasks: 9"), tree(renamed, "Plan.tasks: 9"), "none; `a.gft#Main` now counts as $600.00 a month, since its entry still has the old names"},
		{"renamed to a stale key", tree(source, "Plan.tasks: 9, Plan.jobs: 1"), tree(renamed, "Plan.jobs: 1"), "none; `a.gft#Main` now counts as $200.00 a month"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if d := compare(t, c.base, c.head); monthlySummary(d) != c.want {
				t.Errorf("got  %s\nwant %s\n%s", monthlySummary(d), c.want, summary(d))
			}
		})
	}
}

// Here only the mean run changes: the best and the worst case take the same nodes as before.
func TestAnApprovalCoversTheMeanRunThatWasSeen(t *testing.T) {
	routed := func(first, second, third string) files {
		return used(files{".graft-usage.yml": "pipelines: {a.gft#Main: {runs-per-month: 100k, nodes: {Sort: {routes: {n == 1 -> Low: 90%}}}}}", "a.gft": `
context Task(max_tokens: 1k) { text: String }
node Sort(model: haiku, budget: 1k/100) { reads: [Task]  produces Kind { n: Int } }
node Low(model: sonnet, budget: 1k/100) { produces Done { text: String } }
node Mid(model: sonnet, budget: 1k/500) { produces Done { text: String } }
node High(model: sonnet, budget: 1k/900) { produces Done { text: String } }
edge Sort -> {
  when n == 1 -> ` + first + "\n  when n == 2 -> " + second + "\n  else -> " + third + `
}
graph Main(input: Task, output: Done, budget: 9k) { Sort -> done }`})
	}
	base := routed("Low", "Mid", "High")
	approval := compare(t, base, routed("Mid", "Low", "High")).Approval()
	for want, head := range map[string]files{"+340": routed("Mid", "Low", "High"), "+680; FAIL max-monthly-increase": routed("High", "Mid", "Low")} {
		d := compare(t, base, head)
		if d.Waive(approval, 0.1); monthlySummary(d) != want {
			t.Errorf("got %s, want %s", monthlySummary(d), want)
		}
	}
}

func TestSizesBelowWhatRunsNeeded(t *testing.T) {
	for head, want := range map[string]string{
		with(pipeline, "/1k", "/900"):                 "",
		with(pipeline, "/1k", "/899"):                 "`Work`: with its output budget at 899 tokens, at least 1 of 200 recorded runs of `Main` would have failed",
		with(pipeline, "/1k", "/500", "Work", "Toil"): "`Toil`: with its output budget at 500 tokens, at least 12 of 200 recorded runs of `Main` would have failed",
		with(pipeline, "budget: 5k", "budget: 2k"):    "`Main`: with its `budget` at 2,000 tokens, at least 3 of 200 recorded runs of `Main` would have failed",
	} {
		got := ""
		for _, b := range compare(t, used(one(pipeline)), used(one(head))).Breaks {
			got += b.Message
		}
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// Rare's lower budget does not move what Last reads, which is the larger output.
func TestALowerLimitIsNeverCountedAsARise(t *testing.T) {
	const source = `
node Usual(model: sonnet, budget: 1k/2k) { on_failure: fallback(Rare)  produces Text { text: String } }
node Rare(model: sonnet, budget: 1k/1k) { produces Text { text: String } }
node Last(model: sonnet, budget: 3k/100) { reads: [Text]  produces Done { n: Int } }
graph Main { Usual -> Last }`
	const usage = "pipelines: {a.gft#Main: {runs-per-month: 100k, nodes: {Last: {reads: {Text: 20%}}}, needed: {Rare: {90: 1}}}}"
	d := compare(t, used(files{"a.gft": source, ".graft-usage.yml": usage}), used(files{"a.gft": with(source, "1k/1k", "1k/100"), ".graft-usage.yml": usage}))
	if got := monthlySummary(d); got != "+0" {
		t.Errorf("got %s", got)
	}
}

func TestDollarsAMonthAreSplitByNode(t *testing.T) {
	const source = `
node Sort(model: sonnet, budget: 1k/100) { produces Kind { n: Int } }
node Low(model: sonnet, budget: 1k/100) { produces Done { text: String } }
node High(model: sonnet, budget: 1k/900) { produces Done { text: String } }
edge Sort -> { when n == 1 -> Low  else -> High }
context Task(max_tokens: 1k) { text: String }
graph Main(input: Task, output: Done, budget: 9k) { Sort -> done }`
	const usage = "pipelines: {a.gft#Main: {runs-per-month: 100k, nodes: {Sort: {routes: {n == 1 -> Low: 90%}}}}}"
	// At $10 a million, each 100 tokens out cost $100 a month.
	for head, want := range map[string]string{
		with(source, "-> Low  else -> High", "-> High  else -> Low"): "+720 High: 0.1 → 0.9 calls a run; -80 Low: 0.9 → 0.1 calls a run; ",
		with(source, "Low(model: sonnet", "Low(model: opus"):         "+90 Low: `model` `sonnet` → `opus`; ",
		with(source, "High", "Top", "/900", "/1900"):                 "+100 Top: 900 → 1,900 tokens a call; ",
		with(source, "else -> High", "else -> done"):                 "-90 High: 0.1 → 0 calls a run; ",
	} {
		got := ""
		d := compare(t, used(files{"a.gft": source, ".graft-usage.yml": usage}), used(files{"a.gft": head, ".graft-usage.yml": usage}))
		for _, cause := range d.Graphs[0].Monthly {
			got += fmt.Sprintf("%+.0f %s: %s; ", cause.Delta, cause.Node, cause.Message)
		}
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAModelWithNoPriceCannotMoveToALargerNode(t *testing.T) {
	models := func(small, large string) files {
		return used(files{".graft-usage.yml": "pipelines: {a.gft#Main: {runs-per-month: 100k}}", "a.gft": `
node Small(model: ` + small + `, budget: 1k/10) { produces Kind { n: Int } }
node Large(model: ` + large + `, budget: 1k/900) { produces Done { text: String } }
graph Main { Small -> Large }`})
	}
	if got := monthlySummary(compare(t, models("mine", "sonnet"), models("sonnet", "mine"))); got != "none; FAIL max-monthly-increase" {
		t.Errorf("swapped: %s", got)
	}
	if got := monthlySummary(compare(t, models("mine", "sonnet"), models("mine", "haiku"))); got != "none" {
		t.Errorf("kept: %s", got)
	}
}
