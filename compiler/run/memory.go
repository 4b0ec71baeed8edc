package run

import (
	"context"
	"maps"

	"github.com/graft-lang/graft-action/compiler/check"
)

// A Memory stores the memories of a program, by their declared names. Unless a run is Sequential, it
// may be used from several goroutines.
type Memory interface {
	// ReadMemory returns what a memory holds now. One that was never written is empty.
	ReadMemory(name string) (Object, error)
	// MergeMemory replaces some fields and keeps all others, in one atomic step.
	MergeMemory(ctx context.Context, name string, fields Object) error
}

// Written returns the fields of an output that a write replaces: those that the memory declares,
// or the one that the write names.
func Written(write check.Write, output Object) Object {
	fields := maps.Clone(output)
	maps.DeleteFunc(fields, func(name string, _ any) bool { return !write.Saves(name) })
	return fields
}

// recall returns what a memory holds, whole, even if that does not fit its declaration.
func (t *thread) recall(memory *check.Store) (Object, error) {
	stored, err := t.Memory.ReadMemory(memory.Name)
	if err != nil {
		return nil, err
	}
	if stored == nil {
		stored = Object{}
	}
	t.warnOfMemory(memory, stored)
	return stored, nil
}

// remember carries out a node's writes.
func (t *thread) remember(ctx context.Context, record *Record) error {
	for _, write := range record.Node.Writes {
		// A write copies the whole memory.
		if err := t.spend(len(write.Memory.Decl.Fields.List)/PartsPerStep, record.Node.Local.Span); err != nil {
			return err
		}
		fields := Written(write, record.Output)
		if len(fields) == 0 {
			continue
		}
		if err := t.Memory.MergeMemory(ctx, write.Memory.Name, fields); err != nil {
			return t.fail(Stopped, record.Node.File.At(write.Decl.Span), "%w", err)
		}
		t.emit(Remembered{write.Memory, fields})
	}
	return nil
}

// checkWrittenMemories warns of what the run has left in memories that does not fit them.
func (x *execution) checkWrittenMemories() {
	for _, memory := range x.Program.Memories {
		if !x.written[memory] {
			continue
		}
		if stored, err := x.Memory.ReadMemory(memory.Name); err == nil { // the next run reports an error
			x.warnOfMemory(memory, stored)
		}
	}
}

// warnOfMemory warns of a size or of types that do not fit. A field that was never saved is no fault.
func (x *execution) warnOfMemory(memory *check.Store, stored Object) {
	what, decl := "memory `"+memory.Name+"`", memory.Decl
	if problem := excess(what, stored, decl.MaxTokens.Value); problem != "" {
		x.warn(memory.File.At(decl.MaxTokens.Span), "%s; it is kept whole", problem)
	}
	for _, field := range decl.Fields.List {
		if value, present := stored[field.Name.Name]; present {
			if _, wrong := conform(value, field.Type); wrong != nil {
				x.warn(memory.File.At(field.Span), "%s: %s; it is kept as it is", what, wrong.within("."+field.Name.Name))
			}
		}
	}
}

// Scratch is a Memory that keeps its writes to itself, for Sequential runs. The zero value is empty.
type Scratch struct {
	// Stored, if set, gives what a memory held before the run.
	Stored func(name string) (Object, error)

	written map[string]Object
}

// ReadMemory returns the stored fields, and over them those written since.
func (s *Scratch) ReadMemory(name string) (Object, error) {
	if fields, written := s.written[name]; written || s.Stored == nil {
		return fields, nil
	}
	return s.Stored(name)
}

// MergeMemory replaces some fields, for later reads from s alone.
func (s *Scratch) MergeMemory(_ context.Context, name string, fields Object) error {
	before, err := s.ReadMemory(name)
	if err != nil {
		return err
	}
	merged := make(Object, len(before)+len(fields))
	maps.Copy(merged, before)
	maps.Copy(merged, fields)
	if s.written == nil {
		s.written = map[string]Object{}
	}
	s.written[name] = merged
	return nil
}
