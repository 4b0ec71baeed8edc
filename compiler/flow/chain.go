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
	if start.Route == nil {
		a.run(start, arrival{at: at})
		a.skip(start)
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
		began := a.tick()
		how.ignored = a.run(node, how)
		if i == 0 {
			firstRoutedGap = len(a.Gaps)
		}
		changes, ends := a.pathSince(fork).changes, node.Route == nil
		for k, branch := range branchesOf(node) {
			a.spend(1)
			never := a.Routing(node).Outcomes[k].Verdict.Never()
			how.byVariable = how.byVariable || len(branch.Vars) > 0
			switch target := position[branch.Target]; {
			case branch.Target == nil:
				ends = ends || !never
			case target <= i: // this hop fails the run, unless the path has gone round the target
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
		ends = ends || !a.Routing(node).NoMatch().Verdict.Never()
		exits = append(exits, path{changes, infeasible || !ends})
		a.explainGapsOnPath(firstRoutedGap, began)
		if a.skip(node) {
			exits = append(exits, path{a.pathSince(fork).changes, infeasible})
		}
		a.rollBack(fork)
	}
	a.joinAlternatives(exits, SomePaths)
	if tangled {
		a.excuseGaps(firstGap) // a path that was left out may fill them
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
	}
	ignored := how.ignored || a.recordRun(node, how)
	for fallback := range Attempts(node.Fallback) {
		a.produce(fallback, false, AsFallback)
	}
	a.produce(node, true, 0)
	a.recordWrites(node)
	return ignored
}

func (a *analyzer) produce(node *check.Node, must bool, doubt Cause) {
	for _, symbol := range node.Symbols {
		a.set(symbol.Index, fact{producer: node, must: must || a.facts[symbol.Index].must, doubt: doubt})
		a.versions[symbol.Index].changed = a.tick()
	}
}

// skip reports whether a node that has just run can be skipped, and if so puts its names in doubt:
// a skip also forgets what they held before.
func (a *analyzer) skip(node *check.Node) bool {
	if a.work < 0 || !Skips(node) {
		return false
	}
	for failed := range Attempts(node) {
		for _, symbol := range failed.Symbols {
			if failed == node || a.facts[symbol.Index].must {
				a.set(symbol.Index, fact{producer: failed, doubt: Skipped})
			}
		}
	}
	return true
}
