package harness

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/compiler/tools"
)

type frontMatter struct {
	Name        string                 `yaml:"name"`
	Description string                 `yaml:"description"`
	Model       string                 `yaml:"model"`
	Tools       string                 `yaml:"tools"`
	Hooks       map[string][]hookGroup `yaml:"hooks"`
}

// agent returns the definition of a node's subagent.
func (h *Harness) agent(graph *check.Graph, node *check.Node) string {
	pipeline := h.marker.Pipeline
	var p page
	p.line("---")
	encoder := yaml.NewEncoder(&p)
	encoder.SetIndent(2)
	_ = encoder.Encode(h.frontMatter(graph, node)) // strings always encode
	p.line("---")
	p.line("%s\n", marker{h.marker.Origin, pipeline, node.Name})
	p.line("You are %s, one step of the pipeline %s. Your task is to produce %s.", node.Name, graph.Name, node.OutputName())
	p.line("Your input budget is %s. Paths are relative to the project folder.", diag.Plural(node.Decl.In.Value, "token"))

	p.line("\n## Input\n")
	p.line("Read `%s`. %s", pipeline.inputFile(node.Name), prompt.System(node))
	if len(node.Reads) > 0 {
		p.line("You read these:\n")
		p.line(fenceStart)
		describeReads(&p, node)
		p.line(fenceEnd)
	}

	p.line("\n## Output\n")
	p.line("Write `%s`: one JSON object of at most %s that fits this schema.\n", pipeline.outputFile(node.Name), diag.Plural(node.Decl.Out.Value, "token"))
	p.line("```json\n%s\n%s\n", prompt.Schema(&node.Decl.Fields), fenceEnd)
	p.line("If the write is answered with a complaint, correct the file. Then reply with one short line, without repeating the output.")
	p.line("If you cannot do the task, write nothing and reply with the reason.")
	return p.String()
}

func (h *Harness) frontMatter(graph *check.Graph, node *check.Node) frontMatter {
	// Every agent needs Read and Write for its own two files. The guard keeps it to those, except
	// with a tool that the node declares.
	access, _ := tools.Of(node.Decl, nil)
	tools := access.Tools
	guard := h.hookCommand("guard") + " " + node.Name
	for _, needed := range []string{"Read", "Write"} {
		if slices.Contains(tools, needed) {
			guard += " " + needed
		} else {
			tools = append(tools, needed)
		}
	}
	return frontMatter{
		Name:        h.marker.Pipeline.agentName(node.Name),
		Description: "Step " + node.Name + " of the Graft pipeline " + graph.Name + ". Launch it only when that pipeline calls for it.",
		Model:       node.Decl.Model.Name,
		Tools:       strings.Join(tools, ", "),
		Hooks:       map[string][]hookGroup{"PreToolUse": {commandGroup("Read|Write", guard)}},
	}
}

func describeReads(p *page, node *check.Node) {
	for _, read := range node.Reads {
		if fields := read.Decl.Fields; len(fields) > 0 {
			p.line("%s (only %s)", read.Decl.Name.Name, joinMapped(fields, func(f syntax.Ident) string { return f.Name }))
		} else {
			p.line("%s", read.Decl.Name.Name)
		}
		if context := read.Symbol.Context; context != nil {
			p.line("  a context: %s", &context.Decl.Fields)
		}
		if memory := read.Symbol.Memory; memory != nil {
			p.line("  a memory, empty until it is first saved: %s", &memory.Decl.Fields)
		}
		if producers := read.Symbol.Nodes; len(producers) > maxProducers {
			p.line("  the latest of %s with this name", diag.Plural(len(producers), "output"))
		} else if len(producers) > 0 {
			p.line("  the latest output of %s", joinMapped(producers, func(n *check.Node) string { return n.Name }))
		}
	}
	describeTransforms(p, node)
}

func describeTransforms(p *page, node *check.Node) {
	for _, edge := range node.In {
		if len(edge.Transforms) > 0 {
			p.line("What %s gets from %s has been through: %s", node.Name, edge.From.Name, joinMapped(edge.Transforms, func(t syntax.Transform) string { return t.String() }))
		}
	}
}

// maxProducers limits the nodes listed for one read, since any number can share an output name.
const maxProducers = 8
