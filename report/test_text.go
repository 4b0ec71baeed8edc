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
	t := newTerminal(w)
	if test.Files == 0 && len(test.Findings) == 0 {
		t.Line(plain, "No .gft files to test.")
		return t.Flush()
	}
	t.findings(test.Findings)
	if len(test.Graphs) > 0 {
		t.table(testTable(test.Graphs))
		t.Gap()
	}
	for i := range test.Graphs {
		t.uncovered(&test.Graphs[i])
	}
	if len(test.Withheld) > 0 {
		t.Line(red, "Errors keep ", someOf(test.Withheld, 3), " from being run.")
	}
	t.testCount(test)
	return t.Flush()
}

func testTable(graphs []result.TestedGraph) *textTable {
	table := &textTable{columns: []tableColumn{{"Graph", false}, {"File", false}, {"Scenarios", true}, {"Branches", true}, {"Result", false}}}
	_, cases := tallyCases(graphs)
	if cases > 0 {
		table.columns = slices.Insert(table.columns, 4, tableColumn{"Cases", true})
	}
	for _, g := range graphs {
		style, verdict, coverage := plain, "passed", none
		if g.Incomplete {
			style, verdict = red, "too large to test"
		} else if !g.Passed {
			style, verdict = red, "failed"
		}
		if g.Branches > 0 {
			coverage = strconv.Itoa(g.BranchesCovered) + "/" + strconv.Itoa(g.Branches)
		}
		cells := []string{g.Name, fileLine(g.File, g.Line), diag.Thousands(int64(g.Scenarios)), coverage}
		if len(g.Cases) > 0 {
			cells = append(cells, strconv.Itoa(g.CasesPassed())+"/"+strconv.Itoa(len(g.Cases)))
		} else if cases > 0 {
			cells = append(cells, none)
		}
		table.Add(style, append(cells, verdict)...)
	}
	return table
}

func (t *terminal) uncovered(g *result.TestedGraph) {
	const most = 10
	if len(g.Uncovered) == 0 {
		return
	}
	t.Line(yellow, "Branches that ", g.Name, " did not take:")
	for _, branch := range g.Uncovered[:min(len(g.Uncovered), most)] {
		why := "no scenario found a way there"
		if branch.Impossible {
			why = "no value takes it"
		}
		t.Line(plain, "  ", fileLine(g.File, branch.Line), ": ", branch.From, " -> ", branch.To, ": ", why)
	}
	if more := len(g.Uncovered) - most; more > 0 {
		t.Line(plain, "  and ", diag.Thousands(int64(more)), " more")
	}
	t.Gap()
}

func (t *terminal) testCount(test *result.Test) {
	passed, scenarios, branches, covered := tally(test)
	style := green
	if passed < len(test.Graphs) || slices.ContainsFunc(test.Findings, func(f result.Finding) bool { return f.Severity == diag.Error }) {
		style = red
	}
	if len(test.Graphs) == 0 {
		t.Line(style, "No graph was run.")
		return
	}
	t.Print(style, diag.Thousands(int64(passed)), " of ", diag.Plural(len(test.Graphs), "graph"), " passed in ", diag.Plural(scenarios, "scenario"))
	if branches > 0 {
		t.Print(style, "; branch coverage ", diag.Thousands(int64(covered)), "/", diag.Thousands(int64(branches)))
	}
	if passed, cases := tallyCases(test.Graphs); cases > 0 {
		t.Print(style, "; ", diag.Thousands(int64(passed)), " of ", diag.Plural(cases, "case"), " passed")
	}
	t.Line(style, ".")
}

// testSummary describes a set of dry runs.
func testSummary(test *result.Test) string {
	passed, scenarios, branches, covered := tally(test)
	text := "no pipeline was run"
	if len(test.Graphs) > 0 {
		text = outOf(passed, len(test.Graphs)) + " passed, " + diag.Plural(scenarios, "scenario")
	}
	if branches > 0 {
		text += ", " + outOf(covered, branches) + " branches covered"
	}
	if passed, cases := tallyCases(test.Graphs); cases > 0 {
		text += ", " + diag.Thousands(int64(passed)) + " of " + diag.Plural(cases, "case") + " passed"
	}
	if len(test.Withheld) > 0 {
		text += "; errors kept " + diag.Plural(len(test.Withheld), "file") + " from running"
	}
	return "Dry runs: " + text
}

func tally(test *result.Test) (passed, scenarios, branches, covered int) {
	for _, g := range test.Graphs {
		scenarios, branches, covered = scenarios+g.Scenarios, branches+g.Branches, covered+g.BranchesCovered
		if g.Passed {
			passed++
		}
	}
	return passed, scenarios, branches, covered
}

func tallyCases(graphs []result.TestedGraph) (passed, cases int) {
	for i := range graphs {
		passed, cases = passed+graphs[i].CasesPassed(), cases+len(graphs[i].Cases)
	}
	return passed, cases
}
