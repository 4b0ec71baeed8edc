package lsp

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/gfttest"
)

// In these files «» marks the occurrences that go together. A rename from any must change exactly those.
func TestRename(t *testing.T) {
	const n = "(model: haiku, budget: 9k/1k)"
	for name, marked := range map[string]map[string]string{
		"a node, in every spelling": {
			"lib.gft": "node «A»" + n + " { produces { ok: Bool  l: List<Int> } }\n// A is good",
			"a.gft": "import { «A» } from \"./lib.gft\"\nnode B" + n + " { reads: [«A»] on_failure: fallback(«A») produces O { ok: Bool } }\n" +
				"edge «A» -> { when(«A».output.ok == true): B }\ngraph G { «A» foreach(«A».output.l as i) { let s = \"A ${«A».ok}\" } }",
			"twin.gft": "node A" + n + " { produces O { } }",
		},
		"an output that several nodes share": {
			"lib.gft": "node A" + n + " { produces «O» { } }",
			"a.gft":   "import { A } from \"./lib.gft\"\nnode B" + n + " { produces «O» { } }",
		},
		"a field that is saved, and that a fallback gives": {
			"a.gft": "memory M(max_tokens: 1) { «f»: Int }\nnode A" + n + " { writes: [M] on_failure: fallback(B) produces O { «f»: Int } }\n" +
				"node B" + n + " { reads: [M.«f»] produces P { «f»: Int  s: S { f: Int } } }\nedge A -> B | select(«f»)",
		},
		"a name that a library leaves open": {
			"lib.gft": "node A" + n + " { reads: [«Job»] produces O { } }",
			"a.gft":   "import { A } from \"./lib.gft\"\ncontext «Job»(max_tokens: 1) { }",
			"b.gft":   "import { A } from \"./lib.gft\"\nimport { «Job» } from \"./job.gft\"",
			"job.gft": "context «Job»(max_tokens: 1) { }",
			"c.gft":   "import { «Job» } from \"./job.gft\"",
		},
		"an enum's value": {
			"a.gft": "node A" + n + " { produces O { e: enum(«low», high)  o: enum(low)  l: List<I { e: enum(low) }> } }\n" +
				"edge A -> { when e == «low» -> done  when e != \"«low»\" -> done  when o == low -> done }\ngraph G { A let v = \"«low»\" == A.e }",
		},
		"an enum's value in expressions": {
			"a.gft": "node A" + n + " { produces O { e: Optional<enum(«low», high)>  f: enum(«low»)  s: String } }\n" +
				"graph G { A let a = (A.e ?? \"«low»\") != A.f let b = if A.s == \"low\" then A.e else \"«low»\" }",
		},
		"a value that only a fallback gives": {
			"a.gft": "node A" + n + " { on_failure: fallback(B) produces O { e: enum(ok) } }\nnode B" + n + " { produces P { e: enum(ok, «odd») } }\n" +
				"edge A -> { when e == «odd» -> done }\ngraph G { A let v = A.e == \"«odd»\" }",
		},
		"a map's key": {
			"a.gft": "node A" + n + " { produces O { m: Map<enum(«low», high), Int>  s: Map<String, Int> } }\ngraph G { A let a = A.m.«low» + A.s.low }",
		},
		"a value that no expression reads": {
			"a.gft": "node A" + n + " { produces O { e: enum(«low») } }\nedge A -> { when v == low -> done }\ngraph G { let v = \"low\" A }",
		},
		"a variable that a condition tests": {
			"a.gft": "node A" + n + " { produces O { } }\nedge A -> { when «v» > 1 -> done }\ngraph G { let «v» = 1 A let w = «v» + 1 }\ngraph H { let v = 2 let w = v }",
		},
		"a field of the nodes that a parameter stands for": {
			"a.gft": "context C(max_tokens: 1) { }\nnode A" + n + " { produces O { «f»: Int } }\nnode B" + n + " { produces P { «f»: Int } }\n" +
				"graph G { H(who: A) H(who: B) }\ngraph H(input: C, output: O, budget: 9k, who: Node) { who -> let v = who.«f» -> done }",
		},
		"a parameter": {
			"a.gft": "context C(max_tokens: 1) { }\nnode A" + n + " { produces O { } }\ngraph G { H(«who»: A) }\ngraph H(input: C, output: O, budget: 9k, «who»: Node) { «who» -> done }",
		},
	} {
		t.Run(name, func(t *testing.T) {
			files, want := map[string]string{}, map[string]string{}
			plain := strings.NewReplacer("«", "", "»", "")
			for file, text := range marked {
				if files[file] = plain.Replace(text); files[file] != text {
					want[file] = regexp.MustCompile("«.*?»").ReplaceAllString(text, "renamed")
				}
			}
			c := start(t, folder(t, files))
			for file, text := range marked {
				for _, at := range regexp.MustCompile("«").FindAllStringIndex(text, -1) {
					got, err := c.rename(c.atOffset(file, len(plain.Replace(text[:at[0]]))), "renamed")
					if diff := cmp.Diff(want, got); diff != "" || err != nil {
						t.Fatalf("from %.20q in %s: %v\n%s", text[at[0]:], file, err, diff)
					}
				}
			}
		})
	}
}

func TestRenameIsRefused(t *testing.T) {
	files := project()
	files["other.gft"] = `import { Ticket, Sorter } from "./lib/shared.gft"
		memory Notes(max_tokens: 1) { seen: Int  count: Int }
		memory Log(max_tokens: 1) { seen: Int }
		node Local(model: haiku, budget: 9k/1) { writes: [Notes, Log] produces Out { seen: Int  mood: Int } }
		edge Local -> { when mood > 1 -> done }
		graph G { let first = 1 -> Local -> let second = first + Local.seen -> Gone }`
	files["broken.gft"] = "import { Base } from \"./base.gft\"\nnode ( Base"
	files["base.gft"] = "context Base(max_tokens: 1) { }"
	files["lost.gft"] = "import { Lone from \"./lone.gft\""
	files["lone.gft"] = "context Lone(max_tokens: 1) { }"
	files["enum.gft"] = `node A(model: haiku, budget: 9k/1) { produces O { e: enum(kept, printed, passed, preset) } }
		graph G { A let want = "kept" let same = A.e == want
			let shown = "${A.e}" == "printed" H(level: A.e) }
		edge A -> { when level == passed -> done }
		graph H(input: C, output: O, budget: 9k, level: String = "preset") { A -> done }`
	c := start(t, folder(t, files))
	for _, test := range []struct{ file, at, to, why string }{
		{"lone.gft", "‸Lone", "Other", "lost.gft has a syntax error"},
		{"enum.gft", "‸kept", "other", "the `kept` at enum.gft:2 may stand for it"},
		{"enum.gft", "‸printed", "other", "enum.gft:3"},
		{"enum.gft", "‸passed", "other", "enum.gft:4"},
		{"enum.gft", "‸preset", "other", "enum.gft:5"},
		{"main.gft", "node ‸Writer", "Sorter", "clash"},
		{"main.gft", "node ‸Writer", "Support", "clash"},
		{"main.gft", "‸Reply", "Triage", "clash with the `Triage` at lib/shared.gft:11"},
		{"lib/shared.gft", "‸Sorter", "Local", "other.gft:4"},
		{"lib/shared.gft", "‸level", "tasks", "clash"},
		{"lib/shared.gft", "‸low", "high", "twice"},
		{"other.gft", "‸mood:", "count", "clash"},
		{"other.gft", "let ‸first", "mood", "clash"},
		{"other.gft", "let ‸first", "Local", "other.gft"},
		{"other.gft", "memory ‸Log", "NOTES", "SCOPE_DUPLICATE_NAME"},
		{"other.gft", "‸Gone", "Here", "not declared"},
		{"base.gft", "‸Base", "Other", "broken.gft has a syntax error"},
		{"main.gft", "node ‸Writer", "graph", "keyword"},
		{"main.gft", "‸body", "true", "keyword"},
		{"main.gft", "‸body", "a b", "ASCII"},
		{"main.gft", "‸body", "", "ASCII"},
		{"main.gft", "‸sonnet", "opus", "no name"},
	} {
		if _, err := c.rename(c.at(test.file, test.at), test.to); err == nil || !strings.Contains(err.Error(), test.why) {
			t.Errorf("%s to %q: got %v, want a refusal about %q", test.at, test.to, err, test.why)
		}
	}
}

func TestRenameWarnsOfWhatItLeaves(t *testing.T) {
	const text = "memory Notes(max_tokens: 1) { kept: Int  unset: Int }\nmemory Fresh(max_tokens: 1) { kept: Int }\nmemory Joint(max_tokens: 1) { }"
	root := folder(t, map[string]string{
		"team/a.gft": text, ".graft/memory/notes.json": `{"kept": 1}`,
		"p.gft": pipeline, "lib/shared.gft": library,
		"p.test.yml":       "cases:\n  - name: Reply_first\n    answers: {Sorter: {level: low}}\n",
		".graft-usage.yml": "pipelines:\n  p.gft#Support: {runs-per-month: 5}\n",
		"b.gft":            "memory JOINT(max_tokens: 1) { }\nmemory Theirs(max_tokens: 1) { }",
	})
	for _, test := range []struct{ file, at, to, want string }{
		{"lib/shared.gft", "‸low", "calm", "p.test.yml still has `low`"},
		{"p.gft", "‸Support", "Desk", ".graft-usage.yml still has `Support`"},
		{"p.gft", "‸Reply", "Answer", ""},
		{"team/a.gft", "‸Notes", "Diary", ".graft/memory/notes.json is left behind; to keep it, rename that file to diary.json"},
		{"team/a.gft", "‸kept", "held", "still has `kept`"},
		{"team/a.gft", "‸Notes", "NOTES", ""},
		{"team/a.gft", "‸unset", "other", ""},
		{"team/a.gft", "‸Fresh", "Other", ""},
		{"team/a.gft", "‸Joint", "Other", "b.gft has a memory `Joint` too, so runs that start in one folder no longer share it"},
		{"team/a.gft", "‸Fresh", "Theirs", "now share it"},
	} {
		c := start(t, root)
		_, err := c.rename(c.at(test.file, test.at), test.to)
		if said := strings.Join(c.messages, "\n"); err != nil || !strings.Contains(said, test.want) || test.want == "" && said != "" {
			t.Errorf("%s to %s: got %q, %v; want %q", test.at, test.to, said, err, test.want)
		}
	}
}

var (
	wordPattern = regexp.MustCompile(`[A-Za-z_]\w*`)
	declaration = regexp.MustCompile(`(?ms)^(?:context|node) (\w+).*?^}\n`)
)

// split moves some of a program's contexts and nodes into a library.
func split(t *rapid.T, text string) map[string]string {
	var library string
	var names []string
	text = declaration.ReplaceAllStringFunc(text, func(decl string) string {
		if !rapid.Bool().Draw(t, "moved") {
			return decl
		}
		library, names = library+decl, append(names, declaration.FindStringSubmatch(decl)[1])
		return ""
	})
	if names != nil {
		text = "import { " + strings.Join(names, ", ") + " } from \"./lib.gft\"\n" + text
	}
	return map[string]string{"main.gft": text, "lib.gft": library, "twin.gft": text}
}

// meaning is what `graft check` says of a folder, less the names.
func meaning(t gfttest.TB, root string) (lines []string) {
	found := checked(t, root)
	for _, f := range found.Findings {
		lines = append(lines, fmt.Sprint(f.File, f.Line, f.Code))
	}
	for _, g := range found.Graphs {
		lines = append(lines, fmt.Sprint(g.File, g.Line, " best ", g.Best, g.BestUSD))
	}
	slices.Sort(lines)
	return lines
}

func TestAnAcceptedRenameKeepsTheMeaning(t *testing.T) {
	parent, accepted, refused := folder(t, nil), 0, 0
	gfttest.Property(t, func(t *rapid.T) {
		files := split(t, gfttest.Draw(t, gfttest.Shape{Cycles: true}).String())
		root, err := os.MkdirTemp(parent, "")
		if err != nil {
			t.Fatal(err)
		}
		write(t, root, files)
		before := meaning(t, root)
		c := connect(t, root, object{"rootUri": uriOf(root)})
		defer c.close()
		for range 3 {
			name := rapid.SampledFrom(slices.Sorted(maps.Keys(files))).Draw(t, "file")
			words := wordPattern.FindAllStringIndex(c.text(name)+"end", -1)
			at, other := rapid.SampledFrom(words).Draw(t, "at"), rapid.SampledFrom(words).Draw(t, "other")
			to := rapid.SampledFrom([]string{"z", "a_much_longer_name", "input", (c.text(name) + "end")[other[0]:other[1]]}).Draw(t, "to")
			texts, err := c.rename(c.atOffset(name, at[0]), to)
			if err != nil {
				refused++
				continue
			}
			accepted++
			write(t, root, texts)
			if diff := cmp.Diff(before, meaning(t, root)); diff != "" {
				t.Fatalf("a rename to %s changes the meaning:\n%s\n%v", to, diff, texts)
			}
		}
	})
	if accepted < 30 || refused < 30 {
		t.Errorf("%d renames were accepted and %d refused, so the test shows little", accepted, refused)
	}
}
