package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/claude"
	"github.com/graft-lang/graft-action/compiler/run/meter"
	"github.com/graft-lang/graft-action/compiler/run/session"
	"github.com/graft-lang/graft-action/compiler/run/store"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/report"
)

// realOptions completes the options of a real run. It reports at once all that keeps the run from starting.
func (c *runCommand) realOptions(cmd *cobra.Command, options *session.Options, settings *config.Config) error {
	client := &claude.Client{Dir: c.workDir, Timeout: c.timeout, Commands: settings.Tools}
	var missing error
	if client.Program, missing = claude.Find(); errors.Is(missing, exec.ErrNotFound) {
		missing = errors.New("a real run needs Claude Code's `claude` program on your PATH; install it, or use --dry-run")
	}
	graph := options.Run.Graph
	options.Client, options.Prices, options.Limit = client, settings.Prices, cmp.Or(c.budget, meter.Limit(graph))
	options.Request.Graph, options.Run.Concurrency = graph.Name, c.jobs
	options.Run.Figure = func(node *check.Node) int64 {
		try := options.Estimate.LargestTry(node)
		return int64(try.In.Plus(try.Out))
	}
	options.Waiting = func(memory string) {
		fmt.Fprintf(cmd.ErrOrStderr(), "Waiting for another run that uses the memory %s.\n", memory)
	}
	nodes := flow.Nodes(options.Run.Program, graph)
	hasTools := slices.ContainsFunc(nodes, func(node *check.Node) bool { return len(node.Decl.Tools) > 0 })
	if hasTools && !cmd.Flags().Changed("work-dir") && relativeTo(".", c.workDir) != "." {
		fmt.Fprintf(cmd.ErrOrStderr(), "Tools work in %s, the pipeline's folder. For this folder, add --work-dir .\n", report.LogLine(c.workDir))
	}
	return errors.Join(client.CheckTools(nodes), missing)
}

// prepare returns a new session, or with --resume the rest of an earlier one.
func (c *runCommand) prepare(cmd *cobra.Command, dir *store.Dir, options session.Options) (*session.Session, error) {
	if trace := options.Run.Observe; isatty.IsTerminal(os.Stderr.Fd()) {
		options.Run.Observe = func(event run.Event) {
			trace(event)
			if call, started := event.(*run.Call); started {
				report.CallStarted(cmd.ErrOrStderr(), call)
			}
		}
	}
	if c.unfinished != nil {
		return c.unfinished.Resume(cmd.Context(), dir, options)
	}
	return session.New(dir, options)
}

// execute makes a real run, until it ends or the user or the system ends the program. Calls run in
// process groups of their own, which a terminal's signals do not reach.
func execute(ctx context.Context, s *session.Session) *session.Outcome {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, signals...)
	defer stop()
	return s.Execute(ctx)
}
