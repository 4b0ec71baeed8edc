package cases

import (
	"context"
	"fmt"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
	"github.com/graft-lang/graft-action/lint/result"
)

// maxWork is the most steps of all the cases of a file. Tests lower it.
var maxWork = 2_000_000

// An Outcome is what became of one case.
type Outcome struct {
	result.TestedCase
	Graph   string           // the file's first if the case names none that can run
	Finding *diag.Diagnostic // nil if it passed
}

// A suite is the cases of one file.
type suite struct {
	*reader
	file    *diag.File
	program *check.Program
	mock    run.Mock
	loops   *flow.Loops
	work    int            // the steps taken so far
	lines   map[string]int // of each case so far, by name
}

// Run runs the cases of a file on a valid program. A mistake in one case does not keep the others from
// running. A mistake that stops them all is returned by itself.
func Run(ctx context.Context, file *diag.File, p *check.Program, estimate *budget.Estimate) (outcomes []Outcome, mistake *diag.Diagnostic) {
	s := &suite{reader: newReader(file.Name), file: file, program: p, mock: run.Mock{Estimate: estimate}, loops: estimate.Loops(), lines: map[string]int{}}
	items := s.items(s.list(file.Text))
	switch err := s.Take(); {
	case err != nil:
		return nil, s.invalid(err)
	case len(items) == 0:
		return nil, s.invalid(&yamlfile.Error{Message: "the file has no cases; list them under `cases:`"})
	case len(p.Graphs) == 0:
		return nil, s.invalid(&yamlfile.Error{Message: "the pipeline's file has no graph to run; put the cases beside a file that has one"})
	}
	for _, item := range items {
		outcome := s.runCase(ctx, item)
		if s.work > maxWork {
			return nil, s.invalid(&yamlfile.Error{Line: item.Line, Message: "the cases up to here take more than " + diag.Thousands(int64(maxWork)) + " steps"})
		} else if s.Exhausted() {
			return nil, outcome.Finding
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

func (s *suite) invalid(err *yamlfile.Error) *diag.Diagnostic {
	return diag.New(codes.CaseInvalid, diag.Error, placeOf(s.file, err.Line, err.Column), "%s", err.Message)
}

func (s *suite) runCase(ctx context.Context, item yamlfile.Value) Outcome {
	t := &trial{suite: s, entry: s.entry(item), reasons: map[int][]string{}}
	if first, taken := s.lines[t.name]; taken {
		s.Fail(t.at.Node, "the case on line %d has this name too", first)
	} else {
		s.lines[t.name] = t.at.Line
	}
	t.options = run.Options{Program: s.program, Agent: t, Observe: t.observe, Loops: s.loops, Parallel: run.Sequential, MaxSteps: run.MaxDrySteps}
	t.setUp()
	outcome := Outcome{TestedCase: result.TestedCase{Name: t.name, File: s.file.Name, Line: t.at.Line}, Graph: s.program.Graphs[0].Name}
	if graph := t.options.Graph; graph != nil {
		outcome.Graph = graph.Name
	}
	if outcome.ExpectedPath = t.expectedPath(); s.Err() == nil {
		ran := run.Run(ctx, t.options)
		s.work += ran.Steps
		outcome.Path = append([]string{}, t.path...)
		if m := t.judge(ran, outcome.ExpectedPath); m != nil {
			// Only the case's name is in backticks, so that it stays one finding however it fails.
			outcome.Finding = diag.New(codes.CaseFailed, diag.Error, placeOf(s.file, m.at.Line, m.at.Column), "%s", fmt.Sprintf("case %s %s", yamlfile.Quote(t.name), m.problem)).
				WithHelp("%s", m.details+t.showPaths(outcome.ExpectedPath))
		}
	}
	if err := s.Take(); err != nil {
		outcome.Finding = s.invalid(err)
	}
	outcome.Passed = outcome.Finding == nil
	return outcome
}
