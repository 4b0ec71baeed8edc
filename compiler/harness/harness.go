// Package harness compiles a program into files for Claude Code, and installs them beside the
// user's own.
//
// A harness is an agent for each node, a plan that tells a session how to start the pipeline, and
// hooks in settings.json. None of them holds the flow: the hooks call graft, and package session
// runs it from the source.
package harness

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/tools"
)

// A Harness is the generated files of a program's first graph.
type Harness struct {
	marker
	Program *check.Program
	Graph   *check.Graph
	Nodes   []*check.Node // those that can run

	files []file
	size  int // of all files
	hooks []hook
}

type file struct{ name, text string }

const (
	maxNameLength = 255   // bytes in a file's name, on common file systems
	maxAgents     = 1_000 // each agent's description is loaded into every session
)

// Generate compiles the first graph of an estimated program, which must have one, or returns the
// errors that prevent it. It writes no price, so no configuration changes a harness.
func Generate(estimate *budget.Estimate, origin Origin) (*Harness, diag.List) {
	p := estimate.Program()
	graph := p.Graphs[0]
	var problems diag.List
	if !graph.Standalone() {
		problems.Errorf(diag.ScopeGraphParamMissing, p.At(graph.Decl.Name.Span), "graph `%s` has a Node parameter with no default, so it cannot run by itself", graph.Name).
			WithHelp("the first graph is the one compiled; put the graph that calls it first")
		return nil, problems
	}
	if estimate.Diagnostics.HasErrors() {
		return nil, estimate.Diagnostics
	}
	figures := &estimate.Graphs[0]
	tooLarge := func(format string, args ...any) (*Harness, diag.List) {
		problems.Errorf(diag.InputLimit, p.At(graph.Decl.Name.Span), format, args...).
			WithHelp("split it into pipelines, or execute it with `graft run`")
		return nil, problems
	}
	h := &Harness{marker: marker{Origin: origin, Pipeline: pipelineOf(graph)}, Program: p, Graph: graph}
	for _, share := range figures.Shares {
		h.Nodes = append(h.Nodes, share.Node)
	}
	if len(h.Nodes) > maxAgents {
		return tooLarge("graph `%s` can run %s, and a harness holds at most %s", graph.Name, diag.Plural(len(h.Nodes), "node"), diag.Plural(maxAgents, "agent"))
	}
	if problems = h.checkNames(); problems != nil {
		return nil, problems
	}
	var allTools []string
	for _, node := range h.Nodes {
		access, _ := tools.Of(node.Decl, nil) // a run checks the commands, which come from the configuration
		allTools = append(allTools, access.Tools...)
		if h.add(h.Pipeline.agentFile(node.Name), h.agent(node, access.Tools)); h.size > load.MaxFileSize {
			break
		}
	}
	if h.add(h.Pipeline.planFile(), h.plan(figures)); h.size > load.MaxFileSize {
		return tooLarge("the harness of graph `%s` would be larger than %d MiB", graph.Name, load.MaxFileSize>>20)
	}
	h.hooks = h.hooksFor(allTools)
	return h, nil
}

// checkNames reports the nodes that cannot have a file of their own.
func (h *Harness) checkNames() (problems diag.List) {
	owners := make(map[string]*check.Node)
	for _, node := range h.Nodes {
		name := h.Pipeline.agentFile(node.Name)
		if other := owners[name]; other != nil {
			problems.Errorf(diag.ScopeDuplicateName, node.Local, "nodes `%s` and `%s` would both be compiled to `%s`", other.Name, node.Name, name).
				WithRelated(other.Local, "`%s` is declared here", other.Name).
				WithHelp("rename one of them: file names are in lower case")
		} else if len(name)-len(agentDir+"/") > maxNameLength {
			problems.Errorf(diag.InputLimit, node.Local, "the names of this node and its graph are too long for a file name")
		}
		owners[name] = node
	}
	return problems
}

func (h *Harness) add(name, text string) {
	h.files = append(h.files, file{name, text})
	h.size += len(text)
}

func pipelineOf(graph *check.Graph) Pipeline { return Pipeline(strings.ToLower(graph.Name)) }

// Node returns the node that an agent stands for, or nil.
func (h *Harness) Node(agent string) *check.Node {
	agent = normalize(agent)
	if i := slices.IndexFunc(h.Nodes, func(n *check.Node) bool { return h.Pipeline.Agent(n.Name) == agent }); i >= 0 {
		return h.Nodes[i]
	}
	return nil
}

// Contexts returns the graph's input, if it has one, and then the other contexts that its nodes read.
func (h *Harness) Contexts() []*check.Store {
	var contexts []*check.Store
	seen := map[*check.Store]bool{nil: true}
	add := func(context *check.Store) {
		if !seen[context] {
			seen[context] = true
			contexts = append(contexts, context)
		}
	}
	add(h.Graph.Input)
	for _, node := range h.Nodes {
		for _, read := range node.Reads {
			add(read.Symbol.Context)
		}
	}
	return contexts
}

// CommandLine returns the command line of `graft hook ACTION`, to be run in the project folder.
func (h *Harness) CommandLine(action string) string {
	return h.program("") + " hook " + action + " " + string(h.Pipeline)
}
