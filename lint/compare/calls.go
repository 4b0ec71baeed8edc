package compare

import (
	"cmp"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/result"
)

// A part is one node of a graph, on both sides. A side where it cannot run is nil.
type part struct {
	name    string
	figures sides[result.Node]
	sides[check.Node]

	// before and after count its turns: as a link of a chain, or as a fallback. A turn is a call and
	// its retries.
	before, after float64
	turns         *ledger // why they differ
	standsIn      []*part // those whose fallback it is, and whose turns are still to be added
}

func callsPerTurn(node *check.Node) float64 { return float64(node.Decl.Failure.Retries.Value) + 1 }

// parts returns the nodes of a graph, each with the reasons for the change in its turns.
func (c *comparison) parts(base, head *graph) []*part {
	turns := c.follow(c.rootStarts(base.checked, head.checked))
	nodes := newPairing(pointers(base.Nodes), pointers(head.Nodes))
	newName := func(n *result.Node) string { return c.nameOf(c.base.Program.Node(n.Name)) }
	pairBy(nodes, newName, func(n *result.Node) string { return n.Name })
	var parts []*part
	named := map[string]*part{}
	for pair := range nodes.all() {
		p := &part{figures: pair}
		if pair.base != nil {
			p.base = c.base.Program.Node(pair.base.Name)
			p.before = amount(pair.base.Calls) / callsPerTurn(p.base)
		}
		if pair.head != nil {
			p.head = c.head.Program.Node(pair.head.Name)
			p.after = amount(pair.head.Calls) / callsPerTurn(p.head)
		}
		p.name = c.nameOf(p.either())
		p.turns = turns.of(p.name)
		parts, named[p.name] = append(parts, p), p
	}
	for _, p := range parts {
		was, is := c.fallbackName(p.base), c.fallbackName(p.head)
		if p.base != nil && p.head != nil {
			c.noteBranches(turns, p.base, p.head)
		}
		switch {
		case was != is && p.base != nil && p.head != nil:
			e, _ := c.fallbackEdit(p.base, p.head)
			turns.of(was).add(e, -p.before)
			turns.of(is).add(e, p.after)
		case was != "" || is != "":
			fallback := named[cmp.Or(was, is)]
			fallback.standsIn = append(fallback.standsIn, p)
		}
	}
	return parts
}

// fallbackName is empty where there is no node or no fallback.
func (c *comparison) fallbackName(node *check.Node) string {
	if node == nil {
		return ""
	}
	return c.nameOf(node.Fallback)
}

// allTurns adds the turns of the nodes that p stands in for, once.
func (p *part) allTurns() ledger {
	others := p.standsIn
	p.standsIn = nil
	for _, other := range others {
		p.turns.addAll(other.allTurns(), 1)
	}
	return *p.turns
}

// calls splits the change in a node's calls among edits.
func (p *part) calls() ledger {
	var l ledger
	was := callsPerTurn(cmp.Or(p.base, p.head))
	l.addAll(p.allTurns(), was)
	if is := callsPerTurn(p.either()); is != was {
		l.add(retriesEdit(p.base, p.head), times(p.after, is-was))
	}
	return l
}

// fallbackEdit returns the first difference between the fallbacks of a node's two selves.
func (c *comparison) fallbackEdit(base, head *check.Node) (e edit, found bool) {
	e, known := c.fallbacks[head]
	at := failurePlace(head, head.Decl.Failure.Fallback.Span)
	switch was, is := c.fallbackName(base), c.fallbackName(head); {
	case known || was == "" && is == "":
	case was == is:
		e, _ = c.fallbackEdit(base.Fallback, head.Fallback)
	case was == "":
		e = newEdit(at, head.Name, "new fallback `%s`", is)
	case is == "":
		e = newEdit(at, head.Name, "fallback `%s` removed", was)
	default:
		e = newEdit(at, head.Name, "fallback `%s` → `%s`", was, is)
	}
	c.fallbacks[head] = e
	return e, e != edit{}
}

func retriesEdit(base, head *check.Node) edit {
	retries := head.Decl.Failure.Retries
	return countEdit(failurePlace(head, retries.Span), head.Name, "`retry`", base.Decl.Failure.Retries.Value, retries.Value)
}

// failurePlace returns a part of on_failure or, if that is gone, what held it.
func failurePlace(node *check.Node, part diag.Span) diag.Place {
	return node.File.At(cmp.Or(part, node.Decl.Failure.Span, node.Decl.Name.Span))
}

func countEdit(at diag.Place, subject, what string, before, after int64) edit {
	return newEdit(at, subject, "%s %s → %s", what, syntax.FormatCount(before), syntax.FormatCount(after))
}
