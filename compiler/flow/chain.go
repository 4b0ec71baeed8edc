package flow

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
)

// An arrival says how a run comes to a node.
type arrival struct {
	at         diag.Span // the step, or the branch's target
	hops       int
	byVariable bool // some condition on the way tests a variable
	ignored    bool // the way here is infeasible, or has a Repeat already
}

// chain analyzes a step that runs a node, and all that routing can lead to from there. It visits
// each node once, with the paths that arrive there joined.
func (a *analyzer) chain(start *check.Node, at diag.Span) {
	if start.Route == nil && !Skips(start) {
		a.run(start, arrival{at: at})
		return
	}
	type entry struct {
		arrival
		paths []path
	}
	order, position := chainOrder(start)
	entries := make([]entry, len(order))
	entries[0] = entry{arrival{at: at}, []path{{}}}
	var exits []path
	fork, firstGap, firstRoutedGap, tangled := a.mark(), len(a.Gaps), 0, false
	for i, node := range order {
		how, incoming := entries[i].arrival, entries[i].paths
		if !a.spend(1) || len(incoming) == 0 {
			continue
		}
		infeasible := !slices.ContainsFunc(incoming, func(p path) bool { return !p.infeasible })
		a.joinAlternatives(incoming, SomePaths)
		began, entered := a.tick(), a.mark()
		how.ignored = a.run(node, how)
		if i == 0 {
			firstRoutedGap = len(a.Gaps)
		}
		changes := a.pathSince(fork).changes
		for k, branch := range branchesOf(node) {
			a.spend(1)
			never := a.Routing(node).Outcomes[k].Verdict.Never()
			how.byVariable = how.byVariable || len(branch.Vars) > 0
			switch target := position[branch.Target]; {
			case branch.Target == nil:
			case target <= i: // a cycle: this hop fails the run, unless the path here bypassed the target
				a.excuseCycle(order[target : i+1])
				tangled = tangled || !a.facts[branch.Target.Symbols[0].Index].must
			case how.hops == MaxHops:
			default:
				next, hop := &entries[target], arrival{branch.Decl.Target.Span, how.hops + 1, how.byVariable, how.ignored || never}
				if len(next.paths) == 0 || next.ignored && !hop.ignored {
					next.arrival = hop
				}
				next.hops, next.paths = min(next.hops, hop.hops), append(next.paths, path{changes, infeasible || never})
			}
		}
		ends := node.Route == nil || a.Routing(node).canEnd(node.Route)
		exits = append(exits, path{changes, infeasible || !ends})
		a.explainGapsOnPath(firstRoutedGap, began)
		if Skips(node) {
			a.rollBack(entered)
			a.skip(node)
			exits = append(exits, path{a.pathSince(fork).changes, infeasible})
		}
		a.rollBack(fork)
	}
	a.joinAlternatives(exits, SomePaths)
	if tangled {
		a.excuseGaps(firstGap) // paths that bypass a cycle's target were not followed, and may produce these outputs
	}
	a.explainGaps(firstRoutedGap, RunsInstead)
}

// run analyzes one node with its fallbacks. It reports whether to ignore repeats further down the chain.
func (a *analyzer) run(node *check.Node, how arrival) bool {
	for attempt := range Attempts(node) {
		if !a.spend(len(attempt.Symbols) + len(attempt.Reads) + len(attempt.Writes) + len(attempt.Decl.Tools)) {
			return true
		}
		for i := range attempt.Reads {
			a.use(Use{Reader: attempt, Read: &attempt.Reads[i], Symbol: attempt.Reads[i].Symbol})
		}
		a.last = append(a.last, attempt)
		if a.depth > 0 {
			a.inLoops = append(a.inLoops, attempt)
		}
	}
	a.followEdges(node)
	ignored := how.ignored || a.recordRun(node, how)
	a.recordWrites(node)
	for fallback := range Attempts(node.Fallback) {
		a.produce(fallback, false, AsFallback)
	}
	a.produce(node, true, 0)
	standsIn := true
	for attempt := range Attempts(node) {
		standsIn = standsIn && (a.hasOutput() || StandsIn(attempt, a.root))
		if attempt != node {
			a.followEdges(attempt) // a fallback runs after the nodes that have failed
		}
	}
	if a.facts[a.standIn()].must != standsIn {
		a.set(a.standIn(), fact{must: standsIn})
	}
	return ignored
}

// followEdges notes that some nodes run here, and so after whatever may have run by now.
func (a *analyzer) followEdges(nodes ...*check.Node) {
	hasRun := func(edge *check.Edge) bool { return a.facts[edge.From.Symbols[0].Index].may() }
	for _, node := range nodes {
		idle := &a.nodes[node.Index].idleEdges
		if !a.spend(1+len(*idle)) || !slices.ContainsFunc(*idle, hasRun) {
			continue
		}
		var still []*check.Edge // a new list, since the first is the node's own
		for _, edge := range *idle {
			if !hasRun(edge) {
				still = append(still, edge)
			}
		}
		*idle = still
	}
}

func (a *analyzer) produce(node *check.Node, must bool, cause Cause) {
	for _, symbol := range node.Symbols {
		a.set(symbol.Index, fact{producer: node, must: must || a.facts[symbol.Index].must, cause: cause})
		a.changed[symbol.Index] = a.tick()
	}
}

// skip follows the path on which a node and its fallbacks all fail. That path produces nothing, and
// forgets their earlier outputs. An output of the same name from another node stays.
func (a *analyzer) skip(node *check.Node) {
	for failed := range Attempts(node) {
		ranBefore := a.depth > 0 || a.facts[failed.Symbols[0].Index].may()
		for _, symbol := range failed.Symbols {
			if must := a.facts[symbol.Index].must; must && ranBefore || !must && failed == node {
				a.set(symbol.Index, fact{producer: failed, cause: Skipped})
			}
		}
	}
}
