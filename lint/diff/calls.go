package diff

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// callLedgers splits the change in each node's calls among edits, by the node's name.
type callLedgers map[string]*ledger

func (l callLedgers) of(node *check.Node) *ledger {
	if l[node.Name] == nil {
		l[node.Name] = new(ledger)
	}
	return l[node.Name]
}

// A try is a node that the worst case calls: a link of a routing chain, or one of its fallbacks.
type try struct{ link, node *check.Node }

func (t *try) names() [2]string { return [2]string{t.link.Name, t.node.Name} }

func tries(chain []*check.Node) []*try {
	var all []*try
	for _, link := range chain {
		for node := range flow.Attempts(link) {
			all = append(all, &try{link, node})
		}
	}
	return all
}

func callsPerTry(node *check.Node) float64 { return float64(node.Decl.Failure.Retries.Value) + 1 }

// calls follows each start down its dearest chain, on both sides.
func (c *comparison) calls(base, head *check.Graph) callLedgers {
	ledgers := callLedgers{}
	for _, s := range c.rootStarts(base, head).list {
		s.why.netSteps()
		var before, after []*check.Node
		if s.before > 0 {
			before = c.base.Estimate.Dearest(c.base.Program.Node(s.name))
		}
		if s.after > 0 {
			after = c.head.Estimate.Dearest(c.head.Program.Node(s.name))
		}
		p := newPairing(tries(before), tries(after))
		pairBy(p, (*try).names, (*try).names)
		forks := map[string]edit{} // by link
		for pair := range p.all() {
			t := pair.either()
			l, each := ledgers.of(t.node), callsPerTry(t.node)
			switch {
			case before == nil || after == nil:
				l.addAll(s.why, each)
				continue
			case pair.base != nil && pair.head != nil:
				was := callsPerTry(pair.base.node)
				l.addAll(s.why, was)
				if each != was {
					l.add(retriesEdit(pair.base.node, t.node), times(s.after, each-was))
				}
				continue
			}
			fork, known := forks[t.link.Name]
			if !known {
				fork = c.fork(before, after, t.link.Name)
				forks[t.link.Name] = fork
			}
			if pair.head != nil {
				l.add(fork, times(s.after, each))
			} else {
				l.add(fork, -times(s.before, each))
			}
		}
	}
	return ledgers
}

// fork returns the edit that makes two chains from one node differ at a link: in its fallbacks if
// both have it, and otherwise where they part.
func (c *comparison) fork(before, after []*check.Node, link string) edit {
	named := func(n *check.Node) bool { return n.Name == link }
	if i, j := slices.IndexFunc(before, named), slices.IndexFunc(after, named); i >= 0 && j >= 0 {
		e, _ := fallbackEdit(before[i], after[j])
		return e
	}
	shared := 1
	for shared < min(len(before), len(after)) && before[shared].Name == after[shared].Name {
		shared++
	}
	next := func(chain []*check.Node) string {
		if shared < len(chain) {
			return chain[shared].Name
		}
		return ""
	}
	return branchEdit(before[shared-1], after[shared-1], next(before), next(after))
}

// branchEdit explains why the worst case routes from a node to is, and no longer to was. Either is
// empty where the chain ends.
func branchEdit(base, head *check.Node, was, is string) edit {
	switch {
	case is != "" && branchTo(base, is) == nil:
		return newBranchEdit(head, branchTo(head, is))
	case was != "" && branchTo(head, was) == nil:
		return lostBranchEdit(head, was)
	case is != "":
		return newEdit(branchPlace(head, branchTo(head, is)), head.Name, "the branch to `%s` is now the dearest", is)
	}
	return newEdit(branchPlace(head, branchTo(head, was)), head.Name, "the branch to `%s` is no longer the dearest", was)
}

func newBranchEdit(from *check.Node, branch *check.Branch) edit {
	return newEdit(branchPlace(from, branch), from.Name, "new branch to `%s`", branch.Target.Name)
}

func lostBranchEdit(from *check.Node, target string) edit {
	at := from.Local
	if from.Route != nil {
		at.Span = from.Route.Decl.From.Span
	}
	return newEdit(at, from.Name, "branch to `%s` removed", target)
}

// branchPlace is in the program's own file, wherever the node comes from.
func branchPlace(from *check.Node, branch *check.Branch) diag.Place {
	return from.Local.File.At(branch.Decl.Target.Span)
}

// branches returns those of a node's routing edge that lead to a node.
func branches(from *check.Node) []*check.Branch {
	if from.Route == nil {
		return nil
	}
	return slices.DeleteFunc(pointers(from.Route.Branches), func(b *check.Branch) bool { return b.Target == nil })
}

func branchTarget(b *check.Branch) string { return b.Target.Name }

func branchTo(from *check.Node, target string) *check.Branch {
	for _, branch := range branches(from) {
		if branch.Target.Name == target {
			return branch
		}
	}
	return nil
}

// noteBranches records the branches that came or went with their targets, so that one that is not
// the dearest shows too.
func (l callLedgers) noteBranches(base, head *check.Node) {
	had, has := map[string]bool{}, map[string]bool{}
	for _, branch := range branches(base) {
		had[branchTarget(branch)] = true
	}
	for _, branch := range branches(head) {
		if name := branchTarget(branch); !had[name] && !has[name] {
			l.of(branch.Target).add(newBranchEdit(head, branch), 0)
		}
		has[branchTarget(branch)] = true
	}
	for _, branch := range branches(base) {
		if name := branchTarget(branch); !has[name] {
			l.of(branch.Target).add(lostBranchEdit(head, name), 0)
		}
	}
}

// fallbackEdit returns the first difference between the fallbacks of a node's two selves.
func fallbackEdit(base, head *check.Node) (e edit, found bool) {
	for base.Fallback != nil && head.Fallback != nil && base.Fallback.Name == head.Fallback.Name {
		base, head = base.Fallback, head.Fallback
	}
	at := failurePlace(head, head.Decl.Failure.Fallback.Span)
	switch {
	case base.Fallback == nil && head.Fallback == nil:
		return edit{}, false
	case base.Fallback == nil:
		return newEdit(at, head.Name, "new fallback `%s`", head.Fallback.Name), true
	case head.Fallback == nil:
		return newEdit(at, head.Name, "fallback `%s` removed", base.Fallback.Name), true
	}
	return newEdit(at, head.Name, "fallback `%s` → `%s`", base.Fallback.Name, head.Fallback.Name), true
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
