package report

import (
	"encoding/json"
	"math"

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

// monthlyChange writes a change in dollars a month with its sign, such as "+$412".
func monthlyChange(delta budget.Dollars) string {
	switch {
	case delta <= -0.005:
		return "-" + monthlyMoney(-delta)
	case delta < 0.005:
		return "$0"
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
