// Package entrypoint finds the one graph that a command is about, and compiles it, draws it or saves
// a run of it as a case.
package entrypoint

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/diagram"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// An Entry is the graph that a user asked to run, compile or draw.
type Entry struct {
	Program  *check.Program
	Estimate *budget.Estimate
	Graph    *check.Graph     // nil if an error rules it out
	Findings []result.Finding // then, the file's findings

	analyzer  *lint.Analyzer
	selection workspace.Selection
}

// Find returns the graph with that name in the file that arg names, or with no name its first.
func Find(ctx context.Context, w *workspace.Workspace, arg, name string) (*Entry, error) {
	selection, err := w.SelectOne(ctx, arg)
	if err != nil {
		return nil, err
	}
	e := &Entry{analyzer: lint.NewAnalyzer(w), selection: selection}
	e.analyzer.Usage = w.UsageOf(selection.Files)
	if len(selection.Files) > 0 {
		file, err := e.analyzer.File(selection.Files[0])
		if err != nil {
			return nil, err
		}
		e.Program, e.Estimate = file.Program, file.Estimate()
	}
	switch {
	case e.Estimate == nil:
	case len(e.Program.Graphs) == 0:
		var missing diag.List
		missing.Errorf(diag.GraphMissing, e.Program.At(diag.Span{}), "this file has no graph").
			WithHelp("it is a library; name a file that imports it")
		e.Findings = lint.Findings(w, e.Program.File, missing)
	default:
		if e.Graph = e.Program.Graph(cmp.Or(name, e.Program.Graphs[0].Name)); e.Graph == nil {
			return nil, unknownGraph(e.Program, arg, name)
		}
		return e, nil
	}
	findings, err := e.analyzer.Findings(ctx, selection)
	e.Findings = append(e.Findings, findings...)
	return e, err
}

// Check returns the findings and the figures of the graph's file.
func (e *Entry) Check(ctx context.Context) (*result.Check, error) {
	return e.analyzer.Check(ctx, e.selection)
}

// RecordName returns the name of the graph in the record of a run that keeps its .graft in workDir.
func (e *Entry) RecordName(workDir string) record.Name {
	w, file := e.analyzer.Workspace, e.Program.File.Source.Name
	if w.Repo == nil { // the root is then the current folder, which differs from run to run
		folder, _ := filepath.Abs(workDir)
		relative, _ := filepath.Rel(w.RealPath(folder), filepath.Join(w.Root, file))
		file = filepath.ToSlash(cmp.Or(relative, file))
	}
	return record.Name{Pipeline: config.PipelineName(file, e.Graph.Name), Local: w.Repo == nil}
}

// Diagram returns the boxes and arrows of the graph.
func (e *Entry) Diagram() *result.Diagram { return diagram.Of(e.Graph, e.Estimate) }

// Compile generates the harness of the file's first graph, for the project folder outDir, or returns
// the errors that prevent it. It writes nothing. If command is empty, an existing harness keeps its own.
func (e *Entry) Compile(outDir, command string) (*harness.Compilation, []result.Finding, error) {
	w, program := e.analyzer.Workspace, e.Program
	dir := w.RealPath(outDir)
	source, err := filepath.Rel(dir, filepath.Join(w.Root, program.File.Source.Name))
	if err != nil {
		return nil, nil, fmt.Errorf("a harness must reach its source by a relative path: %w", err)
	}
	compiled, problems, err := harness.Compile(e.Estimate, dir, harness.Origin{Source: filepath.ToSlash(source), Command: filepath.ToSlash(command)})
	return compiled, lint.Findings(w, program.File, problems), err
}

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
