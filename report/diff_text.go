package report

import (
	"io"

	"github.com/graft-lang/graft-action/lint/result"
)

// DiffText writes a diff for people at a terminal. The verdict is its first line.
func DiffText(w io.Writer, d *result.Diff) error {
	t, v := newTerminal(w), judge(d)
	quiet := !Noteworthy(d) && d.OldFindings == 0 && d.Test == nil
	if quiet && d.BaseName != "" { // there will be no footnote to name the base
		v.details = append(v.details, "compared with "+shortBase(d)+", "+d.BaseName)
	}
	t.Print(v.level.style(), "Graft: ", v.title)
	t.Line(plain, v.detail())
	for _, caveat := range caveats(d) {
		t.Line(plain, caveat)
	}
	if quiet {
		return t.Flush()
	}
	t.Gap()
	if len(d.Graphs) > 0 {
		t.table(changeTable(d, v))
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
	t.findings(d.NewFindings)
	if d.Test != nil {
		t.Line(plain, testSummary(d.Test), ".")
	}
	if d.Blocks() {
		t.Line(plain, "To pass: ", remedies(d, "", ""))
	}
	for _, note := range footnotes(d) {
		t.Line(faint, note)
	}
	return t.Flush()
}

func (m level) style() textStyle {
	return [...]textStyle{fine: green, notice: yellow, approved: yellow, failed: red}[m]
}

func changeTable(d *result.Diff, v *verdict) *textTable {
	table := &textTable{columns: []tableColumn{
		{"Pipeline", false}, {"File", false}, {"Worst case", true}, {"Change", true},
		{"Budget", true}, {"Cost", true}, {"", false},
	}}
	costCell := costCells(d.Graphs)
	for i := range d.Graphs {
		g := &d.Graphs[i]
		style, limit, remark := plain, budgetCell(g), ""
		if level := v.levelOf(g); level != fine {
			style = level.style()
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

func (t *terminal) failures(failures []result.Failure) {
	for _, failure := range failures {
		if failure.Waived {
			t.Print(yellow, "approved: ")
		} else {
			t.Print(red, "failed: ")
		}
		t.Line(plain, FailureMessage(&failure))
	}
	t.Gap()
}

func (t *terminal) reasons(d *result.Diff) {
	if reasons := Reasons(d); len(reasons) > 0 {
		t.Line(bold, "Why:")
		for i := range reasons {
			t.Line(plain, "  ", reasons[i].explain(d, Inert, fileLine))
		}
		t.Gap()
	}
	if len(d.Config) > 0 {
		t.Line(bold, "Configuration changed:")
		for _, line := range d.Config {
			t.Line(plain, "  ", line)
		}
		t.Gap()
	}
}

func (t *terminal) byNode(rows []nodeRow) {
	if len(rows) == 0 {
		return
	}
	table := &textTable{columns: nodeColumns()}
	for _, row := range rows {
		table.Add(plain, row.cells(Inert, Inert, "; ")...)
	}
	t.table(table)
	t.Gap()
}
