package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/run"
)

// An interruption is the error of a call that did not run to its end, so that a resumed run makes it again.
type interruption struct{ error }

func (i interruption) Unwrap() error { return i.error }

// Call implements run.Agent. It answers from the journal if it can, and otherwise pays for the call.
func (s *Session) Call(ctx context.Context, call *run.Call) (run.Reply, error) {
	s.mutex.Lock()
	saved := s.history.calls[call.Key]
	s.mutex.Unlock()
	if saved != nil {
		return saved.Replay()
	}
	if err := s.memory.beforeCall(call); err != nil {
		return run.Reply{}, run.NotStarted(err)
	}
	reservation, err := s.meter.Reserve(ctx, s.Client.Needs(call))
	if err != nil {
		return run.Reply{}, run.NotStarted(err)
	}
	defer reservation.Release()

	var charged run.Spent
	charge := func(spent run.Spent, final bool) {
		if listed := spent.ListPrice(s.Prices, call.Node.Decl.Model.Name); spent.Dollars == 0 && listed.Finite() {
			spent.Dollars = float64(listed)
		}
		if err := reservation.Spend(spent.Total()); err != nil {
			s.stop(err)
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.history.spent = s.history.spent.Plus(spent.Minus(charged))
		// Saving once a request, and not for each piece of a response, is enough for a run that is killed.
		if final || spent.Input != charged.Input {
			s.addEntry(entry{Spent: &s.history.spent})
		}
		charged = spent
	}
	reply, err := s.Client.Call(ctx, call, func(spent run.Spent) { charge(spent, false) })
	if err != nil && (ctx.Err() != nil || errors.Is(err, run.ErrFatal)) {
		err = interruption{err}
	}
	charge(reply.Spent, true)
	reply.Spent = charged
	return reply, err
}

// observe saves each call that ends. The interpreter writes memory only afterwards.
func (s *Session) observe(event run.Event) {
	if ended, ok := event.(*run.Record); ok {
		s.saveCall(ended)
	}
	s.recorder.Observe(event)
	if s.Run.Observe != nil {
		s.Run.Observe(event)
	}
}

// saveCall adds a call to the record, the journal and the log.
func (s *Session) saveCall(ended *run.Record) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	reads, interrupted := ended.Sizes(), errors.As(ended.Err, new(interruption))
	if ended.Replayed {
		reads = s.history.calls[ended.Key].Reads
	}
	s.recorder.Add(ended, reads, interrupted)
	if !interrupted {
		if forget := s.trackFailure(ended); forget != nil {
			s.addEntry(entry{Forget: forget})
		} else if !ended.Replayed {
			saved := run.SavedCall{Node: ended.Node.Name, Reads: reads, Held: ended.Held, Spent: ended.Spent}
			saved.End(ended.Output, ended.Err)
			s.addEntry(entry{Call: &savedCall{ended.Key, callDigest(&ended.Call), saved}})
		}
	}
	if !ended.Replayed {
		s.recorder.SaveSoFar(s.dir, s.history.spent)
	}
	if err := s.log.Record(ended, s.Estimate.LargestTry(ended.Node)); err != nil {
		s.cannotSave(err)
	}
}

// trackFailure returns the keys of all the tries of a step, if this call is the failure that ends the run.
// The journal forgets those, so a resumed run tries the step afresh. Any other failure is replayed like
// an answer, since the fallback or the skip that followed it has shaped the rest of the run.
func (s *Session) trackFailure(ended *run.Record) []string {
	branch := ended.Key[:strings.LastIndex(ended.Key, ".")+1]
	if ended.Attempt == 1 && ended.Replaces == nil {
		s.failed[branch] = nil
	}
	s.failed[branch] = append(s.failed[branch], ended.Key)
	if ended.Err != nil && endsRun(&ended.Call) {
		return s.failed[branch]
	}
	return nil
}

// endsRun reports whether the run fails if the call does.
func endsRun(call *run.Call) bool { return call.IsLastTry() && !call.SkipFollows() }

// callDigest identifies what a call is asked. It leaves out what memories hold, since the run's own
// writes change that.
func callDigest(call *run.Call) string {
	node := call.Node.Decl
	var parts []string // a set, so that the order of reads and of tools does not matter
	for _, input := range call.Inputs {
		value := input.Value
		if input.Store != nil && input.Store.Memory {
			value = nil
		}
		parts = append(parts, run.Digest(input.Read.Name.Name, value))
	}
	for i, loop := range call.Iterations {
		parts = append(parts, run.Digest(i, loop.Loop.Decl.Loop.Binding.Name, loop.Item))
	}
	for _, tool := range node.Tools {
		parts = append(parts, tool.Name)
	}
	slices.Sort(parts)
	return run.Digest(node.Model.Name, prompt.System(call.Node), prompt.Schema(&node.Fields), parts)
}
