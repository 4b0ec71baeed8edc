package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/store"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

type runCommand struct {
	input    string
	contexts []string
	graph    string
	workDir  string
	timeout  time.Duration // of one call
	jobs     int
	dryRun   bool
	json     bool
	verbose  bool
}

func newRunCommand() *cobra.Command {
	c := runCommand{timeout: 5 * time.Minute}
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Execute a graph, or with --dry-run trace it on mock agents",
		Example: `  graft run hello.gft --input '{"title": "Caching", "audience": "students"}' --dry-run
  graft run review.gft --input pr.json --context Style=style.json --json`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSources,
		RunE:              func(cmd *cobra.Command, args []string) error { return c.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&c.input, "input", "", "the graph's input, as `JSON|FILE`")
	flags.StringArrayVar(&c.contexts, "context", nil, "another context, as `NAME=JSON|FILE`; may be repeated")
	flags.StringVar(&c.graph, "graph", "", "the graph to run, by `name` (default: the file's first)")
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

func (c *runCommand) run(cmd *cobra.Command, file string) error {
	w, err := workspace.Open(cmd.Context(), workspace.Options{Paths: []string{file}})
	if err != nil {
		return err
	}
	defer w.Close()
	entry, err := findEntry(cmd, w, file, c.graph)
	if err != nil {
		return err
	}
	if !entry.Graph.Standalone() {
		return fmt.Errorf("graph `%s` has a Node parameter with no default, so only another graph can run it", entry.Graph.Name)
	}
	c.workDir = cmp.Or(c.workDir, filepath.Dir(file))
	options := run.Options{Program: entry.Program, Graph: entry.Graph}
	warnings, err := c.readInputs(&options)
	if !c.dryRun {
		err = errors.Join(err, c.findAgent(&options))
	}
	if err != nil {
		return err
	}
	warn(cmd, warnings)
	return c.runAndReport(cmd, options, entry.Estimate, warnings)
}

// runAndReport runs a graph whose inputs are ready. warnings are those about the inputs.
func (c *runCommand) runAndReport(cmd *cobra.Command, options run.Options, estimate *budget.Estimate, warnings []string) error {
	trace := report.Trace{Estimate: estimate, DryRun: c.dryRun, Verbose: c.verbose}
	traced, traceTo := !c.json || c.verbose, cmd.OutOrStdout()
	if c.json {
		traceTo = cmd.ErrOrStderr()
	}
	if traced {
		trace.Begin(traceTo, options.Graph.Name)
		options.Observe = trace.Observe
	}
	execute := c.execute
	if c.dryRun {
		execute = c.executeDry
	}
	ran, err := execute(cmd, options, estimate)
	if err != nil {
		return err
	}
	if traced {
		err = trace.End(ran)
	}
	warn(cmd, ran.Warnings)
	if c.json {
		ran.Warnings = append(warnings, ran.Warnings...)
		err = report.RunJSON(cmd.OutOrStdout(), ran, c.dryRun)
	}
	return outcome(err, ran.Err != nil)
}

// executeDry makes a dry run, which reads stored memory but saves nothing.
func (c *runCommand) executeDry(cmd *cobra.Command, options run.Options, estimate *budget.Estimate) (*run.Result, error) {
	dir, err := store.Open(c.workDir)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	options.Agent, options.Memory = &run.Mock{Estimate: estimate}, &run.Scratch{Stored: dir.ReadMemory}
	options.Parallel, options.MaxSteps, options.MaxRetries = run.Sequential, run.MaxDrySteps, run.MaxDryRetries
	return run.Run(cmd.Context(), options), nil
}

func warn(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", report.Inert(warning))
	}
}
