package run

import (
	"context"
	"errors"
	"time"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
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

// store saves an answer as the output of the node that gave it, and of each node that failed before that one.
// The step's own node is stored last, so that its edges apply when several share an output name.
func (t *thread) store(node *check.Node, record *Record) {
	if record.Node != node {
		for fallback := range flow.Attempts(node.Fallback) {
			t.outputs.store(fallback, record)
			if fallback == record.Node {
				break
			}
		}
	}
	t.outputs.store(node, record)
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
		var misfit Misfit
		if errors.As(record.Err, &misfit) {
			call.Refused = string(misfit)
		}
	}
}

// call asks the agent once. Its error ends the run; a call that merely fails has Record.Err.
func (t *thread) call(ctx context.Context, call Call) (*Record, error) {
	const bytesPerStep = 512
	node := call.Node
	if err := t.spend(1+int(node.Decl.End-node.Decl.Start)/bytesPerStep+len(node.Reads)/PartsPerStep, node.Local.Span); err != nil {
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
	record.Key = t.keys.next()
	if err := t.gather(&record.Call); err != nil {
		return nil, err
	}
	t.emit(&record.Call)
	start := time.Now()
	record.Reply, record.Err = t.Agent.Call(ctx, &record.Call)
	record.Duration = time.Since(start)
	if errors.Is(record.Err, ErrNotStarted) {
		return nil, t.fail(Stopped, node.Local, "`%s`: %w", node.Name, record.Err)
	}
	record.Interrupted = record.Err != nil && ctx.Err() != nil
	record.checkAnswer()
	t.emit(record)
	t.warnOfSpending(record)
	if record.Denied != "" { // the answer may then be a guess, though the call succeeds
		t.warn(node.Local, "`%s` was refused a use of the tool `%s`", node.Name, record.Denied)
	}
	switch {
	case record.Err != nil && ctx.Err() != nil:
		return nil, t.stopped(ctx, node.Local)
	case errors.Is(record.Err, ErrFatal):
		return nil, t.fail(Stopped, node.Local, "`%s`: %w", node.Name, record.Err)
	}
	return record, nil
}

// checkAnswer fails a call whose answer does not fit. That answer stays on record, for the user to see.
func (r *Record) checkAnswer() {
	if r.Err == nil {
		var output Object
		if output, r.Err = CheckAnswer(r.Node, r.Reply); r.Err == nil {
			r.Output = output
			return
		}
	}
	if deeperThan(r.Output, maxDepth) {
		r.Output = nil
	}
}

func (t *thread) warnOfSpending(record *Record) {
	if t.Figure == nil || record.Replayed {
		return
	}
	node := record.Node
	if spent, figure := record.Spent.Total(), t.Figure(node); spent > figure {
		t.warn(node.File.At(node.Decl.Out.Span), "a call of `%s` spent %s, more than the %s that its worst case counts",
			node.Name, diag.Plural(spent, "token"), diag.Thousands(figure))
	}
}
