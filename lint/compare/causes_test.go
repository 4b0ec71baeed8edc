package compare_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/result"
)

// Without its prompt, one call of Plan is 2,000 tokens, of Sort 200, of Cheap 300 and of Dear 900. One of
// Work is 1,800 at best and 2,500 at worst, and the items of its loop are 1,000 together.
var desk = files{
	"lib.gft": `context Task(max_tokens: 1k) { a: String  b: String }
context Style(max_tokens: 400) { tone: String }
node Plan(model: sonnet, budget: 9k/1k) { reads: [Task]  produces Steps { list: List<String>  note: String } }
`,
	"main.gft": `import { Task, Style, Plan } from "./lib.gft"
memory Notes(max_tokens: 200) { text: String }
node Work(model: sonnet, budget: 8k/300) {
  reads: [Task, Steps, Notes]
  produces Done { text: String }
}
node Sort(model: haiku, budget: 1k/200) { produces Kind { n: Int } }
node Cheap(model: haiku, budget: 2k/300) { produces Little { n: Int } }
node Dear(model: opus, budget: 3k/900) { produces Much { n: Int } }
node Spare(model: opus, budget: 4k/5k) { produces Extra { list: List<String>  note: String } }
edge Plan -> Work | select(list)
edge Sort -> { when n > 1 -> Dear  else -> Cheap }
graph Main(input: Task, output: Done, budget: 90k) {
  Plan
  -> foreach(Plan.output.list as item, max_iterations: 3) { Work }
  -> Finish(by: Sort)
  -> done
}
graph Finish(input: Task, output: Kind, budget: 80k, by: Node) { by -> done }
`,
}

func describeCauses(g *result.GraphChange) []string {
	var lines []string
	describe := func(node string, c result.Cause) {
		line := fmt.Sprintf("%s %d/%d %s:%d %s, %s", node, c.Delta, c.BestDelta, c.File, c.Line, c.Subject, c.Message)
		if c.Reads > 0 {
			line += fmt.Sprint(" ×", c.Reads)
		}
		lines = append(lines, line)
	}
	for _, note := range g.Notes {
		describe("-", note)
	}
	for _, node := range g.Nodes {
		for _, cause := range node.Causes {
			describe(node.Name, cause)
		}
	}
	return lines
}

// What frames each name that is read, each loop item and a retry, in tokens.
const name, item, note = 10, 14, 50

// promptOf returns the tokens around the data of a node's call.
func promptOf(t *testing.T, f files, node string) int {
	program := gfttest.Load(t, f, "main.gft")
	prompt := gfttest.Estimate(program, nil).Call(program.Node(node)).Prompt
	return int(prompt.Schema + prompt.Rest)
}

// line writes a cause as describeCauses does.
func line(node string, worst, best int, rest string) string {
	return fmt.Sprintf("%s %d/%d %s", node, worst, best, rest)
}

func TestCauses(t *testing.T) {
	plan, work := 2000+name+promptOf(t, desk, "Plan"), 2500+3*name+item+promptOf(t, desk, "Work")
	sort, cheap := 200+promptOf(t, desk, "Sort"), 300+promptOf(t, desk, "Cheap")
	dear, spare := 900+promptOf(t, desk, "Dear"), 5000+promptOf(t, desk, "Spare")
	const items = 1000 + 3*item
	told := "/// " + strings.Repeat("Be kind. ", 22) + "\n" // 50 tokens
	tests := []struct {
		name  string
		edits []string
		want  []string
	}{
		{"context in a library", []string{"Task(max_tokens: 1k", "Task(max_tokens: 3k"}, []string{
			"Work 6000/2000 lib.gft:1 Task, `max_tokens` 1k → 3k ×3",
			"Plan 2000/2000 lib.gft:1 Task, `max_tokens` 1k → 3k ×1",
		}},
		{"memory", []string{"max_tokens: 200", "max_tokens: 300"}, []string{
			"Work 300/100 main.gft:2 Notes, `max_tokens` 200 → 300 ×3",
		}},
		{"a writer of the memory", []string{"4k/5k) {", "4k/5k) { writes: [Notes]", "note: String } }\nedge", "text: String } }\nedge"}, []string{
			"Work 14400/0 main.gft:2 Notes, what its writers can save changed ×3",
		}},
		{"output, its reader and its items", []string{"9k/1k", "9k/2k"}, []string{
			"Work 4000/300 lib.gft:3 Plan, output `budget` 1k → 2k",
			"Plan 1000/1000 lib.gft:3 Plan, output `budget` 1k → 2k",
		}},
		{"read added", []string{"Notes]", "Notes, Style]"}, []string{
			line("Work", 3*(400+name), 400, "main.gft:4 Work, new read of `Style`"),
		}},
		{"growth behind a read by field", []string{"Task(max_tokens: 1k", "Task(max_tokens: 3k", "[Task, Steps", "[Task.a, Steps"}, []string{
			"Work 6000/2000 lib.gft:1 Task, `max_tokens` 1k → 3k ×3",
			"Work 0/-2100 main.gft:4 Work, read `Task` → `Task.a`",
			"Plan 2000/2000 lib.gft:1 Task, `max_tokens` 1k → 3k ×1",
		}},
		{"read narrowed to the item", []string{"Steps, Notes", "Steps.list, Notes"}, []string{
			"Work -3000/-210 main.gft:4 Work, read `Steps` → `Steps.list`",
		}},
		{"growth behind an equal saving", []string{", Notes]", "]", "8k/300", "8k/510"}, []string{
			"Work 630/210 main.gft:3 Work, output `budget` 300 → 510",
			"Work -630/-200 main.gft:3 Work, read of `Notes` removed",
		}},
		{"transform removed", []string{" | select(list)", ""}, []string{
			"Work 0/700 main.gft:11 Plan -> Work, transform `select(list)` removed",
		}},
		{"edge removed", []string{"edge Plan -> Work | select(list)", ""}, []string{
			"Work 0/700 main.gft:4 Plan -> Work, transform `select(list)` removed",
		}},
		{"transform widened and another added", []string{"select(list)", "select(list, note) | truncate(300)"}, []string{
			"Work -2100/-300 main.gft:11 Plan -> Work, new transform `truncate(300)`",
			"Work 0/300 main.gft:11 Plan -> Work, transform `select(list)` → `select(list, note)`",
		}},
		{"instructions", []string{"node Work", told + "node Work"}, []string{
			"Work 150/50 main.gft:4 Work, new instructions",
		}},
		{"a description", []string{"memory Notes", told + "memory Notes"}, []string{
			"Work 174/58 main.gft:3 Notes, description edited ×3",
		}},
		{"a write", []string{"Notes]", "Notes] writes: [Notes]"}, []string{
			"Work 300/0 main.gft:2 Notes, what its writers can save changed ×3",
			line("Work", 3*(promptOf(t, desk.edited(t, "Notes]", "Notes] writes: [Notes]"), "Work")-promptOf(t, desk, "Work")), 0, "main.gft:3 Work, `writes` changed"),
		}},
		{"a field added", []string{"Much { n: Int }", "Much { n: Int  why: String }"}, []string{
			line("Dear", len(`,"why":{"type":"string"},"why"`)/4, 0, "main.gft:9 Dear, output schema changed"),
		}},
		{"a list bounded", []string{"Steps { list: List<String>", "Steps { list: TokenBounded<List<String>, 400>"}, []string{
			line("Work", 3*(402-1000)-600, 0, "lib.gft:3 Plan, output schema changed"),
			line("Plan", len(`,"description":"at most 1000000 tokens"`)/4+1, 0, "lib.gft:3 Plan, output schema changed"),
		}},
		{"retries and iterations", []string{"Notes]", "Notes] on_failure: retry(1)", "max_iterations: 3", "max_iterations: 5"}, []string{
			line("Work", 5*(work+note)+1000, 0, "main.gft:4 Work, `retry` 0 → 1"),
			line("Work", 2*work, 0, "main.gft:15 Main, `max_iterations` 3 → 5"),
		}},
		{"fallback, whose output is read too", []string{"reads: [Task] ", "reads: [Task] on_failure: fallback(Spare)"}, []string{
			"Work 16000/1200 lib.gft:3 Plan, new fallback `Spare`",
			line("Spare", spare, 0, "lib.gft:3 Plan, new fallback `Spare`"),
		}},
		{"dearer branch", []string{"else ->", "when n > 0 -> Spare  else ->"}, []string{
			line("Spare", spare, 0, "main.gft:12 Sort, new branch to `Spare`"),
			line("Dear", -dear, 0, "main.gft:12 Sort, new branch to `Spare`"),
		}},
		{"branch removed", []string{"-> Dear", "-> done"}, []string{
			line("Dear", -dear, 0, "main.gft:12 Sort, branch to `Dear` removed"),
			line("Cheap", cheap, 0, "main.gft:12 Sort, branch to `Dear` removed"),
			"Cheap 0/-300 main.gft:12 Sort, the branch to `Cheap` is no longer the cheapest",
		}},
		{"branch that becomes the dearest", []string{"2k/300", "2k/1k"}, []string{
			line("Cheap", cheap, 0, "main.gft:12 Sort, the branch to `Cheap` is now the dearest"),
			"Cheap 700/700 main.gft:8 Cheap, output `budget` 300 → 1000",
			"Cheap 0/-1000 main.gft:12 Sort, the branch to `Dear` is now the cheapest",
			line("Dear", -dear, 0, "main.gft:12 Sort, the branch to `Cheap` is now the dearest"),
			"Dear 0/900 main.gft:12 Sort, the branch to `Dear` is now the cheapest",
		}},
		{"growth on a cheaper branch", []string{"2k/300", "2k/400"}, []string{
			"Cheap 0/100 main.gft:8 Cheap, output `budget` 300 → 400",
		}},
		{"step in a loop", []string{"{ Work }", "{ Work -> Cheap }"}, []string{
			line("Cheap", 3*cheap+items, 300, "main.gft:15 Main, new step `Cheap`"),
		}},
		{"step repeated", []string{"  -> Finish", "  -> Plan\n  -> Finish"}, []string{
			line("Plan", plan, 2000, "main.gft:16 Main, new step `Plan`"),
		}},
		{"step moved into a loop", []string{"{ Work }", "{ Work -> Sort }", "-> Finish(by: Sort)", ""}, []string{
			line("Dear", 2*dear+items, 0, "main.gft:15 Main, new step `Sort`"),
			line("Sort", 2*sort+items, 0, "main.gft:15 Main, new step `Sort`"),
		}},
		{"call", []string{"  -> done\n", "  -> Finish(by: Cheap) -> done\n"}, []string{
			line("Cheap", cheap, 300, "main.gft:17 Main, new call of `Finish`"),
		}},
		{"step in a called graph", []string{"{ by ->", "{ by -> Cheap ->"}, []string{
			line("Cheap", cheap, 300, "main.gft:19 Finish, new step `Cheap`"),
		}},
		{"argument", []string{"by: Sort", "by: Dear"}, []string{
			line("Sort", -sort, -200, "main.gft:16 Finish, argument `by` `Sort` → `Dear`"),
			"Dear 0/900 main.gft:16 Finish, argument `by` `Sort` → `Dear`",
			"Cheap 0/-300 main.gft:16 Finish, argument `by` `Sort` → `Dear`",
		}},
		{"model, tools and budgets", []string{"Work(model: sonnet, budget: 8k", "Work(model: opus, budget: 20k", "Notes]", "Notes] tools: [terminal]", "90k", "95k"}, []string{
			"- 0/0 main.gft:13 Main, `budget` raised 90k → 95k",
			"Work 0/0 main.gft:3 Work, `model` `sonnet` → `opus`",
			"Work 0/0 main.gft:4 Work, new tool `terminal`",
			"Work 0/0 main.gft:3 Work, input `budget` raised 8k → 20k",
		}},
		{"loop without a limit", []string{", max_iterations: 3", ""}, []string{
			line("Work", int(budget.Unbounded), 0, "main.gft:15 Main, `max_iterations` removed (was 3)"),
		}},
		{"figures past 2^53", []string{"max_iterations: 3", "max_iterations: 9000000000", "Notes]", "Notes] on_failure: retry(9000000000)"}, []string{
			line("Work", int(budget.Unbounded), 0, "main.gft:4 Work, `retry` 0 → 9000000k"),
			"Work 0/0 main.gft:15 Main, `max_iterations` 3 → 9000000000",
		}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			d := compare(t, desk, desk.edited(t, test.edits...))
			if len(d.Graphs) != 1 || d.Graphs[0].Status != result.Changed {
				t.Fatalf("want one changed graph, got %+v with %+v", d.Graphs, d.NewFindings)
			}
			if diff := cmp.Diff(test.want, describeCauses(&d.Graphs[0])); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCausesOfACollectedRead(t *testing.T) {
	base := desk.edited(t, "1k/200) {", "1k/200) { reads: [Done]")
	for title, test := range map[string]struct{ edits, want []string }{
		"more passes":     {[]string{"iterations: 3", "iterations: 4"}, []string{"Sort 301/0 main.gft:15 Main, `max_iterations` 3 → 4"}},
		"a larger output": {[]string{"8k/300", "8k/400"}, []string{"Sort 300/100 main.gft:3 Work, output `budget` 300 → 400"}},
		"no longer collected": {[]string{"-> Finish", "-> Work -> Finish"},
			[]string{"Sort -603/0 main.gft:7 Sort, `Done` holds one output, and held a list of up to 3"}},
	} {
		got := describeCauses(&compare(t, base, base.edited(t, test.edits...)).Graphs[0])
		got = slices.DeleteFunc(got, func(cause string) bool { return !strings.HasPrefix(cause, "Sort") })
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", title, diff)
		}
	}
}

func TestEditsThatChangeNothing(t *testing.T) {
	for name, edits := range map[string][]string{
		"comments and layout":     {"graph Main", "// A note.\n\ngraph Main", "context Task", "\n\ncontext Task"},
		"order of reads":          {"[Task, Steps, Notes]", "[Notes, Steps, Task]"},
		"a read by the node name": {"[Task, Steps", "[Task, Plan"},
		"another selected field":  {"select(list)", "select(note)"},
		"a call opened up":        {"Finish(by: Sort)", "Sort"},
		"a node that cannot run":  {"4k/5k", "4k/6k"},
	} {
		if d := compare(t, desk, desk.edited(t, edits...)); len(d.Graphs) > 0 {
			t.Errorf("%s: %v", name, describeCauses(&d.Graphs[0]))
		}
	}
}

// renamed returns the files with pairs of old and new names replaced everywhere.
func (f files) renamed(names ...string) files {
	renamed := files{}
	for name, text := range f {
		renamed[name] = with(text, names...)
	}
	return renamed
}

func TestANewNameChangesNothing(t *testing.T) {
	base := desk.edited(t, "reads: [Task]", "reads: [Task]  on_failure: fallback(Spare)")
	for _, names := range [][]string{
		{"Task", "Job"}, {"Notes", "Diary"}, {"Plan", "Draft"}, {"Work", "Toil", "Done", "Over"},
		{"Sort", "Route"}, {"Dear", "Deep"}, {"Spare", "Reserve"}, {"Task", "Job", "Plan", "Draft", "Work", "Toil"},
	} {
		if d := compare(t, base, base.renamed(names...)); len(d.Graphs) > 0 {
			t.Errorf("%v: %v", names, describeCauses(&d.Graphs[0]))
		}
	}
}

func TestCausesFollowANewName(t *testing.T) {
	twins := desk.edited(t, "context Style(max_tokens: 400) { tone: String }", "context Style(max_tokens: 400) { a: String  b: String }",
		"Task, Style, Plan", "Task, Plan, Style", "Steps, Notes]", "Steps, Notes, Style]",
		"node Plan", "context Manual(max_tokens: 500) { a: String  b: String }\nnode Plan")
	for name, test := range map[string]struct {
		base, head files
		want       []string
	}{
		"a context": {desk, desk.edited(t, "Task(max_tokens: 1k", "Task(max_tokens: 2k").renamed("Task", "Job"), []string{
			"Work 3000/1000 lib.gft:1 Job, `max_tokens` 1k → 2k ×3",
			"Plan 1000/1000 lib.gft:1 Job, `max_tokens` 1k → 2k ×1",
		}},
		"a node": {desk, desk.edited(t, "8k/300", "8k/400").renamed("Work", "Toil"), []string{
			"Toil 300/100 main.gft:3 Toil, output `budget` 300 → 400",
			"Toil 0/0 main.gft:3 Toil, renamed from `Work`",
		}},
		"but not another import": {twins, twins.edited(t, "Plan, Style", "Plan, Manual", "Notes, Style", "Notes, Manual"), []string{
			"Work 1530/500 main.gft:4 Work, new read of `Manual`",
			"Work -1230/-400 main.gft:3 Work, read of `Style` removed",
		}},
	} {
		if diff := cmp.Diff(test.want, describeCauses(&compare(t, test.base, test.head).Graphs[0])); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAnImportIsBlamedForAnotherLibrary(t *testing.T) {
	larger := with(desk["lib.gft"], "max_tokens: 1k", "max_tokens: 2k")
	base, head := maps.Clone(desk), desk.edited(t, "./lib.gft", "./large.gft")
	head["large.gft"] = larger
	if got, want := describeCauses(&compare(t, base, head).Graphs[0])[0], "Work 3000/1000 large.gft:1 Task, `max_tokens` 1k → 2k ×3"; got != want {
		t.Errorf("a new library: got %q, want %q", got, want)
	}
	base["large.gft"] = larger
	const want = "Work 3000/1000 main.gft:1 Task, now imported from `large.gft`: `max_tokens` 1k → 2k ×3"
	if got := describeCauses(&compare(t, base, head).Graphs[0])[0]; got != want {
		t.Errorf("an old library: got %q, want %q", got, want)
	}
}

func TestALoopIsPairedWithTheOneMostLikeIt(t *testing.T) {
	base := desk.edited(t, "  Plan\n", "  Plan -> foreach(Plan.output.list as item, max_iterations: 2) { Cheap }\n")
	want := []string{
		line("Cheap", -2*(300+item+promptOf(t, base, "Cheap"))-1000, -300, "main.gft:13 Main, loop over `Plan.output.list` removed"),
		line("Work", 2500+3*name+item+promptOf(t, base, "Work"), 0, "main.gft:15 Main, `max_iterations` 3 → 4"),
	}
	if diff := cmp.Diff(want, describeCauses(&compare(t, base, desk.edited(t, "iterations: 3", "iterations: 4")).Graphs[0])); diff != "" {
		t.Error(diff)
	}
}

func TestVeryManyTransformsAreOneCause(t *testing.T) {
	long := "select(list)" + strings.Repeat(" | truncate(900)", 40)
	base := desk.edited(t, "select(list)", long+" | truncate(100)")
	want := []string{"Work 300/100 main.gft:11 Plan -> Work, transforms changed"}
	if diff := cmp.Diff(want, describeCauses(&compare(t, base, desk.edited(t, "select(list)", long+" | truncate(200)")).Graphs[0])); diff != "" {
		t.Error(diff)
	}
}

func TestDeepCallsAreNotEnumerated(t *testing.T) {
	var source strings.Builder
	source.WriteString("context C(max_tokens: 1) { a: Int }\nnode N(model: haiku, budget: 1/1) { produces O { a: Int } }\n")
	for i := range 40 {
		fmt.Fprintf(&source, "graph G%d { G%d() -> G%[2]d() }\n", i, i+1)
	}
	base := files{"main.gft": source.String() + "graph G40 { N }"}
	d := compare(t, base, base.edited(t, "{ N }", "{ N -> N }"))
	if want := budget.Tokens(1 << 40); d.WorstDelta%want != 0 || d.WorstDelta == 0 || d.Graphs[0].Nodes[0].Causes[0].BestDelta != want {
		t.Errorf("got %v and %v, want %v", d.WorstDelta, describeCauses(&d.Graphs[0]), want)
	}
}

// One repository holds many random programs, each edited in a few places.
func TestPartsAddUp(t *testing.T) {
	base, head := files{}, files{}
	versions := rapid.Custom(func(t *rapid.T) [2]string {
		program := gfttest.Draw(t, gfttest.Shape{Cycles: rapid.Bool().Draw(t, "cycles"), Sizes: rapid.IntRange(0, 3).Draw(t, "sizes") > 0})
		return [2]string{program.String(), program.Edited(t).Edited(t).String()}
	})
	for seed := range 200 {
		name, texts := fmt.Sprint(seed, ".gft"), versions.Example(seed)
		base[name], head[name] = texts[0], texts[1]
	}
	graphs := compare(t, base, head).Graphs
	if len(graphs) < 100 {
		t.Fatalf("only %d graphs changed", len(graphs))
	}
	for _, g := range graphs {
		if problem := checkParts(&g); problem != "" {
			t.Fatalf("%s: %s\n%q\n%s\n---\n%s", g.Name, problem, describeCauses(&g), base[g.File], head[g.File])
		}
	}
}

// checkParts says what is wrong with the way that a graph's change is split, if anything is.
func checkParts(g *result.GraphChange) string {
	var worst, best budget.Tokens
	for _, node := range g.Nodes {
		var share, bestShare budget.Tokens
		for _, cause := range node.Causes {
			share, bestShare = share+cause.Delta, bestShare+cause.BestDelta
			if cause.Line == 0 || cause.Message == "" || cause.Message == "further edits" && len(node.Causes) < 30 {
				return fmt.Sprintf("%s has a cause with no place or no edit: %+v", node.Name, cause)
			}
		}
		if share != node.Delta || bestShare != node.BestDelta {
			return fmt.Sprintf("the causes of %s add up to %v and %v, not %v and %v", node.Name, share, bestShare, node.Delta, node.BestDelta)
		}
		worst, best = worst+node.Delta, best+node.BestDelta
	}
	if g.Base == nil || g.Head == nil || worst != g.Head.Worst-g.Base.Worst || best != g.Head.Best-g.Base.Best {
		return fmt.Sprintf("the nodes add up to %v and %v, from %+v to %+v", worst, best, g.Base, g.Head)
	}
	return ""
}
