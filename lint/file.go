package lint

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/arena"
	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/rules"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/internal/suppress"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// An analysis is what the workers of one check share.
type analysis struct {
	*workspace.Workspace
	selected []string
	loader   *load.Loader
	checker  check.Checker
}

// An outcome is all that is kept of one file. It points into no tree and no source text.
type outcome struct {
	findings []result.Finding
	graphs   []result.Graph
	withheld bool

	targets []string // the names that its imports spell
	uses    []use    // what it does for the files that it imports
	assumed []assumption
}

// analyze takes one file through every phase. known is nil until the importers have been surveyed.
func (a *analysis) analyze(name string, known useSet, visit Visit) (outcome, error) {
	var memory *arena.Arena
	if visit == nil { // a visit may keep the program
		memory = arena.Borrow()
		defer memory.Return()
	}
	module, err := a.loader.LoadIn(memory, name)
	if err != nil {
		return outcome{}, err
	}
	p := a.checker.CheckIn(memory, module)
	flows := flow.Check(p)
	out := outcome{targets: module.Targets, uses: usesOf(module, p)}
	importers := oracle{known: known}
	found := a.compilerFindings(p, &importers)

	ran := suppress.Ran{Config: a.Config}
	var estimate *budget.Estimate
	if p.Valid() {
		estimate = budget.Of(p, a.Config.Prices)
		found = append(found, estimate.Diagnostics...)
	}
	if estimate == nil || estimate.Diagnostics.HasErrors() {
		out.withheld = len(p.File.Graphs) > 0 || p.File.Diagnostics.HasErrors()
	} else {
		linted := rules.Run(p, flows, estimate, a.Config.Prices)
		found = append(found, linted.Diagnostics...)
		for _, pending := range linted.Pending {
			// A rule that is switched off is not worth a search for importers.
			if d := pending.Diagnostic; severityOf(a.Workspace, d) != diag.Off && !importers.take(name, pending.Name) {
				found.Add(d)
			}
		}
		ran.Rules, out.graphs = !linted.Partial, graphsOf(p, estimate)
		if visit != nil {
			err = visit(p, estimate)
		}
	}
	comments := suppress.Of(p.File)
	found = comments.Filter(found)
	out.findings = levelled(a.Workspace, p.File, append(found, comments.Unused(ran)...))
	out.assumed = importers.assumed
	return out, err
}

// compilerFindings returns a program's diagnostics, with those that depend on other files.
func (a *analysis) compilerFindings(p *check.Program, importers *oracle) diag.List {
	found, blockers := slices.Clip(p.Diagnostics), slices.Clip(p.Blockers)
	for _, name := range p.Open {
		if !importers.declare(name.OpenName) {
			found.Add(name.Diagnostic)
		}
	}
	for _, name := range p.Dependencies {
		switch {
		case name.Lacking == nil:
		case importers.declare(name.OpenName):
			found.Add(name.Lacking)
		default:
			blockers = append(blockers, name.Blocker)
		}
	}
	for _, blocker := range blockers {
		if !a.isSelected(blocker.Library) {
			found.Add(blocker.Diagnostic)
		}
	}
	return found
}

func (a *analysis) isSelected(name string) bool { return sorted.Has(a.selected, name) }

// A File is one analyzed file.
type File struct {
	Program  *check.Program
	Estimate *budget.Estimate // nil if an error withholds the figures
	Graphs   []result.Graph   // those of Estimate
}

// Estimator returns what analyzes a file of w again, at given prices. No rule runs.
func Estimator(w *workspace.Workspace, prices budget.Prices) func(name string) (*File, error) {
	loader, checker := load.NewLoader(w.Source), new(check.Checker)
	return func(name string) (*File, error) {
		module, err := loader.LoadIn(nil, name)
		if err != nil {
			return nil, err
		}
		file := &File{Program: checker.Check(module)}
		if flow.Check(file.Program); !file.Program.Valid() {
			return file, nil
		}
		if estimate := budget.Of(file.Program, prices); !estimate.Diagnostics.HasErrors() {
			file.Estimate, file.Graphs = estimate, graphsOf(file.Program, estimate)
		}
		return file, nil
	}
}
