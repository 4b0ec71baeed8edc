package harness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// A Session is a run of a harness. Claude Code launches the agents, and each hook is a new process.
// So the session saves the answers in a journal, and replays it to find the calls that are due.
type Session struct {
	program  *check.Program
	graph    *check.Graph
	pipeline Pipeline
	dir      *store.Dir
	journal  journal
}

// A journal is all that a session remembers.
type journal struct {
	Answers map[string]answer    `json:"answers"` // by the key of the call
	Open    map[string]*openCall `json:"open"`    // the current call of each node
}

type answer struct {
	Node   string     `json:"node"`
	Output run.Object `json:"output"`
	Error  string     `json:"error,omitempty"`
}

type openCall struct {
	Key      string `json:"key"`
	Launched bool   `json:"launched"`
}

// Status is where a session stands: agents are due, or it has failed, or else it has finished.
type Status struct {
	Due      []Launch `json:"due,omitempty"`
	Failure  string   `json:"failure,omitempty"`
	Result   any      `json:"result,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// A Launch is an agent that is due.
type Launch struct {
	Node   string `json:"node"`
	Agent  string `json:"agent"`
	Prompt string `json:"prompt"`
}

// NewSession returns the session of a program's first graph in a project folder.
func NewSession(program *check.Program, project *store.Dir) *Session {
	graph := program.Graphs[0]
	return &Session{program: program, graph: graph, pipeline: pipelineOf(graph), dir: project}
}

// Start clears the last run.
func (s *Session) Start(ctx context.Context) error {
	return s.dir.WithLock(ctx, s.pipeline.lockName(), func() error {
		return errors.Join(s.dir.Prepare(), s.dir.Clear(s.pipeline.sessionDir()))
	})
}

// update changes the journal under a lock: the hooks of parallel agents run at once.
func (s *Session) update(ctx context.Context, change func() error) error {
	return s.dir.WithLock(ctx, s.pipeline.lockName(), func() error {
		if err := s.readJournal(); err != nil {
			return err
		}
		if err := change(); err != nil {
			return err
		}
		return s.dir.WriteJSON(s.pipeline.journalFile(), s.journal)
	})
}

func (s *Session) readJournal() error {
	s.journal = journal{make(map[string]answer), make(map[string]*openCall)}
	if err := s.dir.ReadJSON(s.pipeline.journalFile(), &s.journal); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if s.journal.Answers == nil || s.journal.Open == nil || slices.Contains(slices.Collect(maps.Values(s.journal.Open)), nil) {
		return fmt.Errorf("%s is damaged; start the pipeline again", s.pipeline.journalFile())
	}
	return nil
}

// Accept takes the output file of the node with that lower-case name, as soon as it is written. It
// saves the node's memory fields, routes, and prepares the inputs of what is due next. An output
// that does not fit is an error that says how.
func (s *Session) Accept(ctx context.Context, name string) error {
	node := s.nodeOfFile(name)
	if node == nil {
		return nil
	}
	output, err := s.readOutput(node)
	if err != nil {
		return fmt.Errorf("%w\nCorrect %s and write it again", err, s.dir.Path(s.pipeline.outputFile(node.Name)))
	}
	return s.update(ctx, func() error {
		if s.journal.Open[node.Name] == nil { // it was launched by hand, and may be due all the same
			if _, err := s.advance(ctx); err != nil {
				return err
			}
		}
		if err := s.record(ctx, node, output); err != nil {
			return err
		}
		_, err := s.advance(ctx)
		return err
	})
}

// nodeOfFile looks only at the nodes that can run, which alone have distinct file names.
func (s *Session) nodeOfFile(name string) *check.Node {
	for _, share := range budget.Of(s.program, nil).Graphs[0].Shares {
		if strings.ToLower(share.Node.Name) == name {
			return share.Node
		}
	}
	return nil
}

func (s *Session) readOutput(node *check.Node) (run.Object, error) {
	var output run.Object
	if err := s.dir.ReadJSON(s.pipeline.outputFile(node.Name), &output); errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("it wrote no output")
	} else if err != nil {
		return nil, err
	}
	if err := run.Validate(output, &node.Decl.Fields); err != nil {
		return nil, fmt.Errorf("the output does not fit `%s`: %w", node.OutputName(), err)
	}
	return output, nil
}

// record saves an output to memory, and as the answer to the node's open call. An agent that
// writes twice replaces its own answer, and never gives the next call's.
func (s *Session) record(ctx context.Context, node *check.Node, output run.Object) error {
	for _, write := range node.Writes {
		if fields := run.Written(write, output); len(fields) > 0 {
			if err := s.dir.MergeMemory(ctx, write.Memory.Name, fields); err != nil {
				return err
			}
		}
	}
	if call := s.journal.Open[node.Name]; call != nil {
		s.journal.Answers[call.Key] = answer{Node: node.Name, Output: output}
	}
	return nil
}

// Next closes the calls of the agents that were launched, and hands out those that are due now.
func (s *Session) Next(ctx context.Context) (status *Status, err error) {
	err = s.update(ctx, func() error {
		if err := errors.Join(s.checkContexts(), s.dir.CheckMemories(s.program)); err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(s.journal.Open)) {
			if call, node := s.journal.Open[name], s.program.Node(name); call.Launched && node != nil {
				if err := s.settle(ctx, node, call); err != nil {
					return err
				}
			}
		}
		clear(s.journal.Open)
		if status, err = s.advance(ctx); err != nil {
			return err
		}
		for _, launch := range status.Due {
			s.journal.Open[launch.Node].Launched = true
			// An old output must not pass for a new one, and some models cannot write over a file.
			if err := s.dir.Remove(s.pipeline.outputFile(launch.Node)); err != nil {
				return err
			}
		}
		return nil
	})
	return status, err
}

// settle closes a launched call. It rereads the output, since no hook sees a write from a shell.
func (s *Session) settle(ctx context.Context, node *check.Node, call *openCall) error {
	output, err := s.readOutput(node)
	given, answered := s.journal.Answers[call.Key]
	switch {
	case err == nil && run.JSON(output) != run.JSON(given.Output):
		return s.record(ctx, node, output)
	case err != nil && !answered:
		s.journal.Answers[call.Key] = answer{Node: node.Name, Error: err.Error()}
	}
	return nil
}

// advance opens the calls that the journal makes due, and writes their inputs. A node has one pair
// of files, so its second call waits for Next to close the first.
func (s *Session) advance(ctx context.Context) (*Status, error) {
	contexts, err := s.readContexts()
	if err != nil {
		return nil, err
	}
	due, result := s.replay(ctx, contexts)
	status := &Status{Result: result.Output, Warnings: result.Warnings}
	if result.Err != nil && !errors.Is(result.Err, errWaiting) {
		status.Failure, due = result.Err.Error(), nil
	}
	maps.DeleteFunc(s.journal.Open, func(node string, call *openCall) bool {
		return !call.Launched && s.journal.Answers[call.Key].Node != node
	})
	for _, call := range due {
		node := call.Node.Name
		if s.journal.Open[node] != nil {
			continue
		}
		input, output := s.pipeline.inputFile(node), s.pipeline.outputFile(node)
		if err := s.dir.WriteJSON(input, json.RawMessage(call.Message())); err != nil {
			return nil, err
		}
		s.journal.Open[node] = &openCall{Key: call.key}
		task := "Read " + s.dir.Path(input) + ", do your task, and write " + s.dir.Path(output)
		status.Due = append(status.Due, Launch{node, s.pipeline.agentName(node), task})
	}
	return status, s.dir.WriteJSON(s.pipeline.sessionDir()+"/next.json", status)
}

// readContexts returns the contexts that have been written.
func (s *Session) readContexts() (map[string]run.Object, error) {
	contexts := make(map[string]run.Object)
	for _, context := range s.program.Contexts {
		var value run.Object
		file := s.pipeline.contextFile(context.Name)
		if err := s.dir.ReadJSON(file, &value); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if err := run.Validate(value, &context.Decl.Fields); err != nil {
			return nil, fmt.Errorf("%s does not fit `%s`: %w", file, context.Name, err)
		}
		contexts[context.Name] = value
	}
	return contexts, nil
}

func (s *Session) checkContexts() error {
	contexts, err := s.readContexts()
	if input := s.graph.Input; err == nil && input != nil && contexts[input.Name] == nil {
		return fmt.Errorf("the input is missing: write %s", s.pipeline.contextFile(input.Name))
	}
	return err
}
