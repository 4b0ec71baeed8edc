package check

import (
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A reach is the set of nodes that some steps can lead to. It can be rolled back, so that it
// costs only as much as it holds.
type reach struct {
	*checker
	marked []bool // per node: it can run; per node: it can route; per graph: it is entered
	log    []int  // the marks, oldest first
}

func (c *checker) newReach() *reach {
	return &reach{checker: c, marked: make([]bool, 2*len(c.Nodes)+len(c.Graphs))}
}

func (r *reach) mark(i int) bool {
	if !r.spend(1) || r.marked[i] {
		return false
	}
	r.marked[i], r.log = true, append(r.log, i)
	return true
}

func (r *reach) rollBack(size int) {
	for _, i := range r.log[size:] {
		r.marked[i] = false
	}
	r.log = r.log[:size]
}

func (r *reach) addNode(node *Node) {
	if node == nil || !r.mark(len(r.Nodes)+node.Index) {
		return
	}
	for attempt := node; attempt != nil && r.mark(attempt.Index); {
		attempt = attempt.Fallback
	}
	if node.Route != nil {
		for i := range node.Route.Branches {
			r.addNode(node.Route.Branches[i].Target)
		}
	}
}

// addSteps adds what steps run. In a callee, a parameter's node has been added at the call;
// elsewhere it counts only if every call passes the same one.
func (r *reach) addSteps(steps []Step, inCallee bool) {
	add := func(ref NodeRef) {
		if nodes := ref.Nodes(); len(nodes) == 1 && (ref.Param == nil || !inCallee) {
			r.addNode(nodes[0])
		}
	}
	for step := range Walk(steps) {
		if step.Decl.Kind == syntax.RunStep {
			add(step.Ref)
		}
		if step.Callee == nil || !r.spend(len(step.Callee.Params)) {
			continue
		}
		for param, ref := range step.NodeArgs() {
			if param.runs {
				add(ref)
			}
		}
		if r.mark(2*len(r.Nodes) + step.Callee.Index) {
			r.addSteps(step.Callee.Steps, true)
		}
	}
}

// checkOrder reports expressions that use a node before it can have run.
func (c *checker) checkOrder() {
	if !c.hasUses {
		return
	}
	r := c.newReach()
	for _, graph := range c.Graphs {
		r.checkOrder(graph.Steps)
		r.rollBack(0)
	}
}

func (r *reach) checkOrder(steps []Step) {
	for i := range steps {
		step := &steps[i]
		for _, use := range step.Uses {
			if use.Node != nil && !r.marked[use.Node.Index] && r.spend(0) {
				r.errorf(diag.ScopeVarOrder, use.Expr.Path[0].Span, "node `%s` has not run at this point of the flow", use.Node.Name).
					WithHelp("an expression can only use a node from an earlier step")
			}
		}
		for _, branch := range step.Branches {
			before := len(r.log)
			r.checkOrder(branch)
			r.rollBack(before)
		}
		r.checkOrder(step.Body)
		r.addSteps(steps[i:i+1], false)
	}
}

// checkParallelWrites reports memories whose writers can run at the same time.
func (c *checker) checkParallelWrites() {
	if len(c.Memories) == 0 {
		return
	}
	var r *reach
	for _, graph := range c.Graphs {
		for step := range Walk(graph.Steps) {
			if step.Decl.Kind != syntax.ParallelStep {
				continue
			}
			if r == nil {
				r = c.newReach()
			}
			r.checkWrites(step.Branches)
		}
	}
}

func (r *reach) checkWrites(branches [][]Step) {
	type writer struct {
		node     *Node
		branch   *Step
		reported bool
	}
	writers := map[*Store]writer{}
	for _, steps := range branches {
		r.addSteps(steps, false)
		for _, i := range r.log {
			if i >= len(r.Nodes) {
				continue
			}
			node, branch := r.Nodes[i], &steps[0]
			for _, write := range node.Writes {
				switch first, ok := writers[write.Memory]; {
				case write.Memory == nil:
				case !ok:
					writers[write.Memory] = writer{node: node, branch: branch}
				case first.branch != branch && !first.reported:
					who := "`" + first.node.Name + "` and `" + node.Name + "`"
					if first.node == node {
						who = "two runs of `" + node.Name + "`"
					}
					r.warnf(diag.ScopeParallelWrites, branch.Decl.Span, "%s write memory `%s` in parallel, so one can overwrite what the other saved", who, write.Memory.Name).
						WithRelated(r.At(first.branch.Decl.Span), "the other branch")
					writers[write.Memory] = writer{reported: true}
				}
			}
		}
		r.rollBack(0)
	}
}
