package report

// This file writes amounts of money and tokens, and changes in them.

import (
	"math"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
)

// leastMoney is the smallest cost that does not round to nothing.
const leastMoney = 0.00005

// showsAsMoney reports whether a change in cost prints as more than nothing. A smaller one is often only rounding.
func showsAsMoney(delta budget.Dollars) bool {
	return delta.Finite() && max(delta, -delta) >= leastMoney
}

// money writes a cost in cents, or to four places if it is below a cent.
func money(cost budget.Dollars) string {
	if cost > 0 && cost < 0.01-leastMoney {
		return moneyTo(4, cost)
	}
	return moneyTo(2, cost)
}

func moneyTo(places int, cost budget.Dollars) string {
	switch {
	case cost.Unknown():
		return "unknown"
	case !cost.Finite():
		return "unbounded"
	case cost > 0 && cost < leastMoney:
		return "<$0.0001"
	}
	text := strconv.FormatFloat(float64(cost), 'f', places, 64)
	whole, fraction, _ := strings.Cut(text, ".")
	if dollars, err := strconv.ParseInt(whole, 10, 64); err == nil {
		whole = diag.Thousands(dollars)
	}
	return "$" + whole + "." + fraction
}

// share writes part as a whole percentage. A part above the whole never reads 100%.
func share(part, whole budget.Tokens) string {
	if whole <= 0 || !part.Bounded() || !whole.Bounded() {
		return none
	}
	percent := int64(math.Round(100 * float64(part) / float64(whole)))
	if part > whole {
		percent = max(percent, 101)
	}
	return diag.Thousands(percent) + "%"
}

// signed writes a change in tokens.
func signed(delta budget.Tokens) string {
	switch {
	case delta == budget.Unbounded:
		return "unbounded growth"
	case delta == -budget.Unbounded:
		return "an unbounded saving"
	case delta > 0:
		return "+" + delta.String()
	}
	return delta.String()
}

func signedMoney(delta budget.Dollars) string {
	if delta < 0 {
		return "-" + money(-delta)
	}
	return "+" + money(delta)
}

// percent writes a ratio without its sign, with a decimal below 10%. It never rounds up to 10%,
// because that is where the headline starts to mention growth.
func percent(ratio float64) string {
	size := 100 * math.Abs(ratio)
	switch {
	case size < 0.05:
		return "<0.1%"
	case !notable(math.Abs(ratio)):
		return strconv.FormatFloat(min(math.Round(10*size), 99)/10, 'f', -1, 64) + "%"
	}
	return diag.Thousands(int64(math.Round(size))) + "%"
}

// relative writes " (+56%)", or nothing where there is nothing to compare with.
func relative(delta, before budget.Tokens) string {
	if before <= 0 || delta == 0 {
		return ""
	}
	size := percent(float64(delta) / float64(before))
	switch {
	case size[0] == '<':
		return " (" + size + ")"
	case delta < 0:
		return " (-" + size + ")"
	}
	return " (+" + size + ")"
}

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
