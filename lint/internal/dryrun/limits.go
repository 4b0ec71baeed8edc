package dryrun

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/run"
)

// The limits, in the steps of run.Result. Tests lower them.
var (
	// maxWork is for all the scenarios of a file.
	maxWork = 1_000_000
	// maxSearch is for finding the values of a file's variables. Running out of it fails nothing:
	// most of it goes on branches that cannot be taken at all.
	maxSearch = 400_000
)

// limitFor returns the count at which the next graph must stop. Each graph gets at least an equal
// share of the limit, even if earlier graphs have used it all.
func limitFor(limit, used, graphs int) int { return max(limit, used+limit/graphs) }

// expandedSize counts a graph's steps with every call expanded, up to just past run.MaxDrySteps.
// A graph whose calls multiply beyond that is refused without using up the file's work.
func (s *suite) expandedSize(graph *check.Graph) int {
	if s.sizes[graph] == 0 {
		for step := range check.Walk(graph.Steps) {
			if s.sizes[graph]++; step.Callee != nil {
				s.sizes[graph] += s.expandedSize(step.Callee)
			}
		}
	}
	return min(s.sizes[graph], run.MaxDrySteps+1)
}

// giveUp leaves the graph untested. Only the first such graph of a file gets a finding.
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
		t.giveUp("the scenarios of this file take more than " + diag.Thousands(int64(maxWork)) + " steps")
	}
	return t.incomplete
}
