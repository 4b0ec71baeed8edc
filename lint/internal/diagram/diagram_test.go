package diagram

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/result"
)

func node(name, clauses string) string {
	return "node " + name + "(model: haiku, budget: 1k/100) { " + clauses + " produces " + name + "Out { n: Int  items: List<Int> } }\n"
}

func graph(name, params, steps string) string {
	return "graph " + name + "(input: In, output: AOut, budget: 1k" + params + ") { " + steps + " -> done }\n"
}

func diagramOf(t *testing.T, source string) *result.Diagram {
	t.Helper()
	program := gfttest.Program(t, "context In(max_tokens: 10) { text: String }\n"+node("A", "")+node("B", "")+node("C", "")+source)
	return Of(program.Graphs[0], gfttest.Estimate(program, budget.DefaultPrices()))
}

// arrows writes each arrow as "from label> to", with a box after the boxes that hold it.
func arrows(d *result.Diagram) []string {
	var path func(int) string
	path = func(i int) string {
		if box := d.Boxes[i]; box.Parent != top {
			return path(box.Parent) + "/" + box.Name
		}
		return d.Boxes[i].Name
	}
	var lines []string
	for _, a := range d.Arrows {
		lines = append(lines, path(a.From)+" "+a.Label+"> "+path(a.To))
	}
	return lines
}

func TestArrows(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"parallel": {
			graph("G", "", "parallel { A B } -> parallel { B C }"),
			"In > A; In > B; A > parallel; B > parallel; parallel > B; parallel > C; B > done; C > done",
		},
		"loop": {
			graph("G", "", "A -> foreach(A.output.items as item, max_iterations: 3) { B } -> let x = 1 -> C"),
			"In > A; A > foreach item × 3/B; foreach item × 3/B > C; C > done",
		},
		"loop without nodes": {
			graph("G", "", "A -> foreach(A.output.items as item) { let x = 1 }"),
			"In > A; A > foreach item unbounded; foreach item unbounded > done",
		},
		"call with a node": {
			graph("G", "", "Twice(worker: B)") + graph("Twice", ", worker: Node", "worker -> A"),
			"In > Twice()/B; Twice()/B > Twice()/A; Twice()/A > done",
		},
		"open parameter": {graph("G", ", worker: Node", "worker"), "In > worker; worker > done"},
		"routes": {
			"edge A -> { when n > 1 -> B  else -> done } edge B -> { when n == 0 -> A }" + graph("G", "", "A -> C"),
			"In > A; A n > 1> B; B n == 0> A; A else> C; B no match> C; C > done",
		},
		"exhaustive route": {
			"edge A -> { when n > 1 -> B  when n <= 1 -> C }" + graph("G", "", "A"),
			"In > A; A n > 1> B; A n <= 1> C; B > done; C > done",
		},
		"fallbacks": {
			node("D", "on_failure: fallback(E)") + node("E", "on_failure: retry(2, fallback(A))") + graph("G", "", "D"),
			"In > D; D on failure> E; E on failure> A; D > done",
		},
		"transforms": {
			"edge A -> B | select(n) | compact  edge A -> C | truncate(50)" + graph("G", "", "A -> B -> C"),
			"In > A; A select(n), compact> B; B > C; C > done; A truncate(50)> C",
		},
	} {
		if diff := cmp.Diff(strings.Split(c.want, "; "), arrows(diagramOf(t, c.source))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestDeepCallsStayClosed(t *testing.T) {
	var source strings.Builder
	for i := range 90 {
		source.WriteString(graph(fmt.Sprint("G", i), "", fmt.Sprintf("G%d() -> G%[1]d()", i+1)))
	}
	got := arrows(diagramOf(t, source.String()+graph("G90", "", "A")))
	if diff := cmp.Diff([]string{"In > G1()", "G1() > G1()", "G1() > done"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestLargeFlowsAreCutAndSaySo(t *testing.T) {
	var dense strings.Builder
	for i := range 30 {
		fmt.Fprintf(&dense, "%sedge N%d -> {", node(fmt.Sprint("N", i), ""), i)
		for j := range 30 {
			fmt.Fprintf(&dense, " when n == %d -> N%[1]d", j)
		}
		dense.WriteString("}\n")
	}
	for name, source := range map[string]string{
		"long":  graph("G", "", strings.Repeat("A -> ", 20_000)+"B"),
		"wide":  graph("G", "", "parallel { "+strings.Repeat("A ", 2000)+"}"),
		"exits": "edge A -> {" + strings.Repeat(" when n == 1 -> done", 2000) + "}" + graph("G", "", "A"),
		"dense": dense.String() + graph("G", "", "N0"),
	} {
		d := diagramOf(t, source)
		if last := d.Boxes[len(d.Boxes)-1].Name; len(d.Arrows) > 500 || !strings.Contains(last, "too large") {
			t.Errorf("%s: %d arrows, ending at %q", name, len(d.Arrows), last)
		}
	}
}

func TestEveryNodeThatCanRunIsDrawn(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		program := gfttest.Program(t, gfttest.Draw(t, gfttest.Shape{Cycles: true}).String())
		estimate := gfttest.Estimate(program, budget.DefaultPrices())
		for _, g := range estimate.Graphs {
			d := draw(g.Graph, estimate, true)
			for _, share := range g.Shares {
				if !d.cut && !slices.Contains(d.nodes, share.Node) {
					t.Fatalf("%s is missing from %v", share.Node.Name, arrows(&d.Diagram))
				}
			}
		}
	})
}
