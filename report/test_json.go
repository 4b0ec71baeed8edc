package report

import (
	"io"

	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/result"
)

// TestJSON writes the results of dry runs for programs. Its keys are a public contract.
func TestJSON(w io.Writer, test *result.Test) error {
	return writeJSON(w, func(j *jsonWriter) {
		j.int("files", test.Files)
		j.strings("withheld", test.Withheld)
		jsonList(j, "diagnostics", test.Findings, testFindingJSON)
		jsonList(j, "graphs", test.Graphs, testedGraphJSON)
	})
}

// testFindingJSON puts a failure's path and values in its message, the one text that every consumer reads.
func testFindingJSON(j *jsonWriter, f *result.Finding) {
	whole := *f
	if f.Code == codes.DryRunFailed {
		whole.Message, whole.Help = f.Message+"; "+f.Help, ""
	}
	findingJSON(j, &whole)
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
