package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
)

// produce calls a node, and then its fallbacks, until one succeeds. It returns neither an output
// nor an error if the node is skipped.
func (t *thread) produce(ctx context.Context, node *check.Node) (Object, error) {
	var last *Record
	for producer := range flow.Attempts(node) {
		var err error
		if last, err = t.retry(ctx, producer, node); err != nil {
			return nil, err
		}
		if last.Err == nil {
			t.store(node, last)
			return last.Output, t.remember(ctx, last)
		}
	}
	if last.Node.Decl.Failure.Skip {
		for failed := range flow.Attempts(node) {
			t.outputs.forget(failed)
		}
		t.emit(Skipped{node})
		return nil, nil
	}
	who := "`" + last.Node.Name + "`"
	if last.Replaces != nil {
		who += ", the fallback of `" + node.Name + "`,"
	}
	if last.Attempt > 1 {
		return nil, t.fail(CallFailed, last.Node.Local, "%s failed %d times: %w", who, last.Attempt, last.Err)
	}
	return nil, t.fail(CallFailed, last.Node.Local, "%s failed: %w", who, last.Err)
}

// store keeps an output under the names of its producer and of each node that failed before it.
// The step's own node is stored last, so that its edges apply when several share an output name.
func (t *thread) store(node *check.Node, record *Record) {
	if record.Node != node {
		for fallback := range flow.Attempts(node.Fallback) {
			t.outputs.store(fallback, record.Node, record.Output)
			if fallback == record.Node {
				break
			}
		}
	}
	t.outputs.store(node, record.Node, record.Output)
}

// retry returns the first call of a node that succeeds, or the last that its on_failure allows.
func (t *thread) retry(ctx context.Context, node, wanted *check.Node) (*Record, error) {
	retries := node.Decl.Failure.Retries.Value
	if t.MaxRetries > 0 {
		retries = min(retries, t.MaxRetries)
	}
	call := Call{Node: node, Iterations: t.iterations}
	if node != wanted {
		call.Replaces = wanted
	}
	for call.Attempt = 1; ; call.Attempt++ {
		record, err := t.call(ctx, call)
		if err != nil || record.Err == nil || call.Attempt > retries {
			return record, err
		}
	}
}

// call asks the agent once. Its error ends the run; a call that merely fails has Record.Err.
func (t *thread) call(ctx context.Context, call Call) (_ *Record, err error) {
	const bytesPerStep = 512
	node := call.Node
	if err := t.spend(1+int(node.Decl.End-node.Decl.Start)/bytesPerStep+len(node.Reads)/partsPerStep, node.Local.Span); err != nil {
		return nil, err
	}
	if t.slots != nil {
		select {
		case t.slots <- struct{}{}:
			defer func() { <-t.slots }()
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return nil, t.stopped(ctx, node.Local)
	}
	record := &Record{Call: call}
	if record.Inputs, err = t.inputs(node); err != nil {
		return nil, err
	}
	t.emit(&record.Call)
	start := time.Now()
	record.Reply, record.Err = t.Agent.Call(ctx, &record.Call)
	record.Duration = time.Since(start)
	if record.Err == nil {
		record.Err = checkOutput(node, record.Output)
	}
	t.emit(record)
	switch {
	case record.Err != nil && ctx.Err() != nil:
		return nil, t.stopped(ctx, node.Local)
	case errors.Is(record.Err, ErrFatal):
		return nil, t.fail(Stopped, node.Local, "`%s`: %w", node.Name, record.Err)
	}
	return record, nil
}

func checkOutput(node *check.Node, output Object) error {
	if output == nil {
		return errors.New("it gave no output")
	}
	if err := Validate(output, &node.Decl.Fields); err != nil {
		return fmt.Errorf("its output does not fit `%s`: %w", node.OutputName(), err)
	}
	return nil
}

// remember carries out a node's writes.
func (t *thread) remember(ctx context.Context, record *Record) error {
	for _, write := range record.Node.Writes {
		// A write copies the whole memory.
		if err := t.spend(len(write.Memory.Decl.Fields.List)/partsPerStep, record.Node.Local.Span); err != nil {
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
