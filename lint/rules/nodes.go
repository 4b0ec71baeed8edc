package rules

import (
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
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
