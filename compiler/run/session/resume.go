package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// An Unfinished is a run that failed, was stopped or was killed. It must be resumed or closed.
type Unfinished struct {
	journal *store.Journal
	history *history
}

// Last returns the latest unfinished run of a file that is not still going, or nil. The graph and
// the memory key of wanted must match too, unless they are empty.
func Last(dir *store.Dir, wanted Request) (*Unfinished, error) {
	for _, name := range dir.UnfinishedJournals() {
		// Read the journal before locking it. Otherwise a run that is only inspected here would look, to another
		// process, as if it were still going.
		data, _ := dir.ReadJournal(name)
		first, _ := parseJournal(data)
		if r := first.request; r.File != wanted.File || r.Graph != cmp.Or(wanted.Graph, r.Graph) || r.MemoryKey != cmp.Or(wanted.MemoryKey, r.MemoryKey) {
			continue
		}
		journal, err := dir.OpenJournal(name)
		if err != nil {
			return nil, err
		} else if journal == nil {
			continue
		}
		u := &Unfinished{journal: journal}
		if data, err = journal.Read(); err == nil {
			u.history, err = parseJournal(data)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("cannot resume from %s: %w", journal.Path(), err), u.Close())
		}
		return u, nil
	}
	return nil, nil
}

// Request returns what the run was asked to do.
func (u *Unfinished) Request() Request { return u.history.request }

// Close leaves the run as it is. After a successful Resume it does nothing.
func (u *Unfinished) Close() error {
	if u.journal == nil {
		return nil
	}
	return u.journal.Close(false)
}

// Resume prepares the rest of the run. It refuses if a saved answer is out of date: its node, the node's
// input or the route to the node has changed.
func (u *Unfinished) Resume(ctx context.Context, dir *store.Dir, options Options) (*Session, error) {
	s := &Session{Options: options, dir: dir.WithMemoryKey(options.Request.MemoryKey), journal: u.journal, history: u.history}
	if err := s.dir.CheckMemories(s.Run.Program); err != nil {
		return nil, err
	}
	forget, err := s.checkSavedCalls(ctx)
	if err != nil {
		return nil, err
	}
	first := entry{Forget: forget}
	s.history.apply(&first)
	if err := s.begin(first); err != nil {
		return nil, err
	}
	u.journal = nil
	return s, nil
}

// checkSavedCalls runs the graph on the saved calls alone, which costs and writes nothing. Every
// saved answer must be used. It returns the keys of the saved failures that were not.
func (s *Session) checkSavedCalls(ctx context.Context) (forget []string, _ error) {
	r := &replay{unused: maps.Clone(s.history.calls), asked: map[string]string{}}
	options := s.Run
	options.Agent, options.Memory, options.Observe = r, new(run.Scratch), nil
	options.Parallel, options.MaxSteps = run.EveryBranch, run.MaxRealSteps
	run.Run(ctx, options)

	var problem error
	for _, key := range slices.Sorted(maps.Keys(r.unused)) {
		switch saved := r.unused[key]; {
		case saved.Output == nil:
			forget = append(forget, key)
		case r.asked[key] == saved.Node:
			return nil, changed("`%s` has already answered, and the node or what it reads has changed since", saved.Node)
		case problem == nil || r.asked[key] != "":
			problem = changed("`%s` has already answered, and the steps that lead to it have changed since", saved.Node)
		}
	}
	return forget, problem
}

func changed(format, node string) error {
	return fmt.Errorf("cannot resume: "+format+"; undo the change to the pipeline or its input, or start a new run without --resume", node)
}

// A replay is an agent that has only the saved calls. A branch ends at its first other call.
type replay struct {
	unused map[string]*savedCall
	asked  map[string]string // the node of each call that it could not answer, by key
}

func (r *replay) Call(_ context.Context, call *run.Call) (run.Reply, error) {
	saved := r.unused[call.Key]
	// An edit to on_failure can make a saved failure the one that ends the run.
	if saved == nil || saved.Digest != callDigest(call) || saved.Output == nil && endsRun(call) {
		r.asked[call.Key] = call.Node.Name
		return run.Reply{}, run.ErrNotStarted
	}
	delete(r.unused, call.Key)
	return saved.Replay()
}
