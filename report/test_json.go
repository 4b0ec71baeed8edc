package report

import (
	"io"

	"github.com/graft-lang/graft-action/lint/result"
)

// TestJSON writes the results of dry runs for programs. Its keys are a public contract.
func TestJSON(w io.Writer, test *result.Test) error {
	return writeJSON(w, func(j *jsonWriter) {
		j.int("files", test.Files)
		j.strings("withheld", test.Withheld)
		jsonList(j, "diagnostics", test.Findings, findingJSON)
		jsonList(j, "graphs", test.Graphs, testedGraphJSON)
	})
}

func testedGraphJSON(j *jsonWriter, g *result.TestedGraph) {
	j.string("file", g.File)
	j.string("name", g.Name)
	j.int("line", g.Line)
	j.bool("passed", g.Passed)
	j.int("scenarios", g.Scenarios)
	j.int("branches", g.Branches)
	j.int("branches_covered", g.BranchesCovered)
	j.bool("incomplete", g.Incomplete)
}
