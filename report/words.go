// Package report turns results into what people and programs read: terminal text, JSON, SARIF,
// Markdown and Mermaid. Any string in a result may be a user's text, and every format keeps it
// text. The same result always gives the same bytes.
package report

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

const none = "-" // stands in a table where there is no figure

// leastMoney is the smallest cost that does not round to nothing.
const leastMoney = 0.00005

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

const toolsMark = " + tools"

// worstCase writes a worst case with its marks, which figureNotes explains.
func worstCase(f *result.Figures) string {
	text := f.Worst.String()
	if f.UpperBound && f.Worst.Bounded() {
		text = "≤ " + text
	}
	if f.Tools {
		text += toolsMark
	}
	return text
}

func fileLine(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// CountFindings writes how many findings there are of each severity, or "no findings".
func CountFindings(findings []result.Finding) string {
	return cmp.Or(strings.Join(severityCounts(findings, ""), ", "), "no findings")
}

// severityCounts describes the count of each severity that occurs, the gravest first.
func severityCounts(findings []result.Finding, adjective string) (parts []string) {
	counts := result.CountSeverities(findings)
	for severity := diag.Error; severity > diag.Off; severity-- {
		if counts[severity] > 0 {
			parts = append(parts, diag.Plural(counts[severity], adjective+severity.String()))
		}
	}
	return parts
}

// someOf joins the first few names, and counts the rest.
func someOf(names []string, few int) string {
	if len(names) > few {
		return strings.Join(names[:few], ", ") + " and " + diag.Thousands(int64(len(names)-few)) + " more"
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// mapped converts each item. It never returns nil, which JSON would write as null.
func mapped[Item, Form any](items []Item, convert func(*Item) Form) []Form {
	forms := make([]Form, len(items))
	for i := range items {
		forms[i] = convert(&items[i])
	}
	return forms
}

func outOf(part, whole int) string {
	return diag.Thousands(int64(part)) + " of " + diag.Thousands(int64(whole))
}
