package report

import (
	"io"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// CheckText writes a check for people: findings, the graphs' figures, advice and a closing count.
func CheckText(w io.Writer, check *result.Check) error {
	t := newTerminal(w)
	if check.Files == 0 && len(check.Findings) == 0 {
		t.Line(plain, "No .gft files to check.")
		return t.Flush()
	}
	t.findings(check.Findings)
	if len(check.Graphs) > 0 {
		t.estimates(check)
	}
	t.closingCount(check)
	return t.Flush()
}

func (t *terminal) estimates(check *result.Check) {
	t.table(graphTable(check.Graphs))
	t.Gap()
	var shown []*result.Figures
	for i := range check.Graphs {
		graph := &check.Graphs[i]
		shown = append(shown, &graph.Figures)
		if check.Files == 1 && len(graph.Nodes) > 0 {
			t.Line(plain, "Worst case of ", graph.Name, ", by node:")
			t.table(nodeTable(graph))
			t.Gap()
		}
		t.advice(graph.Name, &graph.Figures, graph.Advice)
	}
	for _, note := range figureNotes(shown) {
		t.Line(faint, note)
	}
}

func graphTable(graphs []result.Graph) *textTable {
	table := &textTable{columns: []tableColumn{
		{"Graph", false}, {"File", false}, {"Best", true}, {"Worst", true}, {"Budget", true}, {"Used", true}, {"Cost", true},
	}}
	expected := 0
	for i := range graphs {
		expected = max(expected, expectedCount(&graphs[i].Figures))
	}
	table.columns = slices.Concat(table.columns, expectedColumns()[:expected], []tableColumn{{"", false}})
	table.cells = make([]string, 0, len(graphs)*len(table.columns))
	for i := range graphs {
		g := &graphs[i]
		style, limit, used, remark := plain, none, none, ""
		if g.HasBudget {
			limit, used = g.Budget.String(), share(g.Worst, g.Budget)
		}
		if g.OverBudget() {
			style, remark = red, "over budget"
		}
		cells := append(make([]string, 0, 10), g.Name, fileLine(g.File, g.Line), g.Best.String(), worstCase(&g.Figures), limit, used, money(g.WorstUSD))
		more := expectedCells(&g.Figures)
		table.Add(style, append(append(cells, more[:expected]...), remark)...)
	}
	return table
}

func nodeTable(graph *result.Graph) *textTable {
	table := &textTable{columns: []tableColumn{
		{"Node", false}, {"Model", false}, {"In", true}, {"Out", true},
		{"Calls", true}, {"Worst", true}, {"Share", true}, {"", false},
	}}
	for _, n := range graph.Nodes {
		style, remark := plain, ""
		if n.Calls == 0 {
			style, remark = faint, "on a cheaper branch"
		}
		table.Add(style, n.Name, n.Model, n.In.String(), n.Out.String(),
			n.Calls.String(), n.Worst.String(), share(n.Worst, graph.Worst), remark)
	}
	return table
}

func (t *terminal) advice(graph string, figures *result.Figures, advice []result.Advice) {
	if len(advice) == 0 {
		return
	}
	t.Line(bold, graph, " ", adviceHeading(figures))
	for _, a := range advice {
		t.pad(2)
		t.place(a.Place)
		t.Print(plain, a.Message, ": ")
		t.Line(green, saving(figures, a))
	}
	t.Gap()
}

// adviceHeading follows the name of a graph that is over its budget.
func adviceHeading(f *result.Figures) string {
	if !f.Worst.Bounded() {
		return "has no bound on its worst case. What would save most:"
	}
	return "is " + diag.Plural(int64(f.Worst-f.Budget), "token") + " over its budget. What would save most:"
}

func saving(f *result.Figures, a result.Advice) string {
	switch {
	case !a.Saving.Bounded():
		return "bounds the worst case"
	case f.Worst.Bounded() && f.Worst-a.Saving <= f.Budget:
		return "saves " + a.Saving.String() + ", enough to fit"
	}
	return "saves " + a.Saving.String()
}

func (t *terminal) closingCount(check *result.Check) {
	if len(check.Withheld) > 0 {
		t.Line(plain, "Errors withhold the figures of ", someOf(check.Withheld, 3), ".")
	}
	if check.Fixed > 0 {
		t.Line(plain, "Fixed ", diag.Plural(check.Fixed, "finding"), ".")
	}
	fixable, gravest := 0, diag.Off
	for i := range check.Findings {
		f := &check.Findings[i]
		gravest = max(gravest, f.Severity)
		if f.Fix != nil && f.Fix.Safe {
			fixable++
		}
	}
	style := green
	if gravest > diag.Note {
		style = severityStyle(gravest)
	}
	t.Print(style, "Checked ", diag.Plural(check.Files, "file"), ": ", CountFindings(check.Findings), ".")
	if fixable > 0 {
		t.Print(plain, " `graft check --fix` can fix ", diag.Thousands(int64(fixable)), ".")
	}
	t.Line(plain)
}
