// Package harness compiles a program into files for Claude Code, installs them beside the user's
// own, and serves the commands that those files call.
//
// A harness is an agent for each node, a plan that tells a session how to run the pipeline, and a
// hook in settings.json. Session makes all the decisions.
package harness

import (
	"fmt"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
)

// A Harness is the generated files of a program's first graph.
type Harness struct {
	marker marker
	files  []file
	size   int             // of all files
	agents map[string]bool // their names
}

type file struct{ name, text string }

const (
	maxNameLength = 255   // bytes in a file's name, on common file systems
	maxAgents     = 1_000 // each agent's description is loaded into every session
)

// Generate compiles the first graph of a Valid program that has one, or returns the errors that
// prevent it.
func Generate(p *check.Program, origin Origin) (*Harness, diag.List) {
	graph := p.Graphs[0]
	var problems diag.List
	if !graph.Standalone() {
		problems.Errorf(diag.ScopeGraphParamMissing, p.At(graph.Decl.Name.Span), "graph `%s` has a Node parameter with no default, so it cannot run by itself", graph.Name).
			WithHelp("the first graph is the one compiled; put the graph that calls it first")
		return nil, problems
	}
	estimate := budget.Of(p, nil) // no price is written, so no configuration changes a harness
	if estimate.Diagnostics.HasErrors() {
		return nil, estimate.Diagnostics
	}
	figures := &estimate.Graphs[0]
	tooLarge := func(format string, args ...any) (*Harness, diag.List) {
		problems.Errorf(diag.InputLimit, p.At(graph.Decl.Name.Span), format, args...).
			WithHelp("split it into pipelines, or execute it with `graft run`")
		return nil, problems
	}
	if len(figures.Shares) > maxAgents {
		return tooLarge("graph `%s` can run %s, and a harness holds at most %s", graph.Name, diag.Plural(len(figures.Shares), "node"), diag.Plural(maxAgents, "agent"))
	}
	pipeline := pipelineOf(graph)
	h := &Harness{marker: marker{Origin: origin, Pipeline: pipeline}, agents: make(map[string]bool)}
	owners := make(map[string]*check.Node)
	for _, share := range figures.Shares {
		node := share.Node
		name := pipeline.agentFile(node.Name)
		if other := owners[name]; other != nil {
			problems.Errorf(diag.ScopeDuplicateName, node.Local, "nodes `%s` and `%s` would both be compiled to `%s`", other.Name, node.Name, name).
				WithRelated(other.Local, "`%s` is declared here", other.Name).
				WithHelp("rename one of them: file names are in lower case")
		} else if len(name)-len(agentDir+"/") > maxNameLength {
			problems.Errorf(diag.InputLimit, node.Local, "the names of this node and its graph are too long for a file name")
		}
		owners[name] = node
		h.agents[pipeline.agentName(node.Name)] = true
		if h.add(name, h.agent(graph, node)); h.size > load.MaxFileSize {
			break
		}
	}
	if h.add(pipeline.planFile(), h.plan(figures)); h.size > load.MaxFileSize {
		return tooLarge("the harness of graph `%s` would be larger than %d MiB", graph.Name, load.MaxFileSize>>20)
	}
	if problems != nil {
		return nil, problems
	}
	return h, nil
}

func (h *Harness) add(name, text string) {
	h.files = append(h.files, file{name, text})
	h.size += len(text)
}

func pipelineOf(graph *check.Graph) Pipeline { return Pipeline(strings.ToLower(graph.Name)) }

func (h *Harness) hookCommand(action string) string {
	return h.marker.program(projectVariable) + h.marker.Pipeline.hookArguments(action)
}

func (h *Harness) outputHook() hookGroup { return commandGroup("Write|Edit", h.hookCommand("output")) }

// A page builds Markdown. Users' text, other than names, goes inside a fenced block and never at the
// start of a line, so that it cannot close the block or be read as an @import.
type page struct{ strings.Builder }

const (
	fenceStart = "```text"
	fenceEnd   = "```"
)

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// joinMapped lists items, with commas between them.
func joinMapped[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}
