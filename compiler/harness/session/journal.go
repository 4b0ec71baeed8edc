package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/meter"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// A journal is all that is known of a run.
type journal struct {
	Contexts map[string]run.Object `json:"contexts"` // nil until the input files are read
	Input    run.Object            `json:"input"`
	Params   run.Object            `json:"params,omitempty"`
	Calls    map[string]*call      `json:"calls"`  // by run.Call.Key
	Agents   map[string]*agent     `json:"agents"` // by Claude Code's id
	Read     store.Seen            `json:"read"`
	// Transcript is the file in which Claude Code logs the main conversation, once it has launched an agent.
	Transcript string `json:"transcript,omitempty"`
	// Paused says why no agent may start until `graft hook next` is run.
	Paused string `json:"paused,omitempty"`
	// Abandoned says why the run cannot go on at all.
	Abandoned string `json:"abandoned,omitempty"`

	ID string `json:"id"` // of the run's record
	// Recorded is what that record says, once there is one.
	Recorded recorded `json:"recorded,omitzero"`
}

func newJournal() *journal {
	return &journal{ID: record.NewID(), Calls: map[string]*call{}, Agents: map[string]*agent{}, Read: store.Seen{}}
}

type state string

// A call that is only announced is still due. One that has to be made again is removed from the journal.
const (
	announced state = "announced" // the main conversation was asked to launch it
	working   state = "working"
	answered  state = "answered"
)

type call struct {
	run.SavedCall       // without Spent, which is its agent's
	State         state `json:"state"`

	Launch string `json:"launch,omitempty"` // the id of the tool use that launched it
	Agent  string `json:"agent,omitempty"`  // known once that tool use returns
	Prompt int64  `json:"prompt,omitempty"` // estimated tokens of its first request

	SkipFollows bool `json:"skip_follows,omitempty"` // see run.Call.SkipFollows
}

func newCall(node *check.Node, state state) *call {
	return &call{SavedCall: run.SavedCall{Node: node.Name}, State: state}
}

func (c *call) end(output run.Object, err error) {
	c.State = answered
	c.End(output, err)
}

// An agent is one start of a subagent. Its own events do not say which call it serves, so what
// they report waits here until the launch returns with the agent's id.
type agent struct {
	Transcript string      `json:"transcript"`
	Usage      meter.Usage `json:"usage"`

	Ended      bool   `json:"ended"`
	Answer     string `json:"answer,omitempty"`
	HandedBack bool   `json:"handed_back,omitempty"` // Answer came through a tool, and its last message is only a remark
	Error      string `json:"error,omitempty"`
	OverBudget bool   `json:"over_budget,omitempty"` // it was stopped in mid-work
	Replaced   bool   `json:"replaced,omitempty"`    // it was stopped, and --relaunch gave its call to another agent
}

// agent returns the record of an agent, which it adds if needed.
func (j *journal) agent(id, transcript string) *agent {
	if j.Agents[id] == nil {
		j.Agents[id] = &agent{Transcript: transcript}
	}
	return j.Agents[id]
}

func (j *journal) ended(id string) bool { return j.Agents[id] != nil && j.Agents[id].Ended }

// launched returns the key of the working call that a tool use launched.
func (j *journal) launched(toolUse string) (key string, ok bool) {
	for key, c := range j.Calls {
		if c.State == working && c.Launch == toolUse {
			return key, true
		}
	}
	return "", false
}

// spent returns the tokens that count against the budget, those of failed and repeated calls included.
func (j *journal) spent() (total run.Spent) {
	for _, a := range j.Agents {
		total = total.Plus(a.Usage.Spent())
	}
	return total
}

var errNoRun = errors.New("no run has been started in this session: follow the pipeline's plan from its first step")

func (s *Session) journalFile() string { return s.runDir() + "/journal.json" }

func (s *Session) read() (*journal, error) {
	// A run started with no session id, as from a terminal, goes to the session that has none.
	if _, err := os.Stat(s.dir.Path(s.journalFile())); errors.Is(err, fs.ErrNotExist) {
		s.id = ""
	}
	j := newJournal()
	if err := s.dir.ReadJSON(s.journalFile(), j); errors.Is(err, fs.ErrNotExist) {
		return nil, errNoRun
	} else if err != nil {
		return nil, fmt.Errorf("%w; start the pipeline again", err)
	}
	if j.Calls == nil || j.Agents == nil || j.Read == nil || anyValue(j.Calls, isNil) || anyValue(j.Agents, isNil) {
		return nil, fmt.Errorf("%s is damaged; start the pipeline again", s.journalFile())
	}
	return j, nil
}

func anyValue[T any](all map[string]T, match func(T) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(all)), match)
}

func isNil[T any](p *T) bool { return p == nil }

func (s *Session) write(j *journal) error { return s.dir.WriteJSON(s.journalFile(), j) }

// lockTimeout is far below the time after which Claude Code gives up on a hook and goes ahead.
const lockTimeout = 30 * time.Second

// locked keeps other hooks out, since those of parallel agents run at once.
func (s *Session) locked(ctx context.Context, do func() error) error {
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	return s.dir.WithLock(ctx, "harness-"+string(s.name), do)
}

// update changes the journal. It is saved after an error too, since a memory may have been written.
func (s *Session) update(ctx context.Context, change func(*journal) error) error {
	return s.locked(ctx, func() error {
		j, err := s.read()
		if err != nil {
			return err
		}
		return errors.Join(change(j), s.write(j))
	})
}

// updateWithPipeline is update for a change that needs the pipeline's source.
func (s *Session) updateWithPipeline(ctx context.Context, change func(*Pipeline, *journal) error) error {
	p, err := s.load()
	if err != nil {
		return err
	}
	return s.update(ctx, func(j *journal) error { return change(p, j) })
}
