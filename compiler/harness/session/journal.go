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

	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/meter"
	"github.com/graft-lang/graft-action/compiler/run/record"
)

// A journal is all that is known of a run.
type journal struct {
	Contexts map[string]run.Object `json:"contexts"` // nil until the input files are read
	Input    run.Object            `json:"input"`
	Calls    map[string]*call      `json:"calls"`  // by run.Call.Key
	Agents   map[string]*agent     `json:"agents"` // by Claude Code's id
	// Read holds a digest of each memory field that the run has read, by "Memory.field".
	Read map[string]string `json:"read"`
	// Paused says why no agent may start until `graft hook next` is run.
	Paused string `json:"paused,omitempty"`
	// Abandoned says why the run cannot go on at all.
	Abandoned string `json:"abandoned,omitempty"`

	ID string `json:"id"` // of the run's record
	// Recorded is what that record says, once there is one.
	Recorded recorded `json:"recorded,omitzero"`
}

func newJournal() *journal {
	return &journal{ID: record.NewID(), Calls: map[string]*call{}, Agents: map[string]*agent{}, Read: map[string]string{}}
}

type state string

// A call is due until it is working. One that has to be made again is removed from the journal.
const (
	announced state = "announced" // the main conversation was asked to launch it
	working   state = "working"
	answered  state = "answered"
)

type call struct {
	Node  string `json:"node"`
	State state  `json:"state"`

	Launch string           `json:"launch,omitempty"` // the id of the tool use that launched it
	Agent  string           `json:"agent,omitempty"`  // known once that tool use returns
	Prompt int64            `json:"prompt,omitempty"` // estimated tokens of its first request
	Reads  map[string]int64 `json:"reads,omitempty"`  // run.Call.Sizes

	SkipFollows bool `json:"skip_follows,omitempty"` // see run.Call.SkipFollows

	Output run.Object `json:"output"`
	Error  string     `json:"error,omitempty"`
	Misfit bool       `json:"misfit,omitempty"` // Error is about the answer, so a retry is told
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
	Replaced   bool   `json:"replaced,omitempty"`    // --relaunch gave its call to another agent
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
func (j *journal) spent() (total record.Spent) {
	for _, a := range j.Agents {
		total.Input += a.Usage.MeteredInput()
		total.Output += a.Usage.Output
		total.CacheRead += a.Usage.CacheRead
		total.CacheWrite += a.Usage.CacheWrite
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
	if j.Calls == nil || j.Agents == nil || j.Read == nil ||
		slices.Contains(slices.Collect(maps.Values(j.Calls)), nil) || slices.Contains(slices.Collect(maps.Values(j.Agents)), nil) {
		return nil, fmt.Errorf("%s is damaged; start the pipeline again", s.journalFile())
	}
	return j, nil
}

func (s *Session) write(j *journal) error { return s.dir.WriteJSON(s.journalFile(), j) }

// lockTimeout is far below the time after which Claude Code gives up on a hook and goes ahead.
const lockTimeout = 30 * time.Second

// locked keeps other hooks out, since those of parallel agents run at once.
func (s *Session) locked(ctx context.Context, do func(context.Context) error) error {
	waiting, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	return s.dir.WithLock(waiting, "harness-"+string(s.name), func() error { return do(ctx) })
}

// update changes the journal. It is saved after an error too, since a memory may have been written.
func (s *Session) update(ctx context.Context, change func(context.Context, *journal) error) error {
	return s.locked(ctx, func(ctx context.Context) error {
		j, err := s.read()
		if err != nil {
			return err
		}
		return errors.Join(change(ctx, j), s.write(j))
	})
}
