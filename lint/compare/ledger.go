package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// An edit is one difference between two programs, at its place in the head.
type edit struct {
	at      diag.Place
	subject string
	message string
	kind    editKind
}

type editKind uint8

const (
	otherEdit editKind = iota
	sizeEdit           // of something that nodes read
	stepEdit           // a step, loop or call that came or went
	raiseEdit          // of a node's input budget
)

func newEdit(at diag.Place, subject, format string, args ...any) edit {
	return edit{at: at, subject: subject, message: fmt.Sprintf(format, args...)}
}

func (e edit) as(kind editKind) edit {
	e.kind = kind
	return e
}

func (e edit) cause() result.Cause {
	return result.Cause{Place: result.PlaceOf(e.at), Subject: e.subject, Message: e.message, RaisesNodeBudget: e.kind == raiseEdit}
}

// A ledger splits a change in calls or in tokens among edits. Amounts are floats, which are exact
// up to 2^53, where figures end, and cannot wrap round beyond it.
type ledger []entry

type entry struct {
	edit
	amount float64
}

// ledgers holds a ledger for each node, by name.
type ledgers map[string]*ledger

func (l ledgers) of(node string) *ledger {
	if l[node] == nil {
		l[node] = new(ledger)
	}
	return l[node]
}

// maxEntries is how many edits one node tells apart. The rest are added up as one.
const maxEntries = 32

func (l *ledger) add(e edit, amount float64) {
	i := slices.IndexFunc(*l, func(have entry) bool { return have.edit == e })
	switch {
	case i >= 0:
		(*l)[i].amount += amount
	case len(*l) < maxEntries:
		*l = append(*l, entry{e, amount})
	case len(*l) == maxEntries:
		*l = append(*l, entry{newEdit(e.at, e.subject, "this and further edits"), amount})
	default:
		(*l)[maxEntries].amount += amount
	}
}

// addChange adds an edit only if it moves the figure.
func (l *ledger) addChange(e edit, amount float64) {
	if amount != 0 {
		l.add(e, amount)
	}
}

// addAll adds each entry of other, factor times.
func (l *ledger) addAll(other ledger, factor float64) {
	for _, e := range other {
		l.add(e.edit, times(e.amount, factor))
	}
}

// netSteps sets the steps that went against those that came. What is left is the real change when
// a step moves into a loop or into another graph.
func (l *ledger) netSteps() {
	for i := range *l {
		came := &(*l)[i]
		for j := 0; j < len(*l) && came.kind == stepEdit && came.amount > 0; j++ {
			if went := &(*l)[j]; went.kind == stepEdit && went.amount < 0 {
				moved := min(came.amount, -went.amount)
				came.amount, went.amount = minus(came.amount, moved), minus(went.amount, -moved)
			}
		}
	}
	*l = slices.DeleteFunc(*l, func(e entry) bool { return e.kind == stepEdit && e.amount == 0 })
}

// causes returns the entries, which split the change from one share to another.
func (l ledger) causes(was, is *result.Node) (causes []result.Cause, delta budget.Tokens) {
	delta = tokens(minus(amount(is.Worst()), amount(was.Worst())))
	exact, largest := was.Worst().Bounded() && is.Worst().Bounded(), 0
	for i, e := range l {
		exact = exact && math.Abs(e.amount) <= maxExact
		if e.amount*float64(delta) > l[largest].amount*float64(delta) {
			largest = i
		}
	}
	for i, e := range l {
		cause := e.cause()
		if e.kind == sizeEdit {
			cause.Reads = is.Calls
		}
		if exact {
			cause.Delta = budget.Tokens(e.amount)
		} else if i == largest { // a part is past all figures, and so is any split
			cause.Delta = delta
		}
		causes = append(causes, cause)
	}
	return causes, delta
}

const maxExact = 1 << 53

// amount returns a figure as a ledger holds it.
func amount(t budget.Tokens) float64 {
	if !t.Bounded() {
		return math.Inf(1)
	}
	return float64(t)
}

// tokens is the reverse of amount, for a change in either direction.
func tokens(amount float64) budget.Tokens {
	switch {
	case amount > maxExact:
		return budget.Unbounded
	case amount < -maxExact:
		return -budget.Unbounded
	}
	return budget.Tokens(amount)
}

// times multiplies so that nothing, however often, is nothing.
func times(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

// minus subtracts so that a figure that stays unbounded does not change.
func minus(a, b float64) float64 {
	if a == b {
		return 0
	}
	return a - b
}
