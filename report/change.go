package report

import (
	"math"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
)

// This file writes the cells of a diff's tables, so that text and Markdown cannot disagree.

// fromTo writes a value on both sides. An empty side has none.
func fromTo(before, after string) string {
	switch {
	case (before == "" || before == none) && after == "":
		return none
	case before == "" || before == after:
		return after
	case after == "":
		return "was " + before
	}
	return before + " → " + after
}

// onBothSides writes what show says of each side that exists.
func onBothSides[Side any](base, head *Side, show func(*Side) string) string {
	var before, after string
	if base != nil {
		before = show(base)
	}
	if head != nil {
		after = show(head)
	}
	return fromTo(before, after)
}

func bestCell(g *result.GraphChange) string {
	return onBothSides(g.Base, g.Head, func(f *result.Figures) string { return f.Best.String() })
}

// bestChange writes the change in the best case, if bestIsNews.
func bestChange(g *result.GraphChange) string {
	if delta, _ := g.Delta(); g.Base == nil || g.Head == nil || !bestIsNews(g.Head.Best-g.Base.Best, delta) {
		return ""
	}
	return "best case " + signed(g.Head.Best-g.Base.Best)
}

// bestIsNews reports whether a change in the best case is worth stating beside that in the worst case:
// the worst case stayed the same, or the best case rose by more than twice as much.
func bestIsNews(best, worst budget.Tokens) bool {
	return best != 0 && (worst == 0 || best > 0 && best/2 > worst)
}

// callNote says how a called graph counts in the totals, so that the rows add up to them.
func callNote(g *result.GraphChange) string {
	base, head, counted := g.Counted()
	switch {
	case g.Called == g.WasCalled && g.Called:
		return "called, so not in the total for a run"
	case g.Called == g.WasCalled || !counted:
		return ""
	case g.Called:
		return "now called, so " + signed(-base.Worst) + " in the total"
	}
	return "no longer called, so " + signed(head.Worst) + " in the total"
}

func worstCell(g *result.GraphChange) string {
	if g.Base == nil || !g.Base.Tools || g.Head == nil || !g.Head.Tools {
		return onBothSides(g.Base, g.Head, worstCase)
	}
	// One mark will do for both sides.
	return onBothSides(g.Base, g.Head, worstFigure) + toolsMark(g.Head)
}

func changeCell(g *result.GraphChange) string {
	delta, known := g.Delta()
	switch {
	case g.Status == result.Broken:
		return "broken"
	case g.NoBaseline:
		return "no baseline"
	case g.Status == result.Added && known:
		return signed(delta) + " (new)"
	case g.Status == result.Added:
		return "new"
	case g.Status == result.Removed && known:
		return signed(delta) + " (removed)"
	case g.Status == result.Removed:
		return "removed"
	case !known || g.Base == nil:
		return none
	}
	return signed(delta) + relative(delta, g.Base.Worst)
}

func budgetCell(g *result.GraphChange) string {
	if g.Head == nil {
		return none
	}
	if !g.Head.HasBudget {
		return "none"
	}
	if used := share(g.Head.Worst, g.Head.Budget); used != none {
		return used + " of " + g.Head.Budget.String()
	}
	return g.Head.Budget.String()
}

// oldBudget says what a graph's budget was, if it has changed.
func oldBudget(g *result.GraphChange) string {
	if g.Base == nil || g.Head == nil || !g.Base.HasBudget || g.Head.HasBudget && g.Base.Budget == g.Head.Budget {
		return ""
	}
	return "was " + g.Base.Budget.String()
}

// costCells returns a function that writes the cost of each of some graphs, all to the same decimal place.
func costCells(graphs []result.GraphChange) func(*result.GraphChange) string {
	places := 2
	for i := range graphs {
		for places < 4 && !showsCost(places, &graphs[i]) {
			places++
		}
	}
	return func(g *result.GraphChange) string {
		return onBothSides(g.Base, g.Head, func(f *result.Figures) string {
			if f.WorstUSD.Unknown() && f.Priced.Worst > 0 {
				return moneyTo(places, f.Priced.Worst) + " + unknown"
			}
			return moneyTo(places, f.WorstUSD)
		})
	}
}

// showsCost reports whether rounding to places leaves a graph's costs, and the change between them,
// within a quarter of the truth.
func showsCost(places int, g *result.GraphChange) bool {
	scaled := func(f *result.Figures) float64 {
		if f == nil || !f.Priced.Worst.Finite() {
			return 0
		}
		return float64(f.Priced.Worst) * math.Pow10(places)
	}
	near := func(shown, truth float64) bool { return math.Abs(shown-truth) <= math.Abs(truth)/4+1e-6 }
	before, after := scaled(g.Base), scaled(g.Head)
	return near(math.Round(before), before) && near(math.Round(after), after) && near(math.Round(after)-math.Round(before), after-before)
}

// origin returns the old name or file of a moved graph, or both, for "moved from".
func origin(g *result.GraphChange) string {
	renamed, moved := g.OldName != "" && g.OldName != g.Name, g.OldFile != "" && g.OldFile != g.File
	switch {
	case renamed && moved:
		return g.OldName + " in " + g.OldFile
	case renamed:
		return g.OldName
	case moved:
		return g.OldFile
	}
	return ""
}

// repricedCells writes a graph's cost at both prices, and the change.
func repricedCells(r *result.Repricing) (cost, change string) {
	cost, change = moneyTo(4, r.Before)+" → "+moneyTo(4, r.After), none
	if r.Before.Finite() && r.After.Finite() && r.Before > 0 {
		change = "+" + percent(float64(r.After/r.Before-1))
		if r.After < r.Before {
			change = "-" + change[1:]
		}
	}
	return cost, change
}

// nameCounts counts the graphs of each name, to tell where a name alone would be ambiguous.
type nameCounts map[string]int

// label names a graph. One with a namesake gets its file, as in the usage file.
func (n nameCounts) label(g *result.GraphChange) string {
	if n[g.Name] > 1 {
		return config.PipelineName(g.File, g.Name)
	}
	return g.Name
}

func countNames(graphs []result.GraphChange) nameCounts {
	counts := make(nameCounts, len(graphs))
	for i := range graphs {
		counts[graphs[i].Name]++
	}
	return counts
}
