package compare_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/result"
)

// A model is a repository that can be refactored, and then written out. A block reads its own context,
// and may read the block before it. No refactoring changes what any of them spends.
type model struct {
	*rand.Rand
	graphs  []*modelGraph
	origins []*origin
	names   int
	log     []string
}

// An origin is a pipeline of the base.
type origin struct {
	modelGraph // as it was
	blocks     []*block
	worst      int // with that of all that were merged into it
	alone      int // without
	// A pipeline that keeps its name may take in a whole other one, but taking a part is growth. So no
	// origin is both split and merged.
	split, merged bool
	absorbed      bool // it was merged into another, which has taken over its runs
}

type modelGraph struct {
	name, file string
	called     bool
	origin     *origin
	steps      []modelStep
}

// A modelStep is a block or a call.
type modelStep struct {
	*block
	callee *modelGraph
}

// A block is a few nodes that run together: one alone, one that routes, or one with a loop.
type block struct {
	id, kind  int
	name      string
	size      int
	model     string
	clause    string
	inLibrary bool
	after     *block // the block whose output it reads, if any
	renamed   bool
	note      string // a field of its output that nothing reads
	extra     int    // the output budget of a node that is added after it, if any
}

func (m *model) newName(prefix string) string {
	m.names++
	return fmt.Sprint(prefix, strings.Repeat("x", m.IntN(12)), m.names)
}

func pick[T any](m *model, choices ...T) T { return choices[m.IntN(len(choices))] }

func newModel(seed uint64) *model {
	m := &model{Rand: rand.New(rand.NewPCG(seed, 0))}
	for range 1 + m.IntN(4) {
		g := &modelGraph{name: m.newName("Graph"), file: pick(m, "a.gft", "b.gft", "c.gft"), origin: new(origin)}
		for i := range 1 + m.IntN(4) {
			name := m.newName("Block")
			g.steps = append(g.steps, modelStep{block: &block{
				id: m.names, kind: m.IntN(3), name: name, size: 100 + m.IntN(pick(m, 2000, 50_000)), model: pick(m, "sonnet", "sonnet", "opus"),
				clause: pick(m, "", "", "on_failure: retry(2)", "tools: [terminal]"), inLibrary: m.IntN(4) == 0, note: "note: String",
			}})
			if i > 0 && m.IntN(2) == 0 {
				g.steps[i].after = g.steps[i-1].block
			}
		}
		g.origin.modelGraph, g.origin.blocks, m.origins = *g, g.blocks(), append(m.origins, g.origin)
		if m.graphs = append(m.graphs, g); m.IntN(3) == 0 {
			m.extract(g)
			m.graphs[len(m.graphs)-1].name += "Helper"
		}
	}
	m.log = nil
	return m
}

func (m *model) refactor() {
	for range 1 + m.IntN(5) {
		g := pick(m, m.graphs...)
		pick(m, m.rename, m.renameBlocks, m.wrap, m.extract, m.inline, m.splitUp, m.merge, m.merge, m.move, m.renameFile)(g)
	}
}

func (m *model) did(what string, g *modelGraph) { m.log = append(m.log, what+" "+g.name) }

func (m *model) add(like *modelGraph, called bool, steps ...modelStep) *modelGraph {
	g := &modelGraph{name: m.newName("Graph"), file: like.file, origin: like.origin, called: called, steps: slices.Clone(steps)}
	m.graphs = append(m.graphs, g)
	return g
}

func (m *model) rename(g *modelGraph) {
	m.did("rename", g)
	g.name = m.newName("Renamed")
}

func (m *model) renameBlocks(g *modelGraph) {
	m.did("rename the nodes of", g)
	for _, b := range g.blocks() {
		b.name, b.inLibrary, b.renamed = m.newName("Other"), m.IntN(2) == 0, true
	}
}

func (m *model) wrap(g *modelGraph) {
	if !g.called {
		m.did("wrap", g)
		g.called = true
		m.add(g, false, modelStep{callee: g})
	}
}

func (m *model) extract(g *modelGraph) {
	m.did("extract from", g)
	from := m.IntN(len(g.steps))
	g.steps = append(g.steps[:from:from], modelStep{callee: m.add(g, true, g.steps[from:]...)})
}

// inline folds a callee into its caller, or the caller into the callee.
func (m *model) inline(g *modelGraph) {
	i := slices.IndexFunc(g.steps, func(s modelStep) bool { return s.callee != nil })
	if i < 0 {
		return
	}
	m.did("inline into", g)
	callee := g.steps[i].callee
	if g.steps = slices.Concat(g.steps[:i], callee.steps, g.steps[i+1:]); !g.called || !g.origin.merged {
		g.name = pick(m, g.name, callee.name)
	}
	m.remove(callee)
}

func (m *model) remove(g *modelGraph) {
	m.graphs = slices.DeleteFunc(m.graphs, func(other *modelGraph) bool { return other == g })
}

// merge makes another pipeline run this one's steps, or call it under its own name or a new one.
func (m *model) merge(g *modelGraph) {
	into := pick(m, m.graphs...)
	if g.called || into.called || g.origin == into.origin || g.origin.split || into.origin.split {
		return
	}
	m.did("merge into "+into.name+":", g)
	from := g.origin
	from.absorbed, from.merged, into.origin.merged, into.origin.worst = true, true, true, into.origin.worst+from.worst
	for _, other := range m.graphs {
		if other.origin == from {
			other.origin = into.origin
		}
	}
	if g.moveTo(into.file); m.IntN(3) == 0 {
		into.steps = slices.Concat(into.steps, g.steps)
		m.remove(g)
	} else {
		g.called, g.name = true, pick(m, g.name, m.newName("Part"))
		into.steps = append(slices.Clone(into.steps), modelStep{callee: g})
	}
}

func (m *model) splitUp(g *modelGraph) {
	if g.called || g.origin.merged || len(g.steps) < 2 {
		return
	}
	at := 1 + m.IntN(len(g.steps)-1)
	if rest := (modelGraph{steps: g.steps[at:]}); rest.blocks()[0].after != nil {
		return
	}
	m.did("split", g)
	m.add(g, false, g.steps[at:]...)
	g.steps, g.origin.split = g.steps[:at], true
}

func (m *model) move(g *modelGraph) {
	if !g.called {
		m.did("move", g)
		g.moveTo(pick(m, "a.gft", "b.gft", "lab/new.gft", "vendor/new.gft"))
	}
}

func (m *model) renameFile(g *modelGraph) {
	m.did("rename the file of", g)
	from, to := g.file, m.newName("file")+".gft"
	for _, other := range m.graphs {
		if other.file == from {
			other.file = to
		}
	}
}

func (g *modelGraph) moveTo(file string) {
	g.file = file
	for _, s := range g.steps {
		if s.callee != nil {
			s.callee.moveTo(file)
		}
	}
}

func (g *modelGraph) blocks() (all []*block) {
	for _, s := range g.steps {
		if s.callee != nil {
			all = append(all, s.callee.blocks()...)
		} else {
			all = append(all, s.block)
		}
	}
	return all
}

// write returns a block's declarations, with the names that an importer needs, its edges and its steps.
func (b *block) write() (declarations, names, edges, steps string) {
	node := func(suffix string, out int, clause, fields string) {
		reads := b.name + "Data"
		if suffix != "" {
			reads += ", " + b.name + "Out.list"
		} else if b.after != nil {
			reads += ", " + b.after.name + "Out"
		}
		declarations += fmt.Sprintf("node %s%s(model: %s, budget: 9000k/%d) {\n  reads: [%[7]s]\n  %[5]s\n  produces %[1]s%[2]sOut { %[6]s }\n}\n",
			b.name, suffix, b.model, out, clause, fields, reads)
		names += ", " + b.name + suffix
	}
	declarations, names, steps = fmt.Sprintf("context %sData(max_tokens: %d) { text%d: String }\n", b.name, b.size, b.id), b.name+"Data", b.name
	node("", 300, b.clause, "n: Int  list: List<String>  "+b.note)
	switch b.kind {
	case 1:
		node("Dear", 900, "", "text: String")
		edges = fmt.Sprintf("edge %s -> { when n > 1 -> %[1]sDear  else -> done }\n", b.name)
	case 2:
		node("Each", 200, "", "text: String")
		steps += fmt.Sprintf(" -> foreach(%s.output.list as item, max_iterations: 3) { %[1]sEach }", b.name)
	}
	if b.extra > 0 {
		node("Extra", b.extra, "", "more: String")
		steps += " -> " + b.name + "Extra"
	}
	return declarations, names, edges, steps
}

// The base breaches these limits in places, and a refactoring must add no breach and need no approval.
const strictSettings = `
budget: {max-increase: 15%, max-cost-increase: 15%, max-monthly-increase: $100, allowance: 1k}
limits: {models: [sonnet], tools: []}
approvers: [someone]
exclude: [vendor]
overrides: [{paths: [lab], budget: {max-increase: 900%, max-cost-increase: 900%}}]
`

func (m *model) files() files {
	all := files{".graft.yml": strictSettings, ".graft-usage.yml": "pipelines:\n", "lib.gft": "context Task(max_tokens: 100) { task: String }\n"}
	for _, o := range m.origins {
		if !o.absorbed {
			all[".graft-usage.yml"] += fmt.Sprintf("  %s#%s: {runs-per-month: 100k}\n", o.file, o.name)
		}
	}
	imports := map[string]string{}
	for _, g := range m.graphs {
		var flow []string
		for _, s := range g.steps {
			if s.callee != nil {
				flow = append(flow, s.callee.name+"()")
				continue
			}
			declarations, names, edges, steps := s.write()
			if s.inLibrary {
				all["lib.gft"], imports[g.file] = all["lib.gft"]+declarations, imports[g.file]+", "+names
			} else {
				all[g.file] += declarations
			}
			all[g.file], flow = all[g.file]+edges, append(flow, steps)
		}
		all[g.file] += fmt.Sprintf("graph %s(input: Task, output: %sOut, budget: 9000k) {\n  %s -> done\n}\n",
			g.name, g.blocks()[0].name, strings.Join(flow, " -> "))
		imports[g.file] += ""
	}
	for file, names := range imports {
		all[file] = fmt.Sprintf("import { Task%s } from \"./%slib.gft\"\n%s", names, strings.Repeat("../", strings.Count(file, "/")), all[file])
	}
	return all
}

// Each of the edits below returns a test of whether the diff shows it, or nil if the model has no place for it.

func fails(gate result.Gate, graph string) func(*result.Diff) bool {
	return func(d *result.Diff) bool {
		return slices.ContainsFunc(d.Failures, func(f result.Failure) bool { return f.Gate == gate && (graph == "" || f.Graph == graph) })
	}
}

// grow takes one of the base's pipelines past the threshold, by a share of its own figures and of no others
// than those that it was merged with.
func (m *model) grow() func(*result.Diff) bool {
	o := pick(m, m.origins...)
	b := pick(m, o.blocks...)
	holds := func(g *modelGraph) bool { return slices.Contains(g.blocks(), b) }
	*pick(m, &b.size, &b.extra) += max(m.graphs[slices.IndexFunc(m.graphs, holds)].origin.worst*16/100, 1001)
	m.log = append(m.log, "grow "+b.name)
	return fails(result.GateIncrease, "")
}

// growCalled grows a pipeline that another now calls, by a share of its own figures alone.
func (m *model) growCalled() func(*result.Diff) bool {
	for _, o := range m.origins {
		for _, g := range m.graphs {
			if g.called && slices.Equal(g.blocks(), o.blocks) && !o.blocks[0].renamed && !strings.HasSuffix(g.name, "Helper") && o.absorbed {
				m.did("grow", g)
				pick(m, o.blocks...).size += max(o.alone*16/100, 1001)
				return fails(result.GateIncrease, g.name)
			}
		}
	}
	return nil
}

// dropField takes a field from the output of a pipeline that is still one.
func (m *model) dropField() func(*result.Diff) bool {
	o := pick(m, m.origins...)
	if o.split || o.merged {
		return nil
	}
	m.did("drop a field of", &o.modelGraph)
	o.blocks[0].note = ""
	return func(d *result.Diff) bool {
		return slices.ContainsFunc(d.Breaks, func(b result.Break) bool { return strings.HasSuffix(b.Message, "its output no longer has `note`") })
	}
}

var refactorings = flag.Int("refactorings", 30, "how many random repositories to refactor")

func TestRefactoringsNeitherHideGrowthNorShowAny(t *testing.T) {
	for seed := range uint64(*refactorings) {
		refactored := func(t *testing.T) (m *model, base files) {
			m = newModel(seed)
			base = m.files()
			for _, o := range m.origins {
				o.alone = worstOf(t, base, o.file, o.name)
				o.worst = o.alone
			}
			m.refactor()
			return m, base
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m, base := refactored(t)
			d := compare(t, base, m.files())
			// Moving under looser settings needs an approval, and so does leaving the usage file as it was.
			d.Failures = slices.DeleteFunc(d.Failures, func(f result.Failure) bool {
				return f.Gate == result.GateLoosened && (strings.Contains(f.File, "/") || f.File == ".graft-usage.yml")
			})
			if !d.Passed() || d.WorstDelta != 0 || d.BestDelta != 0 || max(d.CostDelta, -d.CostDelta) > 1e-9 {
				t.Errorf("%q changed the totals by %v, %v and %v: %s", m.log, d.WorstDelta, d.BestDelta, d.CostDelta, summary(d))
			}
			for _, edit := range []func(*model) func(*result.Diff) bool{(*model).grow, (*model).growCalled, (*model).dropField} {
				m, base = refactored(t)
				if shows := edit(m); shows != nil {
					if d := compare(t, base, m.files()); !shows(d) || fails(result.GateFindings, "")(d) {
						t.Errorf("%q: %s", m.log, summary(d))
					}
				}
			}
		})
	}
}

func worstOf(t *testing.T, f files, file, graph string) int {
	for _, g := range gfttest.Estimate(gfttest.Load(t, f, file), nil).Graphs {
		if g.Graph.Name == graph {
			return int(g.Worst)
		}
	}
	t.Fatalf("no graph %s in %s", graph, file)
	return 0
}
