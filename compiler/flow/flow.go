// Package flow says what a resolved flow means: which node a step runs, where it can lead, and
// what has been produced by then. The estimator, the rules, the interpreter and the harness
// generator share it, so they cannot disagree.
package flow

import (
	"encoding/binary"

	"github.com/graft-lang/graft-action/compiler/check"
)

// A Frame is one activation of a graph, with a node for each Node parameter.
type Frame struct {
	Graph *check.Graph
	nodes []*check.Node // by parameter
}

// Root returns the frame of a graph that no caller passes anything.
func Root(graph *check.Graph) *Frame {
	frame := &Frame{Graph: graph, nodes: make([]*check.Node, len(graph.Params))}
	for i, param := range graph.Params {
		frame.nodes[i] = param.Default
	}
	return frame
}

// Enter returns the frame of a call's callee.
func (f *Frame) Enter(call *check.Step) *Frame {
	callee := &Frame{Graph: call.Callee, nodes: make([]*check.Node, len(call.Callee.Params))}
	for param, ref := range call.NodeArgs() {
		callee.nodes[param.Index] = f.Node(ref)
	}
	return callee
}

// Node returns the node that ref stands for in this frame. That is nil only in the root frame of
// a graph that is not Standalone.
func (f *Frame) Node(ref check.NodeRef) *check.Node {
	if ref.Param != nil {
		return f.nodes[ref.Param.Index]
	}
	return ref.Node
}

// A FrameKey is equal for frames of one graph with the same Node arguments.
type FrameKey struct {
	graph *check.Graph
	nodes string
}

// Key identifies a frame in a map.
func (f *Frame) Key() FrameKey {
	var nodes []byte
	for _, node := range f.nodes {
		if node != nil {
			nodes = binary.AppendUvarint(nodes, uint64(node.Index))
		}
	}
	return FrameKey{f.Graph, string(nodes)}
}
