package session

import (
	"context"
	"errors"
	"fmt"

	"github.com/graft-lang/graft-action/compiler/run"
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

// replay returns the calls that are due, or else the run's result. observe may be nil.
func (s *Session) replay(ctx context.Context, p *Pipeline, j *journal, observe func(run.Event)) ([]*run.Call, *run.Result) {
	r := &replay{journal: j, dir: s.dir, memories: make(map[string]run.Object)}
	result := run.Run(ctx, run.Options{
		Program: p.Program, Graph: p.Graph, Contexts: j.Contexts, Input: j.Input,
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
	reply := run.Reply{Output: c.Output}
	if a := r.Agents[c.Agent]; a != nil {
		reply.Tokens = a.Usage.Tokens()
	}
	switch {
	case c.Misfit:
		return reply, run.Misfit(c.Error)
	case c.Error != "":
		return reply, errors.New(c.Error)
	}
	return reply, nil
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
