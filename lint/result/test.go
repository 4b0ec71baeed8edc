package result

// Test is the result of dry-running a set of files.
type Test struct {
	Files    int
	Findings []Finding // failed scenarios and cases, and the errors that kept a file from being run
	Graphs   []TestedGraph
	Withheld []string // the files that could not be run; sorted
}

// A TestedGraph is the outcome of one graph's scenarios and cases.
type TestedGraph struct {
	File            string
	Name            string
	Line            int
	Passed          bool
	Scenarios       int
	Branches        int
	BranchesCovered int
	Uncovered       []UncoveredBranch
	Incomplete      bool // a limit cut its scenarios short, so it has not passed
	Cases           []TestedCase
}

// CasesPassed returns how many of the graph's cases passed.
func (g *TestedGraph) CasesPassed() (passed int) {
	for i := range g.Cases {
		if g.Cases[i].Passed {
			passed++
		}
	}
	return passed
}

// A TestedCase is the outcome of one case.
type TestedCase struct {
	Name   string
	File   string
	Line   int
	Passed bool
	// The nodes that it ran, and that it should have. Each is nil if it did not run, or did not say.
	Path, ExpectedPath []string
}

// An UncoveredBranch is an arm of a routing edge that no scenario took.
type UncoveredBranch struct {
	Line       int
	From, To   string
	Impossible bool // no value takes it; otherwise none was found
}
