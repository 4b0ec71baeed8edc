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
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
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
	newFiles   map[string]bool         // added or moved
	renamed    map[*check.Graph]string // the head's name for each graph of the base
	*renames                           // of all else; nil unless both sides have figures

	// What is known so far, since the graphs of a file share callees and nodes.
	callees    map[termPair]*ledger
	plainCalls [][]callEdit // by the node at the head, where no loop affects it
	otherCalls map[sides[budget.Call]]*[]callEdit
	fallbacks  map[*check.Node]edit
	limits     map[*check.Step]edit // the max_iterations that changed, by the loop at the head
	endings    flow.Endings
	work       int

	// Memory that is reused.
	counter budget.Counter
	best    []float64 // by node
	edits   []callEdit
}

func newComparison(files *filePair, newFiles map[string]bool) *comparison {
	c := &comparison{
		base: files.base, head: files.head, newFiles: newFiles, renamed: map[*check.Graph]string{},
		callees: map[termPair]*ledger{}, otherCalls: map[sides[budget.Call]]*[]callEdit{}, fallbacks: map[*check.Node]edit{},
		limits: map[*check.Step]edit{},
	}
	for _, pair := range files.graphs {
		if pair.both() {
			c.renamed[pair.base.checked] = pair.head.Name
		}
	}
	if files.both() && c.base.Estimate != nil && c.head.Estimate != nil {
		c.renames, c.plainCalls = newRenames(c.base, c.head), make([][]callEdit, len(c.head.Program.Nodes))
	}
	return c
}

// explained holds the metrics that have causes.
var explained = [...]budget.Metric{budget.Worst, budget.Best}

// A share is a node's part in one graph.
type share struct {
	*result.Node
	node *check.Node
	best float64
}

// shares returns the nodes that a graph with figures can run, in order of first use.
func (c *comparison) shares(g *graph) []share {
	if nodes := len(g.in.Program.Nodes); len(c.best) < nodes {
		c.best = make([]float64, nodes)
	}
	for use := range c.counter.Uses(g.estimate.Tree, budget.Best) {
		if use.Call != nil {
			c.best[use.Call.Node.Index] += budget.Product(use.Times, use.Call.Amount(use.Metric))
		}
	}
	all := make([]share, len(g.Nodes))
	for i, s := range g.estimate.Shares {
		all[i], c.best[s.Node.Index] = share{&g.Nodes[i], s.Node, c.best[s.Node.Index]}, 0
	}
	return all
}

// tokens returns a share in an explained metric. A missing share is zero.
func (s *share) tokens(m budget.Metric) budget.Tokens {
	switch {
	case s.node == nil:
		return 0
	case m == budget.Best:
		return budget.TokensOf(s.best)
	}
	return s.Worst
}

// nodeChanges returns the nodes that differ between two estimates of a graph, the largest change first.
func (c *comparison) nodeChanges(base, head *graph) (changes []result.NodeChange) {
	var ledgers [len(explained)]map[*check.Node][]charge
	for i, m := range explained {
		ledgers[i] = c.calleeCharges(m, sides[budget.Term]{base.estimate.Tree, head.estimate.Tree}, head.checked)
	}
	p := newPairing(pointers(c.shares(base)), pointers(c.shares(head)))
	current := func(s *share) *check.Node { return c.current(s.node) }
	pairBy(p, current, current)
	notes := map[*check.Node][]edit{} // shown even if they move no tokens
	for pair := range p.all() {
		if pair.both() {
			c.noteRoutes(sides[check.Node]{pair.base.node, pair.head.node}, notes)
		}
	}
	defaults := sides[check.Step]{&check.Step{Callee: base.checked}, &check.Step{Callee: head.checked}}
	changes = slices.Grow(changes, len(ledgers[0]))
	for pair := range p.all() {
		node := current(pair.either())
		var charges [len(explained)][]charge
		for i := range explained {
			charges[i] = c.withArguments(ledgers[i][node], defaults)
		}
		if n := c.explain(pair, charges, notes[node]); len(n.Causes) > 0 {
			changes = append(changes, n)
		}
	}
	slices.SortStableFunc(changes, func(a, b result.NodeChange) int { return result.LargestFirst(a.Delta, b.Delta) })
	return changes
}

// explain turns a node's charges, in each explained metric, into its causes.
func (c *comparison) explain(shares sides[share], charged [len(explained)][]charge, notes []edit) result.NodeChange {
	was, is := shares.or(new(share))
	node := c.current(shares.either().node)
	var own []callEdit // the edits to the node itself, for one call
	if shares.both() {
		own = c.call(c.base.Estimate.Call(was.node), c.head.Estimate.Call(is.node))
	}
	all := make([]callEdit, 0, 4)
	further := false
	add := func(e edit, m budget.Metric, tokens float64) {
		if i := slices.IndexFunc(all, func(have callEdit) bool { return have.edit == e }); i >= 0 {
			all[i].Amounts[m] += tokens
		} else if further = further || len(all) == maxCauses; !further {
			all = append(all, callEdit{edit: e})
			all[len(all)-1].Amounts[m] = tokens
		}
	}
	for i, m := range explained {
		// A call that is new to its place is charged at its old size, and the node's own edits get the difference.
		// If those edits made the node's branch lose to another, they are charged with the whole saving too.
		newCalls, charges := 0.0, append(make([]charge, 0, 4), charged[i]...)
		for i := range charges {
			calls := max(charges[i].calls, charges[i].lost)
			newCalls += calls
			for _, e := range own {
				charges[i].tokens = minus(charges[i].tokens, budget.Product(calls, e.Amounts[m]))
			}
		}
		cancelMoves(charges)
		for _, charge := range charges {
			if charge.tokens != 0 {
				add(*charge.edit, m, charge.tokens)
			}
		}
		for _, e := range notes {
			add(e, m, 0)
		}
		for _, e := range own {
			add(e.edit, m, budget.Product(newCalls, e.Amounts[m]))
		}
	}
	if len(all) > 0 && shares.both() && was.node.Name != node.Name { // by itself a new name changes nothing
		add(newEdit(namePlace(node), node.Name, "renamed from `%s`", was.node.Name), budget.Worst, 0)
	}

	all = append(all, callEdit{edit: edit{at: namePlace(shares.either().node), subject: node.Name, message: "further edits"}})
	n := result.NodeChange{
		Name: strings.Clone(node.Name), Base: was.Node, Head: is.Node,
		Delta: settle(all, was, is, budget.Worst), BestDelta: settle(all, was, is, budget.Best),
	}
	if last := len(all) - 1; !further && all[last].Amounts == (budget.Amounts{}) {
		all = all[:last]
	}
	n.Causes = c.causes(all, is.Node)
	return n
}

// cancelMoves nets the charges for removed steps against those for added ones. When a step moves into a
// loop or another graph, only the real change is left.
func cancelMoves(charges []charge) {
	went := 0
	for i := range charges {
		for came := &charges[i]; came.kind == stepEdit && came.tokens > 0 && went < len(charges); {
			if old := &charges[went]; old.kind == stepEdit && old.tokens < 0 {
				moved := min(came.tokens, -old.tokens)
				came.tokens, old.tokens = minus(came.tokens, moved), minus(old.tokens, -moved)
			} else {
				went++
			}
		}
	}
}

// causes returns a node's edits as causes, the largest first. head is nil if the node no longer runs.
func (c *comparison) causes(edits []callEdit, head *result.Node) []result.Cause {
	causes := make([]result.Cause, len(edits))
	for i, e := range edits {
		causes[i] = c.blameImport(e.edit).cause()
		causes[i].Delta, causes[i].BestDelta = budget.TokensOf(e.Amounts[budget.Worst]), budget.TokensOf(e.Amounts[budget.Best])
		if e.kind == sizeEdit && head != nil {
			causes[i].Reads = head.Calls
		}
	}
	slices.SortStableFunc(causes, func(a, b result.Cause) int { return result.LargestFirst(a.Delta, b.Delta) })
	return causes
}

// settle returns the change in a node's share, and charges the last edit with whatever the others do not
// explain. A change that involves an unbounded figure cannot be split, so the largest edit gets all of it.
func settle(edits []callEdit, base, head *share, m budget.Metric) budget.Tokens {
	was, is := base.tokens(m), head.tokens(m)
	delta := increase(was, is)
	exact, largest, rest := was.Bounded() && is.Bounded(), 0, delta
	for i, e := range edits {
		exact, rest = exact && math.Abs(e.Amounts[m]) < budget.Largest.Float(), rest-e.Amounts[m]
		if math.Copysign(1, delta)*(e.Amounts[m]-edits[largest].Amounts[m]) > 0 {
			largest = i
		}
	}
	if exact {
		edits[len(edits)-1].Amounts[m] = rest
		return budget.TokensOf(delta)
	}
	for i := range edits {
		edits[i].Amounts[m] = 0
	}
	edits[largest].Amounts[m] = delta
	return budget.TokensOf(delta)
}

// wholeGraph returns the nodes of a graph that came (sign 1) or went (sign -1), each with that as its cause.
func (c *comparison) wholeGraph(g *graph, sign budget.Tokens, message string) []result.NodeChange {
	if g.estimate == nil {
		return nil
	}
	changes, at := make([]result.NodeChange, len(g.Nodes)), g.at()
	for i, s := range c.shares(g) {
		cause := result.Cause{Place: at, Subject: g.Name, Message: message, Delta: sign * s.Worst, BestDelta: sign * s.tokens(budget.Best)}
		changes[i] = result.NodeChange{Name: s.Name, Head: s.Node, Delta: cause.Delta, BestDelta: cause.BestDelta, Causes: []result.Cause{cause}}
		if sign < 0 {
			changes[i].Base, changes[i].Head = s.Node, nil
		}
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
