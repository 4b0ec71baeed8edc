package harness

// The Markdown files of a harness: its agents and its plan.

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/meter"
)

type frontMatter struct {
	Name        string   `yaml:"name"`
	Description string   `yaml:"description"`
	Model       string   `yaml:"model"`
	Tools       []string `yaml:"tools,flow"` // never left out: that would give it every tool
	// OmitClaudeMd keeps CLAUDE.md and the plans out of its requests, as `graft run` does.
	OmitClaudeMd bool `yaml:"omitClaudeMd"`
}

// agent returns the definition of a node's subagent.
func (h *Harness) agent(node *check.Node, tools []string) string {
	front, _ := yaml.Marshal(frontMatter{ // strings always encode
		Name:         h.Pipeline.Agent(node.Name),
		Description:  "A step of the Graft pipeline " + h.Graph.Name + ". Launch it only when Graft says so.",
		Model:        node.Decl.Model.Name,
		Tools:        tools,
		OmitClaudeMd: true,
	})
	var p page
	p.line("---\n%s---\n", front)
	p.line("%s\n", marker{h.Origin, h.Pipeline, node.Name})
	p.block(instructions(node))
	return p.String()
}

// instructions returns the system prompt of a node's agent.
func instructions(node *check.Node) string {
	return strings.TrimSpace(prompt.System(node)) +
		"\n\nA program reads your last message. It must be that JSON object alone, and fit this schema:\n" +
		prompt.Schema(&node.Decl.Fields)
}

// Ready is printed by `graft hook start`, to tell this program from others called graft.
const Ready = "graft-action: ready"

// plan returns the rule that tells a session how to run the pipeline. Claude Code loads it into
// every session, so it holds only what comes before graft's first message.
func (h *Harness) plan(figures *budget.Graph) string {
	var p, reference page
	p.line("%s\n", h.marker)
	p.line("# Graft pipeline `%s`\n", h.Graph.Name)
	p.line("Follow this only when the user asks you to run the `%s` pipeline, and never as a subagent. Work from the project folder.\n", h.Graph.Name)
	p.line("1. Run the start command. Unless it prints `%s`, stop and show the user what it said.", Ready)
	p.line("2. Write the user's input as JSON to the files that it names, and run the next command in the same turn. Ask for what is missing; invent nothing.")
	p.line("3. Do what each message that starts with `Graft:` says. One comes with the agents' results. If none does, run the next command.\n")
	p.line("Never choose a step, launch an agent unasked, or write a memory yourself.\n")

	reference.line("start: %s", h.CommandLine("start"))
	reference.line("next:  %s", h.CommandLine("next"))
	for _, context := range h.Contexts() {
		reference.line("input %s, at most %s: %s", context.Name, diag.Plural(context.Decl.MaxTokens.Value, "token"), &context.Decl.Fields)
	}
	if _, required := run.TakeParams(h.Graph, nil); len(required.List) > 0 {
		reference.line("parameters, as fields of the input %s: %s", h.Graph.Input.Name, &required)
	}
	reference.line("tokens of its agents: %s at best, %s at worst, with a budget of %s", figures.Best, figures.Worst, diag.Thousands(meter.Limit(h.Graph)))
	if figures.Tools {
		reference.line("tool calls come on top of the worst case, up to the budget")
	}
	p.block(reference.String())
	return p.String()
}

// A page builds Markdown that formatters such as Prettier leave as it is. Names go in code spans,
// and all other text of the user's in a block, where Claude Code does not take `@path` for an import.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// block writes text in the shortest fence that the text cannot close.
func (p *page) block(text string) {
	p.line("%[1]stext\n%[2]s\n%[1]s", diag.Fence(text, 3), strings.TrimSpace(text))
}
