// Package claude answers calls by running Claude Code headless, and reads what each call spends
// from the client's stream while it runs.
package claude

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/tools"
)

// A Client starts the claude program once for each call.
type Client struct {
	Program  string
	Dir      string        // the working folder
	Timeout  time.Duration // of one call
	Commands tools.Commands
}

// Find returns the absolute path of the claude on PATH.
func Find() (string, error) {
	program, err := exec.LookPath("claude")
	if err != nil {
		return "", err
	}
	return filepath.Abs(program)
}

const (
	// grace is how long to wait for a process to exit after a signal, and for its pipes to close.
	grace = time.Second
	// linger is how long the client may go on running once it has printed its result.
	linger = 3 * time.Second
	// loginRetries lets the client renew an expired login. Left alone, it would retry for minutes.
	loginRetries = 2
)

// Needs returns the tokens to set aside for a call: its prompt and its output budget.
func (c *Client) Needs(call *run.Call) int64 {
	node := call.Node
	bytes := len(prompt.System(node)) + len(prompt.Schema(&node.Decl.Fields)) + len(call.Message())
	return tokensOf(bytes) + prompt.Allowance + node.Decl.Out.Value
}

func tokensOf(bytes int) int64 { return int64(bytes+prompt.BytesPerToken-1) / prompt.BytesPerToken }

// Call makes a call, and tells progress its total each time that it changes. Cancelling ctx ends
// the call, but an answer that was already complete is still returned.
func (c *Client) Call(ctx context.Context, call *run.Call, progress func(run.Tokens)) (run.Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("claude timed out after %s", c.Timeout))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	access, err := tools.Of(call.Node.Decl, c.Commands)
	if err != nil {
		return run.Reply{}, run.Fatal(err)
	}
	cmd, cleanUp, err := c.command(ctx, call.Node, access)
	if err != nil {
		return run.Reply{}, run.Fatal(err)
	}
	defer cleanUp()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return run.Reply{}, run.Fatal(err)
	}
	go sendMessage(stdin, call.Message(), access)

	var t transcript
	stdout := &lines{each: func(line []byte) {
		e := t.read(line)
		if e == nil {
			return
		}
		progress(tokens(t.usage()))
		switch {
		case e.Type == "control_request":
			answerPermission(stdin, e, access)
		case e.Type == "result":
			stdin.Close()
			time.AfterFunc(linger, func() { stop(errors.New("claude did not exit")) })
		case e.Type == "system" && e.Subtype == "init":
			if err := missingTool(call.Node.Decl, e.Tools); err != nil {
				stop(run.Fatal(err))
			}
		case e.Subtype == "api_retry" && e.Error == "authentication_failed" && e.Attempt > loginRetries:
			stop(accountFailure("the API refuses its key or login"))
		}
	}}
	var stderr tail
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	exitErr := runTree(cmd)
	stdout.flush()
	if cmd.Process == nil && ctx.Err() == nil {
		return run.Reply{}, run.Fatal(fmt.Errorf("cannot start claude: %w", exitErr))
	}
	if errors.Is(exitErr, exec.ErrWaitDelay) {
		exitErr = nil // claude succeeded, but a child of it still held a pipe
	}

	reply := run.Reply{Tokens: tokens(t.usage()), Dollars: t.dollars()}
	reply.Output, err = t.answer(context.Cause(ctx), exitErr, string(stderr))
	reply.Held = len(access.Tools) == 0 && reply.Tokens.Output > 0 && reply.Tokens.Output <= call.Node.Decl.Out.Value
	return reply, err
}
