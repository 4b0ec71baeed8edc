package gfttest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// Shape says what a random program may contain.
type Shape struct {
	// Cycles lets routing loop and pass ten hops. Without it every branch can be taken and every
	// chain ends well, so some run reaches the worst case.
	Cycles bool
	// Sizes adds all else that decides the size of a call: bounded types, outputs whose types differ,
	// instructions, nested blocks, a graph with no header and routing on a variable. Such a program is not portable.
	Sizes bool
}

// A Random is a valid program that uses every kind of declaration, step, transform and
// failure policy. Its first graph is G0. Every output has the fields a, b, n, pick and items, and
// branch k of a routing edge is taken when pick is k.
type Random struct {
	shape Shape
	// tight programs have no routing, and each node has one read of an earlier one, which has run.
	// Little in their worst case is out of reach, so a small error in it shows.
	tight   bool
	outputs []int  // per node: which output name it has
	takes   []bool // per graph: it has the Node parameter `worker`
	decls   []decl
}

// A decl can be drawn again without making the program invalid.
type decl struct {
	draw func(t *rapid.T) string
	text string
}

const randomContexts = 2

// Draw returns a random program.
func Draw(t *rapid.T, shape Shape) *Random {
	r := &Random{shape: shape}
	nodes := between(t, 1, 7)
	if shape.Cycles {
		nodes = between(t, 1, 13)
	}
	if shape.Sizes { // among few nodes, reads often meet an output and an edge
		nodes, r.tight = 2+nodes%3, !shape.Cycles && !chance(t, 3)
	}
	for i := range nodes {
		r.outputs = append(r.outputs, i)
		if chance(t, 5) && !r.tight {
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
	add(randomContexts, r.drawContext)
	add(1, r.drawMemory)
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

// Files returns the program as main.gft, with some of its contexts and nodes imported from lib.gft.
func (r *Random) Files(t *rapid.T) map[string]string {
	var main, lib string
	for _, d := range r.decls {
		if name := importable.FindStringSubmatch(d.text); name != nil && chance(t, 3) {
			main, lib = fmt.Sprintf("import { %s } from \"./lib.gft\"\n%s", name[1], main), lib+d.text
		} else {
			main += d.text
		}
	}
	return map[string]string{"main.gft": main, "lib.gft": lib}
}

var importable = regexp.MustCompile(`(?m)^(?:context|node) (\w+)`)

func between(t *rapid.T, low, high int) int { return rapid.IntRange(low, high).Draw(t, "") }

func chance(t *rapid.T, oneIn int) bool { return between(t, 1, oneIn) == oneIn }

func oneOf(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }

func (r *Random) drawCount(t *rapid.T) string {
	if r.shape.Sizes { // small, since tests fill them
		return oneOf(t, "1k", "500", "333", "100")
	}
	return oneOf(t, "100", "333", "500", "1k", "1500", "2k", "4k", "7777")
}

func (r *Random) drawContext(t *rapid.T, i int) string {
	return fmt.Sprintf("%scontext C%d(max_tokens: %s) {\n%s}\n", r.drawDoc(t), i, r.drawCount(t), r.drawStoreFields(t))
}

func (r *Random) drawMemory(t *rapid.T, _ int) string {
	return fmt.Sprintf("%smemory M(max_tokens: %s, storage: file) {\n%s}\n", r.drawDoc(t), r.drawCount(t), r.drawStoreFields(t))
}

func (r *Random) anyNode(t *rapid.T) int { return between(t, 0, len(r.outputs)-1) }

func (r *Random) drawNode(t *rapid.T, i int) string {
	var reads []string
	for range between(t, 0, 3) {
		source := r.anyNode(t)
		name := oneOf(t, fmt.Sprint("Out", r.outputs[source]), fmt.Sprint("N", source), fmt.Sprint("C", source%randomContexts), "M")
		reads = append(reads, r.drawReads(t, name, source)...)
	}
	if source := max(i-1, 0); r.tight {
		reads = r.drawReads(t, fmt.Sprint("Out", source), source)[:min(i, 1)]
	} else if r.shape.Sizes {
		source = r.anyNode(t)
		reads = append(reads, r.drawReads(t, fmt.Sprint("Out", r.outputs[source]), source)...)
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
	return fmt.Sprintf("%snode N%d(model: %s, budget: %s/%s) {\n%s\n  produces Out%d %s\n}\n",
		r.drawDoc(t), i, oneOf(t, "haiku", "sonnet", "opus"), r.drawCount(t), r.drawCount(t), clauses, r.outputs[i], r.drawOutputFields(t))
}

func (r *Random) drawEdges(t *rapid.T, from int) string {
	var edges []string
	least := 0
	if r.shape.Sizes {
		least = len(r.outputs) - 1
	}
	for _, to := range rapid.SliceOfNDistinct(rapid.IntRange(0, len(r.outputs)-1), least, 3, rapid.ID).Draw(t, "") {
		edge := fmt.Sprintf("edge N%d -> N%d\n", from, to)
		for range between(t, 0, 3) {
			edge += "  | " + r.drawTransform(t) + "\n"
		}
		edges = append(edges, edge)
	}
	return strings.Join(edges, "\n")
}

func (r *Random) drawRoute(t *rapid.T, from int) string {
	last := len(r.outputs) - 1
	if r.tight || r.shape.Cycles && chance(t, 8) || !r.shape.Cycles && !chance(t, 3) {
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
	first := ""
	if r.tight {
		for node := range r.outputs {
			first += fmt.Sprint("N", node, " -> ")
		}
	}
	if r.shape.Sizes && i == 0 && chance(t, 4) {
		return "graph G0 {\n  " + first + f.steps(0) + "\n}\n"
	}
	return fmt.Sprintf("graph G%d(input: C0, output: Out%d, budget: %s%s) {\n  %s\n  -> done\n}\n",
		i, r.outputs[r.anyNode(t)], oneOf(t, "5k", "50k", "500k"), params, first+f.steps(0))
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

func (f *randomFlow) steps(depth int) string {
	var steps []string
	for range between(f.t, 1, 3) {
		steps = append(steps, f.step(depth))
	}
	return strings.Join(steps, "\n  -> ")
}

func (f *randomFlow) step(depth int) string {
	source := fmt.Sprint("N", f.anyNode(f.t))
	f.vars++
	mayNest := depth == 0 || f.shape.Sizes && depth < 3
	switch kind := between(f.t, 0, 6); {
	case kind == 2 && mayNest && f.shape.Sizes:
		return "parallel { " + f.node() + " -> " + f.step(depth+1) + "\n  " + f.node() + " }"
	case kind == 2 && mayNest:
		return "parallel { " + f.node() + "  " + f.node() + " }"
	case (kind == 3 || kind == 1 && f.shape.Sizes) && mayNest:
		list, binding := "items", fmt.Sprint("item", f.vars)
		if f.shape.Sizes {
			list = oneOf(f.t, "items", "items", "tags")
		}
		header := fmt.Sprintf("foreach(%s.output.%s as %s, max_iterations: %d)", source, list, binding, between(f.t, 1, 3))
		loop := source + "\n  -> " + header + " {\n  " + f.steps(depth+1) + "\n  }"
		if f.shape.Sizes && chance(f.t, 4) { // over the output of an earlier loop
			loop = fmt.Sprintf("N%[1]d -> foreach(N%[1]d.output.tags as outer%s, max_iterations: 2) { %s }", f.anyNode(f.t), binding, source) + strings.TrimPrefix(loop, source)
		}
		return loop
	case kind == 4 && f.shape.Sizes && f.vars == 1: // it hides the field, so later steps route on it
		return fmt.Sprintf("%s\n  -> let pick = %[1]s.pick + 1", source)
	case kind == 4 && f.shape.Sizes:
		return fmt.Sprintf("%s\n  -> let v%d = %[1]s.pick + 1", source, f.vars)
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
