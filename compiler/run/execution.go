package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
)

// An execution is what all the branches of a run share.
type execution struct {
	Options
	slots chan struct{} // one entry for each call under way; nil for no limit
	steps atomic.Int64
	loops *flow.Loops

	mutex      sync.Mutex // guards the rest, and Observe
	result     Result
	warned     map[diag.Place]bool
	written    map[*check.Store]bool // the memories that the run has written
	inputSteps []*check.Step         // those that have yet to get Options.Input
}

// A thread runs steps one after another: those of a graph, or of a parallel branch.
type thread struct {
	*execution
	frame      *flow.Frame
	outputs    *outputs
	variables  Variables
	iterations Iterations
	keys       *keys
	input      Object // Options.Input, while the node of a step that gets it runs
}

// keys numbers the calls and the parallel blocks of one branch.
type keys struct {
	prefix string
	count  int
}

func (k *keys) next() string {
	k.count++
	return k.prefix + strconv.Itoa(k.count)
}

// Run executes a graph.
func Run(ctx context.Context, options Options) *Result {
	x := &execution{Options: options, result: Result{Graph: options.Graph}, loops: options.Loops, warned: map[diag.Place]bool{}, written: map[*check.Store]bool{}}
	if x.loops == nil {
		x.loops = flow.NewLoops(x.Program)
	}
	if x.Input != nil {
		x.inputSteps, _ = flow.InputSteps(x.Graph)
	}
	if x.Parallel == nil {
		x.Parallel = concurrent
	}
	if x.Concurrency > 0 {
		x.slots = make(chan struct{}, x.Concurrency)
	}
	t := &thread{execution: x, frame: flow.Root(x.Graph), outputs: newOutputs(nil), keys: new(keys)}
	t.bindParams()
	for _, param := range x.Graph.Params {
		if v := t.variables[param.Name.Name]; !param.IsNode() {
			v.Param = param
			if value, given := x.Params[param.Name.Name]; given {
				v.Value = value
			}
		}
	}
	start := time.Now()
	if err := t.block(ctx, x.Graph.Steps); err == nil {
		x.result.Output = t.finalOutput()
	} else if !errors.As(err, &x.result.Err) {
		x.result.Err = t.fail(Stopped, x.Program.At(x.Graph.Decl.Name.Span), "%w", err)
	}
	x.checkWrittenMemories()
	x.result.Duration, x.result.Steps = time.Since(start), int(x.steps.Load())
	return &x.result
}

// takeInput returns the run's input if a step is to get it, which it does only once.
func (x *execution) takeInput(step *check.Step) Object {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if i := slices.Index(x.inputSteps, step); i >= 0 {
		x.inputSteps[i] = nil
		return x.Input
	}
	return nil
}

// PartsPerStep is how many small things, such as fields or variables, make the work of one step.
const PartsPerStep = 8

func (t *thread) spend(steps int, at diag.Span) error {
	if spent := t.steps.Add(int64(steps)); t.MaxSteps > 0 && spent > int64(t.MaxSteps) {
		return t.fail(OverLimit, t.Program.At(at), "the run takes more than %s steps", diag.Thousands(int64(t.MaxSteps)))
	}
	return nil
}

func (t *thread) fail(cause Cause, at diag.Place, format string, args ...any) *Error {
	return &Error{Cause: cause, Place: at, Err: fmt.Errorf(format, args...), Iterations: t.iterations}
}

func (t *thread) stopped(ctx context.Context, at diag.Place) *Error {
	return t.fail(Stopped, at, "the run was stopped: %w", context.Cause(ctx))
}

// warn notes something once for each place.
func (x *execution) warn(at diag.Place, format string, args ...any) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.warned[at] {
		return
	}
	x.warned[at] = true
	file := at.File.Name
	if x.Path != nil {
		file = x.Path(file)
	}
	x.result.Warnings = append(x.result.Warnings, fmt.Sprintf("%s:%d: %s", file, at.File.Line(at.Start), fmt.Sprintf(format, args...)))
}

func (x *execution) emit(event Event) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	switch event := event.(type) {
	case *Record:
		x.result.Calls = append(x.result.Calls, event)
	case Remembered:
		x.written[event.Memory] = true
	}
	if x.Observe != nil {
		x.Observe(event)
	}
}
