package report

import (
	"io"

	"github.com/graft-lang/graft-action/lint/result"
)

// DiffText writes a diff for people at a terminal. The verdict is its first line.
func DiffText(w io.Writer, d *result.Diff) error {
	t, v := NewTerminal(w), judge(d)
	t.Print(v.mood.style(), "Graft: ", v.title)
	t.Line(Plain, v.detail())
	for _, caveat := range caveats(d) {
		t.Line(Plain, caveat)
	}
	if !Noteworthy(d) && d.OldFindings == 0 && d.Test == nil {
		return t.Flush()
	}
	t.Gap()
	if len(d.Graphs) > 0 {
		t.Table(changeTable(d, v))
		t.Gap()
	}
	t.failures(d.Failures)
	t.reasons(d)
	t.byNode(nodeRows(d))
	for i := range d.Graphs {
		if g := &d.Graphs[i]; g.Head != nil {
			t.advice(g.Name, g.Head, g.Advice)
		}
	}
	t.Findings(d.NewFindings)
	if d.Test != nil {
		t.Line(Plain, testSummary(d.Test), ".")
	}
	if d.Blocks() {
		t.Line(Plain, "To pass: ", remedies(d, ""))
	}
	for _, note := range footnotes(d) {
		t.Line(Faint, note)
	}
	return t.Flush()
}

func (m mood) style() Style {
	return [...]Style{fine: Green, worthNote: Yellow, approved: Yellow, failed: Red}[m]
}

func changeTable(d *result.Diff, v *verdict) *Table {
	table := &Table{Columns: []Column{
		{"Pipeline", false}, {"File", false}, {"Worst case", true}, {"Change", true},
		{"Budget", true}, {"Cost", true}, {"", false},
	}}
	costCell := costCells(d.Graphs)
	for i := range d.Graphs {
		g := &d.Graphs[i]
		style, limit, remark := Plain, budgetCell(g), ""
		if mood := v.moodOf(g); mood != fine {
			style = mood.style()
		}
		if was := oldBudget(g); was != "" {
			limit += " (" + was + ")"
		}
		if from := origin(g); from != "" {
			remark = "moved from " + from
		}
		table.Add(style, g.Name, fileLine(g.File, g.Line), worstCell(g), changeCell(g), limit, costCell(g), remark)
	}
	return table
}

func (t *Terminal) failures(failures []result.Failure) {
	for _, failure := range failures {
		if failure.Waived {
			t.Print(Yellow, "approved: ")
		} else {
			t.Print(Red, "failed: ")
		}
		t.Line(Plain, failure.Message)
	}
	t.Gap()
}

func (t *Terminal) reasons(d *result.Diff) {
	if reasons := Reasons(d); len(reasons) > 0 {
		t.Line(Bold, "Why:")
		for i := range reasons {
			t.Line(Plain, "  ", reasons[i].explain(d, Inert, fileLine))
		}
		t.Gap()
	}
	if len(d.Config) > 0 {
		t.Line(Bold, "Configuration changed:")
		for _, line := range d.Config {
			t.Line(Plain, "  ", line)
		}
		t.Gap()
	}
}

func (t *Terminal) byNode(rows []nodeRow) {
	if len(rows) == 0 {
		return
	}
	table := &Table{Columns: nodeColumns()}
	for _, row := range rows {
		table.Add(Plain, row.cells(Inert, Inert, "; ")...)
	}
	t.Table(table)
	t.Gap()
}
