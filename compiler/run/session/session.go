// Package session makes a real run. It stands between the interpreter and the client, and does the
// things that only a run which spends money needs:
//
//   - It meters each call, and stops the run at its budget (calls.go).
//   - It keeps a journal, from which a run that did not succeed can be resumed (journal.go, resume.go).
//   - It keeps runs that share a memory from overwriting each other (memory.go).
//   - It leaves a record of the run.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/meter"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// A Client makes the calls that cost money.
type Client interface {
	// Needs returns the tokens to set aside for a call.
	Needs(call *run.Call) int64
	// Call is like that of run.Agent, and tells progress its total so far as it goes.
	Call(ctx context.Context, call *run.Call, progress func(run.Spent)) (run.Reply, error)
}

// A Request is what the user asked for, as far as a resumed run needs it again.
type Request struct {
	File      string            `json:"file"` // relative to the working folder
	Graph     string            `json:"graph"`
	MemoryKey string            `json:"memory_key,omitempty"`
	Input     string            `json:"input,omitempty"`    // as JSON
	Contexts  map[string]string `json:"contexts,omitempty"` // as JSON, by name
}

// Options says what to run, and with what.
type Options struct {
	Run      run.Options // without Agent and Memory
	Request  Request
	Name     record.Name // for the run's record
	Client   Client
	Limit    int64 // the budget
	Estimate *budget.Estimate
	Prices   budget.Prices // for calls whose cost the client does not report
	// Waiting, if set, is told when the run waits for another to release a memory.
	Waiting func(memory string)
}

// An Outcome is how a run ended.
type Outcome struct {
	*run.Result
	Limit int64
	// Spent includes all that the run spent before it was resumed, on interrupted calls too.
	Spent run.Spent
	// Unsaved is set if the run failed because an answer or a memory could not be saved.
	Unsaved bool
}

// OverBudget returns why the budget stopped the run, or nil.
func (o *Outcome) OverBudget() (over *meter.Error) {
	if o.Err != nil {
		errors.As(o.Err, &over)
	}
	return over
}

// A Session is a run that is ready to start.
type Session struct {
	Options
	dir      *store.Dir
	journal  *store.Journal
	log      *store.CallLog
	meter    *meter.Meter
	memory   *memory
	recorder *record.Recorder
	stop     context.CancelCauseFunc

	mutex      sync.Mutex // guards the rest, and the journal
	history    *history
	failed     map[string][]string // by branch, the keys of the failed calls of its current step
	journalErr error
	unsaved    error // the first failure to save anything
}

// New prepares a new run. A run that is prepared must be run.
func New(dir *store.Dir, options Options) (*Session, error) {
	s := &Session{Options: options, dir: dir.WithMemoryKey(options.Request.MemoryKey), history: newHistory()}
	err := s.dir.CheckMemories(s.Run.Program)
	if err == nil {
		s.journal, err = s.dir.NewJournal()
	}
	if err != nil {
		return nil, err
	}
	if err := s.begin(entry{}); err != nil {
		return nil, errors.Join(err, s.journal.Close(true)) // there is nothing to resume
	}
	return s, nil
}

// begin writes the first entry of a new or resumed run.
func (s *Session) begin(first entry) (err error) {
	s.history.id = cmp.Or(s.history.id, record.NewID())
	first.Version, first.Request, first.ID = journalVersion, &s.Request, s.history.id
	s.recorder = record.NewRecorder(s.history.id, s.Name, &s.Run)
	s.stop, s.failed = func(error) {}, map[string][]string{}
	if s.addEntry(first); s.unsaved != nil {
		return s.unsaved
	}
	s.log, err = s.dir.NewCallLog()
	return err
}

// Execute runs the graph to its end, and closes the session.
func (s *Session) Execute(ctx context.Context) *Outcome {
	ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	s.meter, s.memory = meter.New(s.Limit, s.history.spent.Total()), newMemory(ctx, s)
	options := s.Run
	options.Agent, options.Memory, options.MaxSteps = s, s.memory, run.MaxRealSteps
	options.Observe = s.observe
	result := run.Run(ctx, options)

	spent := s.history.spent
	if result.Err == nil && spent.Total() > s.Limit { // the last answer came with the request that passed the limit
		at := options.Program.At(options.Graph.Decl.Name.Span)
		over := fmt.Errorf("the run was stopped: %w", &meter.Error{Limit: s.Limit, Spent: spent.Total()})
		result.Output, result.Err = nil, &run.Error{Cause: run.Stopped, Place: at, Err: over}
	}
	closeErr := errors.Join(s.memory.unlock(), s.log.Close(), record.Save(s.dir, s.recorder.End(result, spent)), s.journal.Close(result.Err == nil))
	for _, err := range []error{s.unsaved, closeErr} {
		if err != nil && (result.Err == nil || !errors.Is(result.Err, err)) {
			result.Warnings = append(result.Warnings, err.Error())
		}
	}
	return &Outcome{Result: result, Limit: s.Limit, Spent: spent, Unsaved: s.unsaved != nil && result.Err != nil}
}

// cannotSave stops the run, since further answers would be paid for and lost too. The caller holds s.mutex.
func (s *Session) cannotSave(err error) {
	if s.unsaved == nil {
		s.unsaved = fmt.Errorf("cannot save the session: %w", err)
		s.stop(s.unsaved)
	}
}
