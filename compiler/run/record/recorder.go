package record

import (
	"cmp"
	"slices"
	"time"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// A Recorder makes the record of a run from its events. It is given one at a time.
type Recorder struct {
	record Run
	saved  int // the calls in what SaveSoFar last saved
}

// NewRecorder begins the record of a run with those options.
func NewRecorder(id string, name Name, options *run.Options) *Recorder {
	r := &Recorder{record: Run{Version: Version, ID: id, Name: name, Calls: []Call{}, Items: map[string][]int{}, Needed: map[string]int64{}}}
	for _, context := range options.Program.Contexts {
		if value := options.Contexts[context.Name]; value != nil {
			r.need(context.Name, run.Size(value))
			r.needFields(context.Name, value, &context.Decl.Fields)
		}
	}
	if options.Input != nil {
		r.need(inputKey, run.Size(options.Input))
	}
	return r
}

// Observe notes routes and loops. Calls go to Add.
func (r *Recorder) Observe(event run.Event) {
	switch event := event.(type) {
	case run.LoopStarted:
		list := budget.ListName(event.Source, event.Step)
		r.record.Items[list] = append(r.record.Items[list], event.Taken+event.Left)
	case run.Routed:
		// Calls of other parallel branches may have ended since the one that is routed.
		for i := range slices.Backward(r.record.Calls) {
			if c := &r.record.Calls[i]; cmp.Or(c.For, c.Node) == event.Route.From.Name && c.Outcome == OK && c.Route == "" {
				c.Route = budget.BranchName(event.Route, event.Branch)
				break
			}
		}
	}
}

// Add notes a call that has ended, or was stopped. reads is its run.Call.Sizes from when it was made,
// since a memory may have changed by the time that a call is replayed.
func (r *Recorder) Add(ended *run.Record, reads map[string]int64, stopped bool) {
	node := ended.Node
	c := Call{
		Node: node.Name, Digest: NodeDigest(node), Model: node.Decl.Model.Name, Tools: len(node.Decl.Tools) > 0, Attempt: ended.Attempt, Reads: reads,
		Spent: ended.Spent, Outcome: OK,
	}
	if ended.Replaces != nil {
		c.For = ended.Replaces.Name
	}
	if stopped {
		c.Outcome = Stopped
	} else if ended.Err != nil {
		c.Outcome = Failed
	}
	if ended.Output != nil {
		c.Answer = run.Size(ended.Output)
		r.needFields(node.Name, ended.Output, &node.Decl.Fields)
	}
	switch {
	case ended.Held: // the API's count is what had to fit
		r.need(node.Name, c.Spent.Output)
	case c.Outcome == Failed && ended.Output == nil && !c.Tools: // perhaps it was cut off at its budget
		r.need(node.Name, min(c.Spent.Output, node.Decl.Out.Value))
	default:
		r.need(node.Name, c.Answer)
	}
	r.record.Calls = append(r.record.Calls, c)
}

// SaveSoFar saves the run as a stopped one, in case it is killed. It waits for an eighth more calls than
// it last saved, so that a long run does not spend its time here. An error is left for the last Save to report.
func (r *Recorder) SaveSoFar(dir *store.Dir, spent run.Spent) {
	if calls := len(r.record.Calls); calls > r.saved+r.saved/8 {
		r.saved = calls
		_ = write(dir, r.End(nil, spent))
	}
}

// End returns the record. A run with no result is one that was stopped.
func (r *Recorder) End(result *run.Result, spent run.Spent) *Run {
	switch {
	case result == nil || result.Err != nil && result.Err.Cause == run.Stopped:
		r.record.Outcome = Stopped
	case result.Err != nil:
		r.record.Outcome = Failed
	default:
		r.record.Outcome = OK
	}
	r.record.Time, r.record.Spent = time.Now().UTC().Truncate(time.Millisecond), spent
	r.need(budgetKey, spent.Total())
	return &r.record
}
