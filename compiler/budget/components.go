package budget

import "github.com/graft-lang/graft-action/compiler/check"

// A component is a set of nodes that can all route to one another.
type component struct {
	work     int  // spent on searching its cycles
	reported bool // as a cycle
}

// components finds the strongly connected components of routing with Tarjan's algorithm.
type components struct {
	vertices []vertex // by node
	stack    []*vertex
	count    int
}

type vertex struct {
	order, low int        // order is zero until the node is visited
	in         *component // nil while the node is on the stack
	own        component  // used if the node is the first of its component
}

func newComponents(p *check.Program) components {
	return components{vertices: make([]vertex, len(p.Nodes))}
}

func (c *components) of(node *check.Node) *component { return c.visit(node).in }

func (c *components) visit(node *check.Node) *vertex {
	v := &c.vertices[node.Index]
	if v.order > 0 {
		return v
	}
	c.count++
	v.order, v.low = c.count, c.count
	bottom := len(c.stack)
	c.stack = append(c.stack, v)
	if node.Route != nil {
		for _, branch := range node.Route.Branches {
			if branch.Target == nil {
				continue
			}
			if target := c.visit(branch.Target); target.in == nil {
				v.low = min(v.low, target.low)
			}
		}
	}
	if v.low == v.order {
		for _, member := range c.stack[bottom:] {
			member.in = &v.own
		}
		c.stack = c.stack[:bottom]
	}
	return v
}
