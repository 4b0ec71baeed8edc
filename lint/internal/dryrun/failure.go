package dryrun

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/lint/codes"
)

const (
	// maxFindings keeps a file in which everything routes to everything readable.
	maxFindings = 25
	// maxShown is how many of the last calls, or of the values, a finding shows.
	maxShown = 12
)

// A cause identifies what is wrong, however many scenarios run into it.
type cause struct {
	at       diag.Place
	producer *check.Node
	cycle    string // its nodes, sorted, so that the entry point does not matter
}

// report adds a finding for the error that ended a scenario, unless an injected failure explains it.
func (t *tester) report(ran *run.Result) {
	err := ran.Err
	switch {
	case errors.Is(err, errInjected):
		return
	case err.Cause == run.Stopped:
		t.incomplete = true
		return
	case err.Cause == run.OverLimit:
		if !t.exhausted() {
			t.giveUp(err.Err.Error())
		}
		return
	}
	t.failed = true
	if err.Chain != nil {
		last := t.current.routes[len(t.current.routes)-1]
		t.reached[goal{kind: badHop, node: last.Route.From, branch: last.Branch}] = true
	}
	here, loop := cause{at: err.Place, producer: err.Producer}, cycleOf(err)
	if t.causes[here] || t.causes[loop] || len(t.found) >= maxFindings {
		return
	}
	t.causes[here], t.causes[loop] = true, err.Cause == run.Cycle
	// The path goes in the help, so that the message depends on the cause alone.
	d := t.found.Errorf(codes.DryRunFailed, err.Place, "%s", err.Err).WithHelp("%s", t.explain(ran))
	if producer := err.Producer; producer != nil {
		d.WithRelated(producer.File.At(producer.Decl.Fields.Span), "`%s` produces this", producer.Name)
	}
}

func cycleOf(err *run.Error) cause {
	if err.Cause != run.Cycle {
		return cause{}
	}
	last := len(err.Chain) - 1
	nodes := slices.Clone(err.Chain[slices.Index(err.Chain, err.Chain[last]):last])
	slices.SortFunc(nodes, func(a, b *check.Node) int { return a.Index - b.Index })
	return cause{cycle: run.Path(nodes)}
}

// explain describes the path of a failed scenario, and the values that decided it.
func (t *tester) explain(ran *run.Result) string {
	var path, values []string
	for _, call := range lastFew(ran.Calls) {
		if call.Err == nil {
			path = append(path, call.Node.Name)
		} else {
			path = append(path, call.Node.Name+" (fails)")
		}
	}
	if len(ran.Calls) > maxShown {
		path = slices.Insert(path, 0, "…")
	}
	if chain := ran.Err.Chain; chain != nil {
		path = append(path, chain[len(chain)-1].Name)
	}
	for _, routed := range lastFew(t.current.routes) {
		for _, tested := range routed.Reasons() {
			if value := "`" + tested + "`"; !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	text := fmt.Sprintf("graph `%s` takes the path `%s`", t.graph.Name, strings.Join(path, " -> "))
	if len(values) > 0 {
		text += " when " + strings.Join(lastFew(values), ", ")
	}
	if loops := ran.Err.Iterations; len(loops) > 0 {
		text += ", in " + loops.String()
	}
	return text
}

func lastFew[T any](list []T) []T { return list[max(len(list)-maxShown, 0):] }
