package report

import (
	"io"

	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/result"
)

// TestJSON writes the results of dry runs for programs. Its keys are a public contract.
func TestJSON(w io.Writer, test *result.Test) error {
	return writeJSON(w, struct {
		Version     int               `json:"version"`
		Files       int               `json:"files"`
		Withheld    []string          `json:"withheld"`
		Diagnostics []jsonFinding     `json:"diagnostics"`
		Graphs      []jsonTestedGraph `json:"graphs"`
	}{jsonVersion, test.Files, orEmpty(test.Withheld), mapped(test.Findings, testFindingJSON), mapped(test.Graphs, testedGraphJSON)})
}

// testFindingJSON puts a failure's path and values in its message, the one text that every consumer reads.
func testFindingJSON(f *result.Finding) jsonFinding {
	out := findingJSON(f)
	if f.Code == codes.DryRunFailed {
		out.Message, out.Help = f.Message+"; "+f.Help, ""
	}
	return out
}

type jsonTestedGraph struct {
	jsonGraphID
	Passed          bool             `json:"passed"`
	Scenarios       int              `json:"scenarios"`
	Branches        int              `json:"branches"`
	BranchesCovered int              `json:"branches_covered"`
	Incomplete      bool             `json:"incomplete"`
	Cases           []jsonTestedCase `json:"cases"`
}

type jsonTestedCase struct {
	Name         string   `json:"name"`
	File         string   `json:"file"`
	Line         int      `json:"line"`
	Passed       bool     `json:"passed"`
	Path         []string `json:"path"`
	ExpectedPath []string `json:"expected_path"`
}

func testedGraphJSON(g *result.TestedGraph) jsonTestedGraph {
	cases := mapped(g.Cases, func(c *result.TestedCase) jsonTestedCase { return jsonTestedCase(*c) })
	return jsonTestedGraph{jsonGraphID{g.File, g.Name, g.Line}, g.Passed, g.Scenarios, g.Branches, g.BranchesCovered, g.Incomplete, cases}
}
