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
	// killDelay is how long to wait for a process to exit after a signal, and for its pipes to close.
	killDelay = time.Second
	// exitWait is how long the client may go on running once it has printed its result.
	exitWait = 3 * time.Second
	// loginRetries lets the client renew an expired login. Left alone, it would retry for minutes.
	loginRetries = 2
	// maxTokenBytes is far more than any text averages. A count that implies more is a wrong count.
	maxTokenBytes = 16
)

// Needs returns the tokens to set aside for a call: its prompt and its output budget.
func (c *Client) Needs(call *run.Call) int64 { return call.PromptTokens() + call.Node.Decl.Out.Value }

// Call makes a call, and tells progress its total each time that it changes. Cancelling ctx ends
// the call, but an answer that was already complete is still returned.
func (c *Client) Call(ctx context.Context, call *run.Call, progress func(run.Spent)) (run.Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("claude timed out after %s", c.Timeout))
	defer cancel()
	first, err := c.start(ctx, call, progress, inputWait)
	if !errors.Is(err, errInputClosed) {
		return first, err
	}
	// The client may just have been slow to start, so give it longer.
	reply, err := c.start(ctx, call, func(spent run.Spent) { progress(spent.Plus(first.Spent)) }, 12*inputWait)
	reply.Spent = reply.Spent.Plus(first.Spent)
	return reply, err
}

// start runs the program once. It has inputWait to print its first event before its input is closed.
func (c *Client) start(ctx context.Context, call *run.Call, progress func(run.Spent), inputWait time.Duration) (run.Reply, error) {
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
	go in.send(ctx, call.Message(), access, inputWait)

	t := transcript{skipFollows: call.SkipFollows()}
	stdout := &lines{each: func(line []byte) {
		e := t.read(line)
		if e == nil {
			return
		}
		progress(t.usage().Spent())
		switch open := in.keepOpen(); {
		case !open && access.Limited && e.Message.uses(tools.Bash):
			stop(errInputClosed)
		case e.Type == "user" && usesWeb(access) && !t.accepted:
			in.askUsage()
		case e.Type == "control_request":
			in.answerPermission(e, access)
		case e.Type == "result":
			stdin.Close()
			time.AfterFunc(exitWait, func() { stop(errors.New("claude did not exit")) })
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

	reply := run.Reply{Spent: t.usage().Spent()}
	reply.Spent.Dollars = t.dollars()
	reply.Output, err = t.answer(context.Cause(ctx), exitErr, string(stderr))
	if t.result != nil && len(t.result.Denials) > 0 {
		reply.Denied = t.result.Denials[0].Tool
	}
	written := reply.Spent.Output
	reply.Held = err == nil && len(access.Tools) == 0 && written <= call.Node.Decl.Out.Value && int64(len(run.JSON(reply.Output))) <= written*maxTokenBytes
	return reply, err
}
