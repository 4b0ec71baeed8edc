package compare

import (
	"iter"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/result"
)

// A summary is what the gate needs of a graph. It points into no program, so that a change that
// reaches thousands of files need not hold them all.
type summary struct {
	result.Graph
	measured bool // it has figures; the rest is empty otherwise

	runs         []nodeSummary           // the nodes that it can run
	takesNodes   bool                    // it has a Node parameter, whose default no caller need use
	largestInput budget.Tokens           // of one call, which can decide its price
	nodeByName   map[string]*result.Node // see node
}

func (s *summary) id() result.GraphID { return result.GraphID{File: s.File, Name: s.Name} }

// node returns the node of a name, or nil if s does not run one. s may be nil.
func (s *summary) node(name string) *result.Node {
	if s == nil {
		return nil
	} else if s.nodeByName == nil {
		s.nodeByName = make(map[string]*result.Node, len(s.Nodes))
		for _, node := range pointers(s.Nodes) {
			s.nodeByName[node.Name] = node
		}
	}
	return s.nodeByName[name]
}

type nodeSummary struct {
	name, model string
	library     string // empty unless it is imported
	tools       string // as joined gives them
	fields      string // likewise the names in its output, which stay when it is renamed
	// leftToPipeline is set in a called graph, if a pipeline of the same file runs the node too.
	leftToPipeline bool
}

// A summarizer summarizes the graphs of one file.
type summarizer struct {
	pipelineNodes map[string]bool
}

// summarize returns the summary of a graph, or nil for none.
func (z *summarizer) summarize(g *graph) *summary {
	if g == nil {
		return nil
	} else if g.estimate == nil {
		return &summary{Graph: g.Graph}
	}
	s := &summary{
		Graph: g.Graph, measured: true, runs: make([]nodeSummary, len(g.estimate.Shares)),
		takesNodes: slices.ContainsFunc(g.estimate.Graph.Params, (*check.Var).IsNode),
	}
	for i, share := range g.estimate.Shares {
		node := share.Node
		s.largestInput = max(s.largestInput, g.in.Estimate.LargestTry(node).In)
		s.runs[i] = nodeSummary{
			name: g.Nodes[i].Name, model: g.Nodes[i].Model, tools: toolNames(node.Decl),
			fields: joined(node.Decl.Fields.Names()), leftToPipeline: g.Called && z.pipelineNodesOf(g.in)[node.Name],
		}
		if node.Imported() {
			s.runs[i].library = node.File.Name
		}
	}
	return s
}

// joined returns a copy of some names, with a space after each.
func joined(names iter.Seq[string]) string {
	text := make([]byte, 0, 256)
	for name := range names {
		text = append(append(text, name...), ' ')
	}
	return string(text)
}

func toolNames(node *syntax.Node) string { return joined(slices.Values(names(node.Tools))) }

// pipelineNodesOf returns the names of the nodes that the file's pipelines run.
func (z *summarizer) pipelineNodesOf(file *File) map[string]bool {
	if z.pipelineNodes == nil {
		z.pipelineNodes = map[string]bool{}
		for _, g := range pointers(file.Graphs) {
			for i := 0; !g.Called && i < len(g.Nodes); i++ {
				z.pipelineNodes[g.Nodes[i].Name] = true
			}
		}
	}
	return z.pipelineNodes
}

// isPipeline reports whether s has figures, and no other graph's include them. s may be nil.
func (s *summary) isPipeline() bool { return s != nil && s.measured && !s.Called }
