// Package rules holds the lint rules, a file for each family. Package codes documents them.
//
// A rule reports only what it is sure of. Each mistake gets one finding: a general rule leaves alone
// what a more specific one, or the compiler, reports.
package rules

import (
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/lint/codes"
)

// A rule is a code with the check that finds it.
type rule struct {
	code  diag.Code
	check func(*pass)
}

func (r *rule) needsFlow() bool {
	return strings.HasPrefix(string(r.code), "FLOW_") || r.code == codes.EdgeRunsNothing || r.code == codes.MemoryListOverwritten
}

// all lists the rules in the order of their documentation.
var all = [...]*rule{
	&readBeforeProduced, &readMaybeMissing, &outputNotProduced, &outputMaybeMissing, &runsTwice, &loopOutputLost, &resultUnused,
	&foreachNotList, &foreachUnbounded,
	&routeUnknownField, &routeUnreachable, &routeNotExhaustive,
	&edgeDropsReadField, &edgeNoEffect, &edgeRunsNothing, &edgeChainedSelect, &edgeInvalidFilter,
	&fallbackSchemaMismatch, &memoryFieldNeverWritten, &memoryTypeMismatch, &memoryListOverwritten, &memoryOutgrowsWriter,
	&exprUnknownField, &emptyRange, &outputTooSmall, &unknownModel, &unknownTool,
	&unusedImport, &unusedDeclaration,
}

// Findings is what the rules found in one program. Each has its rule's default severity, and
// points into the program's own file.
type Findings struct {
	Diagnostics diag.List
	// Pending holds the findings that apply only if no file imports their declaration.
	Pending []Pending
	// Partial is set if the program was too entangled for some rule to finish. A note among the
	// Diagnostics then names those rules.
	Partial bool
}

// Pending is a finding about a context or a node that another file might import by Name.
type Pending struct {
	Name       string
	Diagnostic *diag.Diagnostic
}

// Run applies every rule to a Valid program, given its analysis and its estimate.
func Run(program *check.Program, analysis *flow.Analysis, estimate *budget.Estimate, prices budget.Prices) Findings {
	p := &pass{Program: program, flow: analysis, estimate: estimate, prices: prices}
	p.findUses()
	var unfinished []string
	if !analysis.Complete {
		unfinished = []string{string(diag.ScopeVarOrder), string(diag.ScopeParallelWrites)}
	}
	for _, p.rule = range all {
		before := p.work
		p.rule.check(p)
		if p.work > max(before, maxWork) || !analysis.Complete && p.rule.needsFlow() {
			unfinished = append(unfinished, string(p.rule.code))
		}
	}
	if p.found.Partial = len(unfinished) > 0; p.found.Partial {
		p.noteUnfinished(unfinished)
	}
	return p.found
}

// noteUnfinished keeps a rule that ran out of work from looking as if it had passed.
func (p *pass) noteUnfinished(names []string) {
	var at diag.Span
	if len(p.Graphs) > 0 {
		at = p.Graphs[0].Decl.Name.Span
	}
	p.found.Diagnostics.Add(diag.New(diag.InputLimit, diag.Note, p.At(at), "this file is too entangled for these rules, which did not run in full: `%s`", strings.Join(names, "`, `"))).
		WithHelp("its figures and its other findings stand; split the file, or give its calls and routing fewer paths")
}

// A pass is the state of linting one program.
type pass struct {
	*check.Program
	flow     *flow.Analysis
	estimate *budget.Estimate
	prices   budget.Prices
	rule     *rule // the one that is running
	found    Findings
	speller  diag.Speller
	work     int
	uses
}

// maxWork bounds the rules whose work is quadratic. Once it is spent, each query gives the answer that
// leads to no finding.
const maxWork = 10_000_000

func (p *pass) spend(work int) bool {
	p.work += work
	return p.work <= maxWork
}

// finding returns a finding of the running rule.
func (p *pass) finding(at diag.Span, format string, args ...any) *diag.Diagnostic {
	return diag.New(p.rule.code, codes.Lookup(p.rule.code).Severity, p.At(at), format, args...)
}

func (p *pass) report(at diag.Span, format string, args ...any) *diag.Diagnostic {
	return p.found.Diagnostics.Add(p.finding(at, format, args...))
}

// reportIn reports a span of a node's declaration. For an imported node the finding is on the
// import, and the span becomes a related place.
func (p *pass) reportIn(node *check.Node, at diag.Span, format string, args ...any) *diag.Diagnostic {
	if node.Imported() {
		return p.report(node.Local.Span, format, args...).WithRelated(node.File.At(at), "in the declaration of `%s`", node.Name)
	}
	return p.report(at, format, args...)
}
