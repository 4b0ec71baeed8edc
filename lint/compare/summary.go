package compare

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/lint/result"
)

// A summary is what the gate needs of a graph. It points into no program, so that a change that
// reaches thousands of files need not hold them all.
type summary struct {
	result.Graph
	measured bool // it has figures; the rest is empty otherwise

	runs         []nodeSummary // the nodes that it can run
	takesNodes   bool          // it has a Node parameter, whose default no caller need use
	largestInput budget.Tokens // of one call, which can decide its price
}

type nodeSummary struct {
	name, model string
	library     string // empty unless it is imported
	tools       []string
	fields      string // the names in its output, which stay when it is renamed
	// leftToPipeline is set in a called graph, if a pipeline of the same file runs the node too.
	leftToPipeline bool
}

// summarize returns the summary of a graph, or nil for none.
func (c *comparison) summarize(g *graph) *summary {
	if g == nil {
		return nil
	} else if g.estimate == nil {
		return &summary{Graph: g.Graph}
	}
	s := &summary{
		Graph: g.Graph, measured: true, runs: make([]nodeSummary, len(g.estimate.Shares)),
		takesNodes: slices.ContainsFunc(g.estimate.Graph.Params, (*check.Var).IsNode),
	}
	for i, node := range g.runs() {
		s.largestInput = max(s.largestInput, g.in.Estimate.LargestTry(node).In)
		s.runs[i] = nodeSummary{
			name: g.Nodes[i].Name, model: g.Nodes[i].Model, tools: copiedNames(node.Decl.Tools),
			fields: fieldNames(node), leftToPipeline: g.Called && c.pipelineNodesOf(g.in)[node.Name],
		}
		if node.Imported() {
			s.runs[i].library = node.File.Name
		}
	}
	return s
}

func fieldNames(node *check.Node) string {
	text := make([]byte, 0, 256)
	for name := range node.Decl.Fields.Names() {
		text = append(append(text, name...), ',')
	}
	return string(text)
}

// pipelineNodesOf returns the names of the nodes that a file's pipelines run.
func (c *comparison) pipelineNodesOf(file *File) map[string]bool {
	if c.pipelineNodes[file] == nil {
		c.pipelineNodes[file] = map[string]bool{}
		for _, g := range pointers(file.Graphs) {
			for i := 0; !g.Called && i < len(g.Nodes); i++ {
				c.pipelineNodes[file][g.Nodes[i].Name] = true
			}
		}
	}
	return c.pipelineNodes[file]
}

// isPipeline reports whether s has figures, and no other graph's include them. s may be nil.
func (s *summary) isPipeline() bool { return s != nil && s.measured && !s.Called }
