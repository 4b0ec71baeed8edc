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
	callees       map[termPair][]charge
	calls         map[sides[budget.Call]][]callEdit
	fallbacks     map[*check.Node]edit
	limits        map[*check.Step]edit // the max_iterations that changed, by the loop at the head
	pipelineNodes map[*File]map[string]bool
	counter       budget.Counter
	work          int
}

func newComparison(files *filePair, newFiles map[string]bool) *comparison {
	c := &comparison{
		base: files.base, head: files.head, newFiles: newFiles, renamed: map[string]string{},
		callees: map[termPair][]charge{}, calls: map[sides[budget.Call]][]callEdit{}, fallbacks: map[*check.Node]edit{},
		limits: map[*check.Step]edit{}, pipelineNodes: map[*File]map[string]bool{},
	}
	for _, pair := range files.graphs {
		if pair.both() {
			c.renamed[pair.base.Name] = pair.head.Name
		}
	}
	if files.both() && c.base.Estimate != nil && c.head.Estimate != nil {
		c.renames = newRenaming(c.base, c.head).indexed()
	}
	return c
}

// explained holds the metrics that have causes.
var explained = [...]budget.Metric{budget.Worst, budget.Best}

// A nodeChange is one node of a graph on both sides, with its shares and charges in each explained metric.
type nodeChange struct {
	result.NodeChange
	nodes         sides[check.Node]
	before, after [len(explained)]float64
	charges       [len(explained)][]charge
	notes         []edit // shown even if they move no tokens
}

// nodeChanges returns the nodes that differ between two estimates of a graph, the largest change first.
func (c *comparison) nodeChanges(base, head *graph) []result.NodeChange {
	nodes, named := c.pairNodes(base, head)
	for i, m := range explained {
		charges := c.callCharges(m, sides[budget.Term]{base.estimate.Tree, head.estimate.Tree},
			sides[check.Step]{&check.Step{Callee: base.estimate.Graph}, &check.Step{Callee: head.estimate.Graph}})
		for _, charge := range charges {
			n := named[charge.node]
			n.charges[i] = append(n.charges[i], charge)
		}
		c.shares(base, m, func(node *check.Node, tokens float64) { named[c.nameOf(node)].before[i] += tokens })
		c.shares(head, m, func(node *check.Node, tokens float64) { named[node.Name].after[i] += tokens })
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
	nodes = slices.DeleteFunc(nodes, func(n *nodeChange) bool {
		c.explain(n)
		return len(n.Causes) == 0
	})
	slices.SortStableFunc(nodes, func(a, b *nodeChange) int { return result.LargestFirst(a.Delta, b.Delta) })
	changes := slices.Grow([]result.NodeChange(nil), len(nodes))
	for _, n := range nodes {
		changes = append(changes, n.NodeChange)
	}
	return changes
}

func (c *comparison) pairNodes(base, head *graph) (nodes []*nodeChange, named map[string]*nodeChange) {
	p := newPairing(pointers(base.Nodes), pointers(head.Nodes))
	pairBy(p, func(n *result.Node) string { return c.nameOf(c.base.Program.Node(n.Name)) }, func(n *result.Node) string { return n.Name })
	named = make(map[string]*nodeChange, len(head.Nodes))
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

// shares calls add with each part of a graph's total, and the node that spends it.
func (c *comparison) shares(g *graph, m budget.Metric, add func(*check.Node, float64)) {
	for use := range c.counter.Uses(g.estimate.Tree, m) {
		if use.Call != nil {
			add(use.Call.Node, budget.Product(use.Times, use.Call.Amount(use.Metric)))
		}
	}
}

// explain turns a node's charges into its causes.
func (c *comparison) explain(n *nodeChange) {
	var own []callEdit // the edits to the node itself, for one call
	if n.nodes.both() {
		own = c.call(c.base.Estimate.Call(n.nodes.base), c.head.Estimate.Call(n.nodes.head))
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
		newCalls := 0.0
		for _, charge := range pointers(n.charges[i]) {
			calls := max(charge.calls, charge.lost)
			newCalls += calls
			for _, e := range own {
				charge.tokens = minus(charge.tokens, budget.Product(calls, e.Amounts[m]))
			}
		}
		cancelMoves(n.charges[i])
		for _, charge := range n.charges[i] {
			if charge.tokens != 0 {
				add(charge.edit, m, charge.tokens)
			}
		}
		for _, e := range n.notes {
			add(e, m, 0)
		}
		for _, e := range own {
			add(e.edit, m, budget.Product(newCalls, e.Amounts[m]))
		}
	}
	if old := n.nodes.base; len(all) > 0 && n.nodes.both() && old.Name != n.Name { // by itself a new name changes nothing
		add(newEdit(namePlace(n.nodes.head), n.Name, "renamed from `%s`", old.Name), budget.Worst, 0)
	}
	c.setCauses(n, all, further)
}

// cancelMoves nets the charges for removed steps against those for added ones. When a step moves into a
// loop or another graph, only the real change is left.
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

func (c *comparison) setCauses(n *nodeChange, edits []callEdit, further bool) {
	edits = append(edits, callEdit{edit: edit{at: namePlace(n.nodes.either()), subject: n.Name, message: "further edits"}})
	n.Delta, n.BestDelta = n.settle(edits, budget.Worst), n.settle(edits, budget.Best)
	if last := len(edits) - 1; !further && edits[last].Amounts == (budget.Amounts{}) {
		edits = edits[:last]
	}
	for _, e := range edits {
		cause := c.blameImport(e.edit).cause()
		cause.Delta, cause.BestDelta = budget.TokensOf(e.Amounts[budget.Worst]), budget.TokensOf(e.Amounts[budget.Best])
		if e.kind == sizeEdit && n.Head != nil {
			cause.Reads = n.Head.Calls
		}
		n.Causes = append(n.Causes, cause)
	}
	slices.SortStableFunc(n.Causes, func(a, b result.Cause) int { return result.LargestFirst(a.Delta, b.Delta) })
}

// settle returns the change in a node's share, and charges the last edit with whatever the others do not
// explain. A change that involves an unbounded figure cannot be split, so the largest edit gets all of it.
func (n *nodeChange) settle(edits []callEdit, m budget.Metric) budget.Tokens {
	at := slices.Index(explained[:], m)
	was, is := budget.TokensOf(n.before[at]), budget.TokensOf(n.after[at])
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
	best := map[string]float64{}
	c.shares(g, budget.Best, func(node *check.Node, tokens float64) { best[node.Name] += tokens })
	changes := make([]result.NodeChange, len(g.Nodes))
	for i, node := range pointers(g.Nodes) {
		cause := result.Cause{Place: g.at, Subject: g.Name, Message: message, Delta: sign * node.Worst, BestDelta: sign * budget.TokensOf(best[node.Name])}
		changes[i] = result.NodeChange{Name: node.Name, Head: node, Delta: cause.Delta, BestDelta: cause.BestDelta, Causes: []result.Cause{cause}}
		if sign < 0 {
			changes[i].Base, changes[i].Head = node, nil
		}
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
