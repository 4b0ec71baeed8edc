package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// addTruncate proposes to send a call half of an output. Where several nodes make that output, the
// largest counts, so each of them needs the limit.
func (c *candidates) addTruncate(use budget.Use, source *budget.Source, graph *budget.Graph, size budget.Tokens, potential float64) {
	reader, value := use.Call.Node, source.Ceiling()
	at := reader.Local
	if edge := value.Edge; edge != nil {
		at = c.program.At(edge.Decl.From.To(edge.Decl.To.Span))
	}
	c.add([2]*check.Node{value.Producer, reader}, candidate{at, potential, func() (string, budget.Change) {
		limit, _ := half(size)
		var edges []*check.Edge
		for _, producer := range producers(use, source.Reads[0].Symbol, graph) {
			edge := &check.Edge{From: producer, To: reader}
			if written := c.program.Edge(producer, reader); written != nil {
				edge.Decl, edge.Transforms = written.Decl, slices.Clone(written.Transforms)
			}
			if canPass(edge, limit) {
				edges = append(edges, edge)
			}
		}
		message := truncateMessage(edges, reader, limit)
		for _, edge := range edges {
			edge.Transforms = append(edge.Transforms, syntax.Transform{Kind: syntax.Truncate, Limit: syntax.Count{Value: limit}})
		}
		return message, budget.Change{Edges: edges}
	}})
}

// producers returns the nodes that make the output which a call reads. If there are several, it leaves
// out those that run after the reader: an edge from them would get EDGE_RUNS_NOTHING.
func producers(use budget.Use, name *check.Symbol, graph *budget.Graph) (nodes []*check.Node) {
	if len(name.Nodes) == 1 {
		return name.Nodes
	}
	for _, share := range graph.Shares {
		isReader := share.Node == use.Call.Node
		if slices.Contains(share.Node.Symbols[:], name) && (!isReader || use.Times > 1) {
			nodes = append(nodes, share.Node)
		}
		if isReader {
			break
		}
	}
	return nodes
}

// canPass reports whether what arrives along an edge can be larger than a limit.
func canPass(edge *check.Edge, limit int64) bool {
	if slices.ContainsFunc(edge.Transforms, func(t syntax.Transform) bool { return t.Kind == syntax.Truncate && t.Limit.Value <= limit }) {
		return false
	}
	for attempt := range flow.Attempts(edge.From) {
		if attempt.Decl.Out.Value > limit {
			return true
		}
	}
	return false
}

func truncateMessage(edges []*check.Edge, reader *check.Node, limit int64) string {
	var names []string
	for _, edge := range edges {
		name := fmt.Sprintf("`edge %s -> %s`", edge.From.Name, reader.Name)
		if edge.Decl == nil {
			name = "a new " + name
		}
		names = append(names, name)
	}
	if len(edges) == 1 {
		if last := len(edges[0].Transforms) - 1; last >= 0 && edges[0].Transforms[last].Kind == syntax.Truncate {
			return fmt.Sprintf("lower the limit to `truncate(%d)` on %s", limit, names[0])
		}
	}
	return fmt.Sprintf("add `| truncate(%d)` to %s", limit, strings.Join(names, " and to "))
}
