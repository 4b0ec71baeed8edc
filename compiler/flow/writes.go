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

func (a *analyzer) recordWrites(node *check.Node) {
	for attempt := range Attempts(node) {
		for _, write := range attempt.Writes {
			if write.Memory != nil {
				a.changed[write.Memory.Symbol.Index] = a.tick()
				a.writes = append(a.writes, memoryWrite{memory: write.Memory, node: attempt})
			}
		}
	}
}

// checkWrites reports each memory that two branches of a parallel block write, once for the block.
func (a *analyzer) checkWrites(block *check.Step, writes []memoryWrite) {
	a.spend(len(writes))
	firsts := map[*check.Store]memoryWrite{}
	for _, write := range writes {
		key := memoryWrite{memory: write.memory, branch: block}
		first, seen := firsts[write.memory]
		if !seen {
			firsts[write.memory] = write
		} else if first.branch != write.branch && !a.conflicts[key] {
			add(&a.conflicts, key)
			who := "`" + first.node.Name + "` and `" + write.node.Name + "`"
			if first.node == write.node {
				who = "two runs of `" + first.node.Name + "`"
			}
			a.program.Diagnostics.Warnf(diag.ScopeParallelWrites, a.program.At(write.branch.Decl.Span), "%s write memory `%s` in parallel, so one can overwrite what the other saved", who, write.memory.Name).
				WithRelated(a.program.At(first.branch.Decl.Span), "the other branch")
		}
	}
}
