package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/record"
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
		return saved.reply()
	}
	if err := s.memory.beforeCall(call); err != nil {
		return run.Reply{}, run.NotStarted(err)
	}
	reservation, err := s.meter.Reserve(ctx, s.Client.Needs(call))
	if err != nil {
		return run.Reply{}, run.NotStarted(err)
	}
	defer reservation.Release()

	var spent Spent
	charge := func(tokens run.Tokens, dollars float64, final bool) {
		before := spent
		spent = record.SpentOn(tokens, dollars)
		if listed := spent.ListPrice(s.Prices, call.Node.Decl.Model.Name); dollars == 0 && listed.Finite() {
			spent.Dollars = float64(listed)
		}
		if err := reservation.Spend(spent.Total()); err != nil {
			s.stop(err)
		}
		// Saving once a request, and not for each piece of a response, is enough for a run that is killed.
		s.addSpent(before, spent, final || spent.Input != before.Input)
	}
	reply, err := s.Client.Call(ctx, call, func(tokens run.Tokens) { charge(tokens, 0, false) })
	if err != nil && (ctx.Err() != nil || errors.Is(err, run.ErrFatal)) {
		err = interruption{err}
	}
	charge(reply.Tokens, reply.Dollars, true)
	reply.Dollars = spent.Dollars
	return reply, err
}

// addSpent adds to the run's total what a call has spent since before.
func (s *Session) addSpent(before, now Spent, save bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	total := &s.history.spent
	total.Input += now.Input - before.Input
	total.Output += now.Output - before.Output
	total.CacheRead += now.CacheRead - before.CacheRead
	total.CacheWrite += now.CacheWrite - before.CacheWrite
	total.Dollars += now.Dollars - before.Dollars
	if save {
		s.save(entry{Spent: total})
	}
}

// observe saves each call that ends. The interpreter writes memory only afterwards.
func (s *Session) observe(event run.Event) {
	if ended, ok := event.(*run.Record); ok {
		s.keep(ended)
	}
	s.recorder.Observe(event)
	if s.Run.Observe != nil {
		s.Run.Observe(event)
	}
}

func (s *Session) keep(ended *run.Record) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	reads, interrupted := ended.Sizes(), errors.As(ended.Err, new(interruption))
	if ended.Replayed {
		reads = s.history.calls[ended.Key].Reads
	}
	s.recorder.Add(ended, reads, interrupted)
	if !interrupted {
		if forget := s.trackFailure(ended); forget != nil {
			s.save(entry{Forget: forget})
		} else if !ended.Replayed {
			s.save(entry{Call: newSavedCall(ended, reads)})
		}
	}
	if !ended.Replayed {
		s.recorder.SaveSoFar(s.dir, s.history.spent)
	}
	if err := s.log.Record(ended, s.Estimate.LargestTry(ended.Node)); err != nil {
		s.cannotSave(err)
	}
}

// trackFailure returns the keys of a step's calls if one is the failure that ends the run. A
// resumed run gives that step all its tries again. Any other failure is replayed like an answer,
// since the fallback or the skip that followed it has shaped the rest of the run.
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

func newSavedCall(ended *run.Record, reads map[string]int64) *savedCall {
	saved := &savedCall{
		Key: ended.Key, Node: ended.Node.Name, Digest: callDigest(&ended.Call), Held: ended.Held,
		Spent: record.SpentOn(ended.Tokens, ended.Dollars), Reads: reads,
	}
	var misfit run.Misfit
	switch {
	case ended.Err == nil:
		saved.Output = ended.Output
	case errors.As(ended.Err, &misfit):
		saved.Error, saved.Misfit = string(misfit), true
	default:
		saved.Error = ended.Err.Error()
	}
	return saved
}

func (c *savedCall) reply() (run.Reply, error) {
	tokens := run.Tokens{Input: c.Spent.Input, Output: c.Spent.Output, CacheRead: c.Spent.CacheRead, CacheWrite: c.Spent.CacheWrite}
	reply := run.Reply{Output: c.Output, Tokens: tokens, Dollars: c.Spent.Dollars, Held: c.Held, Replayed: true}
	switch {
	case c.Misfit:
		return reply, run.Misfit(c.Error)
	case c.Output == nil:
		return reply, errors.New(c.Error)
	}
	return reply, nil
}

// callDigest identifies what a call is asked. It leaves out what memories hold, since the run's own
// writes change that.
func callDigest(call *run.Call) string {
	node := call.Node.Decl
	var parts []string // a set, so that the order of reads and of tools does not matter
	for _, input := range call.Inputs {
		value := input.Value
		if input.Store != nil && input.Store.Symbol.Memory == input.Store {
			value = nil
		}
		parts = append(parts, digest(input.Read.Name.Name, value))
	}
	for i, loop := range call.Iterations {
		parts = append(parts, digest(i, loop.Loop.Decl.Loop.Binding.Name, loop.Item))
	}
	for _, tool := range node.Tools {
		parts = append(parts, tool.Name)
	}
	slices.Sort(parts)
	return digest(node.Model.Name, prompt.System(call.Node), prompt.Schema(&node.Fields), parts)
}
