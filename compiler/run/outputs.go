package run

import (
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
)

// An output is what a name holds: one answer, or the list that a loop has collected.
type output struct {
	node   *check.Node // whose step ran; for a list, that of its last element
	answer *Record     // by node or by one of its fallbacks; nil for a list
	passes []*output   // the elements of a list
}

func (o *output) isList() bool { return o.answer == nil }

// elements returns the elements of a list, or else the output itself.
func (o *output) elements() []*output {
	if o.isList() {
		return o.passes
	}
	return []*output{o}
}

// outputs holds the latest output under each name. A parallel branch and a pass of a loop each have
// a layer of their own, over the outputs from before them. A nil entry hides those below it.
type outputs struct {
	below  *outputs
	byNode map[*check.Node]*output   // for expressions; never a list
	byName map[*check.Symbol]*output // for reads: the names of nodes and of outputs alike
	last   *output
}

func newOutputs(below *outputs) *outputs {
	return &outputs{below: below, byNode: map[*check.Node]*output{}, byName: map[*check.Symbol]*output{}}
}

func (o *outputs) of(node *check.Node) *output {
	for ; o != nil; o = o.below {
		if found, present := o.byNode[node]; present {
			return found
		}
	}
	return nil
}

func (o *outputs) named(name *check.Symbol) *output {
	for ; o != nil; o = o.below {
		if found, present := o.byName[name]; present {
			return found
		}
	}
	return nil
}

func (o *outputs) store(node *check.Node, answer *Record) {
	o.last = &output{node: node, answer: answer}
	o.byNode[node], o.byName[node.Symbols[0]], o.byName[node.Symbols[1]] = o.last, o.last, o.last
}

// forget removes the earlier output of a node that is skipped, so that no reader takes it for a new one.
func (o *outputs) forget(node *check.Node) {
	o.byNode[node] = nil
	for _, name := range node.Symbols {
		if held := o.named(name); held != nil && held.node == node {
			o.byName[name] = nil
		}
	}
}

// adopt takes over what a parallel branch has produced.
func (o *outputs) adopt(branch *outputs) {
	maps.Copy(o.byNode, branch.byNode)
	for name, found := range branch.byName {
		// One branch's skip does not undo another's output of the same name.
		if held := o.named(name); found != nil || held != nil && branch.skipped(held.node) {
			o.byName[name] = found
		}
	}
	if branch.last != nil {
		o.last = branch.last
	}
}

func (o *outputs) skipped(node *check.Node) bool {
	found, present := o.byNode[node]
	return present && found == nil
}

// A collection holds the lists of a loop that is running, one for each name that it collects.
type collection map[*check.Symbol]*output

// adoptPass takes over what a pass has produced. Collected outputs go to their lists, where the
// next pass cannot see them; expressions after the loop see those of the last pass.
func (o *outputs) adoptPass(pass *outputs, lists collection, last bool) {
	for name, found := range pass.byName {
		if list := lists[name]; list == nil {
			o.byName[name] = found
		} else if found != nil && found.node != nil {
			list.node, list.passes = found.node, append(list.passes, found.elements()...)
		}
	}
	for node, found := range pass.byNode {
		if last || lists[node.Symbols[0]] == nil {
			o.byNode[node] = found
		}
	}
	if pass.last != nil {
		o.last = pass.last
	}
}

// latest returns the most recent output or, if a loop has collected it, the list that it is in.
func (o *outputs) latest() *output {
	if o.last != nil {
		if held := o.named(o.last.node.Symbols[1]); held != nil && slices.Contains(held.passes, o.last) {
			return held
		}
	}
	return o.last
}
