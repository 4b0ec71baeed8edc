package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// A hardInput is a small repository built to be slow or large to process. Its entry is main.gft.
type hardInput struct {
	name  string
	files map[string]string
}

func repeat(count int, separator string, item func(i int) string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

const context = "context C(max_tokens: 1k) { text: String }\n"

func node(i int, reads, clause string) string {
	return fmt.Sprintf("node N%d(model: haiku, budget: 9k/%d) { reads: [%s] %s produces Out%d { pick: Int items: List<String> } }\n", i, 100+i%50, reads, clause, i)
}

func plainNodes(count int) string {
	return context + repeat(count, "", func(i int) string { return node(i, "C", "") })
}

func graph(name, steps string) string {
	return fmt.Sprintf("graph %s(input: C, output: Out0, budget: 90k) { %s -> done }\n", name, steps)
}

// route lets a node route to count nodes, starting with first.
func route(from, first, count int) string {
	return fmt.Sprintf("edge N%d -> { %s }\n", from, repeat(count, " ", func(i int) string {
		if first+i == from {
			return ""
		}
		return fmt.Sprintf("when pick == %d -> N%d", i, first+i)
	}))
}

func doublingCalls(depth int) string {
	return plainNodes(1) + repeat(depth, "", func(i int) string {
		return graph(fmt.Sprint("G", i), fmt.Sprintf("G%d() -> G%[1]d()", i+1))
	}) + graph(fmt.Sprint("G", depth), "N0")
}

func longFlow(nodes int) string {
	return plainNodes(1) + repeat(nodes-1, "", func(i int) string { return node(i+1, fmt.Sprint("Out", i), "") }) +
		graph("G", repeat(nodes, "\n-> ", func(i int) string { return fmt.Sprint("N", i) }))
}

// wideOutput has a node with many fields, which another reads one by one through an edge that drops half.
func wideOutput(fields int) string {
	return context + "node N0(model: haiku, budget: 9k/100) { produces Out0 { " +
		repeat(fields, "\n", func(i int) string { return fmt.Sprintf("f%d: Int", i) }) + " } }\n" +
		node(1, repeat(fields, ",\n", func(i int) string { return fmt.Sprint("Out0.f", i) }), "") +
		"edge N0 -> N1" + repeat(fields/2, "", func(i int) string { return fmt.Sprintf("\n| drop(f%d)", i) }) + "\n" + graph("G", "N0 -> N1")
}

func importChain(length int) map[string]string {
	files := map[string]string{"main.gft": "import { C0 } from \"./f0.gft\"\n" + longFlow(1)}
	for i := range length {
		header := fmt.Sprintf("import { C%d } from \"./f%[1]d.gft\"\n", i+1)
		if i == length-1 {
			header = ""
		}
		files[fmt.Sprintf("f%d.gft", i)] = fmt.Sprintf("%scontext C%d(max_tokens: 1k) { text: String }\n", header, i)
	}
	return files
}

// nestedLoops has a node in each loop, and after each loop one that reads what the loop has collected.
func nestedLoops(depth int) string {
	return plainNodes(depth+1) + repeat(depth, "", func(i int) string { return node(depth+1+i, fmt.Sprint("Out", depth-i), "") }) +
		graph("G", "N0"+repeat(depth, "", func(i int) string {
			return fmt.Sprintf(" -> foreach(N%d.output.items as item%[1]d, max_iterations: 2) { N%d", i, i+1)
		})+repeat(depth, "", func(i int) string { return fmt.Sprint(" } -> N", depth+1+i) }))
}

// chainedLoops has each loop take its items from what the loop before has collected.
func chainedLoops(count int) string {
	return plainNodes(1) + repeat(count, "", func(i int) string { return node(i+1, fmt.Sprint("Out", i, ".items"), "") }) +
		graph("G", "N0"+repeat(count, "", func(i int) string {
			return fmt.Sprintf("\n-> foreach(N%d.output.items as item%[1]d, max_iterations: 2) { N%d }", i, i+1)
		}))
}

// loopsAroundCalls calls the next graph twice from each, once inside a loop.
func loopsAroundCalls(depth int) string {
	return plainNodes(depth+1) + repeat(depth, "", func(i int) string {
		return graph(fmt.Sprint("G", i), fmt.Sprintf("N%d -> G%d() -> foreach(N%[1]d.output.items as item, max_iterations: 2) { G%[2]d() }", i, i+1))
	}) + graph(fmt.Sprint("G", depth), fmt.Sprint("N", depth))
}

func graphsOfOneNode(count int) string {
	return plainNodes(count) + repeat(count, "", func(i int) string { return graph(fmt.Sprint("G", i), fmt.Sprint("N", i)) })
}

func instructions(lines int) string {
	return strings.Repeat("/// Answer briefly, and say where each fact comes from.\n", lines)
}

func hardInputs() []hardInput {
	manyGraphs := graphsOfOneNode(5000)
	one := func(name, text string) hardInput { return hardInput{name, map[string]string{"main.gft": text}} }
	let := func(expr string) string { return plainNodes(1) + graph("G", "N0 -> let x = "+expr) }
	return []hardInput{
		one("routing 12 wide, 10 deep", plainNodes(121)+graph("G", "N0")+repeat(109, "", func(i int) string { return route(i, 1+(i+11)/12*12, 12) })),
		one("30 nodes, all to all", plainNodes(30)+graph("G", "N0")+repeat(30, "", func(i int) string { return route(i, 0, 30) })),
		one("30 doubling calls", doublingCalls(30)),
		one("90 doubling calls", doublingCalls(90)),
		one("20,000 nodes in a flow", longFlow(20_000)),
		one("20,000 fallbacks in a chain", context+graph("G", "N0")+node(20_000, "C", "")+
			repeat(20_000, "", func(i int) string { return node(i, "C", fmt.Sprintf("on_failure: fallback(N%d)", i+1)) })),
		one("20,000 parallel branches", plainNodes(20_000)+graph("G", "parallel { "+repeat(20_000, " ", func(i int) string { return fmt.Sprint("N", i) })+" }")),
		one("20,000 fields through 10,000 transforms", wideOutput(20_000)),
		one("5,000 graphs", manyGraphs),
		one("5,000 graphs over their budgets", strings.ReplaceAll(manyGraphs, "90k", "1k")),
		{"5,000 graphs over every limit", map[string]string{
			"main.gft":   manyGraphs,
			".graft.yml": "limits: {budget: 1k, cost: $0.0001, models: [opus], tools: []}\nbudget: {max-increase: 1%, max-cost-increase: 1%}\n",
		}},
		{"5,000 graphs with usage entries", map[string]string{
			"main.gft":         manyGraphs,
			".graft.yml":       "budget: {max-monthly-increase: $1}\n",
			".graft-usage.yml": "pipelines:\n" + repeat(5000, "", func(i int) string { return usageEntry(fmt.Sprint("main.gft#G", i)) }),
		}},
		{"5,000 cases", map[string]string{
			"main.gft": longFlow(10),
			"main.test.yml": "cases:\n" + repeat(5000, "", func(i int) string {
				return fmt.Sprintf("  - {name: case %d, answers: {N0: {pick: %[1]d}}, expect: {result: {pick: %[1]d}}}\n", i)
			}),
		}},
		one("90 nested loops, each with a collector", nestedLoops(90)),
		one("5,000 loops, each over the last one's list", chainedLoops(5000)),
		one("a loop that collects 5,000 outputs", plainNodes(5001)+node(5001, repeat(5000, ", ", func(i int) string { return fmt.Sprint("Out", i+1) }), "")+
			graph("G", "N0 -> foreach(N0.output.items as item, max_iterations: 3) { "+repeat(5000, " -> ", func(i int) string { return fmt.Sprint("N", i+1) })+" } -> N5001")),
		one("40 doubling calls in loops", loopsAroundCalls(40)),
		one("5,000 nodes that share an output and read it", plainNodes(1)+
			repeat(5000, "", func(i int) string {
				return strings.Replace(node(i+1, "Out0", ""), fmt.Sprint("produces Out", i+1), "produces Out0", 1)
			})+
			graph("G", repeat(5001, "\n-> ", func(i int) string { return fmt.Sprint("N", i) }))),
		one("5,000 nodes that write and read one memory", context+"memory M(max_tokens: 1k) { items: List<String> }\n"+
			repeat(5000, "", func(i int) string { return node(i, "C, M", "writes: [M]") })+graph("G", repeat(5000, "\n-> ", func(i int) string { return fmt.Sprint("N", i) }))),
		one("10 MB of instructions", context+instructions(180_000)+node(0, "C", "")+graph("G", "N0")),
		one("a 1 MB description that 5,000 nodes read", instructions(18_000)+plainNodes(5000)+graph("G", repeat(5000, "\n-> ", func(i int) string { return fmt.Sprint("N", i) }))),
		{"5,000 imports in a chain", importChain(5000)},
		one("a million open brackets", let(strings.Repeat("(", 1_000_000))),
		one("a sum of 500,000 terms", let("1"+strings.Repeat(" + 1", 499_999))),
		one("a line of a megabyte", strings.ReplaceAll(plainNodes(10_000)+graph("G", "N0"), "\n", " ")),
		one("5,000 misspelt names", context+graph("G", "N0")+repeat(5000, "", func(i int) string { return node(i, fmt.Sprint("Otu", i), "") })),
		one("billions of tries", plainNodes(1)+node(1, "Out0", "on_failure: retry(4000000000)")+
			graph("G", "N0 -> foreach(N0.output.items as item, max_iterations: 4000000000) { N1 }")),
		one("a file of 20 MB", strings.Repeat("// twenty bytes ...\n", 1_000_000)),
		one("a binary file", strings.Repeat("\x00\xff\x80\x01ELF", 500_000)),
	}
}

// hard gives each hard input to every command, and reports the slowest and the largest.
func (b bench) hard() {
	fmt.Println("| Input | `check` | Slowest command | Most memory |\n|---|---|---|---|")
	for i, input := range hardInputs() {
		dir := b.folder(fmt.Sprint("hard-", i), func() map[string]string { return input.files })
		write(filepath.Join(dir, "main.gft"), strings.Replace(input.files["main.gft"], "max_tokens: 1k", "max_tokens: 2k", 1))
		var checked, slowest measurement
		var slowestArgs string
		var most int64
		for j, args := range []string{
			"check", "check main.gft", "check --format json", "check --format sarif", "diff", "diff --format markdown", "test", "fmt main.gft",
			"visualize main.gft", "run --dry-run main.gft", fmt.Sprintf("compile --out-dir ../hard-%d-harness main.gft", i),
		} {
			m := b.in(dir, args).once()
			if j == 0 {
				checked = m
			}
			if m.Time > slowest.Time {
				slowest, slowestArgs = m, args
			}
			most = max(most, m.MiB)
		}
		fmt.Printf("| %s | %s%s | `%s`, %s%s | %d MiB |\n", input.name, checked.ms(), b.refusal(dir), strings.Fields(slowestArgs)[0], slowest.ms(), trouble(slowest), most)
	}
}

// refusal tells an input that is past a limit from one that is quickly analyzed.
func (b bench) refusal(dir string) string {
	cmd := exec.Command(b.graft, "check")
	cmd.Dir = dir
	if text, _ := cmd.CombinedOutput(); strings.Contains(string(text), "[INPUT_LIMIT]") { // findings give a status
		return ", at a limit"
	}
	return ""
}
