package claude

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Tools returns Claude Code's names for the tools that a node declares, each once. A name that
// the language does not define is taken to be Claude Code's own.
func Tools(node *syntax.Node) []string {
	var tools []string
	for _, declared := range node.Tools {
		for _, tool := range translate(declared.Name) {
			if !slices.Contains(tools, tool) {
				tools = append(tools, tool)
			}
		}
	}
	return tools
}

func translate(tool string) []string {
	switch tool {
	case "file_read":
		return []string{"Read"}
	case "file_write":
		return []string{"Write", "Edit"}
	case "terminal", "ast_parse", "test_run", "lint", "browser":
		return []string{"Bash"}
	}
	return []string{tool}
}

// approvals returns the permission rules that let tools work with nobody to ask. File tools stay
// within the working folder, where reading needs no rule and one Edit rule covers all writing.
func approvals(tools []string) []string {
	var rules []string
	for _, tool := range tools {
		switch tool {
		case "Read", "Glob", "Grep":
			continue
		case "Write", "Edit":
			tool = "Edit(./**)"
		}
		if !slices.Contains(rules, tool) {
			rules = append(rules, tool)
		}
	}
	return rules
}
