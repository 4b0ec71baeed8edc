package result

import (
	"cmp"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
)

// Diff is what a change does to a repository's pipelines.
type Diff struct {
	Base     string // the base commit; empty where there is none
	BaseName string // what the user knows it as; may be empty
	NoBase   string // why there is none
	Files    int    // .gft files at the head
	Head     *Check // everything found at the head, old and new, failed dry runs included

	Graphs []GraphChange // the gravest first; unchanged graphs are left out
	// Unmeasured holds the files that the change reaches, but whose old errors withhold their figures.
	Unmeasured  []string
	NewFindings []Finding
	OldFindings int      // findings that the base had too
	Config      []string // what changed in the configuration file, a line each
	Test        *Test    // nil if no dry run was asked for
	TestPartial bool     // only the files that the change reaches were dry-run
	Notices     []string // what limits the comparison, such as a base configuration that does not parse

	// WorstDelta and CostDelta add up the changes, with no called graph counted twice. WorstBefore
	// is the sum, at the base, over the same graphs. Graphs whose figure is unbounded, unknown or
	// withheld on either side are left out of these.
	WorstBefore budget.Tokens
	WorstDelta  budget.Tokens
	CostDelta   budget.Dollars

	Failures   []Failure
	ReportOnly bool     // failures are shown, but block nothing
	Approvers  []string // the logins that may approve, by the base's configuration; empty if anyone may
	ApprovedBy []string // who approved the failures that are waived, as far as is known
}

// Blocks reports whether the change must be stopped.
func (d *Diff) Blocks() bool { return !d.ReportOnly && !d.Passed() }

// Passed reports whether the gate lets the change through.
func (d *Diff) Passed() bool {
	for _, failure := range d.Failures {
		if !failure.Waived {
			return false
		}
	}
	return true
}

// Status says what happened to a graph.
type Status string

// What can happen to a graph.
const (
	Added   Status = "added"
	Removed Status = "removed"
	Changed Status = "changed"
	Moved   Status = "moved"  // to another file or name; its figures may have changed too
	Broken  Status = "broken" // it has no figures any more; Base is nil too if it is new
)

// A GraphChange is one graph on both sides.
type GraphChange struct {
	File, Name       string // at the head; at the base for a removed graph
	Line             int
	OldFile, OldName string // of a moved graph
	Status           Status
	Base, Head       *Figures // nil on a side without figures
	NoBaseline       bool     // an error withheld its figures at the base
	Called           bool
	Nodes            []NodeChange // their deltas add up to the graph's
	Notes            []Cause      // changes to the graph itself, such as a raised budget
	Advice           []Advice
	Diagram          *Diagram // of the head; only the first few graphs have one
}

// A GraphID tells a graph from all others on one side of a change.
type GraphID struct{ File, Name string }

// ID identifies the graph.
func (g *GraphChange) ID() GraphID { return GraphID{g.File, g.Name} }

// Delta returns the change in the worst case, with an added or a removed graph counted whole. There
// is none if either side's figure is unbounded or withheld.
func (g *GraphChange) Delta() (delta budget.Tokens, ok bool) {
	var before, after budget.Tokens
	if g.Base != nil {
		before = g.Base.Worst
	}
	if g.Head != nil {
		after = g.Head.Worst
	}
	if g.Status == Broken || g.NoBaseline || !before.Bounded() || !after.Bounded() {
		return 0, false
	}
	return after - before, true
}

// A NodeChange is one node's part of a graph's change.
type NodeChange struct {
	Name       string
	Base, Head *Node         // nil on a side where it cannot run
	Delta      budget.Tokens // plus or minus Unbounded where its share is so on one side only
	BestDelta  budget.Tokens // the same in the best case
	Causes     []Cause       // their deltas add up to the node's
}

// A Cause is an edit that changed a figure, or that a reviewer should see although it moves no
// tokens (another model, a new tool). One edit has the same Place, Subject and Message under every
// node and graph that it reaches, so reports can add it up.
type Cause struct {
	Place                   // at the head; for removed text, the declaration that held it
	Subject   string        // the declaration, such as "PullRequest"
	Message   string        // such as "`max_tokens` 3k → 7k"; names stand in `backticks`
	Delta     budget.Tokens // in the worst case
	BestDelta budget.Tokens
	Reads     budget.Tokens // how many worst-case calls read what changed; zero for other causes

	RaisesNodeBudget bool // it lets a node take more input
}

// Gate names a reason to fail a change.
type Gate string

// The gates. All but GateFindings are budget gates, which an approval can waive.
const (
	GateOverBudget   Gate = "over-budget"
	GateLostBudget   Gate = "lost-budget"
	GateLostFigures  Gate = "lost-figures"
	GateUnbounded    Gate = "unbounded"
	GateIncrease     Gate = "max-increase"
	GateCostIncrease Gate = "max-cost-increase"
	GateFindings     Gate = "findings"
)

// A Failure is a gate that the change tripped.
type Failure struct {
	Gate        Gate
	File, Graph string              // empty for GateFindings
	Base, Head  Figures             // of the graph; zero on a side that has none
	Limit       string              // the threshold that was passed, as it is configured
	Findings    [diag.Error + 1]int // for GateFindings, the new findings that fail, by severity
	// Subject names exactly what a failure is about, where that is not a figure's growth: a node and its
	// new tool, say. An approval covers the same Subject, up to the same Amount, such as a raised budget.
	Subject string
	Amount  budget.Tokens
	Waived  bool
}

// GraphID identifies the graph that failed.
func (f *Failure) GraphID() GraphID { return GraphID{f.File, f.Graph} }

// LargestFirst orders changes by size, growth before an equal saving.
func LargestFirst(a, b budget.Tokens) int {
	return cmp.Or(cmp.Compare(max(b, -b), max(a, -a)), cmp.Compare(b, a))
}
