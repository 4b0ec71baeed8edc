// Package session runs a compiled harness inside a Claude Code session.
//
// The main conversation only launches agents. Hooks do the rest: one puts a call's input into a
// launch, one takes the agent's last message, and one tells the conversation what to launch next.
// Each hook is a new process, so a run is kept in a journal of its calls (journal.go), and the
// interpreter is replayed over that journal to find the calls that are due (replay.go).
package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/compiler/run/store"
	"github.com/graft-lang/graft-action/compiler/tools"
)

// IDVariable is the environment variable in which Claude Code gives commands their session's id.
const IDVariable = "CLAUDE_CODE_SESSION_ID"

// keepRuns is how long a run's files outlive its last change, whether or not it finished.
const keepRuns = 7 * 24 * time.Hour

// A Pipeline is a harness that matches its source, with the commands that its tools may run.
type Pipeline struct {
	*harness.Harness
	Commands tools.Commands
	Name     record.Name // for the records of its runs
}

// A Session is the run of one pipeline in one Claude Code session.
type Session struct {
	dir  *store.Dir
	name harness.Pipeline
	id   string
	// load is called only when needed, so that an answer is kept even if the source is broken.
	load func() (*Pipeline, error)
}

// New returns the session with that id in a project. load must cache its result.
func New(project *store.Dir, name harness.Pipeline, id string, load func() (*Pipeline, error)) *Session {
	return &Session{project, name, id, load}
}

func (s *Session) runsDir() string { return store.SessionDir + "/harness/" + string(s.name) }
func (s *Session) runDir() string  { return s.runsDir() + "/run-" + url.QueryEscape(s.id) }

// An inputFile is where the main conversation writes a context, or the input of a graph with no header.
type inputFile struct {
	name, context string
	required      bool
}

func (s *Session) inputFiles(p *Pipeline) []inputFile {
	var files []inputFile
	if p.Graph.Input == nil {
		files = append(files, inputFile{name: s.runDir() + "/input.json"})
	}
	for _, context := range p.Contexts() {
		files = append(files, inputFile{s.runDir() + "/contexts/" + context.Name + ".json", context.Name, context == p.Graph.Input})
	}
	return files
}

// Start replaces the session's run with a new one, and returns the message that asks for its input.
func (s *Session) Start(ctx context.Context) (string, error) {
	p, err := s.load()
	if err != nil {
		return "", err
	}
	for _, node := range p.Nodes {
		if err := p.checkTools(node); err != nil {
			return "", err
		}
	}
	if err := errors.Join(s.dir.Prepare(), s.dir.CheckMemories(p.Program)); err != nil {
		return "", err
	}
	err = s.locked(ctx, func() error {
		if err := errors.Join(s.dir.Clear(s.runDir()), s.prune()); err != nil {
			return err
		}
		return errors.Join(s.dir.Probe(s.runDir()+"/contexts"), s.write(newJournal()))
	})
	var text strings.Builder
	fmt.Fprintf(&text, "%s\nGraft: write these files, and run `%s`.\n", harness.Ready, p.CommandLine("next"))
	for _, file := range s.inputFiles(p) {
		need := "only if the user gave it"
		if file.required {
			need = "required"
		} else if file.context == "" {
			need = "any JSON object, only if the user gave an input"
		}
		fmt.Fprintf(&text, "- %s (%s)\n", s.dir.Path(file.name), need)
	}
	return text.String(), err
}

// checkTools reports a tool that a harness cannot keep within what its node declares.
func (p *Pipeline) checkTools(node *check.Node) error {
	access, err := tools.Of(node.Decl, p.Commands)
	for _, tool := range access.Tools {
		if tool == harness.LaunchTool || tool == "Task" || tool == "Workflow" {
			return fmt.Errorf("`%s` has the tool `%s`, but in a harness the agents that it starts would have every tool and no budget; remove it, or use `graft run`", node.Name, tool)
		}
	}
	return err
}

// prune removes the old runs of other sessions.
func (s *Session) prune() error {
	entries, _ := os.ReadDir(s.dir.Path(s.runsDir())) // with no folder there is nothing to remove
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepRuns {
			if err := s.dir.Clear(s.runsDir() + "/" + entry.Name()); err != nil {
				return err
			}
		}
	}
	return nil
}

// readInputs copies the input files into the journal, once: every replay must see the same values.
func (s *Session) readInputs(p *Pipeline, j *journal) error {
	if j.Contexts != nil {
		return nil
	}
	given := run.Options{Program: p.Program, Graph: p.Graph, Contexts: map[string]run.Object{}}
	for _, file := range s.inputFiles(p) {
		var value run.Object
		switch err := s.dir.ReadJSON(file.name, &value); {
		case errors.Is(err, fs.ErrNotExist) && file.required:
			return fmt.Errorf("the input is missing: write %s", s.dir.Path(file.name))
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case file.context == "":
			given.Input = value
		default:
			given.Contexts[file.context] = value
		}
	}
	var wrongParams error
	if input := p.Graph.Input; input != nil {
		wrongParams = given.TakeParams(given.Contexts[input.Name]).Check()
	}
	if err := errors.Join(wrongParams, given.CheckInputs()); err != nil {
		return err
	}
	j.Contexts, j.Input, j.Params = given.Contexts, given.Input, given.Params
	return nil
}

// Next says where the run stands, and goes on after a pause. It never counts an agent that has not
// reported as failed. With relaunch, the calls of agents that are known to be gone are due again.
func (s *Session) Next(ctx context.Context, relaunch bool) (status *Status, err error) {
	err = s.updateWithPipeline(ctx, func(p *Pipeline, j *journal) error {
		j.Paused = ""
		for _, key := range slices.Sorted(maps.Keys(j.Calls)) {
			if c := j.Calls[key]; c.State == working && j.ended(c.Agent) {
				if err := s.settle(ctx, p, j, key); err != nil {
					return err
				}
			}
		}
		if relaunch {
			poll(ctx, transcriptWait, j.dropLostCalls)
		}
		if status, err = s.status(ctx, p, j); err == nil {
			status.relaunched = relaunch
			status.announce(j)
		}
		return err
	})
	return status, err
}
