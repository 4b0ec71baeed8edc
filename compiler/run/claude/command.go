package claude

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/compiler/tools"
)

// smallOutput is the output budget below which a model is asked for low effort. Thinking is
// switched off too, but a model that thinks regardless shares the budget between that and its answer.
const smallOutput = 4000

// command returns the process for a call of node, and a function to call once it has ended.
func (c *Client) command(ctx context.Context, node *check.Node, access tools.Access) (_ *exec.Cmd, cleanUp func(), _ error) {
	env := environment(node.Decl, access)
	args := []string{
		"-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		"--model", node.Decl.Model.Name, "--json-schema", prompt.Schema(&node.Decl.Fields),
		"--tools", strings.Join(access.Tools, ","),
		"--strict-mcp-config", // with no configuration given: no MCP tools
		"--safe-mode",         // no hooks, plans or CLAUDE.md from the project
		"--no-session-persistence",
		// A user's settings would override the process's environment, and these override a user's.
		"--settings", run.JSON(settings(env, access)),
	}
	if len(access.Tools) == 0 {
		args = append(args, "--max-turns", "1") // or the client asks again for an answer that does not fit
		if node.Decl.Out.Value < smallOutput {
			args = append(args, "--effort", "low")
		}
	}
	if staysOpen(access) {
		args = append(args, "--input-format", "stream-json")
	}
	args = append(args, permissionFlags(access)...)
	system, cleanUp, err := systemFlags(prompt.System(node) + access.Rule())
	if err != nil {
		return nil, nil, err
	}
	cmd := exec.CommandContext(ctx, c.Program, append(args, system...)...)
	cmd.Dir, cmd.WaitDelay = c.Dir, killDelay
	cmd.Env = cmd.Environ()
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	return cmd, cleanUp, nil
}

// environment returns the variables that keep a call to what its node declares.
func environment(node *syntax.Node, access tools.Access) map[string]string {
	env := map[string]string{
		"CLAUDE_CODE_DISABLE_ATTACHMENTS":      "1", // or "@path" anywhere in the data sends that file
		"CLAUDE_CODE_DISABLE_ADVISOR_TOOL":     "1",
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
		"ENABLE_TOOL_SEARCH":                   "false",
	}
	// With tools, the cap would also cut off tool calls, such as writing a long file, and the cache pays.
	if len(access.Tools) == 0 {
		env["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = strconv.FormatInt(node.Out.Value, 10)
		env["CLAUDE_CODE_DISABLE_THINKING"] = "1"
		env["DISABLE_PROMPT_CACHING"] = "1" // a cache write costs more than plain input
	}
	return env
}

// systemFlags passes a system prompt: as an argument, or in a file where an argument cannot hold it.
// On Windows, claude may be a batch file, whose arguments end at a line break.
func systemFlags(text string) (flags []string, cleanUp func(), _ error) {
	const maxArgument = 64 << 10
	if len(text) <= maxArgument && runtime.GOOS != "windows" {
		return []string{"--system-prompt", text}, func() {}, nil
	}
	file, err := os.CreateTemp("", "graft-prompt-")
	if err != nil {
		return nil, nil, err
	}
	cleanUp = func() { os.Remove(file.Name()) }
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		cleanUp()
		return nil, nil, err
	}
	return []string{"--system-prompt-file", file.Name()}, cleanUp, nil
}
