package compare

// Why a worst case changed.
//
// A graph's worst case is the sum, over its nodes, of calls × tokens a call. So a node's change is
//
//	change in calls × old tokens a call  +  new calls × change in tokens a call
//
// and each of the two changes is split among edits in the same way, one factor at a time, so that
// the parts add up exactly. Calls come from how often steps start a node (starts.go), the dearest
// routing chain from each start (routes.go), and fallbacks and retries (calls.go). Tokens a call
// come from the output budget and the reads (size.go).

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/result"
)

// A comparison explains the graphs of one file at the head by those of one file at the base.
type comparison struct {
	base, head *File
	newFiles   map[string]bool   // added or moved
	renamed    map[string]string // new names of graphs, by their old ones
	*renames                     // of all else; nil unless both sides have figures

	// What is known so far, since the graphs of a file share callees and nodes.
	starts    map[[2]*check.Graph]*starts
	sizes     map[*check.Node]ledger
	fallbacks map[*check.Node]edit
	passages  map[passage]budget.Tokens
}

func newComparison(base, head *File, newFiles map[string]bool) *comparison {
	c := &comparison{
		base: base, head: head, newFiles: newFiles, renamed: map[string]string{},
		starts: map[[2]*check.Graph]*starts{}, sizes: map[*check.Node]ledger{}, fallbacks: map[*check.Node]edit{},
		passages: map[passage]budget.Tokens{},
	}
	if base != nil && head != nil && base.Estimate != nil && head.Estimate != nil {
		c.renames = findRenames(base.Program, head.Program)
	}
	return c
}

// nodeChanges returns the nodes that differ between two estimates of a graph, the largest change first.
func (c *comparison) nodeChanges(base, head *graph) []result.NodeChange {
	var changes []result.NodeChange
	var absent result.Node
	for _, p := range c.parts(base, head) {
		was, is := p.figures.or(&absent)
		change := result.NodeChange{Name: p.name, Base: p.figures.base, Head: p.figures.head}
		var l ledger
		old := cmp.Or(change.Base, change.Head)
		l.addAll(p.calls(), amount(old.In.Plus(old.Out)))
		if p.base != nil && p.head != nil {
			l.addAll(c.size(p.base, p.head), amount(is.Calls))
			if len(l) > 0 && p.base.Name != p.head.Name { // by itself a new name changes nothing
				l.add(newEdit(p.head.File.At(p.head.Decl.Name.Span), p.name, "renamed from `%s`", p.base.Name), 0)
			}
		}
		c.blameImports(l)
		if change.Causes, change.Delta = l.causes(was, is); len(l) > 0 || change.Delta != 0 {
			slices.SortStableFunc(change.Causes, func(a, b result.Cause) int { return result.LargestFirst(a.Delta, b.Delta) })
			changes = append(changes, change)
		}
	}
	slices.SortStableFunc(changes, func(a, b result.NodeChange) int { return result.LargestFirst(a.Delta, b.Delta) })
	return changes
}

// wholeGraph returns the nodes of a graph that came or went, each with that as its cause.
func wholeGraph(g *graph, came bool) []result.NodeChange {
	cause := result.Cause{Place: g.at, Subject: g.Name, Message: "new graph"}
	changes := make([]result.NodeChange, len(g.Nodes))
	for i, node := range pointers(g.Nodes) {
		changes[i] = result.NodeChange{Name: node.Name, Head: node, Delta: node.Worst()}
		if !came {
			changes[i] = result.NodeChange{Name: node.Name, Base: node, Delta: -node.Worst()}
			cause.Message = "graph removed"
		}
		cause.Delta = changes[i].Delta
		changes[i].Causes = []result.Cause{cause}
	}
	return changes
}

// budgetNotes tells of a change to a graph's declared budget.
func (c *comparison) budgetNotes(base, head *graph) []result.Cause {
	was, is := int64(base.Budget), int64(head.Budget)
	at := c.head.Program.At(head.checked.Decl.Budget.Span)
	var e edit
	switch {
	case base.HasBudget == head.HasBudget && was == is:
		return nil
	case !head.HasBudget:
		e = newEdit(c.head.Program.At(head.checked.Decl.Name.Span), head.Name, "`budget` removed (was %s)", syntax.FormatCount(was))
	case !base.HasBudget:
		e = newEdit(at, head.Name, "`budget` set to %s", syntax.FormatCount(is))
	case is > was:
		e = countEdit(at, head.Name, "`budget` raised", was, is)
	default:
		e = countEdit(at, head.Name, "`budget` lowered", was, is)
	}
	return []result.Cause{e.cause()}
}
