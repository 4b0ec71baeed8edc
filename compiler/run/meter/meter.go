// Package meter holds a run to its budget.
//
// A call reserves the tokens of its prompt and its output budget before it starts, and reports what
// it has spent as it goes. The run must stop when a call cannot be afforded, or when the total
// passes the limit.
package meter

import (
	"context"
	"fmt"
	"sync"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
)

// DefaultLimit is the budget of a graph that declares none.
const DefaultLimit = 1_000_000

// Limit returns the budget of a run that starts with graph.
func Limit(graph *check.Graph) int64 {
	if !graph.Decl.HasHeader {
		return DefaultLimit
	}
	return graph.Decl.Budget.Value
}

// An Error says why the budget stops a run.
type Error struct {
	Limit, Spent int64
	Needed       int64 // by the call that could not start; 0 if the limit was passed
}

func (e *Error) Error() string {
	if e.Needed == 0 {
		return fmt.Sprintf("the budget of %s is spent", diag.Plural(e.Limit, "token"))
	}
	return fmt.Sprintf("the call needs up to %s, but %s of the budget of %s are left",
		diag.Plural(e.Needed, "token"), diag.Thousands(max(e.Limit-e.Spent, 0)), diag.Thousands(e.Limit))
}

// A Meter counts the tokens of one run. It is safe for concurrent use.
type Meter struct {
	limit int64

	mutex    sync.Mutex
	spent    int64
	reserved int64 // by running calls, and not yet spent
	running  int
	ended    chan struct{} // closed and replaced whenever a call ends
	err      error
}

// New returns a meter for a run that has already spent some tokens.
func New(limit, spent int64) *Meter {
	return &Meter{limit: limit, spent: spent, ended: make(chan struct{})}
}

// A Reservation is a running call's share of the budget.
type Reservation struct {
	meter         *Meter
	needed, spent int64
}

// Reserve sets tokens aside for a call. If they do not fit, it waits for the running calls, which
// usually spend less than they reserved. It returns an *Error if they never will fit, and so does
// every later Reserve.
func (m *Meter) Reserve(ctx context.Context, needed int64) (*Reservation, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for m.err == nil {
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case needed <= m.limit-m.spent-m.reserved:
			m.reserved += needed
			m.running++
			return &Reservation{meter: m, needed: needed}, nil
		case m.running == 0:
			m.err = &Error{Limit: m.limit, Spent: m.spent, Needed: needed}
			return nil, m.err
		}
		ended := m.ended
		m.mutex.Unlock()
		select {
		case <-ended:
		case <-ctx.Done():
		}
		m.mutex.Lock()
	}
	return nil, m.err
}

// Spend sets the call's total so far. It returns an *Error if the run has passed its limit.
func (r *Reservation) Spend(total int64) error {
	m := r.meter
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.spent += total - r.spent
	m.reserved -= r.unspent()
	r.spent = total
	m.reserved += r.unspent()
	if m.spent > m.limit {
		return &Error{Limit: m.limit, Spent: m.spent}
	}
	return nil
}

func (r *Reservation) unspent() int64 { return max(r.needed-r.spent, 0) }

// Release ends the call, and frees what it did not spend.
func (r *Reservation) Release() {
	m := r.meter
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.reserved -= r.unspent()
	m.running--
	close(m.ended)
	m.ended = make(chan struct{})
}
