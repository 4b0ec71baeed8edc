package run

import (
	"maps"

	"github.com/graft-lang/graft-action/compiler/check"
)

// An output is what a node has produced, or what a fallback has produced for it.
type output struct {
	node     *check.Node
	producer *check.Node
	value    Object
}

// outputs holds the latest output under each name. A parallel branch has a layer of its own, so
// that what it reads never depends on how fast its siblings are. A nil entry hides those below it.
type outputs struct {
	below  *outputs
	byNode map[*check.Node]*output
	byName map[string]*output // node names and output names alike
	last   *output
}

func newOutputs(below *outputs) *outputs {
	return &outputs{below: below, byNode: map[*check.Node]*output{}, byName: map[string]*output{}}
}

func (o *outputs) of(node *check.Node) *output {
	for ; o != nil; o = o.below {
		if found, present := o.byNode[node]; present {
			return found
		}
	}
	return nil
}

func (o *outputs) named(name string) *output {
	for ; o != nil; o = o.below {
		if found, present := o.byName[name]; present {
			return found
		}
	}
	return nil
}

func (o *outputs) store(node, producer *check.Node, value Object) {
	o.last = &output{node, producer, value}
	o.byNode[node], o.byName[node.Name], o.byName[node.OutputName()] = o.last, o.last, o.last
}

// forget removes the earlier output of a node that is skipped, so that no reader takes it for a new one.
func (o *outputs) forget(node *check.Node) {
	o.byNode[node] = nil
	for _, name := range [...]string{node.Name, node.OutputName()} {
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
