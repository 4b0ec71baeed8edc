package lsp

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/git/gittest"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// checked is `graft check` on the disk.
func checked(t gfttest.TB, root string, paths ...string) *result.Check {
	w, err := workspace.Open(background, workspace.Options{Dir: root})
	if err != nil {
		t.Fatalf("%v", err)
	}
	defer w.Close()
	selection, err := w.Select(background, paths)
	if err != nil {
		t.Fatalf("%v", err)
	}
	found, err := lint.Analyze(background, w, selection)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return found
}

func TestFindingsAreThoseOfCheck(t *testing.T) {
	files := project()
	files["main.gft"] = strings.Replace(pipeline, "90k", "1k", 1) + "context Spare(max_tokens: 1) { a: Int, }\ncontext Taken(max_tokens: 1) { a: Int }\n"
	files["other.gft"] = "import { Taken } from \"./main.gft\"\n// graft:ignore SYNTAX_NONPORTABLE\ncontext B(max_tokens: 0) { a: Int, }"
	root := folder(t, files)
	write(t, root, map[string]string{".graft.yml": "limits: {models: [haiku]}\n"})
	c := start(t, root)
	for name := range files {
		var got, want []string
		for _, f := range checked(t, c.root, name).Findings {
			want = append(want, fmt.Sprint(f.Line, f.Column, f.Code, f.Message))
		}
		c.open(name)
		for _, d := range c.findings(name) {
			message, _, _ := strings.Cut(d.Message, "\n")
			got = append(got, fmt.Sprint(d.Range.Start.Line+1, d.Range.Start.Character+1, d.Code, message))
			if d.Code == "BUDGET_EXCEEDED" {
				wantAll(t, d.Message, "\nto save ")
			}
		}
		if diff := cmp.Diff(want, got); diff != "" || name == "main.gft" && !strings.Contains(fmt.Sprint(got), "LIMIT_EXCEEDED") {
			t.Errorf("%s has %q (-check +server):\n%s", name, got, diff)
		}
	}
}

func (c *client) fixes(name, piece string) map[string]string {
	params := c.at(name, piece)
	params["range"] = object{"start": params["position"], "end": params["position"]}
	var actions []struct {
		Title string
		Edit  protocol.WorkspaceEdit
	}
	c.must("textDocument/codeAction", params, &actions)
	fixed := map[string]string{}
	for _, action := range actions {
		fixed[action.Title] = c.edited(&action.Edit)[name]
	}
	return fixed
}

func TestQuickFixes(t *testing.T) {
	c := start(t, folder(t, project()))
	for _, test := range []struct{ old, broken, at, title string }{
		{"-> Writer\n  -> done", "-> Writr\n  -> done", "Wri‸tr", "Replace with `Writer`"},
		{"90k", "90K", "90‸K", "Replace with `90k`"},
		{", Sorter }", " }", "‸Triage", "Import `Sorter` from \"./lib/shared.gft\""},
		{", Sorter }", " }", "edge ‸Sorter", "Import `Sorter` from \"./lib/shared.gft\""},
	} {
		c.set("main.gft", strings.Replace(pipeline, test.old, test.broken, 1))
		if got := c.fixes("main.gft", test.at); got[test.title] != pipeline {
			t.Errorf("%s: got %q", test.title, got)
		}
	}
	c.set("main.gft", strings.Replace(pipeline, "Ticket, Sorter", "Sorter", 1))
	if got := c.fixes("main.gft", "{ ‸Sorter"); len(got) != 1 {
		t.Errorf("for what an imported node reads: got %q", got)
	}

	write(t, c.root, map[string]string{"lib/open.gft": "node Open(model: haiku, budget: 9k/1) { reads: [Ticket] produces O { } }"})
	c.set("only.gft", `import { Open } from "./lib/open.gft" // one`)
	c.set("has.gft", "import { Open } from \"./lib/open.gft\"\nimport { Ticket } from \"./lib/shared.gft\"")
	for _, fixed := range c.fixes("only.gft", "‸Open") {
		c.set("only.gft", fixed)
	}
	if codes := c.codes("only.gft"); strings.Contains(codes, "SCOPE") || !strings.Contains(c.text("only.gft"), "// one\nimport { Ticket }") {
		t.Errorf("got %s in\n%s", codes, c.text("only.gft"))
	}

	const reader = "/// Read it.\r\nnode R(model: haiku, budget: 9k/1) { reads: [Ticket] produces O { } }\r\ngraph G { R Ticket }"
	c.set("team/a.gft", "// A header.\r\n\r\n"+reader)
	want := map[string]string{"Import `Ticket` from \"../lib/shared.gft\"": "// A header.\r\n\r\nimport { Ticket } from \"../lib/shared.gft\"\r\n\r\n" + reader}
	if diff := cmp.Diff(want, c.fixes("team/a.gft", "[‸Ticket")); diff != "" {
		t.Error(diff)
	}
	if got := c.fixes("team/a.gft", "R ‸Ticket"); len(got) > 0 {
		t.Errorf("a context is offered as a step: %q", got)
	}
}

func TestHover(t *testing.T) {
	c := start(t, folder(t, project()))
	c.set("main.gft", strings.Replace(pipeline, "  -> Writer", "  -> foreach(Sorter.output.tasks as task, max_iterations: 2) { let n = task.size * 2 -> Writer }", 1))
	wantAll(t, c.hover("main.gft", "[‸Ticket"), "context Ticket(max_tokens: 500)", "What the customer wrote.", "lib/shared.gft")
	wantAll(t, c.hover("main.gft", "Ticket.‸text"), "text: String", "The whole message.")
	wantAll(t, c.hover("main.gft", "edge ‸Sorter"), "level: enum(low, high)", "````text\nSort the ticket.", "200 out", "$0.00", "`Support`: 1 call")
	wantAll(t, c.hover("main.gft", "node ‸Writer"), "2 calls")
	wantAll(t, c.hover("main.gft", "= ‸task"), "task: Task { size: Int }")
	wantAll(t, c.hover("main.gft", "let ‸n"), "let n = task.size * 2 // number")
	wantAll(t, c.hover("lib/shared.gft", "node ‸Sorter"), "One call") // not open, and in no graph
	c.replace("main.gft", "Triage]", "Triage")
	wantAll(t, c.hover("main.gft", "graph ‸Support"), "budget: 90k", "no figures")
}

func TestHoveredDeclarationsCanBePasted(t *testing.T) {
	c := start(t, folder(t, project()))
	const fields = " {\n  rows: List<Row {\n    id: Int\n    at: Point { x: Float(0..1)  y: enum(up, down) }\n  }>\n  n: Int\n}\n"
	c.set("a.gft", "context C(max_tokens: 1k)"+fields+"memory M(max_tokens: 1k)"+fields+"node N(model: haiku, budget: 2k/1k) { produces O"+fields+"}")
	for _, at := range []string{"context ‸C", "memory ‸M", "node ‸N"} {
		_, shown, _ := strings.Cut(c.hover("a.gft", at), "graft\n")
		shown, _, _ = strings.Cut(shown, "```")
		wantAll(t, shown, "id: Int", "y: enum(up, down)")
		if c.set("pasted.gft", shown); strings.Contains(c.codes("pasted.gft"), "SYNTAX") {
			t.Errorf("%s in\n%s", c.codes("pasted.gft"), shown)
		}
	}
}

func TestHoverOnModelsAndTools(t *testing.T) {
	c := start(t, folder(t, project()))
	write(t, c.root, map[string]string{".graft.yml": "models: {ours: {input: 3, output: 7}}\ntools: {lint: [make lint]}\n"})
	c.set("a.gft", `node A(model: haiku, budget: 1/1) { tools: [browser, lint, test_run, Grep] produces O { } }
node B(model: ours, budget: 1/1) { tools: [lint, terminal] produces P { } }
node C(model: theirs, budget: 1/1) {`)
	for at, want := range map[string][]string{
		"‸haiku":          {"0.1 in", "0.5 out", "over 100,000 input tokens", "2.5 out"},
		"ours‸":           {"3 in", "7 out"},
		"‸theirs":         {"has no price"},
		"‸browser":        {"`WebFetch` and `WebSearch`"},
		"‸lint, test_run": {"these commands only", "make lint"},
		"‸test_run":       {"no command is listed"},
		"‸Grep":           {"not one of Graft's tools"},
		"‸lint, terminal": {"already run any command"},
		"‸terminal":       {"`Bash`, for any command"},
	} {
		wantAll(t, c.hover("a.gft", at), want...)
	}
}

func (c *client) hints(name string) (labels map[string]string) {
	var hints []inlayHint
	c.must("textDocument/inlayHint", c.whole(name), &hints)
	labels = map[string]string{}
	for _, hint := range hints {
		line := c.slice(name, protocol.Range{Start: protocol.Position{Line: hint.Position.Line}, End: hint.Position})
		line, _, _ = strings.Cut(line, "(")
		labels[line[strings.LastIndexByte(line, ' ')+1:]] = hint.Label
	}
	return labels
}

func TestHintsShowFiguresAndTheirChange(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(project())
	c := start(t, repo.Root)
	c.open("main.gft")
	graph := checked(t, repo.Root).Graphs[0]
	before := c.hints("main.gft")
	wantAll(t, before["Support"], graph.Best.String()+" to "+graph.Worst.String()+" tokens", fmt.Sprintf("$%.2f", graph.WorstUSD))
	wantAll(t, before["Writer"], graph.Nodes[1].Worst.String()+" tokens, $")
	wantAll(t, before["Sorter"], graph.Nodes[0].Worst.String()+" tokens, $")

	wantAll(t, c.hints("lib/shared.gft")["Sorter"], before["Sorter"])

	repo.Commit(nil)
	repo.Git("switch", "--quiet", "--create", "topic")
	if diff := cmp.Diff(before, c.hints("main.gft")); diff != "" {
		t.Errorf("nothing has changed since the base:\n%s", diff)
	}
	// Sonnet's output costs $10 a million tokens.
	c.replace("main.gft", "9k/1k", "9k/3k")
	repo.Commit(map[string]string{"main.gft": c.text("main.gft")})
	c.replace("main.gft", "edge", "node Spare(model: unknown, budget: 1k/1k) { produces S { } }\nedge")
	after := c.hints("main.gft")
	wantAll(t, after["Writer"], "(+2,000 tokens, +$0.02)")
	wantAll(t, after["Support"], "(+2,000 tokens, +$0.02)")
	wantAll(t, after["Spare"], "unknown cost", "(new)")
	wantAll(t, c.hover("main.gft", "graph ‸Support"), "Since the merge base with `main`: +2,000 tokens")

	repo.Git("branch", "--force", "main", "topic")
	if label := c.hints("main.gft")["Support"]; strings.Contains(label, "(") {
		t.Errorf("the base has moved, but the hint is %q", label)
	}
}

func (c *client) places(method string, at object) string {
	var found []protocol.Location
	c.must(method, at, &found)
	var places []string
	for _, l := range found {
		places = append(places, fmt.Sprintf("%s:%d", c.nameOf(l.URI), l.Range.Start.Line+1))
	}
	return strings.Join(places, " ")
}

func TestNavigation(t *testing.T) {
	files := project()
	files["closed.gft"] = "import { Sorter } from \"./lib/shared.gft\"\ncontext Ticket(max_tokens: 1) { text: String }\ngraph G { Sorter -> let s = \"${Sorter.level}\" }"
	files["unrelated.gft"] = library
	files["open.gft"] = "node A(model: haiku, budget: 9k/1) { reads: [Job] produces O { } }"
	files["user.gft"] = "import { A } from \"./open.gft\"\ncontext Job(max_tokens: 1) { }"
	c := start(t, folder(t, files))
	c.set("main.gft", "\n"+pipeline+"node (")
	for _, test := range []struct{ method, file, at, want string }{
		{"definition", "main.gft", "‸size", "lib/shared.gft:14"},
		{"definition", "main.gft", "Triage‸]", "lib/shared.gft:11"},
		{"definition", "main.gft", "lib/‸shared", "lib/shared.gft:1"},
		{"definition", "main.gft", "‸model", ""},
		{"definition", "open.gft", "‸Job", "user.gft:2"},
		{"references", "lib/shared.gft", "‸level", "closed.gft:3 lib/shared.gft:12"},
		{"references", "main.gft", "edge ‸Sorter", "closed.gft:1 closed.gft:3 closed.gft:3 lib/shared.gft:8 main.gft:2 main.gft:12 main.gft:16"},
	} {
		if got := c.places("textDocument/"+test.method, c.at(test.file, test.at)); got != test.want {
			t.Errorf("%s of %s: got %q, want %q", test.method, test.at, got, test.want)
		}
	}
}

func TestCompletion(t *testing.T) {
	c := start(t, folder(t, project()))
	const head = "import { Ticket, Sorter } from \"./lib/shared.gft\"\nmemory Log(max_tokens: 1) { last: String }\n"
	const node = head + "node W(model: haiku, budget: 1/1) {\n  "
	const graph = head + "graph Sub(input: Ticket, output: Triage, budget: 1, who: Node, depth: Int) { who -> done }\ngraph G(input: Ticket, output: Triage, budget: 1, n: Int) {\n  "
	const loop = graph + "Sorter -> foreach(Sorter.output.tasks as task, max_iterations: 1) { "
	const functions = "abs false if keys len max min "
	for text, want := range map[string]string{
		head + "‸":               "context edge graph import memory node",
		head + "no‸":             "context edge graph import memory node",
		head + "// ‸":            "",
		head + "node ‸":          "",
		head + "node W(‸":        "model",
		head + "node W(model: ‸": "fable haiku opus sonnet",
		head + "node W(model: haiku, budget: 4‸":      "",
		head + "context C(max_tokens: 1) { a: Li‸":    "Bool FileDiff FilePath Float Int IssueRef List Map Optional String TestFile TokenBounded enum",
		head + "context C(max_tokens: 1) { ‸":         "",
		node + "‸\n}":                                 "on_failure produces reads tools writes",
		node + "reads: [Ticket, ‸\n  produces O {}":   "Log O Sorter Ticket Triage W",
		node + "reads: [Triage.‸":                     "level tasks",
		node + "reads: [Triage.{level, ta‸sks}] }":    "level tasks",
		node + "writes: [‸":                           "Log",
		node + "writes: [Log.‸]":                      "last",
		node + "on_failure: ‸":                        "abort fallback retry skip",
		node + "on_failure: retry(1, fallback(‸":      "Sorter W",
		head + "node W(model: ) {\n reads: [Ticket.‸": "text",

		head + "edge ‸":                                            "Sorter",
		head + "edge Sorter -> Sorter | ‸":                         "compact drop filter select truncate",
		head + "edge Sorter -> Sorter | select(level, ‸":           "level tasks",
		head + "edge Sorter -> Sorter | filter(tasks, ‸":           "size",
		head + "edge Sorter -> {\n ‸":                              "else when",
		head + "edge Sorter -> { when ‸":                           "level tasks",
		head + "edge Sorter -> { when level == ‸\n else ->":        "high low",
		head + "edge Sorter -> { when level == \"‸\" -> }":         "high low",
		head + "edge Sorter -> { when level == low -> ‸ }":         "Sorter done",
		head + "graph G(input: ‸":                                  "Ticket",
		head + "graph G(input: Ticket, output: ‸":                  "Sorter Triage",
		graph + "Sorter -> ‸":                                      "Sorter Sub done foreach let parallel",
		graph + "Sorter Sorter -> -> ‸\n -> done }":                "Sorter Sub done foreach let parallel",
		graph + "Sub(‸":                                            "depth who",
		graph + "Sub(who: ‸":                                       "Sorter",
		graph + "foreach(Sorter.‸":                                 "output",
		graph + "foreach(Sorter.output.‸":                          "level tasks",
		graph + "let a = Sorter.level == \"‸\"":                    "high low",
		graph + "let a = 1 } graph H { }\nedge Sorter -> { when ‸": "a depth level n tasks",
		loop + "let a = ‸":                                         "Sorter " + functions + "n round str task true",
		loop + "Sorter } -> let a = 1 -> let b = ‸":                "Sorter a " + functions + "n round str true",
		loop + "let a = \"${task.‸":                                "size",

		"import { Ticket, ‸ } from \"./lib/shared.gft\"": "Sorter",
		"import { A } from \"‸":                          "lib/ main.gft",
		"import { A } from \"./lib/sh‸\"":                "shared.gft",
	} {
		if got := strings.Join(c.completions(text), " "); got != want {
			t.Errorf("%s\n got %s\nwant %s", text[max(len(text)-60, 0):], got, want)
		}
	}
}

// completions returns what is offered at the cursor of a new file's text.
func (c *client) completions(text string) (labels []string) {
	before, after, _ := strings.Cut(text, "‸")
	c.set("new.gft", before+after)
	var list struct{ Items []struct{ Label string } }
	c.must("textDocument/completion", c.atOffset("new.gft", len(before)), &list)
	for _, item := range list.Items {
		labels = append(labels, item.Label)
	}
	return labels
}

func TestCompletionOfCodes(t *testing.T) {
	c := start(t, folder(t, project()))
	for text, offered := range map[string]bool{
		"// graft:ignore ‸":                                true,
		"// graft:ignore ‸\r\nnode (":                      true,
		"node ( // graft:ignore-file unu‸sed\n":            true,
		"/* graft:ignore BUDGET_EXCEEDED, ‸ */":            true,
		"// graft:ignore BUDGET_EXCEEDED,UN‸ as we agreed": true,
		"// graft:ignore BUDGET_EXCEEDED ‸":                false,
		"// graft:ignore‸":                                 false,
		"// see graft:ignore ‸":                            false,
		"// graft:ignore\n‸":                               false,
		"graph G { let a = \"// graft:ignore ‸\" }":        false,
	} {
		labels := c.completions(text)
		if slices.Contains(labels, "UNUSED_DECLARATION") != offered || slices.Contains(labels, "SCOPE_UNDEFINED_REF") ||
			slices.Contains(labels, "HARNESS_STALE") || slices.Contains(labels, "INPUT_LIMIT") {
			t.Errorf("%q: got %s", text, labels)
		}
	}
}

func TestSymbols(t *testing.T) {
	root := folder(t, project())
	c := connect(t, root, object{"rootUri": uriOf(root), "capabilities": object{"textDocument": object{"documentSymbol": object{"hierarchicalDocumentSymbolSupport": true}}}})
	defer c.close()
	c.set("lib/shared.gft", library+"edge Sorter -> {\nmemory Sorted(")
	var outline func([]protocol.DocumentSymbol) string
	outline = func(symbols []protocol.DocumentSymbol) (text string) {
		for _, s := range symbols {
			text += "(" + s.Name + outline(s.Children) + ")"
		}
		return text
	}
	var symbols []protocol.DocumentSymbol
	c.must("textDocument/documentSymbol", c.whole("lib/shared.gft"), &symbols)
	if got, want := outline(symbols), "(Ticket(text))(Sorter(Triage(level)(tasks(size))))(Sorter -> {…})(Sorted)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var found []protocol.SymbolInformation
	c.must("workspace/symbol", object{"query": "ORT"}, &found)
	var names []string
	for _, s := range found {
		names = append(names, c.slice(c.nameOf(s.Location.URI), s.Location.Range))
	}
	if want := []string{"Sorted", "Sorter", "Support"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestSemanticTokens(t *testing.T) {
	c := start(t, folder(t, nil))
	c.set("a.gft", "/* 😀\r\n\r\nb */ node A(model: m, budget: 1/2) { produces O { input: enum(x) } }\ngraph G { let v = \"😀${A.input}\" -> (")
	var tokens protocol.SemanticTokens
	c.must("textDocument/semanticTokens/full", c.whole("a.gft"), &tokens)
	var at protocol.Position
	kinds := map[string]string{}
	for token := range slices.Chunk(tokens.Data, 5) {
		if token[0] > 0 {
			at.Character = 0
		}
		at.Line, at.Character = at.Line+token[0], at.Character+token[1]
		kinds[tokenTypes[token[3]]] += c.slice("a.gft", protocol.Range{Start: at, End: protocol.Position{Line: at.Line, Character: at.Character + token[2]}}) + "|"
	}
	want := map[string]string{
		"comment": "/* 😀|b */|", "keyword": "node|model|budget|produces|graph|let|", "class": "A|A|", "variable": "m|v|", "number": "1|2|",
		"operator": "/|=|->|", "struct": "O|", "property": "input|input|", "type": "enum|", "enumMember": "x|", "function": "G|", "string": "\"😀${|}\"|",
	}
	if diff := cmp.Diff(want, kinds); diff != "" {
		t.Error(diff)
	}
}

// A client may write all that it has and close the input, and only then read.
func TestEveryMessageIsAnswered(t *testing.T) {
	var in, out bytes.Buffer
	for _, body := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"textDocument/hover"}`,
		`{"jsonrpc":"2.0","id":2,"method":"initialize","params":{}}`,
		`{"jsonrpc":`, `[]`, `null`, `{"jsonrpc":"2.0","id":{},"method":"x"}`,
		`{"jsonrpc":"2.0","method":"$/unknown"}`,
		`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":99}}`,
		`{"jsonrpc":"2.0","id":"three","method":"unknown"}`,
		`{"jsonrpc":"2.0","id":4,"method":"textDocument/hover","params":7}`,
		`{"jsonrpc":"2.0","id":5,"method":"shutdown"}`,
	} {
		fmt.Fprintf(&in, "content-length: %d\r\nContent-Type: x\r\n\r\n%s", len(body), body)
	}
	if err := Serve(t.Context(), &in, &out, io.Discard, ""); err != nil {
		t.Error(err)
	}
	wantAll(t, out.String(), `"id":1,"error":{"code":-32002`, `"id":2,"result":{"capabilities"`, "-32700", "-32600",
		`"id":"three","error":{"code":-32601`, `"id":4,"error":{"code":-32602`, `"id":5,"result":null`)
}

// A gate holds back the server's first answer until it has read all of its input.
type gate struct {
	in   io.Reader
	out  bytes.Buffer
	read chan struct{}
	once sync.Once
}

func (g *gate) Read(p []byte) (int, error) {
	n, err := g.in.Read(p)
	if err != nil {
		g.once.Do(func() { close(g.read) })
	}
	return n, err
}

func (g *gate) Write(p []byte) (int, error) {
	<-g.read
	return g.out.Write(p)
}

func TestACancellationOvertakesTheQueue(t *testing.T) {
	var in bytes.Buffer
	for _, body := range []string{`{"id":1,"method":"initialize"}`, `{"id":"a","method":"workspace/symbol"}`, `{"method":"$/cancelRequest","params":{"id":"a"}}`} {
		fmt.Fprintf(&in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	g := &gate{in: &in, read: make(chan struct{})}
	_ = Serve(t.Context(), g, g, io.Discard, "") // there is no shutdown
	wantAll(t, g.out.String(), `"id":"a","error":{"code":-32800`)
}

var documentMethods = strings.Fields("hover inlayHint definition references documentHighlight prepareRename rename completion codeAction documentSymbol formatting semanticTokens/full")

func FuzzRequests(f *testing.F) {
	seeds := slices.Collect(maps.Values(project()))
	paths, _ := filepath.Glob("../../../../testdata/examples/*.gft")
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		seeds = append(seeds, string(data))
	}
	slices.Sort(seeds)
	for i, text := range seeds {
		f.Add(text, uint16(i*7%20), uint16(8), "Reply")
		f.Add(text[:len(text)*2/3], uint16(i*5%20), uint16(12), "x")
	}
	root := folder(f, project())
	f.Fuzz(func(t *testing.T, text string, line, character uint16, newName string) {
		c := start(t, root)
		c.open("main.gft")
		for _, name := range []string{"new.gft", "lib/shared.gft"} {
			c.set(name, text)
			at := protocol.Position{Line: uint32(line), Character: uint32(character)}
			params := object{"textDocument": object{"uri": c.uri(name)}, "position": at, "range": protocol.Range{End: at}, "newName": newName}
			for _, method := range documentMethods {
				if err := c.call("textDocument/"+method, params, nil); err != nil && method != "rename" {
					t.Errorf("%s: %v", method, err)
				}
			}
		}
		c.must("workspace/symbol", object{"query": newName}, nil)
	})
}

func TestEditsLeaveNothingBehind(t *testing.T) {
	c := start(t, folder(t, project()))
	c.open("main.gft", "lib/shared.gft")
	heapAfter := func(edits int) int64 {
		for range edits {
			c.replace("main.gft", "90k", "90k")
			c.hints("main.gft")
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	// One analysis of these files takes some 20 KB.
	if before, after := heapAfter(50), heapAfter(300); after-before > 300*2000 {
		t.Errorf("the heap grew from %d to %d bytes", before, after)
	}
}
