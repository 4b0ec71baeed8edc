package flow

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Repeat is a node that can run a second time on the same input.
type Repeat struct {
	Node          *check.Node
	First, Second diag.Span // each a step, or a branch's target
	Routed        bool      // routing leads to one of the two, so not every run repeats it
}

// history is what a tracer keeps about the whole walk, whichever ways it took.
type history struct {
	// setting tells apart the loop bodies and the calls with arguments: a node that runs in two of
	// them is meant to do two things.
	setting   int32
	loopStart int32 // of the innermost loop
	toolsAt   int32 // when a tool that can change files was last used

	metOnPath         []*check.Read // the reads of routed nodes that some path from the current step meets
	metLater, inCycle map[Need]bool
	repeated          map[diag.Span]bool
}

type lastRun struct {
	arrival
	clock, setting int32
}

// recordRun notes that a node starts, and reports whether that is a Repeat.
func (t *tracer) recordRun(node *check.Node, how arrival) bool {
	last := &t.runs[node.Index]
	// Two branches of one chain exclude each other, and so may two tests of a variable.
	together := last.setting == t.setting && last.chain != how.chain && (!last.byVariable || !how.byVariable)
	repeats := together && !t.inputChanged(node, last.clock)
	if repeats && !t.repeated[how.at] {
		mark(&t.repeated, how.at)
		t.Repeats = append(t.Repeats, Repeat{node, last.at, how.at, last.hops+how.hops > 0})
	}
	*last = lastRun{how, t.tick(), t.setting}
	if slices.ContainsFunc(node.Decl.Tools, func(tool syntax.Ident) bool { return tool.Name != "file_read" }) {
		t.toolsAt = last.clock
	}
	return repeats
}

// inputChanged counts the files that a node's tools see as part of its input.
func (t *tracer) inputChanged(node *check.Node, since int32) bool {
	return len(node.Decl.Tools) > 0 && t.toolsAt > since ||
		slices.ContainsFunc(node.Reads, func(read check.Read) bool {
			return read.Symbol != nil && t.names[read.Symbol.Index].changedAt > since
		})
}

func (t *tracer) recordEffects(node *check.Node) {
	for _, write := range node.Writes {
		if write.Memory != nil {
			t.names[write.Memory.Symbol.Index].changedAt = t.tick()
		}
	}
}
