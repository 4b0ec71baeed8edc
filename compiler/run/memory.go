package run

import (
	"context"
	"maps"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/prompt"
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
	maps.DeleteFunc(fields, func(name string, _ any) bool { return !prompt.Saves(write, name) })
	return fields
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
