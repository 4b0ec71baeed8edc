package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/claude"
	"github.com/graft-lang/graft-action/compiler/run/store"
	"github.com/graft-lang/graft-action/report"
)

// findAgent gives a real run its agent.
func (c *runCommand) findAgent(options *run.Options) (err error) {
	if options.Agent, err = claude.Find(c.workDir, c.timeout); err != nil {
		return fmt.Errorf("a real run needs Claude Code's `claude` program; install it, or use --dry-run: %w", err)
	}
	return nil
}

// execute makes a real run.
func (c *runCommand) execute(cmd *cobra.Command, options run.Options, estimate *budget.Estimate) (_ *run.Result, err error) {
	if c.jobs < 1 {
		return nil, errors.New("--jobs must be at least 1")
	}
	dir, err := store.Open(c.workDir)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if err := dir.CheckMemories(options.Program); err != nil {
		return nil, err
	}
	session, err := dir.NewSession()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	ctx, stop := untilSignal(cmd.Context())
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var unsaved error
	trace, progress := options.Observe, isatty.IsTerminal(os.Stderr.Fd())
	options.Observe = func(event run.Event) {
		if trace != nil {
			trace(event)
		}
		switch event := event.(type) {
		case *run.Call:
			if progress {
				report.CallStarted(cmd.ErrOrStderr(), event)
			}
		case *run.Record:
			if err := session.Record(event, estimate.Call(event.Node)); err != nil {
				unsaved = fmt.Errorf("cannot save the session: %w", err)
				cancel(unsaved) // further answers could not be saved either
			}
		}
	}
	options.Memory, options.Concurrency, options.MaxSteps = dir, c.jobs, run.MaxRealSteps
	ran := run.Run(ctx, options)
	if unsaved != nil && ran.Err == nil {
		ran.Warnings = append(ran.Warnings, unsaved.Error())
	}
	return ran, nil
}

// untilSignal returns a context that ends when the user or the system ends the program. Calls run
// in process groups of their own, which a terminal's signals do not reach.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}
