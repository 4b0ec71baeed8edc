package compare_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	diff "github.com/graft-lang/graft-action/lint/compare"
	"github.com/graft-lang/graft-action/lint/git/gittest"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// BenchmarkEveryNodeEdited gives the time and the allocated bytes for each node of a change. Neither
// should grow with the size.
func BenchmarkEveryNodeEdited(b *testing.B) {
	const context = "context C(max_tokens: 1k) { text: String }\n"
	const header = "graph G%d(input: C, output: Out%[1]d, budget: 90k) { %s -> done }\n"
	each := func(count int, separator, format string) string {
		items := make([]string, count)
		for i := range items {
			items[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
		}
		return strings.Join(items, separator)
	}
	const node = "node N#(model: haiku, budget: 9k/100) { reads: [C] produces Out# { items: List<String> } }\n"
	oneFile := func(count int, graphs string) files {
		return files{"main.gft": context + each(count, "", node) + graphs}
	}
	for _, shape := range []struct {
		name  string
		files func(nodes int) files
	}{
		{"flow", func(n int) files { return oneFile(n, fmt.Sprintf(header, 0, each(n, " -> ", "N#"))) }},
		{"parallel", func(n int) files { return oneFile(n, fmt.Sprintf(header, 0, "parallel { "+each(n, " ", "N#")+" }")) }},
		{"loop", func(n int) files {
			return oneFile(n, fmt.Sprintf(header, 0, "N0 -> foreach(N0.output.items as item, max_iterations: 3) { "+each(n, " -> ", "N#")+" }"))
		}},
		{"graphs", func(n int) files {
			return oneFile(n, each(n, "", "graph G#(input: C, output: Out#, budget: 90k) { N# -> done }\n"))
		}},
		{"importers", func(n int) files {
			all := oneFile(1, "")
			for i := range n {
				all[fmt.Sprint("user", i, ".gft")] = "import { C, N0 } from \"./main.gft\"\n" + fmt.Sprintf(header, 0, "N0")
			}
			return all
		}},
	} {
		for _, nodes := range []int{2000, 20_000} {
			b.Run(fmt.Sprint(shape.name, "/", nodes), func(b *testing.B) { benchmarkEdit(b, shape.files(nodes), nodes) })
		}
	}
}

func benchmarkEdit(b *testing.B, base files, nodes int) {
	r := gittest.New(b)
	commit := r.Commit(base)
	r.Write(files{"main.gft": strings.ReplaceAll(base["main.gft"], "9k/100", "9k/200")})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		head, err := workspace.Open(b.Context(), workspace.Options{Dir: r.Root})
		if err != nil {
			b.Fatal(err)
		}
		if d, err := diff.Run(b.Context(), diff.Options{Head: head, Base: workspace.Baseline{Commit: commit}}); err != nil || d.WorstDelta <= 0 {
			b.Fatalf("no growth was found: %v", err)
		}
		head.Close()
	}
	runtime.ReadMemStats(&after)
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*nodes), "ns/node")
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(b.N*nodes), "B/node")
}
