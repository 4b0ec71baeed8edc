package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/session"
	"github.com/graft-lang/graft-action/compiler/run/store"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

type runCommand struct {
	input     string
	contexts  []string
	graph     string
	workDir   string
	timeout   time.Duration // of one call
	jobs      int
	budget    int64 // 0 for the graph's own
	memoryKey string
	resume    bool
	dryRun    bool
	json      bool
	verbose   bool

	unfinished *session.Unfinished // the run that --resume goes on with
	recorder   *recorder           // with --record
	stdinRead  bool
}

func newRunCommand() *cobra.Command {
	c := runCommand{timeout: 5 * time.Minute}
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Execute a graph, or with --dry-run trace it on mock agents",
		Example: `  graft run hello.gft --input '{"title": "Caching", "audience": "students"}' --dry-run
  graft run review.gft --input pr.json --context Style=style.json --json
  graft run review.gft --resume --budget 200k`,
		Args:              oneArg,
		ValidArgsFunction: completeSources,
		RunE:              func(cmd *cobra.Command, args []string) error { return c.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&c.input, "input", "", "the graph's input, as `JSON|FILE`; - reads standard input")
	flags.StringArrayVar(&c.contexts, "context", nil, "another context, as `NAME=JSON|FILE`; may be repeated")
	flags.StringVar(&c.graph, "graph", "", "the graph to run, by `name` (default: the file's first)")
	flags.Func("budget", "stop the run when it has spent these `tokens`, such as 50k (default: the graph's budget)", c.setBudget)
	flags.BoolVar(&c.resume, "resume", false, "go on with FILE's last run that failed, was stopped or was killed")
	flags.Func("memory-key", "use the memories of this `key`, such as a user or a thread", c.setMemoryKey)
	flags.Func("record", "add the run to the cases in NAME.test.yml, under this `name`", c.setRecord)
	flags.BoolVar(&c.dryRun, "dry-run", false, "use mock agents, and write nothing")
	flags.BoolVar(&c.json, "json", false, "print the result as JSON")
	flags.Func("timeout", "the longest `time` for one call, in seconds or such as 10m (default 300)", c.setTimeout)
	flags.IntVar(&c.jobs, "jobs", 4, "the most `calls` at once")
	flags.StringVar(&c.workDir, "work-dir", "", "the `folder` in which agents work and .graft is kept (default: FILE's)")
	flags.BoolVar(&c.verbose, "verbose", false, "show each call's inputs and output")
	return cmd
}

func (c *runCommand) setTimeout(text string) (err error) {
	if _, notNumber := strconv.ParseFloat(text, 64); notNumber == nil {
		text += "s"
	}
	if c.timeout, err = time.ParseDuration(text); err != nil || c.timeout <= 0 {
		return errors.New("want a time above zero, such as 90 or 10m")
	}
	return nil
}

func (c *runCommand) setBudget(text string) (err error) {
	if c.budget, err = config.ParseTokens(text); err == nil && c.budget == 0 {
		return errors.New("want tokens above zero, such as 50000 or 50k")
	}
	return err
}

func (c *runCommand) setMemoryKey(text string) error {
	if c.memoryKey = text; text == "" || !utf8.ValidString(text) { // an unset variable must not open the shared memories
		return errors.New("want some text, such as a user's name")
	}
	return nil
}

func (c *runCommand) run(cmd *cobra.Command, file string) error {
	switch {
	case c.jobs < 1:
		return errors.New("--jobs must be at least 1")
	case c.resume && c.dryRun:
		return errors.New("a dry run cannot be resumed; leave out --resume or --dry-run")
	case c.recorder != nil && c.dryRun:
		return errors.New("a dry run writes nothing; leave out --record or --dry-run")
	}
	w, err := workspace.Open(cmd.Context(), workspace.Options{Paths: []string{file}})
	if err != nil {
		return err
	}
	defer w.Close()
	c.workDir = cmp.Or(c.workDir, filepath.Dir(file))
	dir, err := store.Open(c.workDir)
	if err != nil && cmd.Flags().Changed("work-dir") {
		return fmt.Errorf("--work-dir: %w", err)
	} else if err != nil {
		return err
	}
	defer dir.Close()
	request, err := c.request(dir, file)
	if c.unfinished != nil {
		defer c.unfinished.Close()
	}
	if err != nil {
		return err
	}
	entry, err := findEntry(cmd, w, file, c.graph)
	if err != nil {
		return err
	}
	if !entry.Graph.Standalone() {
		return fmt.Errorf("graph `%s` has a Node parameter with no default, so only another graph can run it", entry.Graph.Name)
	}
	options := session.Options{Run: run.Options{Program: entry.Program, Graph: entry.Graph}, Request: request, Name: entry.RecordName(c.workDir), Estimate: entry.Estimate}
	warnings, err := c.readInputs(&options.Run)
	if !c.dryRun {
		err = errors.Join(err, c.realOptions(cmd, &options, w.Config))
	}
	if c.recorder != nil {
		err = errors.Join(err, c.recorder.begin(entry, options.Run, dir.WithMemoryKey(c.memoryKey)))
	}
	if err != nil {
		return err
	}
	if !c.dryRun && c.budget == 0 && !entry.Graph.Decl.HasHeader {
		warnings = append(warnings, fmt.Sprintf("graph `%s` has no budget, so the run may spend %s; --budget sets another limit", entry.Graph.Name, diag.Plural(options.Limit, "token")))
	}
	if !c.json { // JSON names files from the root
		options.Run.Path = w.Path
	}
	warn(cmd, warnings)
	trace := &report.Trace{Estimate: entry.Estimate, Path: w.Path, DryRun: c.dryRun, Resumed: c.resume, Verbose: c.verbose}
	return c.runAndReport(cmd, file, dir, options, trace, warnings)
}

// runAndReport runs a graph whose inputs are ready. warnings are those that have been shown so far.
func (c *runCommand) runAndReport(cmd *cobra.Command, file string, dir *store.Dir, options session.Options, trace *report.Trace, warnings []string) error {
	traceTo := cmd.OutOrStdout()
	if c.json && c.verbose {
		traceTo = cmd.ErrOrStderr()
	} else if c.json {
		traceTo = io.Discard
	}
	options.Run.Observe = trace.Observe
	var ran report.Run
	if c.dryRun {
		trace.Begin(traceTo, options.Run.Graph.Name)
		ran.Outcome, ran.DryRun = c.executeDry(cmd, dir, options), true
	} else {
		s, err := c.prepare(cmd, dir, options)
		if err != nil {
			return err
		}
		trace.Begin(traceTo, options.Run.Graph.Name)
		ran.Outcome = execute(cmd.Context(), s)
		ran.Resume = c.resumeCommand(cmd, file, ran.Outcome)
	}
	err := trace.End(ran)
	warn(cmd, ran.Warnings)
	if c.json {
		ran.Warnings = append(warnings, ran.Warnings...)
		err = report.RunJSON(cmd.OutOrStdout(), ran)
	}
	unrecorded := c.recorder != nil && !c.recorder.end(cmd, dir, ran.Result)
	return outcome(err, ran.Err != nil || unrecorded)
}

// executeDry makes a dry run, which reads stored memory but saves nothing. No budget stops it.
func (c *runCommand) executeDry(cmd *cobra.Command, dir *store.Dir, options session.Options) *session.Outcome {
	dry := options.Run
	dry.Agent, dry.Memory = &run.Mock{Estimate: options.Estimate}, &run.Scratch{Stored: dir.WithMemoryKey(c.memoryKey).ReadMemory}
	dry.Parallel, dry.MaxSteps, dry.MaxRetries = run.Sequential, run.MaxDrySteps, run.MaxDryRetries
	ran := &session.Outcome{Result: run.Run(cmd.Context(), dry), Limit: cmp.Or(c.budget, dry.Graph.Decl.Budget.Value)}
	var in, out budget.Tokens // these cannot overflow
	for _, call := range ran.Calls {
		in, out = in.Plus(budget.Tokens(call.Spent.Input)), out.Plus(budget.Tokens(call.Spent.Output))
	}
	ran.Spent = run.Spent{Input: int64(in), Output: int64(out)}
	return ran
}

func warn(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", report.Inert(warning))
	}
}
