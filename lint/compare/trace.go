package compare

// Where did a pipeline's nodes go?
//
// A node is known by its name or, if it was renamed, by the size of a call. One that was both renamed and
// resized cannot be traced, which leaves its pipeline to the comparison of totals.

import (
	"fmt"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/result"
)

// A nodeKey is a node's name, its size or its output's fields.
type nodeKey struct {
	name, fields string
	in, out      budget.Tokens
}

func keysOf(node *result.Node) [2]nodeKey {
	return [2]nodeKey{{name: node.Name}, {in: node.In, out: node.Out}}
}

// A nodeSet counts the nodes that have each key, and their share of the worst case.
type nodeSet map[nodeKey]struct {
	count int
	worst budget.Tokens
}

func nodesOf(graphs ...*summary) nodeSet {
	set := nodeSet{}
	for _, g := range graphs {
		for i, node := range pointers(g.Nodes) {
			keys := keysOf(node)
			for _, key := range append(keys[:], nodeKey{fields: g.runs[i].fields}) {
				sum := set[key]
				sum.count, sum.worst = sum.count+1, sum.worst.Plus(node.Worst)
				set[key] = sum
			}
		}
	}
	return set
}

func (s *summary) nodes() nodeSet {
	if s.nodeSet == nil {
		s.nodeSet = nodesOf(s)
	}
	return s.nodeSet
}

func (set nodeSet) has(node *result.Node) bool {
	keys := keysOf(node)
	return set[keys[0]].count+set[keys[1]].count > 0
}

func (set nodeSet) hasAllOf(s *summary) bool {
	return !slices.ContainsFunc(s.Nodes, func(node result.Node) bool { return !set.has(&node) })
}

// spendsAllOf reports whether s has each of another graph's nodes, and spends no less on it. Else a stub of
// a deleted pipeline would pay for growth.
func (s *summary) spendsAllOf(other *summary) bool {
	now, before := s.nodes(), other.nodes()
	return !slices.ContainsFunc(other.Nodes, func(node result.Node) bool {
		keys := keysOf(&node)
		return !slices.ContainsFunc(keys[:], func(key nodeKey) bool { return now[key].count > 0 && now[key].worst >= before[key].worst })
	})
}

// without returns s with only the nodes whose names another graph lacks.
func (s *summary) without(other *summary) *summary {
	rest := &summary{Graph: result.Graph{File: s.File, Name: s.Name}}
	for i, node := range s.Nodes {
		if (i >= len(other.Nodes) || other.Nodes[i].Name != node.Name) && other.nodes()[nodeKey{name: node.Name}].count == 0 {
			rest.Nodes, rest.runs = append(rest.Nodes, node), append(rest.runs, s.runs[i])
		}
	}
	return rest
}

// handsOver reports whether a graph has lost a node that is among some others. The node's fields are enough
// here, since otherwise a part could be split off, renamed and grown, and pass for a new pipeline.
func (c *change) handsOver(to nodeSet) bool {
	return slices.ContainsFunc(c.base.without(c.head).runs, func(node nodeSummary) bool {
		fields := nodeKey{fields: node.fields}
		return to[nodeKey{name: node.name}].count > 0 || to[fields].count > 0 && c.head.nodes()[fields].count < c.base.nodes()[fields].count
	})
}

// owners maps each key of some graphs' nodes to the graph that has it, or to nil if several do.
type owners map[nodeKey]*summary

func ownersOf(graphs []*summary) owners {
	o := owners{}
	for _, g := range graphs {
		for i := range g.Nodes {
			for _, key := range keysOf(&g.Nodes[i]) {
				if other, seen := o[key]; !seen {
					o[key] = g
				} else if other != g {
					o[key] = nil
				}
			}
		}
	}
	return o
}

// of returns the owners of a graph's nodes, each once.
func (o owners) of(s *summary) (found []*summary) {
	seen := map[*summary]bool{nil: true}
	for i := range s.Nodes {
		for _, key := range keysOf(&s.Nodes[i]) {
			if owner := o[key]; !seen[owner] {
				found, seen[owner] = append(found, owner), true
			}
		}
	}
	return found
}

// know reports whether any of the graphs has a node.
func (o owners) know(node *result.Node) bool {
	keys := keysOf(node)
	_, byName := o[keys[0]]
	_, bySize := o[keys[1]]
	return byName || bySize
}

// divide returns the smallest parts of a group that pass nodes only among themselves, and the pipelines that
// are left because some of their nodes cannot be traced. Two with equal figures are a part, whatever their nodes.
func (g *group) divide() (parts []*group, untraced *group) {
	p, rest := newPairing(g.base, g.head), new(group)
	figures := func(s *summary) string { return spending(&s.Figures) }
	withBudget := func(s *summary) string { return fmt.Sprintln(s.Budget, figures(s)) }
	pairBy(p, withBudget, withBudget)
	pairBy(p, figures, figures)
	for pair := range p.all() {
		switch {
		case pair.both():
			parts = append(parts, &group{[]*summary{pair.base}, []*summary{pair.head}})
		case pair.head == nil:
			rest.base = append(rest.base, pair.base)
		default:
			rest.head = append(rest.head, pair.head)
		}
	}
	all, owner := slices.Concat(rest.base, rest.head), ownersOf(rest.base)
	leader := map[*summary]*summary{} // a union-find forest
	var find func(*summary) *summary
	find = func(s *summary) *summary {
		if leader[s] == nil {
			return s
		}
		leader[s] = find(leader[s])
		return leader[s]
	}
	for _, s := range rest.head {
		for _, old := range owner.of(s) {
			if root := find(old); root != s {
				leader[root] = s
			}
		}
	}
	linked, nodesLost := map[*summary]group{}, map[*summary]int{}
	for i, s := range all {
		root := find(s)
		part := linked[root]
		if i < len(rest.base) {
			part.base, nodesLost[root] = append(part.base, s), nodesLost[root]+len(s.Nodes)
		} else {
			part.head, nodesLost[root] = append(part.head, s), nodesLost[root]-len(s.Nodes)
		}
		linked[root] = part
	}
	untraced = new(group)
	for _, s := range all {
		if part := linked[s]; len(part.base) > 0 && nodesLost[s] <= 0 {
			parts = append(parts, &part)
		} else {
			untraced.add(&part)
		}
	}
	return parts, untraced
}

func (g *group) add(other *group) {
	g.base, g.head = append(g.base, other.base...), append(g.head, other.head...)
}
