package session

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// memory is the run.Memory of a session.
//
// A write replaces whole fields with values that a model made from an earlier read, perhaps in
// another node. Nobody else may write in between. So when a run first reads a memory that it can
// also write, it locks all the memories that it can write, and keeps them until it ends. Taking
// them all at once, in one order, rules out deadlock. Until then, each write takes only its own lock.
//
// A resumed run has been without its locks for a while. The journal has a digest of each field as
// the run last saw it, and the run refuses to replace a field that has changed since.
type memory struct {
	ctx     context.Context
	session *Session
	written []string // the memories that the run can write

	mutex sync.Mutex // guards lock, and the history's seen and writes; it is taken before the session's
	lock  *store.MemoryLock
}

func newMemory(ctx context.Context, s *Session) *memory {
	m := &memory{ctx: ctx, session: s}
	for _, node := range flow.Nodes(s.Run.Program, s.Run.Graph) {
		for _, write := range node.Writes {
			m.written = append(m.written, write.Memory.Name)
		}
	}
	return m
}

// ReadMemory implements run.Memory.
func (m *memory) ReadMemory(name string) (_ run.Object, err error) {
	if slices.Contains(m.written, name) {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		if m.lock == nil {
			if m.lock, err = m.session.dir.LockMemories(m.ctx, m.written, m.session.Waiting); err != nil {
				return nil, err
			}
		}
	}
	return m.session.dir.ReadMemory(name)
}

func (m *memory) unlock() error {
	if m.lock == nil {
		return nil
	}
	return m.lock.Unlock()
}

// beforeCall notes what a call is about to be shown, and refuses one whose answer could not be written.
func (m *memory) beforeCall(call *run.Call) error {
	shared := func(input run.Input) bool { return input.Store != nil && slices.Contains(m.written, input.Store.Name) }
	if len(call.Node.Writes) == 0 && !slices.ContainsFunc(call.Inputs, shared) {
		return nil // without m.mutex, which another branch may hold while it waits for a memory
	}
	m.mutex.Lock() // or a parallel branch's write could pass for another run's
	defer m.mutex.Unlock()
	for _, input := range call.Inputs {
		if read := input.Store; shared(input) {
			stored, err := m.session.dir.ReadMemory(read.Name)
			if err != nil {
				return err
			}
			m.note(entry{Read: store.SeenIn(read.Name, stored, read.Decl.Fields.Names())})
		}
	}
	for _, write := range call.Node.Writes {
		saved := slices.DeleteFunc(slices.Collect(call.Node.Decl.Fields.Names()), func(field string) bool { return !write.Saves(field) })
		if err := m.checkUnchanged(write.Memory.Name, slices.Values(saved), nil); err != nil {
			return err
		}
	}
	return nil
}

// note adds a read or a write to what the run has seen. The caller holds m.mutex.
func (m *memory) note(e entry) {
	s := m.session
	maps.Copy(s.history.seen, e.Read)
	s.history.seen.Update(e.Wrote)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.addEntry(e)
}

// checkUnchanged returns an error if someone else has changed one of the fields since the run saw it.
// A field may already hold what is being written: the run may have died just after writing it.
func (m *memory) checkUnchanged(name string, fields iter.Seq[string], writing store.Seen) error {
	changed, err := m.session.dir.Changed(m.session.history.seen, name, fields)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(changed)) {
		if changed[key] != writing[key] {
			return fmt.Errorf("%w: writing `%s` would undo that change", ErrMemoryChanged, key)
		}
	}
	return nil
}

// ErrMemoryChanged is why a run cannot go on if a write would undo someone else's. Only a new run can.
var ErrMemoryChanged = errors.New("memory has changed since this run read it")

// MergeMemory implements run.Memory. It passes over a write that was made before the run was resumed.
func (m *memory) MergeMemory(ctx context.Context, name string, fields run.Object) (err error) {
	s, writing := m.session, store.SeenIn(name, fields, maps.Keys(fields))
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if write := run.Digest(writing); s.history.writes[write] > 0 {
		s.history.writes[write]--
		return nil
	}
	s.mutex.Lock()
	unjournaled, unsaved := s.journalErr != nil, s.unsaved
	s.mutex.Unlock()
	if unjournaled { // a resumed run would make the call again, and so the write
		return unsaved
	}
	lock := m.lock
	if lock == nil {
		if lock, err = s.dir.LockMemories(ctx, []string{name}, s.Waiting); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, lock.Unlock()) }()
	}
	if err := m.checkUnchanged(name, maps.Keys(fields), writing); err != nil {
		return err
	}
	if err := lock.Merge(name, fields); err != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.unsaved = err
		return err
	}
	m.note(entry{Wrote: writing})
	return nil
}
