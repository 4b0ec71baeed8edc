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
	cases := addUpTests(graphs).cases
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
	sum, style := addUpTests(test.Graphs), green
	if sum.passed < len(test.Graphs) || slices.ContainsFunc(test.Findings, func(f result.Finding) bool { return f.Severity == diag.Error }) {
		style = red
	}
	if len(test.Graphs) == 0 {
		t.Line(style, "No graph was run.")
		return
	}
	t.Print(style, passedOf(sum.passed, len(test.Graphs), "graph"), " in ", diag.Plural(sum.scenarios, "scenario"))
	if sum.branches > 0 {
		t.Print(style, "; branch coverage ", diag.Thousands(int64(sum.covered)), "/", diag.Thousands(int64(sum.branches)))
	}
	if sum.cases > 0 {
		t.Print(style, "; ", passedOf(sum.casesPassed, sum.cases, "case"))
	}
	t.Line(style, ".")
}

// testSummary describes a set of dry runs.
func testSummary(test *result.Test) string {
	sum, text := addUpTests(test.Graphs), "no pipeline was run"
	if len(test.Graphs) > 0 {
		text = outOf(sum.passed, len(test.Graphs)) + " passed, " + diag.Plural(sum.scenarios, "scenario")
	}
	if sum.branches > 0 {
		text += ", " + outOf(sum.covered, sum.branches) + " branches covered"
	}
	if sum.cases > 0 {
		text += ", " + passedOf(sum.casesPassed, sum.cases, "case")
	}
	if len(test.Withheld) > 0 {
		text += "; errors kept " + diag.Plural(len(test.Withheld), "file") + " from running"
	}
	return "Dry runs: " + text
}

// testTotals adds up the dry runs of some graphs.
type testTotals struct{ passed, scenarios, branches, covered, cases, casesPassed int }

func addUpTests(graphs []result.TestedGraph) (sum testTotals) {
	for i := range graphs {
		g := &graphs[i]
		if g.Passed {
			sum.passed++
		}
		sum.scenarios += g.Scenarios
		sum.branches, sum.covered = sum.branches+g.Branches, sum.covered+g.BranchesCovered
		sum.cases, sum.casesPassed = sum.cases+len(g.Cases), sum.casesPassed+g.CasesPassed()
	}
	return sum
}

// passedOf writes, for example, "2 of 3 cases passed".
func passedOf(passed, all int, noun string) string {
	return diag.Thousands(int64(passed)) + " of " + diag.Plural(all, noun) + " passed"
}
