package flow

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
)

type memoryWrite struct {
	memory *check.Store
	node   *check.Node
	branch *check.Step // the first step of its branch, in the parallel block that ended last
}

// A conflict is two writes of one memory that can happen at the same time.
type conflict struct{ first, second memoryWrite }

func (a *analyzer) write(node *check.Node) {
	for _, write := range node.Writes {
		if write.Memory != nil {
			a.versions[write.Memory.Symbol.Index].changed = a.tick()
			a.writes = append(a.writes, memoryWrite{memory: write.Memory, node: node})
		}
	}
}

// findConflicts takes the writes of one parallel block, and finds at most one conflict for each memory.
func (a *analyzer) findConflicts(writes []memoryWrite) {
	if len(writes) < 2 || !a.spend(len(writes)) {
		return
	}
	firsts, done := map[*check.Store]memoryWrite{}, map[*check.Store]bool{}
	for _, write := range writes {
		if first, seen := firsts[write.memory]; !seen {
			firsts[write.memory] = write
		} else if first.branch != write.branch && !done[write.memory] {
			done[write.memory], a.conflicts = true, append(a.conflicts, conflict{first, write})
		}
	}
}

func (a *analyzer) reportConflicts() {
	p, reported := a.program, map[memoryWrite]bool{}
	for _, c := range a.conflicts {
		// A block in a graph that is called twice is reported once.
		place := memoryWrite{memory: c.second.memory, branch: c.second.branch}
		if reported[place] {
			continue
		}
		reported[place] = true
		who := "`" + c.first.node.Name + "` and `" + c.second.node.Name + "`"
		if c.first.node == c.second.node {
			who = "two runs of `" + c.first.node.Name + "`"
		}
		p.Diagnostics.Warnf(diag.ScopeParallelWrites, p.At(place.branch.Decl.Span), "%s write memory `%s` in parallel, so one can overwrite what the other saved", who, place.memory.Name).
			WithRelated(p.At(c.first.branch.Decl.Span), "the other branch")
	}
}
