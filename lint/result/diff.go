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
	Head     *Check // everything found at the head, old and new, failed dry runs included; its graphs may have totals only

	Graphs []GraphChange // the most serious first; unchanged graphs are left out
	// Unmeasured holds the files that the change reaches, but whose old errors withhold their figures.
	Unmeasured  []string
	NewFindings []Finding
	OldFindings int      // findings that the base had too
	Config      []string // what changed in the configuration file, a line each
	Test        *Test    // nil if no dry run was asked for
	TestPartial bool     // only the files that the change reaches were dry-run
	Notices     []string // what limits the comparison, such as a base configuration that does not parse

	Breaks   []Break
	Repriced []Repricing // what the head's prices do to its graphs, the largest change first
	// UsageDelta is what the edited entries of the usage file will do to the dollars a month, once merged.
	UsageDelta budget.Dollars

	// The deltas add up what GraphChange.Counted gives. WorstBefore is the same sum at the base, over
	// all of its pipelines, changed or not; Unchanged counts those that are not among Graphs.
	WorstBefore           budget.Tokens
	WorstDelta, BestDelta budget.Tokens
	CostDelta             budget.Dollars
	Unchanged             int

	Failures []Failure
	// Cautions are what would need an approval if the base named approvers. They fail nothing.
	Cautions   []Failure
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
	Base, Head       *Figures       // nil on a side without figures
	NoBaseline       bool           // an error withheld its figures at the base
	Called           bool           // another graph includes it; at the base for a removed graph
	WasCalled        bool           // the same at the base; at the head for an added graph
	Nodes            []NodeChange   // their deltas add up to the graph's
	Notes            []Cause        // changes to the graph itself, such as a raised budget
	Monthly          []MonthlyCause // their deltas add up to MonthlyDelta, if both sides have dollars a month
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

// Counted returns a graph's share of a diff's totals, on each side. The share is zero on a side where
// another graph calls it, and on both sides if a figure that would count is unbounded or withheld.
func (g *GraphChange) Counted() (base, head Figures, ok bool) {
	if g.Base != nil && !g.WasCalled {
		base = *g.Base
	}
	if g.Head != nil && !g.Called {
		head = *g.Head
	}
	withheld := (g.Status == Broken || g.NoBaseline) && (!g.Called || !g.WasCalled)
	if withheld || !base.Worst.Bounded() || !head.Worst.Bounded() {
		return Figures{}, Figures{}, false
	}
	return base, head, true
}

// A Break is an edit that a pipeline's callers, or the owners of its stored data, must know of. It fails nothing.
type Break struct {
	Place   // empty for a memory that was removed
	Kind    BreakKind
	Message string // names stand in `backticks`
}

// BreakKind says what a Break changes.
type BreakKind string

// The kinds of Break.
const (
	InputBreak   BreakKind = "input"
	OutputBreak  BreakKind = "output"
	RoutingBreak BreakKind = "routing"
	MemoryBreak  BreakKind = "memory"
	SizeBreak    BreakKind = "size" // it is now below what recorded runs needed
)

// A Repricing is the worst-case cost of one of the head's graphs, at the base's prices and at the head's.
type Repricing struct {
	File, Name    string
	Line          int
	Called        bool
	Before, After budget.Dollars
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
	GateOverBudget      Gate = "over-budget"
	GateLostBudget      Gate = "lost-budget"
	GateLostFigures     Gate = "lost-figures"
	GateUnbounded       Gate = "unbounded"
	GateIncrease        Gate = "max-increase"
	GateCostIncrease    Gate = "max-cost-increase"
	GateMonthlyIncrease Gate = "max-monthly-increase"
	GateBudgetLimit     Gate = "limits.budget"
	GateCostLimit       Gate = "limits.cost"
	GateModelLimit      Gate = "limits.models"
	GateToolLimit       Gate = "limits.tools"
	GateRaisedBudget    Gate = "raised-budget"
	GateLoosened        Gate = "loosened"
	GateWritingTool     Gate = "writing-tool"
	GateFindings        Gate = "findings"
)

// A Failure is a gate that the change tripped.
type Failure struct {
	Gate        Gate
	File, Graph string  // empty for GateFindings; the file alone for a configuration, or a node that no graph runs
	Base, Head  Figures // of the graph, or the totals of Removed and Added; zero on a side that has none
	// Removed and Added name the pipelines whose totals were compared, if the graph was not judged alone.
	Removed, Added []string
	Limit          string              // the threshold or the limit that was passed, as it is configured
	BestCase       bool                // it is the best case that grew too much
	NoRuns         bool                // the usage file is looser because a pipeline has no `runs-per-month`
	Cost           budget.Dollars      // the figure that is past `limits.cost`, or the rise in dollars a month
	Node, Uses     string              // a node, and the model or the tool that it must not use
	Findings       [diag.Error + 1]int // for GateFindings, the new findings that fail, by severity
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
