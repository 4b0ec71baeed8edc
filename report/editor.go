package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/compiler/tools"
	"github.com/graft-lang/graft-action/lint/result"
)

// A Spend is the worst case of a graph, or of one call of a node, as an editor shows it.
type Spend struct {
	Tokens  budget.Tokens
	Dollars budget.Dollars

	Graph   *result.Graph // nil for a node
	In, Out budget.Tokens // of a node
	Shares  []Share       // of a node

	Since  string // names the base; empty if there is none to compare with
	Before *Spend // nil if it is new since the base
}

// A Share is a node's part in one graph.
type Share struct {
	Graph string
	Node  *result.Node
}

// SpendHint writes a spend in a few words, to stand beside its declaration.
func SpendHint(s *Spend) string {
	text := s.Tokens.String() + " tokens, " + costOf(s.Dollars) + " a call"
	if g := s.Graph; g != nil {
		text = g.Best.String() + " to " + worstTokens(&g.Figures) + ", " + costOf(s.Dollars) + " at worst"
		if g.OverBudget() {
			text += ", over budget"
		}
	}
	if change := s.change(); change != "" {
		text += " (" + change + ")"
	}
	return text
}

// SpendMarkdown writes a spend in full.
func SpendMarkdown(s *Spend) string {
	var lines []string
	if g := s.Graph; g != nil {
		lines = append(lines, "Best case: "+g.Best.String()+" tokens, "+costOf(g.BestUSD), "Worst case: "+worstTokens(&g.Figures)+", "+costOf(g.WorstUSD))
		if g.HasBudget {
			lines = append(lines, "Budget: "+g.Budget.String()+" tokens, of which the worst case is "+share(g.Worst, g.Budget))
		}
		if g.Tools {
			lines = append(lines, "Tool calls are not in these figures, so a run may spend up to its budget")
		}
	} else {
		lines = append(lines, "One call, at worst: "+s.In.String()+" in + "+s.Out.String()+" out = "+s.Tokens.String()+" tokens, "+costOf(s.Dollars))
	}
	for _, part := range s.Shares {
		calls := "unbounded calls"
		if part.Node.Calls.Bounded() {
			calls = diag.Plural(int64(part.Node.Calls), "call")
		}
		lines = append(lines, "In the worst case of `"+part.Graph+"`: "+calls+", "+part.Node.Worst.String()+" tokens")
	}
	if s.Since != "" {
		lines = append(lines, "Since "+markdownText(s.Since)+": "+cmp.Or(s.change(), "no change"))
	}
	return "- " + strings.Join(lines, "\n- ")
}

// ModelMarkdown says what a model costs.
func ModelMarkdown(model string, prices budget.Prices) string {
	price, known := prices[model]
	if !known {
		return markdownCode(model) + " has no price. Give it one under `models` in `.graft.yml`."
	}
	text := markdownCode(model) + " costs " + markdownText(price.String()) + " per million tokens."
	if price.Long != nil {
		text += " In a call with over " + price.LongFrom.String() + " input tokens, it costs " + markdownText(price.Long.String()) + "."
	}
	return text
}

// ToolMarkdown says what one of a node's tools lets it do.
func ToolMarkdown(node *syntax.Node, tool syntax.Ident, commands tools.Commands) string {
	name := markdownCode(tool.Name)
	whole, _ := tools.Of(node, commands)
	own, err := tools.Of(&syntax.Node{Name: node.Name, Tools: []syntax.Ident{tool}}, commands)
	switch {
	case slices.Contains(own.Tools, tools.Bash) && !whole.Limited:
		if own.Limited {
			return name + " adds nothing here, since the node may already run any command."
		}
		return name + " allows Claude Code's `Bash`, for any command."
	case own.Limited && err != nil:
		return markdownText(err.Error()) + "."
	case own.Limited:
		return name + " allows Claude Code's `Bash`, for these commands only:\n\n" + CodeBlock("sh", strings.Join(own.Commands, "\n"))
	case !tools.IsKnown(tool.Name):
		return name + " is not one of Graft's tools, so it is taken for the name of one of Claude Code's."
	}
	return name + " allows Claude Code's " + someNames(own.Tools) + "."
}

// CodeBlock returns a user's text as a Markdown code block.
func CodeBlock(language, text string) string {
	var lines strings.Builder
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\t", "  "), "\n") {
		lines.WriteString(Inert(line) + "\n")
	}
	return fenced(language, lines.String())
}

func worstTokens(f *result.Figures) string { return worstFigure(f) + " tokens" + toolsMark(f) }

func costOf(cost budget.Dollars) string {
	if !cost.Finite() {
		return money(cost) + " cost"
	}
	return money(cost)
}

// change is empty if there is none, or no base.
func (s *Spend) change() string {
	switch {
	case s.Since == "":
		return ""
	case s.Before == nil:
		return "new"
	case s.Tokens.Bounded() != s.Before.Tokens.Bounded():
		return "was " + s.Before.Tokens.String() + " tokens"
	}
	var parts []string
	if s.Tokens != s.Before.Tokens {
		parts = append(parts, signed(s.Tokens-s.Before.Tokens)+" tokens")
	}
	if delta := s.Dollars - s.Before.Dollars; showsAsMoney(delta) {
		parts = append(parts, signedMoney(delta))
	}
	return strings.Join(parts, ", ")
}
