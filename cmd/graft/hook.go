package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/harness/session"
	"github.com/graft-lang/graft-action/compiler/run/store"
	"github.com/graft-lang/graft-action/lint/entrypoint"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// hookCommand serves a compiled harness.
type hookCommand struct {
	project  string
	relaunch bool
	pipeline harness.Pipeline
	folder   *harness.Folder
}

func newHookCommand() *cobra.Command {
	var c hookCommand
	cmd := &cobra.Command{Use: "hook", Short: "Serve a compiled harness", Hidden: true, RunE: unknownHook}
	cmd.PersistentFlags().StringVar(&c.project, "project", "", "a `folder` in the project (default: the current one)")
	add := func(use, short string, do func(*cobra.Command) error) *cobra.Command {
		action := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
			c.pipeline = harness.Pipeline(strings.ToLower(args[0]))
			return do(cmd)
		}}
		cmd.AddCommand(action)
		return action
	}
	add("start GRAPH", "Check the harness and begin a run", c.start)
	add("next GRAPH", "Name the agents that are due, or give the result", c.next).
		Flags().BoolVar(&c.relaunch, "relaunch", false, "launch again the agents that were refused, interrupted or stopped")
	add("event GRAPH", "Serve the event that Claude Code gives on standard input", c.event)
	return cmd
}

// unknownHook exits 1, which Claude Code shows to the user. Exit 2 would block the user's own work.
func unknownHook(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	cmd.PrintErrf("graft: there is no hook %q; if a harness calls it, compile that harness again\n", args[0])
	return errFindings
}

func (c *hookCommand) start(cmd *cobra.Command) error {
	return c.withSession(cmd, os.Getenv(session.IDVariable), func(s *session.Session) error {
		message, err := s.Start(cmd.Context())
		if err == nil {
			_, err = io.WriteString(cmd.OutOrStdout(), message)
		}
		return err
	})
}

func (c *hookCommand) next(cmd *cobra.Command) error {
	return c.withSession(cmd, os.Getenv(session.IDVariable), func(s *session.Session) error {
		status, err := s.Next(cmd.Context(), c.relaunch)
		if err != nil {
			return err
		}
		_, err = io.WriteString(cmd.OutOrStdout(), status.Message())
		return outcome(err, status.Failed())
	})
}

// event reads no file for an event that cannot concern the pipeline, which is most of them.
func (c *hookCommand) event(cmd *cobra.Command) error {
	event, err := session.ReadEvent(cmd.InOrStdin())
	if err != nil || !event.Narrow(c.pipeline.MayOwn) {
		return err
	}
	return c.withSession(cmd, event.Session, func(s *session.Session) error {
		if !event.Narrow(func(agent string) bool { return c.folder.Owns(c.pipeline, agent) }) {
			return nil
		}
		reply, err := s.Handle(cmd.Context(), event)
		if reply == nil {
			return err
		}
		return json.NewEncoder(cmd.OutOrStdout()).Encode(reply)
	})
}

func (c *hookCommand) withSession(cmd *cobra.Command, id string, do func(*session.Session) error) (err error) {
	if c.project, err = c.pipeline.FindProject(c.project); err != nil {
		return err
	}
	if c.folder, err = harness.OpenFolder(c.project); err != nil {
		return err
	}
	dir, err := store.Open(c.project)
	if err != nil {
		return err
	}
	defer dir.Close()
	return do(session.New(dir, c.pipeline, id, sync.OnceValues(func() (*session.Pipeline, error) { return c.load(cmd) })))
}

// load reads the harness's source, and refuses a stale harness.
func (c *hookCommand) load(cmd *cobra.Command) (*session.Pipeline, error) {
	origin, ok := c.folder.PlanOrigin(c.pipeline)
	if !ok {
		return nil, fmt.Errorf("no pipeline `%s` is compiled in %s or above it", c.pipeline, c.project)
	}
	source := filepath.Join(c.project, origin.Source)
	w, err := workspace.Open(cmd.Context(), workspace.Options{Dir: c.project, Paths: []string{source}})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	entry, err := entrypoint.Find(cmd.Context(), w, source, "")
	if err != nil {
		return nil, err
	}
	compile := "`graft compile " + harness.ShellWord(origin.Source) + "` in " + c.project
	if entry.Graph == nil {
		return nil, fmt.Errorf("the harness's source has errors: %s lists them", compile)
	}
	generated, _ := harness.Generate(entry.Estimate, origin)
	if generated == nil || len(harness.Stale(c.folder.Changes(generated))) > 0 {
		return nil, fmt.Errorf("the harness is stale: run %s, and start a new session if that changes an agent or a hook", compile)
	}
	return &session.Pipeline{Harness: generated, Commands: w.Config.Tools, Name: entry.RecordName(c.project)}, nil
}
