package budget_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/gfttest"
)

const (
	name = 10 // the tokens that frame each name that a call reads
	item = 14 // and each item that it is sent
	note = 50 // a retry's
)

const sources = `
context Doc(max_tokens: 2k) { text: String  pages: Int  title: TokenBounded<String, 900> }
node Scan(model: haiku, budget: 9k/4k) { SCAN
  produces Found { text: String  hits: List<Hit { n: Int }>  ids: List<Int>  jobs: List<String>  few: TokenBounded<List<String>, 2000>  n: Int  brief: TokenBounded<String, 1500> }
}
node Spare(model: haiku, budget: 9k/100) { produces Extra { n: String  jobs: List<String> } }
node Work(model: haiku, budget: 9k/300) { produces Done { text: String  jobs: List<String>  ok: Bool } }
`

// share returns what the node Reader adds to the worst case of a flow, besides its prompt and its output.
func share(t *testing.T, reader, flow, more string) budget.Tokens {
	t.Helper()
	scan := ""
	if strings.HasPrefix(more, "on_failure") {
		scan, more, _ = strings.Cut(more, ";")
	}
	p := gfttest.Program(t, fmt.Sprintf("%s\nnode Reader(model: haiku, budget: 90k/10) { %s produces Read { } }\ngraph G(input: Doc, output: Read, budget: 9000k) { %s -> done }\n%s",
		strings.Replace(sources, "SCAN", scan, 1), reader, flow, more))
	e := gfttest.Estimate(p, nil)
	call := e.Call(p.Node("Reader"))
	for _, s := range e.Graphs[0].Shares {
		if s.Node == call.Node {
			return s.Worst - s.Calls*(call.Prompt.Schema+call.Prompt.Rest+call.Out)
		}
	}
	t.Fatal("Reader does not run")
	return 0
}

func TestWorstOfReads(t *testing.T) {
	const twin = "on_failure: fallback(Twin); node Twin(model: haiku, budget: 1/3k) { produces Found { text: String } } "
	for title, test := range map[string]struct {
		reads, more string
		want        budget.Tokens
	}{
		"a context":                          {"Doc", "", 2000},
		"a field that can be all of it":      {"Doc.text", "", 2000},
		"a bounded field":                    {"Doc.title", "", 900 + 3},
		"never less than the best case":      {"Doc.pages", "", 600},
		"a select that keeps text":           {"Found", "edge Scan -> Reader | select(text)", 4000},
		"filter and compact":                 {"Found.text", "edge Scan -> Reader | select(text, hits) | filter(hits, n > 1) | compact", 4000},
		"truncate, wherever it stands":       {"Found", "edge Scan -> Reader | truncate(700) | compact", 700},
		"a select of bounded fields":         {"Found", "edge Scan -> Reader | select(brief)", 1500 + 3},
		"drops that leave bounded fields":    {"Found", "edge Scan -> Reader | drop(text) | drop(hits) | drop(ids) | drop(jobs)", 3500 + 12},
		"a select and a read together":       {"Found.brief", "edge Scan -> Reader | select(brief, text)", 1500 + 3},
		"an Int that is a fallback's String": {"Scan.n", "on_failure: fallback(Spare);", 4000},
		"one value by two names":             {"Scan.text, Found.text", "", 4000 + name},
		"one value read in two parts":        {"Found.text, Found.jobs", "", 4000},
		"twice whole, as in the best case":   {"Scan, Found", "", 8000 + name},
		"a fallback takes its node's edge":   {"Found.text", twin + "edge Scan -> Reader | truncate(1500)", 1500},
		"but not where it runs by itself":    {"Found.text", twin + "edge Scan -> Reader | truncate(1500) graph Alone { Twin }", 3000},
		"the supplier that is largest at worst": {"Found.brief",
			"node Twin(model: haiku, budget: 1/3k) { produces Found { brief: String } }", 3000},
	} {
		t.Run(title, func(t *testing.T) {
			if got := share(t, "reads: ["+test.reads+"]", "Scan -> Reader", test.more); got != test.want+name {
				t.Errorf("got %s, want %s", got, test.want+name)
			}
		})
	}
}

func TestWorstOfAMemory(t *testing.T) {
	writer := func(name, out, writes, fields string) string {
		return fmt.Sprintf("node %s(model: haiku, budget: 1/%s) { writes: [%s] produces %[1]sOut { %[4]s } }\n", name, out, writes, fields)
	}
	for title, test := range map[string]struct {
		reads, writers string
		want           budget.Tokens
	}{
		"no writer":                {"Log", "", 500},
		"a smaller writer":         {"Log", writer("A", "200", "Log", "a: String"), 500},
		"a larger writer":          {"Log", writer("A", "3k", "Log", "a: String b: String"), 3000},
		"two of the same fields":   {"Log", writer("A", "3k", "Log", "a: String") + writer("B", "2k", "Log.a", "a: String b: String"), 3000},
		"two of different fields":  {"Log", writer("A", "3k", "Log", "a: String") + writer("B", "2k", "Log", "b: String"), 5000},
		"optional fields pile up":  {"Log", writer("A", "1k", "Log", "a: Optional<String> b: Optional<String>"), 2000},
		"a writer of a number":     {"Log", writer("A", "3k", "Log", "n: Int"), 500},
		"a number, at the best's":  {"Log.n", writer("A", "3k", "Log", "n: Int a: String"), 150},
		"a number written as text": {"Log.n", writer("A", "3k", "Log", "n: String"), 3000},
	} {
		t.Run(title, func(t *testing.T) {
			more := "memory Log(max_tokens: 500) { a: String  b: String  n: Int }\n" + test.writers
			if got := share(t, "reads: ["+test.reads+"]", "Reader", more); got != test.want+name {
				t.Errorf("got %s, want %s", got, test.want+name)
			}
		})
	}
}

func TestWorstOfLoops(t *testing.T) {
	each := func(list string, passes int, body string) string {
		source, field, _ := strings.Cut(list, ".")
		return fmt.Sprintf("foreach(%s.output.%s as each%d, max_iterations: %[3]d) { %s }", source, field, passes, body)
	}
	for title, test := range map[string]struct {
		reader, flow, more string
		want               budget.Tokens
	}{
		"items that nobody reads":  {"", each("Scan.jobs", 10, "Reader"), "", 4000 + 10*item},
		"items that are read":      {"reads: [Found.jobs]", each("Scan.jobs", 10, "Reader"), "", 4000 + 10*(item+name)},
		"items, for each try":      {"on_failure: retry(2)", each("Scan.jobs", 10, "Reader"), "", 3*(4000+10*item) + 10*2*note},
		"items, in a called graph": {"reads: [Scan.jobs]", each("Scan.jobs", 10, "Sub()"), "graph Sub(input: Doc, output: Read, budget: 90k) { Reader -> done }", 4000 + 10*(item+name)},
		"items from a fallback too": {"reads: [Found.jobs]", each("Scan.jobs", 10, "Reader"),
			"on_failure: fallback(Again); node Again(model: haiku, budget: 1/4k) { produces Found { jobs: List<String> } }", 4000 + 10*(item+name)},
		"the whole source, in each pass":     {"reads: [Found]", each("Scan.jobs", 10, "Reader"), "", 4000 + 10*(4000+item+name)},
		"a bounded list":                     {"", each("Scan.few", 10, "Reader"), "", 2000 + 10*item},
		"bounded items":                      {"", each("Scan.ids", 10, "Reader"), "", 10 * (7 + item)},
		"bounded items, at the best case's":  {"reads: [Found.ids]", each("Scan.ids", 10, "Reader"), "", 1200 + 10*(item+name)},
		"an outer item, in each inner pass":  {"", each("Scan.jobs", 10, "Work -> "+each("Work.jobs", 3, "Reader")), "", 3*(4000+10*item) + 10*(300+3*item)},
		"an output of the same pass":         {"reads: [Done]", each("Scan.ids", 2, "Work -> Reader"), "", 2 * (7 + item + 300 + name)},
		"a collected output":                 {"reads: [Done]", each("Scan.jobs", 10, "Work") + " -> Reader", "", 10*301 + name},
		"truncated in each pass":             {"reads: [Done]", each("Scan.jobs", 10, "Work") + " -> Reader", "edge Work -> Reader | truncate(40)", 10*41 + name},
		"bounded fields of each pass":        {"reads: [Done.ok]", each("Scan.jobs", 50, "Work") + " -> Reader", "", 50*(3+1) + name},
		"collected by two loops":             {"reads: [Done]", each("Scan.jobs", 10, each("Scan.ids", 3, "Work")) + " -> Reader", "", 30*301 + name},
		"collected, and then produced again": {"reads: [Done]", each("Scan.jobs", 10, "Work") + " -> Work -> Reader", "", 300 + name},
		"one reader in two places":           {"reads: [Done]", "Work -> Reader -> " + each("Scan.jobs", 10, "Work") + " -> Reader", "", 300 + 10*301 + 2*name},
		"the items of a collected output":    {"reads: [Done.jobs]", each("Scan.jobs", 10, "Work") + " -> " + each("Work.jobs", 20, "Reader"), "", 10*300 + 20*(item+name)},
		"a carried output": {"reads: [Done]", "Work -> " + each("Scan.jobs", 10, "Redo") + " -> Reader",
			"node Redo(model: haiku, budget: 9k/300) { reads: [Done] produces Done { text: String } }", 300 + name},
	} {
		t.Run(title, func(t *testing.T) {
			if got := share(t, test.reader, "Scan -> "+test.flow, test.more); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestInstructionsCountInBothFigures(t *testing.T) {
	figures := func(comment string) budget.Graph {
		return gfttest.Estimate(gfttest.Program(t, comment+"\nnode A(model: haiku, budget: 9k/100) { on_failure: retry(1) produces O { } }\ngraph G { A }"), nil).Graphs[0]
	}
	text := strings.Repeat("word ", 79) + "end" // 100 tokens, with the blank line after it
	plain, told := figures("// "+text), figures("/// "+text)
	if plain.Best != 100 || told.Best != 200 || told.Worst-plain.Worst != 200 {
		t.Errorf("%s..%s without instructions, and %s..%s with", plain.Best, plain.Worst, told.Best, told.Worst)
	}
}

func TestTheInputOfAGraphWithNoHeader(t *testing.T) {
	worst := func(in string) budget.Tokens {
		return gfttest.Estimate(gfttest.Program(t, "node A(model: haiku, budget: "+in+"/100) { produces O { } }\ngraph G { A -> A }"), nil).Graphs[0].Worst
	}
	if more := worst("5k") - worst("1k"); more != 4000 {
		t.Errorf("4,000 tokens more input for the first step add %s", more)
	}
}

func TestItemsCanRaiseTheirCallsPrice(t *testing.T) {
	dollars := func(list string) budget.Dollars {
		return gfttest.Estimate(gfttest.Program(t, `node A(model: sonnet, budget: 1/150k) { produces O { l: `+list+` } }
			node B(model: haiku, budget: 1/100k) { produces P { } }
			graph G { A -> foreach(A.output.l as i, max_iterations: 1) { B } }`), budget.DefaultPrices()).Graphs[0].WorstUSD
	}
	// B's input goes from 90k at $0.10 to 150k at $0.50, and its output from $0.50 to $2.50.
	if more := dollars("List<String>") - dollars("TokenBounded<List<String>, 90000>"); more < 0.266 || more > 0.267 {
		t.Errorf("the long price adds $%v", more)
	}
}

func TestGraphsWithToolsAreMarked(t *testing.T) {
	e := estimate(t, "A haiku 1:\nB haiku 1: on_failure: fallback(T)\nT haiku 1: tools: [file_read]\ngraph G { H() -> done }\ngraph H { B -> done }\ngraph Plain { A -> done }")
	if g := e.Graphs; !g[0].Tools || !g[1].Tools || g[2].Tools {
		t.Errorf("got %t, %t and %t", g[0].Tools, g[1].Tools, g[2].Tools)
	}
}

func TestManySuppliersOfOneNameAreRankedOnce(t *testing.T) {
	var source strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&source, "node N%d(model: haiku, budget: 9k/%d) { reads: [Same.n] produces Same { n: Int } }\n", i, 1000+i)
	}
	if e := gfttest.Estimate(gfttest.Program(t, source.String()+"graph G { N0 }"), nil); len(e.Graphs) == 0 || e.Graphs[0].Best != 1000+2099 {
		t.Errorf("got %+v, with %s", e.Graphs, gfttest.Describe(e.Diagnostics))
	}
}

func TestLoopsAroundDeepCallsAreNotEnumerated(t *testing.T) {
	var source strings.Builder
	source.WriteString("A haiku 9:\nB haiku 1: reads: [AOut.l]\nD haiku 1: reads: [BOut]\n")
	for i := range 30 {
		fmt.Fprintf(&source, "graph G%d { A -> foreach(A.output.l as i, max_iterations: 2) { G%d() } -> D -> B -> G%[2]d() -> done }\n", i, i+1)
	}
	if e := estimate(t, source.String()+"graph G30 { B -> done }"); len(e.Graphs) != 31 {
		t.Error(gfttest.Describe(e.Diagnostics))
	}
}

// Each call of the next graph follows other loops, so that no two calls are made in the same state.
func TestCallsDifferOnlyInTheListsThatTheyRead(t *testing.T) {
	const depth = 20
	var source strings.Builder
	for i := range depth {
		fmt.Fprintf(&source, `node W%[1]d(model: haiku, budget: 9k/10) { produces { } }
			graph G%[1]d { foreach(Scan.output.ids as a, max_iterations: 1) { W%[1]d } -> G%[2]d() -> foreach(Scan.output.ids as b, max_iterations: 2) { W%[1]d } -> G%[2]d() }
			`, i, i+1)
	}
	fmt.Fprintf(&source, "graph G%d { Reader }", depth)
	got := share(t, "reads: [Done]", "Scan -> foreach(Scan.output.jobs as job, max_iterations: 3) { Work } -> G0()", source.String())
	if want := budget.Tokens(1 << depth * (3*(300+1) + name)); got != want {
		t.Errorf("the reads count %s, want %s", got, want)
	}
}
