package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/run/prompt"
)

var unknownModel = Rule{Entry{
	Code: "UNKNOWN_MODEL", Severity: diag.Warning,
	Summary: "A node names a model that has no price.",
	Why:     "The cost of every graph that can run the node is unknown. If the name is right, give it a price under `models` in `.graft.yml`.",
	Example: `
-node Writer(model: sonet, budget: 2k/1k) {
+node Writer(model: sonnet, budget: 2k/1k) {
  produces Draft { text: String }
}`,
}, func(p *pass) {
	for i := range p.File.Nodes {
		node := &p.File.Nodes[i]
		if _, priced := p.prices[node.Model.Name]; !priced {
			p.report(node.Model.Span, "model `%s` has no price, so the cost of `%s` is unknown", node.Model.Name, node.Name.Name).
				WithHelp("give it a price under `models` in .graft.yml").
				WithGuess(p.speller.Nearest(node.Model.Name, slices.Values(slices.Sorted(maps.Keys(p.prices)))))
		}
	}
}}

var unknownTool = Rule{Entry{
	Code: "UNKNOWN_TOOL", Severity: diag.Warning,
	Summary: "A tool's name looks like a slip for one that Graft knows.",
	Why:     "Unknown names are passed on as they are, so a misspelt one leaves the agent without the tool. The known tools are `file_read`, `file_write`, `terminal`, `ast_parse`, `test_run`, `lint` and `browser`; names unlike those are left alone.",
	Example: `
node Reviewer(model: sonnet, budget: 2k/1k) {
-  tools: [file_raed]
+  tools: [file_read]
  produces Review { text: String }
}`,
}, func(p *pass) {
	for i := range p.File.Nodes {
		node := &p.File.Nodes[i]
		for _, tool := range node.Tools {
			if meant := p.toolMeant(tool.Name); meant != "" {
				p.report(tool.Span, "there is no tool `%s`, so `%s` runs without `%s`", tool.Name, node.Name.Name, meant).WithGuess(meant)
			}
		}
	}
}}

// toolMeant returns the known tool that name misspells, or "". It is stricter than other guesses,
// because any name may be a real tool: `file_edit` and `list` are no slips.
func (p *pass) toolMeant(name string) string {
	if prompt.Translate(name) != nil {
		return ""
	}
	folded := strings.ToLower(name)
	if verb, noun, ok := strings.Cut(folded, "_"); ok && prompt.Translate(noun+"_"+verb) != nil {
		return noun + "_" + verb
	}
	meant := p.speller.Nearest(name, prompt.KnownTools)
	if meant == "" {
		return ""
	}
	distance := levenshtein.ComputeDistance(folded, meant)
	if otherWord := len(name) <= len("lint") && len(name) == len(meant) && distance == 1; otherWord || distance > 2 {
		return ""
	}
	return meant
}
