package flow

import (
	"github.com/graft-lang/graft-action/compiler/arena"
	"github.com/graft-lang/graft-action/compiler/check"
)

// A Reach collects the nodes that can run once some have started: those, whatever they route to
// within MaxHops, and the fallbacks of all of them. It takes even branches that no value can.
type Reach struct {
	Nodes []*check.Node // in order of first use
	state []reachState  // by node
}

type reachState struct {
	runs   bool
	starts int8 // how many nodes a chain from here has been followed for
}

// NewReach returns an empty Reach for the nodes of a program.
func NewReach(p *check.Program) *Reach {
	return &Reach{Nodes: arena.Make[*check.Node](p.Arena, len(p.Nodes))[:0], state: arena.Make[reachState](p.Arena, len(p.Nodes))}
}

// Start adds a node that a step runs.
func (r *Reach) Start(node *check.Node) { r.add(node, MaxHops+1) }

func (r *Reach) add(node *check.Node, chainLength int8) {
	if r.state[node.Index].starts >= chainLength {
		return
	}
	r.state[node.Index].starts = chainLength
	for attempt := range Attempts(node) {
		if r.Has(attempt) {
			break
		}
		r.state[attempt.Index].runs, r.Nodes = true, append(r.Nodes, attempt)
	}
	if node.Route == nil {
		return
	}
	for i := range node.Route.Branches {
		if target := node.Route.Branches[i].Target; target != nil {
			r.add(target, chainLength-1)
		}
	}
}

// Has reports whether node can run.
func (r *Reach) Has(node *check.Node) bool { return r.state[node.Index].runs }

// Reset empties r, at a cost that depends only on what it held.
func (r *Reach) Reset() {
	for _, node := range r.Nodes {
		r.state[node.Index] = reachState{}
	}
	r.Nodes = r.Nodes[:0]
}
