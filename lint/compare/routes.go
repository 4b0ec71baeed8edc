package compare

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
)

// follow takes each start down its dearest chain on both sides. It returns why each node is a link
// of a chain more or less often.
func (c *comparison) follow(all *starts) ledgers {
	links, forks := ledgers{}, map[fork]edit{}
	for _, s := range all.list {
		var before, after []*check.Node
		if s.before > 0 {
			before = c.base.Estimate.Dearest(c.oldNode(s.name))
		}
		if s.after > 0 {
			after = c.head.Estimate.Dearest(c.head.Program.Node(s.name))
		}
		parting := func() edit {
			f := c.forkOf(before, after)
			if _, known := forks[f]; !known {
				forks[f] = c.forkEdit(f)
			}
			return forks[f]
		}
		for _, link := range after {
			if before == nil || c.holdsNode(before, link.Name) {
				links.of(link.Name).addAll(s.why, 1)
			} else {
				links.of(link.Name).add(parting(), s.after)
			}
		}
		for _, link := range before {
			if name := c.nameOf(link); after == nil {
				links.of(name).addAll(s.why, 1)
			} else if !c.holdsNode(after, name) {
				links.of(name).add(parting(), -s.before)
			}
		}
	}
	for _, l := range links {
		l.netSteps()
	}
	return links
}

func (c *comparison) holdsNode(chain []*check.Node, name string) bool {
	return slices.ContainsFunc(chain, func(n *check.Node) bool { return c.nameOf(n) == name })
}

// A fork is where two chains from one node part. was and is are empty where a chain ends.
type fork struct {
	base, head *check.Node
	was, is    string
}

func (c *comparison) forkOf(before, after []*check.Node) fork {
	shared := 1
	for shared < min(len(before), len(after)) && c.nameOf(before[shared]) == after[shared].Name {
		shared++
	}
	next := func(chain []*check.Node) string {
		if shared < len(chain) {
			return c.nameOf(chain[shared])
		}
		return ""
	}
	return fork{before[shared-1], after[shared-1], next(before), next(after)}
}

func (c *comparison) forkEdit(f fork) edit {
	had, has := c.branches(f.base), c.branches(f.head)
	switch {
	case f.is != "" && had[f.is] == nil:
		return newBranchEdit(f.head, has[f.is])
	case f.was != "" && has[f.was] == nil:
		return lostBranchEdit(f.head, f.was)
	case f.is != "":
		return newEdit(branchPlace(f.head, has[f.is]), f.head.Name, "the branch to `%s` is now the dearest", f.is)
	}
	return newEdit(branchPlace(f.head, has[f.was]), f.head.Name, "the branch to `%s` is no longer the dearest", f.was)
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

// branches returns the first branch from a node to each of its targets.
func (c *comparison) branches(from *check.Node) map[string]*check.Branch {
	if from.Route == nil {
		return nil
	}
	byTarget := map[string]*check.Branch{}
	for _, branch := range slices.Backward(pointers(from.Route.Branches)) {
		if branch.Target != nil {
			byTarget[c.nameOf(branch.Target)] = branch
		}
	}
	return byTarget
}

// noteBranches records the branches that came or went with their targets, so that one that is not
// the dearest shows too.
func (c *comparison) noteBranches(l ledgers, base, head *check.Node) {
	had, has := c.branches(base), c.branches(head)
	for target, branch := range has {
		if had[target] == nil {
			l.of(target).add(newBranchEdit(head, branch), 0)
		}
	}
	for target := range had {
		if has[target] == nil {
			l.of(target).add(lostBranchEdit(head, target), 0)
		}
	}
}
