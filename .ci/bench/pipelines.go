package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generator writes realistic pipelines of about 2 KB, and the libraries that they import.
type generator struct {
	*rand.Rand
	libraries int
	sloppy    bool // the pipelines have warnings, and are over their budgets
}

var (
	roles  = strings.Fields("Planner Researcher Drafter Critic Editor Checker Ranker Sorter Tester Translator Auditor Summarizer")
	topics = strings.Fields("billing search onboarding security pricing release support migration analytics hiring")
	fields = strings.Fields("summary rationale risks owner evidence questions changes sources next_steps caveats")
	types  = []string{"String", "String", "Int", "Bool", "List<String>", "Optional<String>", "Float(0..1)", "enum(low, medium, high)", "List<FilePath>", "Map<String, Int>"}
)

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// repository returns count files, of which one in twenty is a library.
func repository(seed uint64, count int, sloppy bool) map[string]string {
	g := generator{rand.New(rand.NewPCG(seed, 0)), count / 20, sloppy}
	files := map[string]string{}
	for i := range g.libraries {
		files[libraryName(i)] = g.library(i)
	}
	for i := range count - g.libraries {
		files[pipelineName(i)] = g.pipeline()
	}
	return files
}

func libraryName(i int) string { return fmt.Sprintf("lib/library%d.gft", i) }

func pipelineName(i int) string { return fmt.Sprintf("teams/team%d/pipeline%d.gft", i/100, i) }

// body returns a declaration's fields. The first three are the same everywhere, for edges and loops.
func (g generator) body(indent string) string {
	lines := []string{"title: String", "score: Float(0..1)", "items: List<String>"}
	for _, i := range g.Perm(len(fields))[:2+g.IntN(5)] {
		lines = append(lines, fields[i]+": "+g.pick(types...))
	}
	return "{\n" + indent + "  " + strings.Join(lines, "\n"+indent+"  ") + "\n" + indent + "}\n"
}

func (g generator) library(i int) string {
	text := fmt.Sprintf("// What the %s pipelines have in common.\n", g.pick(topics...))
	for _, name := range []string{"Request", "Policy", "Glossary", "History"} {
		text += fmt.Sprintf("\ncontext %s%d(max_tokens: 2k) %s", name, i, g.body(""))
	}
	for _, role := range roles[:4] {
		text += "\n" + g.node(fmt.Sprint("Shared", role, i), fmt.Sprint("Request", i), "")
	}
	return text
}

func (g generator) node(name, reads, clause string) string {
	input := "16k"
	if g.sloppy && g.IntN(3) == 0 {
		input = "500"
	}
	return fmt.Sprintf("node %s(model: %s, budget: %s/%s) {\n  reads: [%s]\n%s\n  produces %sResult %s}\n",
		name, g.pick("haiku", "sonnet", "sonnet", "opus"), input, g.pick("500", "1k", "1500", "2k"), reads, clause, name, g.body("  "))
}

func (g generator) pipeline() string {
	first, second := g.IntN(g.libraries), g.IntN(g.libraries)
	request, policy := fmt.Sprint("Request", first), fmt.Sprint("Policy", second)
	var n [5]string
	for i, role := range g.Perm(len(roles))[:len(n)] {
		n[i] = roles[role]
	}
	out := func(i int) string { return n[i] + "Result" }
	var reads [5]string
	var flow, extra string
	reads[0], reads[1], reads[4] = request+", "+policy, out(0), out(3)+", "+request+".title"
	clauses := [5]string{g.pick("", "  on_failure: retry(2)\n"), g.pick("", "  tools: [file_read, terminal]\n")}
	switch g.IntN(4) {
	case 0:
		reads[2], reads[3] = out(1)+".{title, items}", out(2)
		flow = strings.Join(n[:], "\n  -> ")
	case 1:
		reads[2], reads[3] = out(0), out(1)+", "+out(2)
		flow = fmt.Sprintf("%s\n  -> parallel { %s  %s }\n  -> %s\n  -> %s", n[0], n[1], n[2], n[3], n[4])
	case 2:
		reads[2], reads[3], clauses[2] = out(1)+".items, Notes", out(2), "  writes: [Notes]\n"
		extra = "\nmemory Notes(max_tokens: 500, storage: file) {\n  items: List<String>\n}\n"
		flow = fmt.Sprintf("%s\n  -> %s\n  -> foreach(%[2]s.output.items as item, max_iterations: %d) {\n    %s\n  }\n  -> %s\n  -> %s", n[0], n[1], 2+g.IntN(8), n[2], n[3], n[4])
	default:
		reads[2], reads[3], clauses[2] = out(1), out(1), "  tools: [file_write]\n"
		extra = fmt.Sprintf("\nedge %s -> {\n  when score > 0.7 -> %s\n  else -> done\n}\n", n[1], n[2])
		flow = strings.Join([]string{n[0], n[1], n[3], n[4]}, "\n  -> ")
	}
	limit := "200k"
	if g.sloppy {
		limit, extra = "10k", extra+"\ncontext Leftover(max_tokens: 100) {\n  note: String\n}\n"
	}

	var text strings.Builder
	fmt.Fprintf(&text, "// Turns a %s request into a reviewed answer for the %s team.\n// Each step passes on only what the next one needs.\n\n", g.pick(topics...), g.pick(topics...))
	fmt.Fprintf(&text, "import { %s } from \"../../%s\"\n\nimport { %s } from \"../../%s\"\n", request, libraryName(first), policy, libraryName(second))
	for i, name := range n {
		fmt.Fprintf(&text, "\n// The %s works on the %s of the request.\n%s", strings.ToLower(name), g.pick(fields...), g.node(name, reads[i], clauses[i]))
	}
	fmt.Fprintf(&text, "%s\nedge %s -> %s\n  | select(title, items)\n  | compact\n\nedge %s -> %s\n  | drop(score)\n  | truncate(400)\n", extra, n[0], n[1], n[3], n[4])
	fmt.Fprintf(&text, "\ngraph Main(input: %s, output: %s, budget: %s) {\n  %s\n  -> done\n}\n", request, out(4), limit, flow)
	return text.String()
}
