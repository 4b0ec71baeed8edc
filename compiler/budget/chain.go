package budget

// The cheapest and the most expensive routing chain from a node.
//
// A chain ends when it would return to one of its nodes, so what can follow a node depends on the nodes
// visited so far. A chain that leaves a strongly connected component never comes back, so only those in
// the current component matter. The search is memoized by node, number of hops and that set. Without
// cycles the set is empty, and the work is linear in the branches. Dense cycles have too many sets, so
// after a fixed amount of work the search is relaxed: it stops tracking visited nodes. A chain may then
// repeat a node, and the result is a bound. If the winning chain repeats none, it is still exact.

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/internal/scc"
)

// Branches that the search may try inside cycles: in one program, and past that in each component.
const (
	maxCycleWork     = 500_000
	minComponentWork = 1_000
)

const trackedHops = 2

type router struct {
	components map[*check.Node]*component
	path       []*check.Node
	work       int
	tooDeep    map[*check.Branch]bool // those reported
}

// A component is a set of nodes that can all route to one another.
type component struct {
	work     int  // spent on searching its cycles
	reported bool // as a cycle
}

func (r *router) componentOf(node *check.Node) *component {
	if r.components == nil {
		r.components = map[*check.Node]*component{}
	}
	if r.components[node] == nil {
		successors := func(from *check.Node) []*check.Node {
			return slices.DeleteFunc(slices.Collect(flow.Targets(from)), func(to *check.Node) bool { return r.components[to] != nil })
		}
		scc.Visit(node, successors, func(members []*check.Node) {
			found := new(component)
			for _, member := range members {
				r.components[member] = found
			}
		})
	}
	return r.components[node]
}

// A chainKey is everything that decides how a chain can go on from a node.
type chainKey struct {
	site
	node, hops int32
	relaxed    bool
	visited    [flow.MaxHops]int32 // one more than the index of each node, sorted
}

type linkKey struct {
	site
	node *check.Node
}

// link returns the term of a node with its fallbacks, and no routing after it.
func (e *estimator) link(at site, node *check.Node) *Term {
	call := e.callAt(at, node)
	var fallback *Term
	if node.Fallback != nil && at != (site{}) {
		if e.work++; e.links[linkKey{at, node.Fallback}] == nil {
			e.links[linkKey{at, node.Fallback}] = e.link(at, node.Fallback)
		}
		fallback = e.links[linkKey{at, node.Fallback}]
	}
	// Most sites change nothing, and share the link that the node has outside loops.
	facts := e.facts(node)
	plain := call == e.Call(node) && (fallback == nil || fallback == e.facts(node.Fallback).link)
	if plain && facts.link != nil {
		return facts.link
	}
	t := Term{Call: call}
	for m := range metrics {
		t.Total[m] = call.Amount(m)
	}
	if node.Fallback != nil {
		if fallback == nil {
			fallback = e.link(at, node.Fallback)
		}
		t.Parts = take(&e.spare.parts, 1)[:0]
		t.add(Part{Term: fallback, Times: times(0, 1)})
	}
	e.work += stepWork
	kept := e.keep(t)
	if plain {
		facts.link = kept
	}
	return kept
}

// chain returns the term of a step that starts at node.
func (e *estimator) chain(at site, node *check.Node) *Term {
	return e.search(at, node, 0, false)
}

func (e *estimator) search(at site, node *check.Node, hops int32, relaxed bool) *Term {
	if node.Route == nil {
		return e.link(at, node)
	}
	r := &e.router
	here, inCycle := chainKey{site: at, node: int32(node.Index), hops: hops, relaxed: relaxed}, false
	for i := len(r.path) - 1; !relaxed && i >= 0 && r.componentOf(r.path[i]) == r.componentOf(node); i-- {
		here.visited[i], inCycle = int32(r.path[i].Index)+1, true
	}
	if inCycle {
		slices.Sort(here.visited[:])
	}
	if known := e.chains[here]; known != nil {
		return known
	}
	if inCycle {
		component := r.componentOf(node)
		if r.work > maxCycleWork && component.work > minComponentWork {
			return e.search(at, node, hops, true)
		}
		r.work += len(node.Route.Branches)
		component.work += len(node.Route.Branches)
	}
	r.path = append(r.path, node)
	found := e.choose(at, node, hops, relaxed)
	r.path = r.path[:len(r.path)-1]
	e.chains[here] = found
	return found
}

// choose tries each branch of a node's routing edge, and keeps those that win in some metric. Ties go to the first.
func (e *estimator) choose(at site, node *check.Node, hops int32, relaxed bool) *Term {
	r, found := &e.router, *e.link(at, node)
	e.work += len(node.Route.Branches)
	// Once a node has answered, its name holds that answer and no longer a collected list. That is tracked for
	// the first hops only, or each path would be a site of its own and nothing could be memoized.
	if at.input = 0; hops < trackedHops {
		at.lists = at.lists.Routed(node)
	}
	var winners [metrics]struct {
		branch *check.Branch
		next   *Term // nil where the chain ends
		total  float64
	}
	for i := range node.Route.Branches {
		branch := &node.Route.Branches[i]
		var next *Term
		mayReturn := false
		switch target := branch.Target; {
		case target == nil:
		case target == node || !relaxed && slices.Contains(r.path, target):
			e.reportCycle(branch)
		case hops < flow.MaxHops:
			mayReturn = relaxed && r.componentOf(target) == r.componentOf(node)
			next = e.search(at, target, hops+1, mayReturn)
			found.tooDeep = cmp.Or(found.tooDeep, next.tooDeep)
		case !relaxed:
			found.tooDeep = cmp.Or(found.tooDeep, branch)
		}
		if e.everyBranch && next != nil {
			found.Parts = append(found.Parts, Part{Term: next, Branch: branch})
		}
		for m := range metrics {
			way, total := (*Term)(nil), 0.0
			if next != nil && (m.ceiling() || !mayReturn) { // a chain that may return may end here
				way, total = next, next.Total[m]
			}
			// On a tie in Calls, prefer the worst case's branch, so that both metrics describe one run.
			if best := &winners[m]; i == 0 || beats(m, total, best.total) || m == Calls && total == best.total && winners[Worst].branch == branch {
				best.branch, best.next, best.total = branch, way, total
			}
		}
	}
	found.Parts = append(take(&e.spare.parts, len(found.Parts)+2)[:0], found.Parts...) // most often two branches win
	for m := range metrics {
		winner := winners[m]
		if winner.next == nil {
			continue
		}
		part := Part{Term: winner.next, Branch: winner.branch}
		for same := m; same < metrics; same++ {
			if winners[same].branch == winner.branch && winners[same].next != nil {
				part.Times[same], winners[same].next = 1, nil
			}
		}
		found.add(part)
	}
	return e.keep(found)
}

// beats reports whether total a wins over b in a metric. An unknown cost wins, so that the result is
// unknown too.
func beats(m Metric, a, b float64) bool {
	return math.IsNaN(a) || m.ceiling() && a > b || !m.ceiling() && a < b
}

// repeats reports whether a metric's chain comes to some node twice, which no run can.
func (t *Term) repeats(m Metric) bool {
	nodes := append(make([]*check.Node, 0, flow.MaxHops+1), t.Call.Node)
	for next := t.Next(m); next != nil; next = next.Term.Next(m) {
		if slices.Contains(nodes, next.Branch.Target) {
			return true
		}
		nodes = append(nodes, next.Branch.Target)
	}
	return false
}

func (e *estimator) reportCycle(branch *check.Branch) {
	r := &e.router
	component := r.componentOf(branch.Target)
	if component.reported {
		return
	}
	component.reported = true
	var names []string
	for _, node := range r.path[slices.Index(r.path, branch.Target):] {
		names = append(names, node.Name)
	}
	e.Diagnostics.Warnf(diag.BudgetChainCycle, e.program.At(branch.Decl.Target.Span), "routing can loop: `%s` → `%s`", strings.Join(names, "` → `"), branch.Target.Name).
		WithHelp("a chain that returns to one of its nodes ends the run with an error; to repeat work, use `retry` or `foreach`")
}

func (e *estimator) checkDepth(first *Term) {
	r, branch := &e.router, first.tooDeep
	if branch == nil || r.tooDeep[branch] {
		return
	}
	if r.tooDeep == nil {
		r.tooDeep = map[*check.Branch]bool{}
	}
	r.tooDeep[branch] = true
	e.Diagnostics.Warnf(diag.BudgetChainDepth, e.program.At(branch.Decl.Target.Span), "routing from `%s` can take an 11th hop, to `%s`", first.Call.Node.Name, branch.Target.Name).
		WithHelp("a chain of more than %d hops ends the run with an error; make some of its nodes steps of the graph", flow.MaxHops)
}
