package lint

import (
	"context"
	"fmt"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/internal/diagram"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// An Entry is the graph that a user asked to run, compile or draw.
type Entry struct {
	Program  *check.Program
	Estimate *budget.Estimate
	Graph    *check.Graph     // nil if an error rules it out
	Findings []result.Finding // of the file
	Figures  []result.Graph   // likewise
}

// FindEntry returns the graph with that name in the file that arg names, or with no name its first.
func FindEntry(ctx context.Context, w *workspace.Workspace, arg, name string) (*Entry, error) {
	program, checked, err := loadProgram(ctx, w, arg)
	if err != nil {
		return nil, err
	}
	entry := &Entry{Program: program, Findings: checked.Findings, Figures: checked.Graphs}
	if program != nil {
		entry.Estimate = budget.Of(program, w.Config.Prices)
	}
	switch {
	case program == nil:
	case len(program.Graphs) == 0:
		var missing diag.List
		missing.Errorf(diag.GraphMissing, program.At(diag.Span{}), "this file has no graph").
			WithHelp("it is a library; name a file that imports it")
		entry.Findings = append(Findings(w, program.File, missing), entry.Findings...)
	case name == "":
		entry.Graph = program.Graphs[0]
	default:
		if entry.Graph = program.Graph(name); entry.Graph == nil {
			return nil, unknownGraph(program, arg, name)
		}
	}
	return entry, nil
}

// Diagram returns the boxes and arrows of the graph.
func (e *Entry) Diagram() *result.Diagram { return diagram.Of(e.Graph, e.Estimate) }

func unknownGraph(program *check.Program, arg, name string) error {
	const mostNamed = 10
	var names []string
	for _, graph := range program.Graphs {
		names = append(names, graph.Name)
	}
	if near := diag.Nearest(name, names); near != "" {
		return fmt.Errorf("%s has no graph `%s`; did you mean `%s`?", arg, name, near)
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], "…")
	}
	return fmt.Errorf("%s has no graph `%s`; it has %s", arg, name, strings.Join(names, ", "))
}

// loadProgram analyzes the one file that a user named. The program is nil if an error keeps it from
// being run; the findings then say why.
func loadProgram(ctx context.Context, w *workspace.Workspace, arg string) (*check.Program, *result.Check, error) {
	selection, err := w.SelectOne(ctx, arg)
	if err != nil {
		return nil, nil, err
	}
	var program *check.Program
	checked, err := Analyze(ctx, w, selection, func(p *check.Program, _ *budget.Estimate) error {
		program = p
		return nil
	})
	return program, checked, err
}
