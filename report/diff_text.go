package report

import (
	"io"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/lint/result"
)

// DiffText writes a diff for people at a terminal. The verdict is its first line.
func DiffText(w io.Writer, d *result.Diff) error {
	t, m, v := newTerminal(w), terminalMarkup(d), judge(d)
	quiet := !Noteworthy(d) && d.OldFindings == 0 && d.Test == nil
	if quiet && d.BaseName != "" { // there will be no footnote to name the base
		v.details = append(v.details, "compared with "+shortBase(d)+", "+d.BaseName)
	}
	if t.headline(d, v); quiet {
		return t.Flush()
	}
	t.Gap()
	if len(d.Graphs) > 0 {
		t.table(changeTable(m, d.Graphs, v))
		t.Gap()
	}
	for _, line := range verdictLines(m) {
		t.verdictLine(line)
	}
	t.Gap()
	t.titled("Dollars a month:", mapped(monthlyReasons(d), m.monthlyLine))
	t.titled("Why:", mapped(shownReasons(d), m.reasonLine))
	t.titled("Configuration changed:", d.Config)
	t.prices(d.Repriced)
	t.byNode(m)
	for i := range d.Graphs {
		if g := &d.Graphs[i]; g.Head != nil {
			t.advice(m.named.label(g), g.Head, g.Advice)
		}
	}
	t.findings(d.NewFindings)
	if d.Test != nil {
		t.Line(plain, testSummary(d.Test), ".")
	}
	if d.Blocks() {
		t.Line(plain, "To pass: ", remedies(d, "", ""))
	}
	for _, note := range append(footnotes(d), figuresNote) {
		t.Line(faint, note)
	}
	return t.Flush()
}

// DiffBrief writes what fits under a commit hook's own line: the verdict, and the first few of the
// rows, the tripped gates and the causes.
func DiffBrief(w io.Writer, d *result.Diff) error {
	const few = 3
	t, m, v := newTerminal(w), terminalMarkup(d), judge(d)
	t.headline(d, v)
	lines, reasons := verdictLines(m), shownReasons(d)
	if len(d.Graphs) > 0 {
		t.table(changeTable(m, d.Graphs[:min(few, len(d.Graphs))], v))
	}
	for _, line := range lines[:min(few, len(lines))] {
		t.verdictLine(line)
	}
	for i := range reasons[:min(few, len(reasons))] {
		t.Line(plain, "why: ", m.reasonLine(&reasons[i]))
	}
	if max(len(d.Graphs), len(lines), len(reasons)) > few || len(d.NewFindings)+len(d.Config) > 0 || v.level == failed {
		t.Line(faint, "This hook blocks nothing. `graft diff --staged` has the whole report.")
	}
	return t.Flush()
}

func (t *terminal) headline(d *result.Diff, v *verdict) {
	t.Print(v.level.style(), "Graft: ", v.title)
	t.Line(plain, v.detail())
	for _, caveat := range caveats(d) {
		t.Line(plain, caveat)
	}
}

func (m level) style() textStyle {
	return [...]textStyle{fine: green, notice: yellow, approved: yellow, failed: red}[m]
}

func changeTable(m *markup, graphs []result.GraphChange, v *verdict) *textTable {
	expected := expectedChangeCount(graphs)
	table := &textTable{columns: slices.Concat(
		[]tableColumn{{"Pipeline", false}, {"Best case", true}, {"Worst case", true}, {"Change", true}, {"Budget", true}, {"Cost", true}},
		expectedColumns()[:expected], []tableColumn{{"", false}},
	)}
	costCell := costCells(graphs)
	for i := range graphs {
		g := &graphs[i]
		style, remark := plain, callNote(g)
		if level := v.levelOf(g); level != fine {
			style = level.style()
		}
		if from := origin(g); from != "" {
			remark = strings.TrimSuffix("moved from "+from+"; "+remark, "; ")
		}
		if m.named[g.Name] > 1 { // a column of paths would make the table too wide for a terminal
			remark = strings.TrimSuffix("in "+fileLine(g.File, g.Line)+"; "+remark, "; ")
		}
		cells := []string{g.Name, bestCell(g), worstCell(g), changeCell(g), m.budgetChange(g), costCell(g)}
		table.Add(style, slices.Concat(cells, m.expectedChanges(g, expected), []string{remark})...)
	}
	return table
}

// A verdictLine is a tripped gate, or something else that a reviewer must see.
type verdictLine struct {
	style          textStyle
	label, message string
}

func verdictLines(m *markup) (lines []verdictLine) {
	d := m.diff
	add := func(style textStyle, label string, messages []string) {
		for _, message := range messages {
			lines = append(lines, verdictLine{style, label, message})
		}
	}
	if d.ReportOnly {
		add(yellow, "would fail", failureMessages(d, d.Failures, false))
	} else {
		add(red, "failed", failureMessages(d, d.Failures, false))
	}
	add(yellow, "approved", failureMessages(d, d.Failures, true))
	add(yellow, "note", cautionMessages(d))
	add(yellow, "note", mapped(d.Breaks, m.breakLine))
	return lines
}

func (t *terminal) verdictLine(line verdictLine) {
	t.Print(line.style, line.label, ": ")
	t.Line(plain, line.message)
}

// titled writes lines under a title, if there are any.
func (t *terminal) titled(title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	t.Line(bold, title)
	for _, line := range lines {
		t.Line(plain, "  ", line)
	}
	t.Gap()
}

func (t *terminal) prices(repriced []result.Repricing) {
	if len(repriced) == 0 {
		return
	}
	table := &textTable{columns: []tableColumn{{"Pipeline", false}, {"File", false}, {"Worst-case cost, old and new prices", true}, {"Change", true}}}
	for i := range repriced {
		cost, change := repricedCells(&repriced[i])
		table.Add(plain, repriced[i].Name, fileLine(repriced[i].File, repriced[i].Line), cost, change)
	}
	t.table(table)
	t.Gap()
}

func (t *terminal) byNode(m *markup) {
	rows := nodeRows(m.diff)
	if len(rows) == 0 {
		return
	}
	table := &textTable{columns: nodeColumns()}
	table.cells = make([]string, 0, len(rows)*len(table.columns))
	for i := range rows {
		table.Add(plain, m.nodeCells(&rows[i])...)
	}
	t.table(table)
	t.Gap()
}
