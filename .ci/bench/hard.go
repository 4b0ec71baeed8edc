package main

import (
	"fmt"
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

func hardInputs() []hardInput {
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
		one("5,000 graphs", plainNodes(5000)+repeat(5000, "", func(i int) string { return graph(fmt.Sprint("G", i), fmt.Sprint("N", i)) })),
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
