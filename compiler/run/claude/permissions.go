package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/compiler/tools"
)

// A Bash that is limited to some commands cannot be left to permission rules: the client runs
// commands such as `cat` unasked, and adds the rules of the user's settings to ours. So the client
// is told to ask before every command. It asks on its standard output, and we answer on its
// standard input, as the Agent SDK does. A question that gets no answer runs nothing.

// CheckTools reports the tools of nodes that a run could not give them.
func (c *Client) CheckTools(nodes []*check.Node) (problems error) {
	for _, node := range nodes {
		_, err := tools.Of(node.Decl, c.Commands)
		problems = errors.Join(problems, err)
		for _, tool := range node.Decl.Tools {
			switch name := tool.Name; {
			case strings.HasPrefix(name, "mcp__"):
				problems = errors.Join(problems, fmt.Errorf("`%s` has the tool `%s`, but `graft run` starts no MCP servers; a harness from `graft compile` can use it", node.Name, name))
			case !tools.IsKnown(name) && (name[0] < 'A' || name[0] > 'Z'): // Claude Code's tools all start with a capital
				known := strings.Join(slices.Collect(tools.Known), ", ")
				problems = errors.Join(problems, fmt.Errorf("`%s` has the tool `%s`, which is neither one of Claude Code's nor one of %s", node.Name, name, known))
			}
		}
	}
	return problems
}

// missingTool reports a tool that a node names, and that is not among those which the client offers.
func missingTool(node *syntax.Node, offered []string) error {
	if !slices.Contains(offered, answerTool) {
		return nil // this client does not list them
	}
	for _, tool := range node.Tools {
		listed := slices.Contains(offered, tool.Name) || tool.Name == "Agent" && slices.Contains(offered, "Task") // its older name
		if !listed && !tools.IsKnown(tool.Name) {
			return fmt.Errorf("this Claude Code does not offer the tool `%s`", tool.Name)
		}
	}
	return nil
}

// settings returns the value of --settings.
func settings(env map[string]string, access tools.Access) run.Object {
	permissions := run.Object{
		"defaultMode": "default", // whatever has no rule is refused, even if the user's mode would allow it
		// These hold other keys' memories, other runs' inputs, and the list of commands.
		"deny": []string{"Read(./.graft/**)", "Edit(./.graft/**)", "Edit(./**/.graft.yml)"},
	}
	all := run.Object{"env": env, "permissions": permissions}
	if access.Limited {
		permissions["ask"] = []string{tools.Bash}
		all["sandbox"] = run.Object{"autoAllowBashIfSandboxed": false}
	}
	return all
}

// permissionFlags lets a node's tools run with nobody to ask. Reading inside the working folder
// needs no rule, and one Edit rule covers all writing there.
func permissionFlags(access tools.Access) (flags []string) {
	var rules []string
	for _, tool := range access.Tools {
		switch {
		case tool == "Read" || tool == "Glob" || tool == "Grep":
		case tool == "Write" || tool == "Edit" || tool == "NotebookEdit":
			rules = append(rules, "Edit(./**)")
		case tool == tools.Bash && access.Limited:
			flags = []string{"--permission-prompt-tool", "stdio"}
		default:
			rules = append(rules, tool)
		}
	}
	if len(rules) > 0 {
		flags = append(flags, "--allowedTools", strings.Join(slices.Compact(rules), ","))
	}
	return flags
}

// A question asks whether a tool may be used.
type question struct {
	Tool  string `json:"tool_name"`
	Input struct {
		Command string      `json:"command"`
		Timeout json.Number `json:"timeout,omitempty"`
	} `json:"input"`
}

// answerPermission allows the listed commands, and refuses all else that the client asks for.
func (in *input) answerPermission(e *event, access tools.Access) {
	decision := run.Object{"behavior": "deny", "message": "This step may not do that."}
	if asked := e.Question; asked.Tool == tools.Bash && access.Allows(asked.Input.Command) {
		decision = run.Object{"behavior": "allow", "updatedInput": asked.Input}
	} else if asked.Tool == tools.Bash {
		decision["message"] = cmp.Or(access.Rule(), "This step has no shell.")
	}
	response := run.Object{"subtype": "success", "request_id": e.RequestID, "response": decision}
	in.write(run.Object{"type": "control_response", "response": response})
}
