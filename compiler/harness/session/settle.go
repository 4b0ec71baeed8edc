package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/claude"
	"github.com/graft-lang/graft-action/compiler/run/meter"
	"github.com/graft-lang/graft-action/compiler/run/store"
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
		c.end(nil, err)
		a.Answer = ""
		return nil
	}
	changed, err := s.writeMemories(ctx, j, node, output)
	switch unread := unreadMemory(node, changed); {
	case err != nil:
		return err // the answer is kept, and the next command tries again
	case changed == nil:
		c.end(output, nil)
	case unread != "": // the value came through an earlier call, so making this one again would not help
		j.Abandoned = fmt.Sprintf("another run changed the memory `%s` after this one read it, so `%s` did not overwrite it; start the pipeline again", unread, node.Name)
		delete(j.Calls, key)
	default: // the call is made again, with the memory as it is now
		maps.DeleteFunc(j.Read, func(field, _ string) bool { return slices.Contains(changed, field) })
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
		j.Calls[key].end(nil, errors.New(message))
	}
}

// pause stops the run for something that is not the node's fault, so its on_failure does not apply.
func (j *journal) pause(key, reason string) {
	j.Paused = fmt.Sprintf("`%s`: %s", j.Calls[key].Node, strings.TrimSuffix(reason, "."))
	delete(j.Calls, key)
}

// No hook lives long enough to hold a memory's lock while an agent works, as `graft run` does.
// Instead the journal notes what the run has read, and a write checks that it is still there.

// noteReads records the memory fields that a call is given, unless the run has read them before.
func (j *journal) noteReads(asked *run.Call) {
	for _, input := range asked.Inputs {
		if memory := input.Store; memory != nil && memory.Memory {
			values, _ := input.Value.(run.Object)
			taken := slices.DeleteFunc(slices.Collect(memory.Decl.Fields.Names()), func(field string) bool { return !input.Read.Takes(field) })
			for field, digest := range store.SeenIn(memory.Name, values, slices.Values(taken)) {
				j.Read[field] = cmp.Or(j.Read[field], digest)
			}
		}
	}
}

// unreadMemory returns the memory of the first "Memory.field" that a node does not read itself, or "".
func unreadMemory(node *check.Node, fields []string) string {
	for _, key := range fields {
		memory, field, _ := strings.Cut(key, ".")
		if !slices.ContainsFunc(node.Reads, func(r check.Read) bool {
			return r.Symbol.Memory != nil && r.Symbol.Memory.Name == memory && r.Decl.Takes(field)
		}) {
			return memory
		}
	}
	return ""
}

// writeMemories saves an output in its node's memories. If that would overwrite fields that have changed
// since the run read them, it writes nothing and returns those.
func (s *Session) writeMemories(ctx context.Context, j *journal, node *check.Node, output run.Object) (changed []string, err error) {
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
		fields, err := s.dir.Changed(j.Read, write.Memory.Name, maps.Keys(run.Written(write, output)))
		if err != nil {
			return nil, err
		}
		changed = slices.AppendSeq(changed, maps.Keys(fields))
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
		j.Read.Update(store.SeenIn(write.Memory.Name, fields, maps.Keys(fields)))
	}
	return nil, nil
}
