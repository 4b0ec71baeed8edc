package prompt

import "github.com/graft-lang/graft-action/compiler/syntax"

// knownTools are the tools that the language defines, with Claude Code's names for each.
var knownTools = [...]struct {
	name  string
	given []string
}{
	{"file_read", []string{"Read"}},
	{"file_write", []string{"Write", "Edit"}},
	{"terminal", []string{"Bash"}},
	{"ast_parse", []string{"Bash"}},
	{"test_run", []string{"Bash"}},
	{"lint", []string{"Bash"}},
	{"browser", []string{"Bash"}},
}

// KnownTools yields the names of the tools that the language defines.
func KnownTools(yield func(string) bool) {
	for _, tool := range knownTools {
		if !yield(tool.name) {
			return
		}
	}
}

// Translate returns Claude Code's names for a tool that the language defines, or else nil.
func Translate(name string) []string {
	for _, tool := range knownTools {
		if tool.name == name {
			return tool.given
		}
	}
	return nil
}

// Tools returns Claude Code's names for the tools that a node declares, each once. A name that
// the language does not define is taken to be Claude Code's own.
func Tools(node *syntax.Node) []string {
	var tools []string
	seen := make(map[string]bool)
	for _, declared := range node.Tools {
		given := Translate(declared.Name)
		if given == nil {
			given = []string{declared.Name}
		}
		for _, tool := range given {
			if !seen[tool] {
				seen[tool] = true
				tools = append(tools, tool)
			}
		}
	}
	return tools
}
