package report

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// monthlyMoney writes dollars a month, in whole dollars from $10 on: cents would claim too much.
func monthlyMoney(cost budget.Dollars) string {
	if cost >= 9.995 && cost < budget.Dollars(budget.Largest) {
		return "$" + diag.Thousands(int64(math.Round(float64(cost))))
	}
	return moneyTo(2, cost)
}

const noMonthlyChange = "$0"

// monthlyChange writes a change in dollars a month with its sign, such as "+$412".
func monthlyChange(delta budget.Dollars) string {
	switch {
	case delta <= -0.005:
		return "-" + monthlyMoney(-delta)
	case delta < 0.005:
		return noMonthlyChange
	}
	return "+" + monthlyMoney(delta)
}

// expectedCells writes a graph's expected tokens and its dollars a month, for a table.
func expectedCells(f *result.Figures) (tokens, monthly string) {
	tokens, monthly = none, none
	if f.Expected != nil {
		tokens = f.Expected.Tokens.String()
	}
	if cost, ok := f.MonthlyUSD(); ok {
		monthly = monthlyMoney(cost)
	}
	return tokens, monthly
}

type jsonExpected struct {
	Expected    *budget.Tokens `json:"expected"`
	ExpectedUSD *json.Number   `json:"expected_usd"`
	MonthlyUSD  *json.Number   `json:"monthly_usd"`
}

func expectedJSON(f *result.Figures) (e jsonExpected) {
	if f.Expected != nil {
		e.Expected, e.ExpectedUSD = tokensJSON(f.Expected.Tokens), dollarsJSON(f.Expected.USD)
	}
	if cost, ok := f.MonthlyUSD(); ok {
		e.MonthlyUSD = dollarsJSON(cost)
	}
	return e
}

// hasExpected reports whether a table of changes needs the columns for the mean run.
func hasExpected(graphs []result.GraphChange) bool {
	return slices.ContainsFunc(graphs, func(g result.GraphChange) bool {
		return g.Base != nil && g.Base.Expected != nil || g.Head != nil && g.Head.Expected != nil
	})
}

// expectedChangeCells writes expectedCells for both sides, and the change in dollars a month, which may be empty.
func expectedChangeCells(g *result.GraphChange) (tokens, monthly, change string) {
	tokens = onBothSides(g.Base, g.Head, func(f *result.Figures) string { cell, _ := expectedCells(f); return cell })
	monthly = onBothSides(g.Base, g.Head, func(f *result.Figures) string { _, cell := expectedCells(f); return cell })
	if delta, known := g.MonthlyDelta(); known && monthlyChange(delta) != noMonthlyChange {
		change = monthlyChange(delta)
	}
	return tokens, monthly, change
}

// monthlyTotal writes the headline's first figure, if there is one.
func monthlyTotal(d *result.Diff) []string {
	delta, known := d.MonthlyDelta()
	if !known || monthlyChange(delta) == noMonthlyChange {
		return nil
	}
	text := monthlyChange(delta) + " a month"
	if left := countGraphs(d, lacksMonthly); left > 0 {
		text += ", not counting " + diag.Plural(left, "pipeline")
	}
	return []string{text}
}

func lacksMonthly(g *result.GraphChange) bool {
	_, known := g.MonthlyDelta()
	return !known && !g.Called
}

// monthlyIncrease says how a graph passed max-monthly-increase.
func monthlyIncrease(f *result.Failure) string {
	before, _ := f.Base.MonthlyUSD()
	switch after, _ := f.Head.MonthlyUSD(); {
	case after.Unknown() && f.Head.Priced.Missing > f.Base.Priced.Missing:
		return "came to use a model that has no price at the base"
	case !f.Cost.Finite():
		return "has no bound on its dollars a month"
	case after.Unknown():
		return "is in a rise of " + monthlyMoney(f.Cost) + " a month, counting the models that have a price"
	case monthlyMoney(after-before) != monthlyMoney(f.Cost):
		return "is one of several pipelines that together cost " + monthlyMoney(f.Cost) + " a month more"
	}
	return "costs " + monthlyMoney(f.Cost) + " a month more, up from " + monthlyMoney(before)
}
