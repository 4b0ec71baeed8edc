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

// history holds when things last happened, on any path. Unlike the state it is never rolled back.
type history struct {
	clock   int32
	changed []int32   // by symbol
	runs    []nodeRun // by node
	toolUse int32     // of a tool that can change files
	// scope identifies the innermost loop, or call with arguments. A node that runs in two scopes is
	// meant to do two things.
	scope    int32
	repeated map[diag.Span]bool
}

type nodeRun struct {
	arrival
	time, scope int32
}

func (h *history) tick() int32 {
	h.clock++
	return h.clock
}

// recordRun notes that a node starts, and reports whether that is a Repeat.
func (a *analyzer) recordRun(node *check.Node, how arrival) bool {
	last := &a.runs[node.Index]
	a.nodes[node.Index].starts = true
	// Two tests of a variable may exclude each other.
	repeats := last.scope == a.scope && (!last.byVariable || !how.byVariable) && !a.inputChanged(node, last.time)
	if repeats && !a.repeated[how.at] {
		add(&a.repeated, how.at)
		a.Repeats = append(a.Repeats, Repeat{node, last.at, how.at, last.hops+how.hops > 0})
	}
	*last = nodeRun{how, a.tick(), a.scope}
	if slices.ContainsFunc(node.Decl.Tools, func(tool syntax.Ident) bool { return tool.Name != "file_read" }) {
		a.toolUse = last.time
	}
	return repeats
}

// inputChanged counts the files that a node's tools see as part of its input.
func (a *analyzer) inputChanged(node *check.Node, since int32) bool {
	return len(node.Decl.Tools) > 0 && a.toolUse > since ||
		slices.ContainsFunc(node.Reads, func(read check.Read) bool {
			return read.Symbol != nil && a.changed[read.Symbol.Index] > since
		})
}
