package compare

// Why a figure changed.
//
// The two cost trees are walked side by side: their steps (steps.go), the chains that those start
// (chains.go) and the calls in them (calls.go). A part that is on one side only is charged whole to
// the edit that brought or removed it. For a part on both sides, the change is
//
//	change in its count × its old total  +  its new count × change in its total
//
// so the charges add up exactly. If a loop goes from 3 passes to 5 and the 100-token call in it gets
// a retry, the loop is charged 2 × 100 and the retry 5 × 100.

import (
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/result"
)

// Past these limits, what is left of a node's change has one cause: "further edits".
const (
	maxCauses = 32        // for one node
	maxWork   = 5_000_000 // terms and charges, for one file
)

// A comparison explains the graphs of one file at the head by those of one file at the base.
type comparison struct {
	base, head *File
	newFiles   map[string]bool   // added or moved
	renamed    map[string]string // new names of graphs, by their old ones
	*renames                     // of all else; nil unless both sides have figures

	// What is known so far, since the graphs of a file share callees and nodes.
	callees   map[termPair][]charge
	calls     map[sides[budget.Call]][]charge
	fallbacks map[*check.Node]edit
	counter   budget.Counter
	work      int
}

func newComparison(base, head *File, newFiles map[string]bool) *comparison {
	c := &comparison{
		base: base, head: head, newFiles: newFiles, renamed: map[string]string{},
		callees: map[termPair][]charge{}, calls: map[sides[budget.Call]][]charge{}, fallbacks: map[*check.Node]edit{},
	}
	if base != nil && head != nil && base.Estimate != nil && head.Estimate != nil {
		c.renames = findRenames(base.Program, head.Program)
	}
	return c
}

// A nodeChange is one node of a graph on both sides, with its charges.
type nodeChange struct {
	result.NodeChange
	nodes   sides[check.Node]
	charges []charge
	notes   []edit // shown even if they move no tokens
}

// nodeChanges returns the nodes that differ between two estimates of a graph, the largest change first.
func (c *comparison) nodeChanges(base, head *graph) []result.NodeChange {
	nodes, named := c.pairNodes(base, head)
	var l ledger
	c.graph(walk{&l, budget.Worst, 1}, sides[budget.Term]{base.estimate.Tree, head.estimate.Tree},
		sides[check.Step]{&check.Step{Callee: base.estimate.Graph}, &check.Step{Callee: head.estimate.Graph}})
	for _, charge := range l.charges {
		named[charge.node].charges = append(named[charge.node].charges, charge)
	}
	for _, n := range nodes {
		if n.nodes.both() {
			c.noteRoutes(n.nodes, func(target string, e edit) {
				if to := named[target]; to != nil {
					to.notes = append(to.notes, e)
				}
			})
		}
	}
	var changes []result.NodeChange
	for _, n := range nodes {
		if c.explain(n); len(n.Causes) > 0 {
			changes = append(changes, n.NodeChange)
		}
	}
	slices.SortStableFunc(changes, func(a, b result.NodeChange) int { return result.LargestFirst(a.Delta, b.Delta) })
	return changes
}

func (c *comparison) pairNodes(base, head *graph) (nodes []*nodeChange, named map[string]*nodeChange) {
	p := newPairing(pointers(base.Nodes), pointers(head.Nodes))
	pairBy(p, func(n *result.Node) string { return c.nameOf(c.base.Program.Node(n.Name)) }, func(n *result.Node) string { return n.Name })
	named = map[string]*nodeChange{}
	for pair := range p.all() {
		n := &nodeChange{NodeChange: result.NodeChange{Base: pair.base, Head: pair.head}}
		if pair.base != nil {
			n.nodes.base = c.base.Program.Node(pair.base.Name)
		}
		if pair.head != nil {
			n.nodes.head = c.head.Program.Node(pair.head.Name)
		}
		n.Name = c.nameOf(n.nodes.either())
		nodes, named[n.Name] = append(nodes, n), n
	}
	return nodes, named
}

// explain turns a node's charges into its causes.
func (c *comparison) explain(n *nodeChange) {
	var edits []charge // to the node itself, for one call
	if n.nodes.both() {
		edits = c.call(c.base.Estimate.Call(n.nodes.base), c.head.Estimate.Call(n.nodes.head))
	}
	// A call that is new to its place is charged at its old size, and the node's edits with the rest.
	newCalls := 0.0
	for _, charge := range pointers(n.charges) {
		newCalls += charge.calls
		for _, e := range edits {
			charge.tokens = minus(charge.tokens, budget.Product(charge.calls, e.tokens))
		}
	}
	cancelMoves(n.charges)
	var l ledger
	for _, charge := range n.charges {
		if charge.tokens != 0 {
			l.add(charge)
		}
	}
	for _, e := range n.notes {
		l.add(charge{node: n.Name, edit: e})
	}
	for _, e := range edits {
		l.add(charge{node: n.Name, edit: e.edit, tokens: budget.Product(newCalls, e.tokens)})
	}
	if old := n.nodes.base; len(l.charges) > 0 && n.nodes.both() && old.Name != n.Name { // by itself a new name changes nothing
		l.add(charge{edit: newEdit(namePlace(n.nodes.head), n.Name, "renamed from `%s`", old.Name)})
	}
	c.setCauses(n, l.charges)
}

// cancelMoves sets the steps that went against those that came. What is left is the real change when
// a step moves into a loop or into another graph.
func cancelMoves(charges []charge) {
	went := 0
	for _, came := range pointers(charges) {
		for came.kind == stepEdit && came.tokens > 0 && went < len(charges) {
			if old := &charges[went]; old.kind == stepEdit && old.tokens < 0 {
				moved := min(came.tokens, -old.tokens)
				came.tokens, old.tokens = minus(came.tokens, moved), minus(old.tokens, -moved)
			} else {
				went++
			}
		}
	}
}

func (c *comparison) setCauses(n *nodeChange, charges []charge) {
	was, is := sides[result.Node]{n.Base, n.Head}.or(new(result.Node))
	delta := minus(is.Worst().Float(), was.Worst().Float())
	n.Delta = budget.TokensOf(delta)
	exact, largest, rest := was.Worst().Bounded() && is.Worst().Bounded(), 0, delta
	further := len(charges) > maxCauses
	charges = charges[:min(len(charges), maxCauses)]
	for i, charge := range charges {
		exact, rest = exact && budget.TokensOf(math.Abs(charge.tokens)).Bounded(), rest-charge.tokens
		if charge.tokens*float64(n.Delta) > charges[largest].tokens*float64(n.Delta) {
			largest = i
		}
	}
	if further || exact && rest != 0 || len(charges) == 0 && delta != 0 {
		charges = append(charges, charge{edit: newEdit(namePlace(n.nodes.either()), n.Name, "further edits"), tokens: rest})
	}
	for i, charge := range charges {
		cause := c.blameImport(charge.edit).cause()
		if charge.kind == sizeEdit {
			cause.Reads = is.Calls
		}
		if exact {
			cause.Delta = budget.Tokens(charge.tokens)
		} else if i == largest { // an unbounded change cannot be split
			cause.Delta = n.Delta
		}
		n.Causes = append(n.Causes, cause)
	}
	slices.SortStableFunc(n.Causes, func(a, b result.Cause) int { return result.LargestFirst(a.Delta, b.Delta) })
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
	at := c.head.Program.At(head.decl.Budget.Span)
	var e edit
	switch {
	case base.HasBudget == head.HasBudget && was == is:
		return nil
	case !head.HasBudget:
		e = newEdit(c.head.Program.At(head.decl.Name.Span), head.Name, "`budget` removed (was %s)", syntax.FormatCount(was))
	case !base.HasBudget:
		e = newEdit(at, head.Name, "`budget` set to %s", syntax.FormatCount(is))
	case is > was:
		e = countEdit(at, head.Name, "`budget` raised", was, is)
	default:
		e = countEdit(at, head.Name, "`budget` lowered", was, is)
	}
	return []result.Cause{e.cause()}
}
