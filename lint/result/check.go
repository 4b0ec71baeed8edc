// Package result is the plain data that the linter produces and the reports format. It holds
// copied strings and positions, never syntax trees. Any string in it may be a user's text.
package result

import (
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
)

// Check is the result of analyzing a set of files.
type Check struct {
	Files    int
	Findings []Finding // by file, position and code
	Graphs   []Graph   // by file and line
	Withheld []string  // the files whose figures an error took away, here or in a library; sorted
	Fixed    int       // how many fixes were applied first
	Notices  []string  // what the usage file names that is gone, a line each
}

// A Place is a range of text. Lines and columns start at 1, columns count code points, and the
// end is exclusive.
type Place struct {
	File                             string // relative to the root, with forward slashes
	Line, Column, EndLine, EndColumn int
}

// PlaceOf returns the lines and columns of a span in a file.
func PlaceOf(at diag.Place) Place {
	place := Place{File: at.File.Name}
	place.Line, place.Column = at.File.Position(at.Start)
	place.EndLine, place.EndColumn = at.File.Position(at.End)
	return place
}

// An Excerpt is the first line of a place, cut into the text before, within and after it.
// A very long line is clipped around the place.
type Excerpt struct{ Before, Within, After string }

// A Finding is a diagnostic, ready to report.
type Finding struct {
	Code     diag.Code
	Severity diag.Severity
	Message  string // names stand in `backticks`
	Help     string
	Place
	Excerpt Excerpt
	Subject string // the declaration that it stands in, such as "node Writer"; may be empty
	// Declaration is the name in Subject. In an import, it is the imported name that the finding is on.
	Declaration string
	Related     []Related
	Fix         *Fix
}

// A Key says which finding in a file this is. No position, figure or wording is part of it.
type Key struct {
	Code        diag.Code
	Declaration string
	Args        []string // the names, paths and values that the finding is about
}

// Key returns f's key. Its arguments are those that the message puts in backticks.
func (f *Finding) Key() Key {
	key := Key{Code: f.Code, Declaration: f.Declaration}
	for parts := strings.Split(f.Message, "`"); len(parts) > 2; parts = parts[2:] {
		key.Args = append(key.Args, parts[1])
	}
	return key
}

// CountSeverities returns how many findings there are of each severity.
func CountSeverities(findings []Finding) (counts [diag.Error + 1]int) {
	for i := range findings {
		counts[findings[i].Severity]++
	}
	return counts
}

// Related is a second place that explains a finding.
type Related struct {
	Place
	Excerpt Excerpt
	Message string
}

// A Fix is a change to the finding's file.
type Fix struct {
	Title  string
	Safe   bool // it keeps the meaning and its file parses, so --fix makes it; otherwise it is only offered
	Edits  []Edit
	Source string // the file's text, to which the edits apply
}

// An Edit replaces a range with text.
type Edit struct {
	Place
	Bytes diag.Span // the same range, as offsets into the decoded text
	Text  string
}

// Figures are a graph's estimate beside its budget.
type Figures struct {
	HasBudget         bool
	Budget            budget.Tokens
	Best, Worst       budget.Tokens
	BestUSD, WorstUSD budget.Dollars
	UpperBound        bool // not every path was tried, so the worst case may not be reachable
	Tools             bool // a node can use tools, so a run may spend more than Worst, up to its budget
	Priced            Priced

	Expected *Expected // nil without an entry in the usage file
}

// Priced is the part of a graph's cost that comes from models with a price, which the gates go by.
type Priced struct {
	Missing int // how many of its nodes have no price
	// Best and Worst are the whole cost if no price is missing. Otherwise only a diff works them out.
	Best, Worst budget.Dollars
}

// OverBudget reports whether the worst case is above the budget.
func (f *Figures) OverBudget() bool { return f.HasBudget && f.Worst > f.Budget }

// Excess returns how far the worst case is above the budget.
func (f *Figures) Excess() budget.Tokens {
	switch {
	case !f.OverBudget():
		return 0
	case !f.Worst.Bounded():
		return budget.Unbounded
	}
	return f.Worst - f.Budget
}

// A Graph is an estimated pipeline.
type Graph struct {
	File string
	Name string
	Line int
	Figures
	Called bool     // another listed graph includes it, so totals leave it out
	Nodes  []Node   // every node that can run, in order of first use
	Advice []Advice // for a graph over its budget, the largest saving first

	UnusedNames []string // those in its usage entry that have no effect; set in a Check only
}

// A Node is one node's part in a graph.
type Node struct {
	Name  string
	Model string
	// The rest is of the worst case. Where calls differ, by their place in the flow or by their loop
	// items, In is their mean, rounded up.
	In, Out budget.Tokens // of one call
	Calls   budget.Tokens // zero if it is only on cheaper branches
	Worst   budget.Tokens // its share of the graph's
}

// Advice is one change that would lower a graph's worst case.
type Advice struct {
	Place
	Message string
	Saving  budget.Tokens
}

// Harnesses is the result of comparing a workspace's compiled harnesses with their sources.
type Harnesses struct {
	Checked  int
	Findings []Finding // one for each that is stale, in its plan
}
