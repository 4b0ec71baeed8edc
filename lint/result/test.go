package result

// Test is the result of dry-running a set of files.
type Test struct {
	Files    int
	Findings []Finding // failed scenarios, and the errors that kept a file from being run
	Graphs   []TestedGraph
	Withheld []string // the files that could not be run; sorted
}

// A TestedGraph is the outcome of one graph's scenarios.
type TestedGraph struct {
	File            string
	Name            string
	Line            int
	Passed          bool
	Scenarios       int
	Branches        int
	BranchesCovered int
}
