package harness

import (
	"context"
	"errors"
	"strconv"

	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// A replay answers the interpreter's calls from a journal. A call with no answer yet is due: its
// branch stops there while the others go on. Calls are numbered within their branch ("2.1.3" is step
// 2, branch 1, call 3), so a key does not depend on the progress of other branches.
type replay struct {
	answers  map[string]answer
	dir      *store.Dir
	memories map[string]run.Object
	due      []dueCall
}

type dueCall struct {
	*run.Call
	key string
}

var errWaiting = errors.New("waiting for an agent")

func (s *Session) replay(ctx context.Context, contexts map[string]run.Object) ([]dueCall, *run.Result) {
	r := &replay{answers: s.journal.Answers, dir: s.dir, memories: make(map[string]run.Object)}
	ctx, root := newBranch(ctx, "")
	defer root.stop(nil)
	result := run.Run(ctx, run.Options{
		Program: s.program, Graph: s.graph, Contexts: contexts,
		Agent: r, Memory: r, Parallel: replayBranches, MaxSteps: run.MaxRealSteps,
	})
	return r.due, result
}

// A branch numbers the calls of one parallel branch. It is passed in their context.
type branch struct {
	prefix string
	count  int
	stop   context.CancelCauseFunc
}

type branchKey struct{}

func newBranch(ctx context.Context, prefix string) (context.Context, *branch) {
	ctx, stop := context.WithCancelCause(ctx)
	b := &branch{prefix: prefix, stop: stop}
	return context.WithValue(ctx, branchKey{}, b), b
}

func branchOf(ctx context.Context) *branch { return ctx.Value(branchKey{}).(*branch) }

func (b *branch) nextKey() string {
	b.count++
	return b.prefix + strconv.Itoa(b.count)
}

func replayBranches(ctx context.Context, branches []func(context.Context) error) (waiting error) {
	block := branchOf(ctx).nextKey()
	for i, steps := range branches {
		ctx, b := newBranch(ctx, block+"."+strconv.Itoa(i+1)+".")
		err := steps(ctx)
		b.stop(nil)
		if errors.Is(err, errWaiting) {
			waiting = err
		} else if err != nil {
			return err
		}
	}
	return waiting
}

func (r *replay) Call(ctx context.Context, call *run.Call) (run.Reply, error) {
	b := branchOf(ctx)
	key := b.nextKey()
	switch given := r.answers[key]; {
	case given.Node != call.Node.Name:
		r.due = append(r.due, dueCall{call, key})
		b.stop(errWaiting)
		return run.Reply{}, errWaiting
	case given.Error != "":
		return run.Reply{}, errors.New(given.Error)
	default:
		return run.Reply{Output: given.Output}, nil
	}
}

// ReadMemory returns the current value. Only due calls use it; answered ones ignore their input.
func (r *replay) ReadMemory(name string) (fields run.Object, err error) {
	if r.memories[name] == nil {
		r.memories[name], err = r.dir.ReadMemory(name)
	}
	return r.memories[name], err
}

// MergeMemory does nothing: an answer is saved once, when it is recorded.
func (r *replay) MergeMemory(context.Context, string, run.Object) error { return nil }
