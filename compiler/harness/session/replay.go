package session

import (
	"context"
	"errors"
	"fmt"

	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// A replay answers the interpreter's calls from a journal. A call with no answer yet is due: its
// branch stops there while the others go on.
type replay struct {
	*journal
	dir      *store.Dir
	memories map[string]run.Object
	due      []*run.Call
}

var errWaiting = fmt.Errorf("%w: waiting for an agent", run.ErrNotStarted)

// replay returns the calls that are due, or else the run's result. It tells the recorder of the calls that have ended.
func (s *Session) replay(ctx context.Context, p *Pipeline, j *journal, recorder *record.Recorder) ([]*run.Call, *run.Result) {
	r := &replay{journal: j, dir: s.dir, memories: make(map[string]run.Object)}
	observe := func(event run.Event) {
		if ended, ok := event.(*run.Record); ok && !errors.Is(ended.Err, run.ErrFatal) {
			recorder.Add(ended, j.Calls[ended.Key].Reads, false)
		}
		recorder.Observe(event)
	}
	result := run.Run(ctx, run.Options{
		Program: p.Program, Graph: p.Graph, Contexts: j.Contexts, Input: j.Input, Params: j.Params,
		Agent: r, Memory: r, Parallel: run.EveryBranch, MaxSteps: run.MaxRealSteps, Observe: observe,
	})
	if result.Err != nil && errors.Is(result.Err, errWaiting) {
		return r.due, nil
	}
	return nil, result
}

func (r *replay) Call(_ context.Context, asked *run.Call) (run.Reply, error) {
	c := r.Calls[asked.Key]
	switch {
	case c != nil && c.Node != asked.Node.Name:
		return run.Reply{}, run.Fatal(errors.New("the pipeline has changed since the run began; start it again"))
	case c == nil && r.Abandoned != "":
		return run.Reply{}, run.Fatal(errors.New(r.Abandoned))
	case c == nil || c.State != answered:
		r.due = append(r.due, asked)
		return run.Reply{}, errWaiting
	}
	reply, err := c.Replay()
	if a := r.Agents[c.Agent]; a != nil {
		reply.Spent = a.Usage.Spent()
	}
	return reply, err
}

// ReadMemory returns the current value. Only due calls use it; answered ones ignore their input.
func (r *replay) ReadMemory(name string) (fields run.Object, err error) {
	if r.memories[name] == nil {
		r.memories[name], err = r.dir.ReadMemory(name)
	}
	return r.memories[name], err
}

// MergeMemory does nothing: an answer is saved once, when its call is settled.
func (r *replay) MergeMemory(context.Context, string, run.Object) error { return nil }

// recorded is what a run's record says.
type recorded struct {
	Outcome record.Outcome `json:"outcome"`
	Tokens  int64          `json:"tokens"`
}

// saveRecord saves the record of a run as far as it has come; one that has not ended counts as stopped.
// Later commands replace the record only if a stopped run has gone on.
func (s *Session) saveRecord(j *journal, ran *record.Run) error {
	before, now := j.Recorded, recorded{ran.Outcome, ran.Spent.Total()}
	if now == before || before.Outcome != "" && before.Outcome != record.Stopped {
		return nil
	}
	ran.Harness = true
	if err := record.Save(s.dir, ran); err != nil {
		return err
	}
	j.Recorded = now
	return nil
}
