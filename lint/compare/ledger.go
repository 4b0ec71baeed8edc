package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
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
	from, to := syntax.FormatCounts(before, after)
	return edit{at: at, subject: subject, message: what + " " + from + " → " + to}
}

func (e edit) as(kind editKind) edit {
	e.kind = kind
	return e
}

func (e edit) cause() result.Cause {
	return result.Cause{Place: result.PlaceOf(e.at), Subject: strings.Clone(e.subject), Message: e.message, RaisesNodeBudget: e.kind == raiseEdit}
}

// A charge is the tokens that one edit adds to one node's share. A saving is negative.
type charge struct {
	*edit
	tokens float64
	calls  float64 // how many of the node's calls the edit brought; they count at their new size
	lost   float64 // and how many a switchEdit took away, at their old size
}

// A ledger adds up each node's charges by edit, and keeps them in order of first use.
type ledger struct {
	charges map[*check.Node][]charge // by the node's current version
	later   map[chargeKey]int        // the position of each charge after a node's first few
	size    int
}

type chargeKey struct {
	node *check.Node
	edit
}

func newLedger(nodes int) *ledger {
	return &ledger{charges: make(map[*check.Node][]charge, nodes), later: map[chargeKey]int{}}
}

func (l *ledger) add(node *check.Node, c charge) {
	const few = 8
	list := l.charges[node]
	i := slices.IndexFunc(list[:min(len(list), few)], func(old charge) bool { return *old.edit == *c.edit })
	if key := (chargeKey{node, *c.edit}); i < 0 && len(list) >= few {
		if i = l.later[key]; i == 0 {
			i, l.later[key] = -1, len(list)
		}
	}
	if i < 0 {
		l.charges[node], l.size = append(list, c), l.size+1
		return
	}
	list[i].tokens += c.tokens
	list[i].calls += c.calls
	list[i].lost += c.lost
}

// minus is a - b, except that two unbounded figures differ by zero.
func minus(a, b float64) float64 {
	if a == b {
		return 0
	}
	return a - b
}
