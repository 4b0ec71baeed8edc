// Package claude answers calls by running Claude Code headless.
package claude

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/compiler/tools"
)

// An Agent starts the claude program once for each call.
type Agent struct {
	program string
	dir     string
	timeout time.Duration
}

// Find returns an Agent for the claude on PATH. Each call runs in dir, for timeout at most.
func Find(dir string, timeout time.Duration) (*Agent, error) {
	program, err := exec.LookPath("claude")
	if err == nil {
		program, err = filepath.Abs(program)
	}
	return &Agent{program, dir, timeout}, err
}

// grace is how long to wait for a process to exit after SIGTERM, and for its pipes to close.
const grace = time.Second

// Call implements run.Agent.
func (a *Agent) Call(ctx context.Context, call *run.Call) (run.Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, a.timeout, fmt.Errorf("claude timed out after %s", a.timeout))
	defer cancel()
	var stdout, stderr capture
	cmd := exec.CommandContext(ctx, a.program, arguments(call.Node.Decl)...)
	cmd.Dir, cmd.WaitDelay = a.dir, grace
	cmd.Env = append(outputLimit(call.Node.Decl), cmd.Environ()...) // the user's own setting wins
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(prompt.System(call.Node)+call.Message()), &stdout, &stderr
	runErr := runTree(cmd)
	if errors.Is(runErr, exec.ErrWaitDelay) {
		runErr = nil // claude succeeded, but a child of it still held a pipe
	}

	var result envelope
	parseErr := result.parse(stdout.data)
	reply := run.Reply{Tokens: run.Tokens{Input: result.inputTokens(), Output: result.Usage.Output}}
	err := result.failure()
	switch {
	case runErr != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	case cmd.Process == nil:
		err = fmt.Errorf("%w: %w", run.ErrFatal, runErr)
	case err != nil: // the reported error says more than the exit status
	case runErr != nil && len(stderr.data) > 0:
		err = fmt.Errorf("claude failed (%w): %s", runErr, brief(string(stderr.data)))
	case runErr != nil:
		err = fmt.Errorf("claude failed (%w)", runErr)
	case parseErr != nil:
		err = parseErr
	default:
		reply.Output, err = result.output()
	}
	return reply, err
}

func arguments(node *syntax.Node) []string {
	access, _ := tools.Of(node, nil)
	tools := access.Tools
	args := []string{
		"-p", "--output-format", "json", "--model", node.Model.Name, "--json-schema", prompt.Schema(&node.Fields),
		"--tools", strings.Join(tools, ","),
		"--strict-mcp-config", // with no configuration given: no MCP tools
		"--safe-mode",         // no hooks, plans or CLAUDE.md from the project
		"--no-session-persistence",
	}
	if rules := permissionRules(tools); len(rules) > 0 {
		args = append(args, "--allowedTools", strings.Join(rules, ","))
	}
	return args
}

// outputLimit returns the environment that caps a response at the node's output budget. The cap
// would also cut off tool calls, such as writing a long file, so a node with tools has none.
func outputLimit(node *syntax.Node) []string {
	if len(node.Tools) > 0 || node.Out.Value == 0 {
		return nil
	}
	return []string{fmt.Sprint("CLAUDE_CODE_MAX_OUTPUT_TOKENS=", node.Out.Value)}
}

// permissionRules returns the rules that let tools run without a prompt. Reading inside the working
// folder needs no rule, and one Edit rule covers all writing there.
func permissionRules(tools []string) []string {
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
