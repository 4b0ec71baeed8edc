package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/graft-lang/graft-action/compiler/tools"
	"github.com/graft-lang/graft-action/lint/codes"
)

var unknownModel = rule{codes.UnknownModel, func(p *pass) {
	for i := range p.File.Nodes {
		node := &p.File.Nodes[i]
		if _, priced := p.prices[node.Model.Name]; !priced {
			p.report(node.Model.Span, "model `%s` has no price, so the cost of `%s` is unknown", node.Model.Name, node.Name.Name).
				WithHelp("give it a price under `models` in .graft.yml").
				WithGuess(p.speller.Nearest(node.Model.Name, slices.Values(slices.Sorted(maps.Keys(p.prices)))))
		}
	}
}}

var unknownTool = rule{codes.UnknownTool, func(p *pass) {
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
	if tools.IsKnown(name) {
		return ""
	}
	folded := strings.ToLower(name)
	if verb, noun, ok := strings.Cut(folded, "_"); ok && tools.IsKnown(noun+"_"+verb) {
		return noun + "_" + verb
	}
	meant := p.speller.Nearest(name, tools.Known)
	if meant == "" {
		return ""
	}
	distance := levenshtein.ComputeDistance(folded, meant)
	if otherWord := len(name) <= len("lint") && len(name) == len(meant) && distance == 1; otherWord || distance > 2 {
		return ""
	}
	return meant
}
