package report

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// A nodeRow is a line of a diff's table of nodes.
type nodeRow struct {
	graph *result.GraphChange
	node  *result.NodeChange
}

func nodeRows(d *result.Diff) []nodeRow {
	var rows []nodeRow
	for i := range d.Graphs {
		g := &d.Graphs[i]
		rows = slices.Grow(rows, len(g.Nodes))
		for j := range g.Nodes {
			if touched(&g.Nodes[j]) {
				rows = append(rows, nodeRow{g, &g.Nodes[j]})
			}
		}
	}
	return rows
}

// touched reports whether a node belongs in a report.
func touched(n *result.NodeChange) bool { return n.Delta != 0 || len(n.Causes) > 0 }

// counted reports whether a node's Delta is its whole change. It is not if the node is unbounded on either side.
func counted(n *result.NodeChange) bool {
	return (n.Base == nil || n.Base.Worst.Bounded()) && (n.Head == nil || n.Head.Worst.Bounded())
}

func nodeColumns() []tableColumn {
	return []tableColumn{{"Pipeline", false}, {"Node", false}, {"Calls", true}, {"Tokens a call", true}, {"Change", true}, {"Why", false}}
}

// nodeCells writes a row under nodeColumns.
func (m *markup) nodeCells(row *nodeRow) []string {
	const mostCauses = 6
	n, delta := row.node, none
	if counted(n) || n.Delta != 0 {
		delta = signed(n.Delta)
	}
	var why strings.Builder
	for i, cause := range n.Causes {
		if i > 0 {
			why.WriteString(m.separator)
		}
		if i == mostCauses {
			why.WriteString("and " + diag.Plural(len(n.Causes)-mostCauses, "more cause"))
			break
		}
		if len(n.Causes) == 1 && cause.Delta != 0 {
			cause.Delta, cause.BestDelta = 0, 0 // the cell before has it
		}
		if cause.Subject == n.Name || row.graph.Base == nil || row.graph.Head == nil { // an earlier cell names it
			cause.Subject = ""
		}
		why.WriteString(m.text(amount(&cause) + edit(&cause)))
	}
	return []string{
		m.name(m.named.label(row.graph)), m.name(n.Name),
		onBothSides(n.Base, n.Head, func(side *result.Node) string { return side.Calls.String() }),
		onBothSides(n.Base, n.Head, func(side *result.Node) string { return side.In.Plus(side.Out).String() }),
		delta, why.String(),
	}
}
