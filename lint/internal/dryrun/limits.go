package dryrun

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/run"
)

// The limits, in the steps of run.Result.
const (
	// maxWork is for all the scenarios of a file.
	maxWork = 1_000_000
	// maxSearch is for finding the values of a file's variables. Running out of it fails nothing:
	// most of it goes on branches that cannot be taken at all.
	maxSearch = 400_000
)

// limitFor returns how far one of a file's graphs may take a count: to the file's limit or, whatever
// the graphs before it have used, by an equal share of that.
func limitFor(limit, used, graphs int) int { return max(limit, used+limit/graphs) }

// leastSteps returns how many steps every run of a flow takes, counting no further than just past
// run.MaxDrySteps. It spares the file's work from graph calls that multiply beyond hope.
func (s *suite) leastSteps(steps []check.Step) int {
	total := len(steps)
	for i := range steps {
		for _, branch := range steps[i].Branches {
			total += s.leastSteps(branch)
		}
		if callee := steps[i].Callee; callee != nil {
			if _, known := s.least[callee]; !known {
				s.least[callee] = s.leastSteps(callee.Steps)
			}
			total += s.least[callee]
		}
	}
	return min(total, run.MaxDrySteps+1)
}

// giveUp leaves the graph untested. One finding speaks for all such graphs of the file.
func (t *tester) giveUp(reason string) {
	if !t.limited {
		t.found.Errorf(diag.InputLimit, t.program.At(t.graph.Decl.Name.Span), "cannot dry-run `%s`: %s", t.graph.Name, reason).
			WithHelp("split the pipeline, or nest fewer loops and graph calls")
	}
	t.incomplete, t.limited = true, true
}

// exhausted reports whether the graph has used up the work that it may take, and if so gives up.
func (t *tester) exhausted() bool {
	if t.work > t.workLimit && !t.incomplete {
		t.giveUp("the scenarios of this file take more than " + diag.Thousands(maxWork) + " steps")
	}
	return t.incomplete
}
