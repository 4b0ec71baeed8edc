package harness

import (
	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/run/meter"
)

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
	reference.line("tokens of its agents: %s at best, %s at worst, with a budget of %s", figures.Best, figures.Worst, diag.Thousands(meter.Limit(h.Graph)))
	if figures.Tools {
		reference.line("tool calls come on top of the worst case, up to the budget")
	}
	p.block(reference.String())
	return p.String()
}
