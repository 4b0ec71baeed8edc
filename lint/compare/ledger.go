package compare

import (
	"fmt"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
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
	otherEdit  editKind = iota
	sizeEdit            // of something that nodes read
	stepEdit            // a step, loop or call that came or went
	switchEdit          // another branch wins, although none came or went
	raiseEdit           // of a node's input budget
	paramEdit           // the Node parameter named by subject is another node; its caller knows why
)

func newEdit(at diag.Place, subject, format string, args ...any) edit {
	return edit{at: at, subject: subject, message: fmt.Sprintf(format, args...)}
}

func countEdit(at diag.Place, subject, what string, before, after int64) edit {
	return newEdit(at, subject, "%s %s → %s", what, syntax.FormatCount(before), syntax.FormatCount(after))
}

func (e edit) as(kind editKind) edit {
	e.kind = kind
	return e
}

func (e edit) cause() result.Cause {
	return result.Cause{Place: result.PlaceOf(e.at), Subject: e.subject, Message: e.message, RaisesNodeBudget: e.kind == raiseEdit}
}

// A charge is the tokens that one edit adds to one node's share. A saving is negative.
type charge struct {
	node string // its name at the head
	edit
	tokens float64
	calls  float64 // how many of the node's calls the edit brought; they count at their new size
	lost   float64 // and how many a switchEdit took away, at their old size
}

// A ledger adds up the charges for each node and edit, and keeps them in order of first use.
type ledger struct {
	charges []charge
	first   map[string]int // the position of each node's first charge; most have no other
	others  map[chargeKey]int
}

type chargeKey struct {
	node string
	edit
}

func (l *ledger) add(c charge) {
	if l.first == nil {
		l.first, l.others = map[string]int{}, map[chargeKey]int{}
	}
	i, found := l.first[c.node]
	if !found {
		l.first[c.node] = len(l.charges)
	} else if key := (chargeKey{c.node, c.edit}); l.charges[i].edit != c.edit {
		if i, found = l.others[key]; !found {
			l.others[key] = len(l.charges)
		}
	}
	if !found {
		if len(l.charges) == cap(l.charges) {
			l.charges = slices.Grow(l.charges, len(l.charges)+1) // append would grow a long list by only a quarter
		}
		l.charges = append(l.charges, c)
		return
	}
	l.charges[i].tokens += c.tokens
	l.charges[i].calls += c.calls
	l.charges[i].lost += c.lost
}

// minus is a - b, except that two unbounded figures differ by zero.
func minus(a, b float64) float64 {
	if a == b {
		return 0
	}
	return a - b
}
