// Package run is the interpreter. A real run and a dry run differ only in the Agent that answers
// calls and in the Memory that stores writes.
//
// Run-time values are those of encoding/json, with numbers as float64 or json.Number. Nothing
// changes a value once it is made, so outputs, inputs and memories share their parts freely.
package run

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
)

// An Object is an output, a context or a memory.
type Object = map[string]any

// An Agent answers calls. Unless a run is Sequential, it may be called from several goroutines.
type Agent interface {
	// Call returns a node's output. An error fails the call, and the node's on_failure applies.
	// What the reply has spent counts even then.
	Call(ctx context.Context, call *Call) (Reply, error)
}

// ErrFatal is for an agent to wrap in an error that must end the run, whatever the node's on_failure says.
var ErrFatal = errors.New("cannot go on")

// ErrNotStarted is an ErrFatal for a call that the agent did not make. It leaves no Record.
var ErrNotStarted = Fatal(errors.New("the call was not started"))

// Fatal returns an error with the message of err that also matches ErrFatal.
func Fatal(err error) error { return marked{err, ErrFatal} }

// NotStarted returns an error with the message of err that also matches ErrNotStarted.
func NotStarted(err error) error { return marked{err, ErrNotStarted} }

// A marked error has the message of one error, and matches another too.
type marked struct {
	error
	mark error
}

func (m marked) Unwrap() []error { return []error{m.error, m.mark} }

// A Call is one request to an agent.
type Call struct {
	Node     *check.Node
	Replaces *check.Node // the node that failed first, if Node runs as a fallback
	Attempt  int64       // from 1; each retry adds one
	// Key is the call's place among the calls and parallel blocks of its branch: "2.1.3" is the third
	// in the first branch of a block that came second. It does not depend on timing.
	Key        string
	Refused    string  // why an earlier attempt's answer did not fit
	Inputs     []Input // one for each of the node's reads, and then Options.Input if the call gets it
	Iterations Iterations

	sources []*source
	items   []any // one for each iteration, as the call gets it
}

// IsLastTry reports whether neither a retry nor a fallback follows if the call fails.
func (c *Call) IsLastTry() bool {
	return c.Attempt > c.Node.Decl.Failure.Retries.Value && c.Node.Fallback == nil
}

// SkipFollows reports whether the step is skipped if the call fails.
func (c *Call) SkipFollows() bool { return c.IsLastTry() && c.Node.Decl.Failure.Skip }

// An Iteration is one pass through a loop's body.
type Iteration struct {
	Loop   *check.Step
	Source *check.Node
	Number int // from 1
	Of     int
	Item   any

	from *output // that the item is in
}

func (i Iteration) field() string { return i.Loop.Decl.Loop.Field.Name }

// Iterations are the loops around a step, outermost first.
type Iterations []Iteration

func (loops Iterations) String() string {
	names := make([]string, len(loops))
	for i, loop := range loops {
		names[i] = fmt.Sprintf("iteration %d of %d over `%s.%s`", loop.Number, loop.Of, loop.Source.Name, loop.field())
	}
	return strings.Join(names, ", ")
}

// A Reply is an agent's answer.
type Reply struct {
	Output Object
	Spent  Spent
	// Held says that the API capped the answer at the node's output budget. Its size in bytes is then not checked.
	Held     bool
	Replayed bool   // it comes from the journal of an earlier run
	Denied   string // the tool of the first tool call that was not permitted, if any
}

// Options says what to run, and with what.
type Options struct {
	Program *check.Program // must be Valid
	Graph   *check.Graph   // must be Standalone
	// Contexts holds the contexts by name, the graph's input among them. Others are absent.
	Contexts map[string]Object
	// Input is the input of a graph with no header; see flow.InputSteps.
	Input Object
	// Params holds values for the graph's parameters. Others have their default, or are null.
	Params map[string]any

	Agent  Agent
	Memory Memory
	// Observe, if set, is told of each event as it happens, one at a time.
	Observe func(Event)
	// Parallel runs the branches of a parallel block. By default they run at once.
	Parallel func(ctx context.Context, branches []func(context.Context) error) error

	// Path, if set, turns a file's name into the path that warnings show.
	Path func(name string) string
	// Figure, if set, gives the most tokens that a call should spend. One that spends more is warned of.
	Figure func(*check.Node) int64
	// Loops, if set, lets several runs of the program share one analysis of its loops.
	Loops *flow.Loops

	// NoInputs leaves every call without its inputs, for an agent that answers without reading them.
	NoInputs bool

	// Limits. Zero means none.
	Concurrency int   // calls at once
	MaxSteps    int   // see Result.Steps
	MaxRetries  int64 // lowers every retry(n) that is above it
}

// MaxRealSteps is the MaxSteps of a run with real agents. It is far beyond any run that can be paid
// for, and stops a flow that multiplies its graph calls without reaching an agent.
const MaxRealSteps = 5_000_000

// The limits of a dry run.
const (
	MaxDrySteps   = 200_000
	MaxDryRetries = 3 // further retries would show nothing new
)

// A Result is what a run did.
type Result struct {
	Graph *check.Graph
	Calls []*Record // every call, with every iteration's output, in the order they ended
	// Output is an Object, a list of them if a loop collected it, or nil if the run failed or has no result.
	Output any
	// Producers holds the node that answered with Output, or with each of its items.
	Producers []*check.Node
	Warnings  []string
	Err       *Error // nil if the run succeeded
	Duration  time.Duration
	// Steps measures the work done: one for each step, call and iteration, and more for large ones.
	Steps int
}

// A Record is a call that has ended.
type Record struct {
	Call
	Reply
	Err error // the agent failed, or its output does not fit
	// Interrupted says that the call failed because the run was ending, as when another branch failed.
	Interrupted bool
	Duration    time.Duration
}

// A Cause tells apart the ways in which a run fails.
type Cause uint8

// The causes.
const (
	CallFailed  Cause = iota // and on_failure did not save the run
	Cycle                    // routing returned to a node of its chain
	TooManyHops              // routing took an 11th hop
	NotAList                 // a loop's source is something else
	OverLimit                // Options.MaxSteps, or the size of a string
	Stopped                  // by cancellation, by ErrFatal or by the memory's storage
)

// An Error is why a run ended early.
type Error struct {
	Cause      Cause
	Place      diag.Place // the responsible text
	Err        error      // says what happened, without the iteration
	Iterations Iterations
	Chain      []*check.Node // Cycle and TooManyHops: from the step's node to the refused target
	Producer   *check.Node   // NotAList: whose output it was
}

func (e *Error) Error() string {
	if len(e.Iterations) == 0 {
		return e.Err.Error()
	}
	return e.Err.Error() + " (in " + e.Iterations.String() + ")"
}

func (e *Error) Unwrap() error { return e.Err }
