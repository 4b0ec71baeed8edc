package report

import "github.com/graft-lang/graft-action/lint/result"

// A markup writes the parts of a diff that the terminal and Markdown have in common.
type markup struct {
	diff      *result.Diff
	named     nameCounts
	text      func(string) string // a message, with names in `backticks`
	name      func(string) string
	place     func(file string, line int) string
	aside     func(string) string // a remark after the figure in a table's cell; it may be empty
	separator string              // between the items in a cell
}

// terminalMarkup escapes nothing, since a terminal makes all that it is given inert.
func terminalMarkup(d *result.Diff) *markup {
	verbatim := func(text string) string { return text }
	return &markup{d, countNames(d.Graphs), verbatim, verbatim, fileLine, parenthesized, "; "}
}

func parenthesized(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// at writes a message, and then its place if it has one.
func (m *markup) at(message string, at result.Place) string {
	if at.File == "" {
		return m.text(message)
	}
	return m.text(message) + " (" + m.place(at.File, at.Line) + ")"
}

func (m *markup) breakLine(b *result.Break) string { return m.at(b.Message, b.Place) }

func (m *markup) reasonLine(r *Reason) string {
	line := m.at(amount(&r.Cause)+edit(&r.Cause), r.Place)
	if len(m.diff.Graphs) == 1 {
		return line + r.readers()
	}
	return line + m.text(r.readers()+r.pipelines(m.named))
}

func (m *markup) monthlyLine(r *monthlyReason) string {
	line := m.at(monthlyChange(r.Delta)+" from `"+r.Node+"`, "+r.Message, r.Place)
	if len(m.diff.Graphs) == 1 {
		return line
	}
	return line + m.text(", in `"+m.named.label(r.graph)+"`")
}

func (m *markup) budgetChange(g *result.GraphChange) string {
	return budgetCell(g) + m.aside(oldBudget(g))
}

// expectedChanges writes the first count of expectedCells for both sides of a change.
func (m *markup) expectedChanges(g *result.GraphChange, count int) []string {
	cells := make([]string, count)
	for i := range cells {
		cells[i] = onBothSides(g.Base, g.Head, func(f *result.Figures) string { return expectedCells(f)[i] })
	}
	if delta, known := g.MonthlyDelta(); count > 1 && known && monthlyChange(delta) != noMonthlyChange {
		cells[1] += m.aside(monthlyChange(delta))
	}
	return cells
}
