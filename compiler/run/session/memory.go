package session

import (
	"context"
	"errors"
	"fmt"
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

	mutex sync.Mutex // taken before the session's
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
		return nil // and so it need not wait for a branch that waits for a lock
	}
	m.mutex.Lock() // or a parallel branch's write could pass for another run's
	defer m.mutex.Unlock()
	for _, input := range call.Inputs {
		if read := input.Store; shared(input) {
			stored, err := m.session.dir.ReadMemory(read.Name)
			if err != nil {
				return err
			}
			note := &memoryNote{Name: read.Name, Fields: map[string]string{}}
			for field := range read.Decl.Fields.Names() {
				note.Fields[field] = digest(stored[field])
			}
			m.note(note)
		}
	}
	declared := run.Object{}
	for field := range call.Node.Decl.Fields.Names() {
		declared[field] = nil
	}
	for _, write := range call.Node.Writes {
		if err := m.checkUnchanged(write.Memory.Name, run.Written(write, declared), false); err != nil {
			return err
		}
	}
	return nil
}

func (m *memory) note(note *memoryNote) {
	s := m.session
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.history.see(note)
	s.save(entry{Memory: note})
}

// checkUnchanged returns an error if someone else has changed one of the fields since the run saw it.
// With orEqual, a field may also hold its value in fields: the run may have died just after writing it.
func (m *memory) checkUnchanged(name string, fields run.Object, orEqual bool) error {
	stored, err := m.session.dir.ReadMemory(name)
	if err != nil {
		return err
	}
	m.session.mutex.Lock()
	defer m.session.mutex.Unlock()
	for field, value := range fields {
		seen, now := m.session.history.seen[name][field], digest(stored[field])
		if seen != "" && seen != now && (!orEqual || now != digest(value)) {
			return fmt.Errorf("%w: writing `%s.%s` would undo that change", ErrMemoryChanged, name, field)
		}
	}
	return nil
}

// ErrMemoryChanged is why a run cannot go on if a write would undo someone else's. Only a new run can.
var ErrMemoryChanged = errors.New("memory has changed since this run read it")

// MergeMemory implements run.Memory. It passes over a write that was made before the run was resumed.
func (m *memory) MergeMemory(ctx context.Context, name string, fields run.Object) (err error) {
	s := m.session
	note := &memoryNote{Name: name, Fields: map[string]string{}, Write: digest(name, fields)}
	for field, value := range fields {
		note.Fields[field] = digest(value)
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if s.history.writes[note.Write] > 0 {
		s.history.writes[note.Write]--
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
	if err := m.checkUnchanged(name, fields, true); err != nil {
		return err
	}
	if err := lock.Merge(name, fields); err != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.unsaved = err
		return err
	}
	m.note(note)
	return nil
}
