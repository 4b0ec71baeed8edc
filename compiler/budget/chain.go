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
	"math"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
)

// The search weighs chains four ways at once: the dearest in tokens need not be so in dollars.
const (
	bestTokens = iota
	bestDollars
	worstTokens
	worstDollars
	metrics
)

// Branches that the search may try inside cycles: in one program, and past that in each component.
const (
	maxCycleWork     = 500_000
	minComponentWork = 1_000
)

// A chain is a node with the winning way on from it, for each metric.
type chain struct {
	node    *check.Node
	next    [metrics]*chain
	total   [metrics]float64
	tooDeep *check.Branch // a branch that some chain from here reaches with no hop left
}

func (c *chain) repeats(metric int) bool {
	for ; c != nil; c = c.next[metric] {
		for later := c.next[metric]; later != nil; later = later.next[metric] {
			if later.node == c.node {
				return true
			}
		}
	}
	return false
}

type router struct {
	components components
	known      map[situation]*chain
	path       []*check.Node
	work       int
	tooDeep    map[*check.Branch]bool // those reported
}

// A situation is everything that decides how a chain can go on from a node.
type situation struct {
	node, hops int32
	forgetful  bool
	visited    [flow.MaxHops]int32 // one more than the index of each node, sorted
}

// alone returns the chain of a node that does not route on.
func (e *estimator) alone(node *check.Node) *chain {
	c := &e.nodes[node.Index].alone
	if c.node == nil {
		call, times := e.Call(node), float64(e.tries(node))
		tokens, dollars := float64(call.Total()), float64(call.Cost)
		c.node, c.total = node, [metrics]float64{tokens, dollars, float64(times * tokens), float64(times * dollars)}
		if node.Fallback != nil {
			fallback := e.alone(node.Fallback)
			c.total[worstTokens] += fallback.total[worstTokens]
			c.total[worstDollars] += fallback.total[worstDollars]
		}
	}
	return c
}

func (e *estimator) chainFrom(node *check.Node) *chain {
	if node.Route != nil && e.router.known == nil {
		e.router = router{components: newComponents(e.program), known: map[situation]*chain{}}
	}
	return e.search(node, 0, false)
}

func (e *estimator) search(node *check.Node, hops int32, forgetful bool) *chain {
	if node.Route == nil {
		return e.alone(node)
	}
	r := &e.router
	here, component := situation{node: int32(node.Index), hops: hops, forgetful: forgetful}, r.components.of(node)
	inCycle := false
	for i := len(r.path) - 1; !forgetful && i >= 0 && r.components.of(r.path[i]) == component; i-- {
		here.visited[i], inCycle = int32(r.path[i].Index)+1, true
	}
	if inCycle {
		slices.Sort(here.visited[:])
	}
	if known := r.known[here]; known != nil {
		return known
	}
	if inCycle {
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

// choose tries each branch of a node's routing edge. Ties go to the first.
func (e *estimator) choose(node *check.Node, hops int32, forgetful bool) *chain {
	r, found := &e.router, *e.alone(node)
	var rest [metrics]float64
	for i := range node.Route.Branches {
		branch := &node.Route.Branches[i]
		var next *chain
		mayReturn := false
		switch target := branch.Target; {
		case target == nil:
		case target == node || !forgetful && slices.Contains(r.path, target):
			e.reportCycle(branch)
		case hops < flow.MaxHops:
			mayReturn = forgetful && r.components.of(target) == r.components.of(node)
			if next = e.search(target, hops+1, mayReturn); found.tooDeep == nil {
				found.tooDeep = next.tooDeep
			}
		case !forgetful && found.tooDeep == nil:
			found.tooDeep = branch
		}
		for metric := range metrics {
			way, total := next, 0.0
			if mayReturn && metric < worstTokens {
				way = nil
			}
			if way != nil {
				total = way.total[metric]
			}
			if i == 0 || beats(metric, total, rest[metric]) {
				found.next[metric], rest[metric] = way, total
			}
		}
	}
	for metric := range metrics {
		found.total[metric] += rest[metric]
	}
	return &found
}

// beats lets an unknown cost win, so that the result is unknown too.
func beats(metric int, a, b float64) bool {
	return math.IsNaN(a) || metric < worstTokens && a < b || metric >= worstTokens && a > b
}

func (e *estimator) reportCycle(branch *check.Branch) {
	r := &e.router
	component := r.components.of(branch.Target)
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

func (e *estimator) checkDepth(first *chain) {
	r, branch := &e.router, first.tooDeep
	if branch == nil || r.tooDeep[branch] {
		return
	}
	if r.tooDeep == nil {
		r.tooDeep = map[*check.Branch]bool{}
	}
	r.tooDeep[branch] = true
	e.Diagnostics.Warnf(diag.BudgetChainDepth, e.program.At(branch.Decl.Target.Span), "routing from `%s` can take an 11th hop, to `%s`", first.node.Name, branch.Target.Name).
		WithHelp("a chain of more than %d hops ends the run with an error; make some of its nodes steps of the graph", flow.MaxHops)
}
