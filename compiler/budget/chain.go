package budget

// The cheapest and the dearest routing chain from a node.
//
// A chain ends when it would return to one of its nodes, so what can follow a node depends on
// the way there. But a chain that leaves a strongly connected component never comes back, so only
// the nodes visited in the current component matter. The search remembers its result for each
// node, number of hops and such set of nodes. Without cycles that set is empty, and the work is
// linear in the branches. Dense cycles have too many sets: after a fixed amount of work the search
// forgets what it visited, which lets a chain repeat nodes and so gives a bound. A winning chain
// that repeats none is exact all the same.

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

type router struct {
	components map[*check.Node]*component
	known      map[situation]*Term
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

// A situation is everything that decides how a chain can go on from a node.
type situation struct {
	node, hops int32
	forgetful  bool
	visited    [flow.MaxHops]int32 // one more than the index of each node, sorted
}

// link returns the term of a node with its fallbacks, and no routing after it.
func (e *estimator) link(node *check.Node) *Term {
	facts := &e.nodes[node.Index]
	if facts.link == nil {
		call := e.Call(node)
		t := Term{Call: call}
		for m := range metrics {
			t.Total[m] = call.Amount(m)
		}
		if node.Fallback != nil {
			t.add(Part{Term: e.link(node.Fallback), Times: times(0, 1)})
		}
		facts.link = e.keep(t)
	}
	return facts.link
}

// chain returns the term of a step that starts at node.
func (e *estimator) chain(node *check.Node) *Term {
	if node.Route != nil && e.router.known == nil {
		e.router = router{components: map[*check.Node]*component{}, known: map[situation]*Term{}}
	}
	return e.search(node, 0, false)
}

func (e *estimator) search(node *check.Node, hops int32, forgetful bool) *Term {
	if node.Route == nil {
		return e.link(node)
	}
	r := &e.router
	here, inCycle := situation{node: int32(node.Index), hops: hops, forgetful: forgetful}, false
	for i := len(r.path) - 1; !forgetful && i >= 0 && r.componentOf(r.path[i]) == r.componentOf(node); i-- {
		here.visited[i], inCycle = int32(r.path[i].Index)+1, true
	}
	if inCycle {
		slices.Sort(here.visited[:])
	}
	if known := r.known[here]; known != nil {
		return known
	}
	if inCycle {
		component := r.componentOf(node)
		if r.work > maxCycleWork && component.work > minComponentWork {
			return e.search(node, hops, true)
		}
		r.work += len(node.Route.Branches)
		component.work += len(node.Route.Branches)
	}
	r.path = append(r.path, node)
	found := e.choose(node, hops, forgetful)
	r.path = r.path[:len(r.path)-1]
	r.known[here] = found
	return found
}

// choose tries each branch of a node's routing edge, and keeps those that win in some metric. Ties go to the first.
func (e *estimator) choose(node *check.Node, hops int32, forgetful bool) *Term {
	r, found := &e.router, *e.link(node)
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
		case target == node || !forgetful && slices.Contains(r.path, target):
			e.reportCycle(branch)
		case hops < flow.MaxHops:
			mayReturn = forgetful && r.componentOf(target) == r.componentOf(node)
			next = e.search(target, hops+1, mayReturn)
			found.tooDeep = cmp.Or(found.tooDeep, next.tooDeep)
		case !forgetful:
			found.tooDeep = cmp.Or(found.tooDeep, branch)
		}
		for m := range metrics {
			way, total := (*Term)(nil), 0.0
			if next != nil && (m.ceiling() || !mayReturn) { // a chain that may return may end here
				way, total = next, next.Total[m]
			}
			if best := &winners[m]; i == 0 || beats(m, total, best.total) {
				best.branch, best.next, best.total = branch, way, total
			}
		}
	}
	found.Parts = append(make([]Part, 0, 1+metrics), found.Parts...)
	for m, winner := range winners {
		if winner.next != nil {
			part := Part{Term: winner.next, Branch: winner.branch}
			part.Times[m] = 1
			found.add(part)
		}
	}
	return e.keep(found)
}

// beats lets an unknown cost win, so that the result is unknown too.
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
