package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/run/store"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

// hookCommand serves a compiled harness. Errors exit 2, which makes Claude Code block the action
// and show the message to the model. Exit 1 only warns the user.
type hookCommand struct {
	project  string
	pipeline harness.Pipeline
}

func newHookCommand() *cobra.Command {
	var c hookCommand
	cmd := &cobra.Command{Use: "hook", Short: "Serve a compiled harness", Hidden: true}
	cmd.PersistentFlags().StringVar(&c.project, "project", "", "a `folder` in the project (default: the current one)")
	add := func(use, short string, args cobra.PositionalArgs, do func(*cobra.Command, []string) error) {
		cmd.AddCommand(&cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
			c.pipeline = harness.Pipeline(strings.ToLower(args[0]))
			return do(cmd, args[1:])
		}})
	}
	add("start GRAPH", "Check the harness and clear its last run", cobra.ExactArgs(1), c.start)
	add("next GRAPH", "Name the agents that are due, or give the result", cobra.ExactArgs(1), c.next)
	add("output GRAPH", "Take an agent's output, given a PostToolUse event", cobra.ExactArgs(1), c.output)
	add("guard GRAPH NODE [TOOL...]", "Keep an agent to its own files, given a PreToolUse event", cobra.MinimumNArgs(2), c.guard)
	return cmd
}

func (c *hookCommand) start(cmd *cobra.Command, _ []string) error {
	return c.withSession(cmd, func(session *harness.Session) error {
		if err := session.Start(cmd.Context()); err != nil {
			return err
		}
		_, err := fmt.Fprintln(cmd.OutOrStdout(), harness.Ready)
		return err
	})
}

func (c *hookCommand) next(cmd *cobra.Command, _ []string) error {
	return c.withSession(cmd, func(session *harness.Session) error {
		status, err := session.Next(cmd.Context())
		if err != nil {
			return err
		}
		return outcome(report.HarnessStatus(cmd.OutOrStdout(), status), len(status.Due) == 0 && status.Failure != "")
	})
}

func (c *hookCommand) output(cmd *cobra.Command, _ []string) error {
	event, err := c.readEvent(cmd)
	if err != nil {
		return err
	}
	node, ok := c.pipeline.OutputOf(event, c.project)
	if !ok {
		return nil
	}
	return c.withSession(cmd, func(session *harness.Session) error { return session.Accept(cmd.Context(), node) })
}

func (c *hookCommand) guard(cmd *cobra.Command, args []string) error {
	event, err := c.readEvent(cmd)
	if err != nil {
		return err
	}
	approved, err := c.pipeline.Guard(event, c.project, args[0], args[1:])
	if approved {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), harness.Approval)
	}
	return err
}

// readEvent reads a hook's event and finds its project. Input that is no event blocks nothing.
func (c *hookCommand) readEvent(cmd *cobra.Command) (*harness.Event, error) {
	event, err := harness.ReadEvent(cmd.InOrStdin())
	if err != nil {
		cmd.PrintErrln("graft:", err)
		return nil, errFindings
	}
	c.project, err = c.pipeline.FindProject(cmp.Or(c.project, event.Dir))
	return event, err
}

// withSession loads the harness's source, and refuses a stale harness.
func (c *hookCommand) withSession(cmd *cobra.Command, do func(*harness.Session) error) error {
	project, err := c.pipeline.FindProject(c.project)
	if err != nil {
		return err
	}
	folder, err := harness.OpenFolder(project)
	if err != nil {
		return err
	}
	origin, ok := folder.PlanOrigin(c.pipeline)
	if !ok {
		return fmt.Errorf("no pipeline `%s` is compiled in %s or above it", c.pipeline, project)
	}
	source := filepath.Join(project, origin.Source)
	w, err := workspace.Open(cmd.Context(), workspace.Options{Dir: project, Paths: []string{source}})
	if err != nil {
		return err
	}
	defer w.Close()
	entry, err := findEntry(cmd, w, source, "")
	if err != nil {
		return err
	}
	if generated, _ := harness.Generate(entry.Program, origin); generated == nil || !folder.Holds(generated) {
		return fmt.Errorf("the harness is stale: run `graft compile %s` in %s, and start a new session", harness.ShellWord(origin.Source), project)
	}
	dir, err := store.Open(project)
	if err != nil {
		return err
	}
	defer dir.Close()
	return do(harness.NewSession(entry.Program, dir))
}
