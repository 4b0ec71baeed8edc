package harness

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/prompt"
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
