package session

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/claude"
	"github.com/graft-lang/graft-action/compiler/run/meter"
)

// settle closes a working call whose agent has ended.
func (s *Session) settle(ctx context.Context, p *Pipeline, j *journal, key string) error {
	c := j.Calls[key]
	a := j.Agents[c.Agent]
	if a.measure(); a.Usage == (meter.Usage{}) && a.Error == "" { // a background agent with no transcript
		a.Usage = meter.Usage{Input: c.Prompt, Output: run.TokensOf(len(a.Answer))}
	}
	node := p.Program.Node(c.Node)
	switch {
	case a.OverBudget, node == nil:
		delete(j.Calls, key)
		return nil
	case a.Error != "":
		j.fail(key, a.Error)
		return nil
	}
	output, err := claude.ParseAnswer(a.Answer)
	if err == nil {
		output, err = run.CheckAnswer(node, run.Reply{Output: output})
	}
	if err != nil {
		c.State, c.Error, c.Misfit, a.Answer = answered, err.Error(), true, ""
		return nil
	}
	changed, err := s.save(ctx, j, node, output)
	switch {
	case err != nil:
		return err // the answer is kept, and the next command tries again
	case changed == nil:
		c.State, c.Output = answered, output
	case slices.ContainsFunc(changed, func(f memoryField) bool { return !f.readBy(node) }):
		// The value came through an earlier call, so making this one again would not help.
		j.Abandoned = fmt.Sprintf("another run changed the memory `%s` after this one read it, so `%s` did not overwrite it; start the pipeline again", changed[0].memory.Name, node.Name)
		delete(j.Calls, key)
	default: // the call is made again, with the memory as it is now
		for _, field := range changed {
			delete(j.Read, field.key())
		}
		delete(j.Calls, key)
	}
	a.Answer = ""
	return nil
}

// fail records that an error of the API ended a call's agent.
func (j *journal) fail(key, message string) {
	if claude.StopsRun(message, j.Calls[key].SkipFollows) {
		j.pause(key, message)
	} else {
		j.Calls[key].State, j.Calls[key].Error = answered, message
	}
}

// pause stops the run for something that is not the node's fault, so its on_failure does not apply.
func (j *journal) pause(key, reason string) {
	j.Paused = fmt.Sprintf("`%s`: %s", j.Calls[key].Node, strings.TrimSuffix(reason, "."))
	delete(j.Calls, key)
}

// No hook lives long enough to hold a memory's lock while an agent works, as `graft run` does.
// Instead the journal notes what the run has read, and a write checks that it is still there.

type memoryField struct {
	memory *check.Store
	name   string
}

func (f memoryField) key() string { return f.memory.Name + "." + f.name }

func (f memoryField) readBy(node *check.Node) bool {
	return slices.ContainsFunc(node.Reads, func(read check.Read) bool {
		return read.Symbol.Memory == f.memory && read.Decl.Takes(f.name)
	})
}

func digest(value any) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(run.JSON(value)))) }

// noteReads records the memory fields that a call is given, unless the run has read them before.
func (j *journal) noteReads(asked *run.Call) {
	for _, input := range asked.Inputs {
		if input.Store == nil || !slices.ContainsFunc(asked.Node.Reads, func(r check.Read) bool { return r.Symbol.Memory == input.Store }) {
			continue
		}
		fields, _ := input.Value.(run.Object)
		for name := range input.Store.Decl.Fields.Names() {
			if key := (memoryField{input.Store, name}).key(); j.Read[key] == "" && input.Read.Takes(name) {
				j.Read[key] = digest(fields[name])
			}
		}
	}
}

// save writes an output to its node's memories. If that would overwrite fields that have changed
// since the run read them, it writes nothing and returns those.
func (s *Session) save(ctx context.Context, j *journal, node *check.Node, output run.Object) (changed []memoryField, err error) {
	var names []string
	for _, write := range node.Writes {
		names = append(names, write.Memory.Name)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, lockTimeout/3, errors.New("another run is using it"))
	defer cancel()
	lock, err := s.dir.LockMemories(ctx, names, nil)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	for _, write := range node.Writes {
		stored, err := s.dir.ReadMemory(write.Memory.Name)
		if err != nil {
			return nil, err
		}
		for name := range run.Written(write, output) {
			field := memoryField{write.Memory, name}
			if read := j.Read[field.key()]; read != "" && read != digest(stored[name]) {
				changed = append(changed, field)
			}
		}
	}
	if changed != nil {
		return changed, nil
	}
	for _, write := range node.Writes {
		fields := run.Written(write, output)
		if len(fields) == 0 {
			continue
		}
		if err := lock.Merge(write.Memory.Name, fields); err != nil {
			return nil, err
		}
		for name, value := range fields {
			if key := (memoryField{write.Memory, name}).key(); j.Read[key] != "" {
				j.Read[key] = digest(value)
			}
		}
	}
	return nil, nil
}
