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
	// maxTokenBytes is far more than any text averages. A count that implies more is a wrong count.
	maxTokenBytes = 16
)

// Needs returns the tokens to set aside for a call: its prompt and its output budget.
func (c *Client) Needs(call *run.Call) int64 { return call.PromptTokens() + call.Node.Decl.Out.Value }

// Call makes a call, and tells progress its total each time that it changes. Cancelling ctx ends
// the call, but an answer that was already complete is still returned.
func (c *Client) Call(ctx context.Context, call *run.Call, progress func(run.Tokens)) (run.Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("claude timed out after %s", c.Timeout))
	defer cancel()
	first, err := c.start(ctx, call, progress, patience)
	if !errors.Is(err, errInputClosed) {
		return first, err
	}
	// The client may just have been slow to start.
	plusFirst := func(t run.Tokens) run.Tokens {
		f := first.Tokens
		return run.Tokens{Input: t.Input + f.Input, Output: t.Output + f.Output, CacheRead: t.CacheRead + f.CacheRead, CacheWrite: t.CacheWrite + f.CacheWrite}
	}
	reply, err := c.start(ctx, call, func(t run.Tokens) { progress(plusFirst(t)) }, 12*patience)
	reply.Tokens, reply.Dollars = plusFirst(reply.Tokens), reply.Dollars+first.Dollars
	return reply, err
}

// start runs the program once.
func (c *Client) start(ctx context.Context, call *run.Call, progress func(run.Tokens), patience time.Duration) (run.Reply, error) {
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
	in := &input{pipe: stdin}
	go in.send(ctx, call.Message(), access, patience)

	t := transcript{skipFollows: call.SkipFollows()}
	stdout := &lines{each: func(line []byte) {
		e := t.read(line)
		if e == nil {
			return
		}
		progress(t.usage().Tokens())
		switch open := in.heard(); {
		case !open && access.Limited && e.Message.uses(tools.Bash):
			stop(errInputClosed)
		case e.Type == "user" && usesWeb(access) && !t.accepted:
			in.askUsage()
		case e.Type == "control_request":
			in.answerPermission(e, access)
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

	reply := run.Reply{Tokens: t.usage().Tokens(), Dollars: t.dollars()}
	reply.Output, err = t.answer(context.Cause(ctx), exitErr, string(stderr))
	written := reply.Tokens.Output
	reply.Held = err == nil && len(access.Tools) == 0 && written <= call.Node.Decl.Out.Value && int64(len(run.JSON(reply.Output))) <= written*maxTokenBytes
	return reply, err
}
