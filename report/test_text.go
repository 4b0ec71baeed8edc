package report

import (
	"io"
	"slices"
	"strconv"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// TestText writes the results of dry runs for people: failures, each graph's coverage and a count.
func TestText(w io.Writer, test *result.Test) error {
	t := NewTerminal(w)
	if test.Files == 0 && len(test.Findings) == 0 {
		t.Line(Plain, "No .gft files to test.")
		return t.Flush()
	}
	t.Findings(test.Findings)
	if len(test.Graphs) > 0 {
		t.Table(testTable(test.Graphs))
		t.Gap()
	}
	for i := range test.Graphs {
		t.uncovered(&test.Graphs[i])
	}
	if len(test.Withheld) > 0 {
		t.Line(Red, "Errors keep ", someOf(test.Withheld, 3), " from being run.")
	}
	t.testCount(test)
	return t.Flush()
}

func testTable(graphs []result.TestedGraph) *Table {
	table := &Table{Columns: []Column{{"Graph", false}, {"File", false}, {"Scenarios", true}, {"Branches", true}, {"Result", false}}}
	for _, g := range graphs {
		style, verdict, coverage := Plain, "passed", none
		if g.Incomplete {
			style, verdict = Red, "too large to test"
		} else if !g.Passed {
			style, verdict = Red, "failed"
		}
		if g.Branches > 0 {
			coverage = strconv.Itoa(g.BranchesCovered) + "/" + strconv.Itoa(g.Branches)
		}
		table.Add(style, g.Name, fileLine(g.File, g.Line), diag.Thousands(int64(g.Scenarios)), coverage, verdict)
	}
	return table
}

func (t *Terminal) uncovered(g *result.TestedGraph) {
	const most = 10
	if len(g.Uncovered) == 0 {
		return
	}
	t.Line(Yellow, "Branches that ", g.Name, " did not take:")
	for _, branch := range g.Uncovered[:min(len(g.Uncovered), most)] {
		why := "no scenario found a way there"
		if branch.Impossible {
			why = "no value takes it"
		}
		t.Line(Plain, "  ", fileLine(g.File, branch.Line), ": ", branch.From, " -> ", branch.To, ": ", why)
	}
	if more := len(g.Uncovered) - most; more > 0 {
		t.Line(Plain, "  and ", diag.Thousands(int64(more)), " more")
	}
	t.Gap()
}

func (t *Terminal) testCount(test *result.Test) {
	var passed, scenarios, branches, covered int
	for _, g := range test.Graphs {
		scenarios, branches, covered = scenarios+g.Scenarios, branches+g.Branches, covered+g.BranchesCovered
		if g.Passed {
			passed++
		}
	}
	style := Green
	if passed < len(test.Graphs) || slices.ContainsFunc(test.Findings, func(f result.Finding) bool { return f.Severity == diag.Error }) {
		style = Red
	}
	if len(test.Graphs) == 0 {
		t.Line(style, "No graph was run in ", diag.Plural(test.Files, "file"), ".")
		return
	}
	t.Print(style, diag.Thousands(int64(passed)), " of ", diag.Plural(len(test.Graphs), "graph"), " passed in ", diag.Plural(scenarios, "scenario"))
	if branches > 0 {
		t.Print(style, "; branch coverage ", diag.Thousands(int64(covered)), "/", diag.Thousands(int64(branches)))
	}
	t.Line(style, ".")
}
