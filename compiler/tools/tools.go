// Package tools translates the tools that a node declares into those of Claude Code. Real runs
// and compiled harnesses share it, so a node can do the same things in both.
package tools

import (
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Bash is Claude Code's shell tool.
const Bash = "Bash"

type tool struct {
	name    string
	client  []string // Claude Code's names
	limited bool     // it may run only the Commands listed for it
}

var table = [...]tool{
	{name: "file_read", client: []string{"Read"}},
	{name: "file_write", client: []string{"Write", "Edit"}},
	{name: "terminal", client: []string{Bash}},
	{name: "ast_parse", client: []string{"Read", "Glob", "Grep"}},
	{name: "test_run", client: []string{Bash}, limited: true},
	{name: "lint", client: []string{Bash}, limited: true},
	{name: "browser", client: []string{"WebFetch", "WebSearch"}},
}

// find returns a tool of the language. Any other name is taken to be one of Claude Code's.
func find(name string) (_ tool, known bool) {
	for _, t := range table {
		if t.name == name {
			return t, true
		}
	}
	return tool{name: name, client: []string{name}}, false
}

// Known yields the names of the tools that the language defines.
func Known(yield func(string) bool) {
	for _, t := range table {
		if !yield(t.name) {
			return
		}
	}
}

// IsKnown reports whether the language defines a tool.
func IsKnown(name string) bool {
	_, known := find(name)
	return known
}

// IsLimited reports whether a tool runs only the commands that are listed for it.
func IsLimited(name string) bool {
	t, _ := find(name)
	return t.limited
}

// CanWrite reports whether a tool runs commands or can change files. A name that is not known to be
// harmless counts, since it may be any of Claude Code's tools or an MCP server's.
func CanWrite(name string) bool {
	t, _ := find(name)
	harmless := []string{"Read", "Glob", "Grep", "WebFetch", "WebSearch"}
	return slices.ContainsFunc(t.client, func(tool string) bool { return !slices.Contains(harmless, tool) })
}

// Commands holds the command lines that each limited tool may run: the `tools` of .graft.yml.
type Commands map[string][]string

// Access is what a node may use.
type Access struct {
	// Tools holds Claude Code's names, each once.
	Tools []string
	// Limited is set if Bash is among Tools but may run only Commands. Claude Code's permission
	// rules cannot enforce that, as it runs commands such as `cat` without asking: use Allows.
	Limited  bool
	Commands []string
}

// Of returns what a node may use. It is an error if a limited tool has no commands, or if a tool
// would give a shell to a node that declares none. The Access is safe to use even then.
func Of(node *syntax.Node, commands Commands) (access Access, err error) {
	shell := slices.ContainsFunc(node.Tools, func(t syntax.Ident) bool { return t.Name == "terminal" || t.Name == Bash })
	for _, declared := range node.Tools {
		t, _ := find(declared.Name)
		switch {
		case shell:
		case t.limited:
			access.Limited, access.Commands = true, union(access.Commands, commands[t.name])
			if len(commands[t.name]) == 0 {
				err = fmt.Errorf("`%s` has the tool `%s`, but no command is listed for it; list those that it may run under `tools.%[2]s` in .graft.yml", node.Name.Name, t.name)
			}
		case t.name == "PowerShell" || t.name == "Monitor":
			err = fmt.Errorf("`%s` has the tool `%s`, which runs any command; if that is meant, give it `terminal` too", node.Name.Name, t.name)
			continue
		}
		access.Tools = union(access.Tools, t.client)
	}
	return access, err
}

func union(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Allows reports whether Bash may run a command line. A listed command must match in full, since
// one more argument, such as -exec for `go test`, can run anything.
func (a Access) Allows(command string) bool {
	return slices.Contains(a.Tools, Bash) && (!a.Limited || slices.Contains(a.Commands, strings.TrimSpace(command)))
}

// Rule tells a model which commands it may run. It is empty unless a is Limited.
func (a Access) Rule() string {
	if !a.Limited {
		return ""
	}
	return "Bash runs only these commands, one at a time and exactly as written:\n" + strings.Join(a.Commands, "\n") + "\n"
}
