package gfttest

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// Shape says what a random program may contain.
type Shape struct {
	// Cycles lets routing loop and pass ten hops. Without it every branch can be taken and every
	// chain ends well, so some run reaches the worst case.
	Cycles bool
}

// A Random is a valid, portable program that uses every kind of declaration, step, transform and
// failure policy. Its first graph is G0. Every output has the fields a, b, n, pick and items, and
// branch k of a routing edge is taken when pick is k.
type Random struct {
	shape   Shape
	outputs []int  // per node: which output name it has
	takes   []bool // per graph: it has the Node parameter `worker`
	decls   []decl
}

// A decl can be drawn again without making the program invalid.
type decl struct {
	draw func(t *rapid.T) string
	text string
}

const (
	randomContexts = 2
	randomFields   = "{\n    a: String\n    b: Optional<String>\n    n: Int\n    pick: Int\n    items: List<Item { n: Int }>\n  }"
)

// Draw returns a random program.
func Draw(t *rapid.T, shape Shape) *Random {
	r := &Random{shape: shape}
	nodes := between(t, 1, 7)
	if shape.Cycles {
		nodes = between(t, 1, 13)
	}
	for i := range nodes {
		r.outputs = append(r.outputs, i)
		if chance(t, 5) {
			r.outputs[i] = r.outputs[between(t, 0, i)]
		}
	}
	for i := range between(t, 1, 3) {
		r.takes = append(r.takes, i > 0 && chance(t, 2))
	}
	add := func(count int, draw func(*rapid.T, int) string) {
		for i := range count {
			r.decls = append(r.decls, decl{func(t *rapid.T) string { return draw(t, i) }, draw(t, i)})
		}
	}
	add(randomContexts, drawContext)
	add(1, drawMemory)
	add(nodes, r.drawNode)
	add(nodes, r.drawEdges)
	add(nodes, r.drawRoute)
	add(len(r.takes), r.drawGraph)
	return r
}

// Edited returns the program with a few of its declarations drawn again.
func (r *Random) Edited(t *rapid.T) *Random {
	edited := *r
	edited.decls = slices.Clone(r.decls)
	for range between(t, 1, 3) {
		d := &edited.decls[between(t, 0, len(r.decls)-1)]
		d.text = d.draw(t)
	}
	return &edited
}

func (r *Random) String() string {
	var texts []string
	for _, d := range r.decls {
		if d.text != "" {
			texts = append(texts, d.text)
		}
	}
	return strings.Join(texts, "\n")
}

func between(t *rapid.T, low, high int) int { return rapid.IntRange(low, high).Draw(t, "") }

func chance(t *rapid.T, oneIn int) bool { return between(t, 1, oneIn) == oneIn }

func oneOf(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }

func drawCount(t *rapid.T) string {
	return oneOf(t, "100", "333", "500", "1k", "1500", "2k", "4k", "7777")
}

func drawContext(t *rapid.T, i int) string {
	return fmt.Sprintf("context C%d(max_tokens: %s) {\n  a: String\n  n: Int\n}\n", i, drawCount(t))
}

func drawMemory(t *rapid.T, _ int) string {
	return fmt.Sprintf("memory M(max_tokens: %s, storage: file) {\n  a: String\n  n: Int\n}\n", drawCount(t))
}

func (r *Random) anyNode(t *rapid.T) int { return between(t, 0, len(r.outputs)-1) }

func (r *Random) drawNode(t *rapid.T, i int) string {
	var reads []string
	for range between(t, 0, 3) {
		source := r.anyNode(t)
		name := oneOf(t, fmt.Sprint("Out", r.outputs[source]), fmt.Sprint("N", source), fmt.Sprint("C", source%randomContexts), "M")
		reads = append(reads, name+oneOf(t, "", "", ".a", ".{a, n}"))
	}
	clauses := "  reads: [" + strings.Join(reads, ", ") + "]\n" +
		oneOf(t, "", "", "  tools: [file_read]\n") + oneOf(t, "", "", "  writes: [M]\n", "  writes: [M.a]\n")
	policies := []string{"", "", "skip", "abort", "retry(1)", "retry(2)"}
	if last := len(r.outputs) - 1; i < last {
		fallback := fmt.Sprintf("fallback(N%d)", between(t, i+1, last))
		policies = append(policies, fallback, "retry(1, "+fallback+")")
	}
	if policy := oneOf(t, policies...); policy != "" {
		clauses += "  on_failure: " + policy + "\n"
	}
	return fmt.Sprintf("node N%d(model: %s, budget: %s/%s) {\n%s\n  produces Out%d %s\n}\n",
		i, oneOf(t, "haiku", "sonnet", "opus"), drawCount(t), drawCount(t), clauses, r.outputs[i], randomFields)
}

func (r *Random) drawEdges(t *rapid.T, from int) string {
	var edges []string
	for _, to := range rapid.SliceOfNDistinct(rapid.IntRange(0, len(r.outputs)-1), 0, 3, rapid.ID).Draw(t, "") {
		edge := fmt.Sprintf("edge N%d -> N%d\n", from, to)
		for range between(t, 0, 3) {
			edge += "  | " + oneOf(t, "select(a)", "select(a, n, items)", "drop(b)", "filter(items, n > 0)", "compact", "truncate(400)") + "\n"
		}
		edges = append(edges, edge)
	}
	return strings.Join(edges, "\n")
}

func (r *Random) drawRoute(t *rapid.T, from int) string {
	last := len(r.outputs) - 1
	if r.shape.Cycles && chance(t, 8) || !r.shape.Cycles && !chance(t, 3) {
		return ""
	}
	target := func() string {
		switch {
		case r.shape.Cycles && chance(t, 3):
			return fmt.Sprint("N", r.anyNode(t))
		case from == last || chance(t, 6):
			return "done"
		}
		return fmt.Sprint("N", between(t, from+1, last))
	}
	route := fmt.Sprintf("edge N%d -> {\n", from)
	for pick := range between(t, 1, 3) {
		route += fmt.Sprintf("  when pick == %d -> %s\n", pick, target())
	}
	if chance(t, 2) {
		route += "  else -> " + target() + "\n"
	}
	return route + "}\n"
}

func (r *Random) drawGraph(t *rapid.T, i int) string {
	params := ""
	if r.takes[i] {
		params = ", worker: Node"
	}
	f := randomFlow{Random: r, t: t, graph: i}
	return fmt.Sprintf("graph G%d(input: C0, output: Out%d, budget: %s%s) {\n  %s\n  -> done\n}\n",
		i, r.outputs[r.anyNode(t)], oneOf(t, "5k", "50k", "500k"), params, f.steps(false))
}

type randomFlow struct {
	*Random
	t           *rapid.T
	graph, vars int
}

func (f *randomFlow) node() string {
	if f.takes[f.graph] && chance(f.t, 2) {
		return "worker"
	}
	return fmt.Sprint("N", f.anyNode(f.t))
}

func (f *randomFlow) steps(inLoop bool) string {
	var steps []string
	for range between(f.t, 1, 3) {
		steps = append(steps, f.step(inLoop))
	}
	return strings.Join(steps, "\n  -> ")
}

func (f *randomFlow) step(inLoop bool) string {
	source := fmt.Sprint("N", f.anyNode(f.t))
	f.vars++
	switch kind := between(f.t, 0, 6); {
	case kind == 2 && !inLoop:
		return "parallel { " + f.node() + "  " + f.node() + " }"
	case kind == 3 && !inLoop:
		header := fmt.Sprintf("foreach(%s.output.items as item%d, max_iterations: %d)", source, f.vars, between(f.t, 1, 3))
		return source + "\n  -> " + header + " {\n  " + f.steps(true) + "\n  }"
	case kind == 4:
		return fmt.Sprintf("%s\n  -> let v%d = %s", source, f.vars, strings.ReplaceAll(oneOf(f.t,
			"@.n * 2 + 1", `if @.n > 3 && !(@.a == "") then len(@.items) else -1`, `"got ${@.b ?? "none"}"`), "@", source))
	case kind > 4 && f.graph+1 < len(f.takes):
		callee := between(f.t, f.graph+1, len(f.takes)-1)
		if f.takes[callee] {
			return fmt.Sprintf("G%d(worker: %s)", callee, f.node())
		}
		return fmt.Sprintf("G%d()", callee)
	}
	return f.node()
}
