package compare

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
)

// link compares two links of one node: its call, its fallback, and the branch that it takes.
func (c *comparison) link(w walk, links sides[budget.Term]) {
	if c.work++; w.times == 0 || c.work > maxWork {
		return
	}
	base, head := links.base, links.head
	edits := c.call(base.Call, head.Call)
	for i := range edits {
		if tokens := edits[i].Amounts[w.metric]; tokens != 0 {
			w.add(head.Call.Node, charge{edit: &edits[i].edit, tokens: tokens})
		}
	}
	nodes := sides[check.Node]{base.Call.Node, head.Call.Node}
	follow := func(was, is *budget.Part, why func() edit) {
		if was != nil && is != nil && c.current(was.Term.Call.Node) == is.Term.Call.Node {
			c.link(w.into(is), sides[budget.Term]{was.Term, is.Term})
		} else if was != nil || is != nil {
			c.replace(w, was, is, why())
		}
	}
	follow(base.Fallback(), head.Fallback(), func() edit { return c.fallbackEdit(nodes) })
	was, is := base.Next(w.metric), head.Next(w.metric)
	follow(was, is, func() edit { return c.branchEdit(nodes, was, is, w.metric) })
}

// fallbackEdit returns the first difference between a node's fallbacks on the two sides, if there is one.
func (c *comparison) fallbackEdit(nodes sides[check.Node]) edit {
	base, head := nodes.base, nodes.head
	e, known := c.fallbacks[head]
	at := failurePlace(head, head.Decl.Failure.Fallback.Span)
	switch was, is := c.nameOf(base.Fallback), c.nameOf(head.Fallback); {
	case known || was == "" && is == "":
	case was == is:
		e = c.fallbackEdit(sides[check.Node]{base.Fallback, head.Fallback})
	case was == "":
		e = newEdit(at, head.Name, "new fallback `%s`", is)
	case is == "":
		e = newEdit(at, head.Name, "fallback `%s` removed", was)
	default:
		e = newEdit(at, head.Name, "fallback `%s` → `%s`", was, is)
	}
	c.fallbacks[head] = e
	return e
}

// failurePlace returns a part of on_failure or, if that is gone, what held it.
func failurePlace(node *check.Node, part diag.Span) diag.Place {
	return node.File.At(cmp.Or(part, node.Decl.Failure.Span, node.Decl.Name.Span))
}

func namePlace(node *check.Node) diag.Place { return node.File.At(node.Decl.Name.Span) }

// branchEdit says why a chain goes another way from a node. was or is is nil where it ends there.
func (c *comparison) branchEdit(from sides[check.Node], was, is *budget.Part, m budget.Metric) edit {
	had, has := c.branches(from.base), c.branches(from.head)
	if is != nil && had[is.Branch.Target] == nil {
		return newBranchEdit(from.head, has[is.Branch.Target])
	}
	if was != nil && has[c.current(was.Branch.Target)] == nil {
		return lostBranchEdit(from.head, c.current(was.Branch.Target))
	}
	taken, verb := is, "now"
	if is == nil {
		taken, verb = was, "no longer"
	}
	target := c.current(taken.Branch.Target)
	why := [...]string{budget.Best: "cheapest", budget.Worst: "dearest", budget.Calls: "longest"}[m]
	return newEdit(branchPlace(from.head, has[target]), from.head.Name, "the branch to `%s` is %s the %s", target.Name, verb, why).as(switchEdit)
}

func newBranchEdit(from *check.Node, branch *check.Branch) edit {
	return newEdit(branchPlace(from, branch), from.Name, "new branch to `%s`", branch.Target.Name)
}

func lostBranchEdit(from, target *check.Node) edit {
	at := from.Local
	if from.Route != nil {
		at.Span = from.Route.Decl.From.Span
	}
	return newEdit(at, from.Name, "branch to `%s` removed", target.Name)
}

// branchPlace is in the program's own file, wherever the node comes from.
func branchPlace(from *check.Node, branch *check.Branch) diag.Place {
	return from.Local.File.At(branch.Decl.Target.Span)
}

// branches returns the first branch from a node to each of its targets.
func (c *comparison) branches(from *check.Node) map[*check.Node]*check.Branch {
	if from.Route == nil {
		return nil
	}
	c.work += len(from.Route.Branches)
	byTarget := map[*check.Node]*check.Branch{}
	for _, branch := range slices.Backward(pointers(from.Route.Branches)) {
		if branch.Target != nil {
			byTarget[c.current(branch.Target)] = branch
		}
	}
	return byTarget
}

// noteRoutes tells each target of a branch or a fallback that came or went, so that one off the costliest chain shows too.
func (c *comparison) noteRoutes(from sides[check.Node], notes map[*check.Node][]edit) {
	had, has := c.branches(from.base), c.branches(from.head)
	for target, branch := range has {
		if had[target] == nil {
			notes[target] = append(notes[target], newBranchEdit(from.head, branch))
		}
	}
	for target := range had {
		if has[target] == nil {
			notes[target] = append(notes[target], lostBranchEdit(from.head, target))
		}
	}
	if was, is := c.current(from.base.Fallback), from.head.Fallback; was != is {
		e := c.fallbackEdit(from)
		notes[was], notes[is] = append(notes[was], e), append(notes[is], e)
	}
}
