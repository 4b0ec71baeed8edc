package prompt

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
