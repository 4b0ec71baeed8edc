package rules

import (
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/lint/codes"
)

var readBeforeProduced = rule{codes.ReadBeforeProduced, func(p *pass) {
	for i := range p.flow.Gaps {
		gap := &p.flow.Gaps[i]
		if !gap.Cause.Certain() || p.isFeedback(gap) {
			continue
		}
		why, help := "`"+gap.Producer.Name+"` only produces it later", "run `%s` first"
		switch {
		case gap.Producer == gap.Reader:
			why, help = "that is its own output", "to give `%s` what an earlier run left, use a memory"
		case gap.Reader != nil && gap.Producer.Fallback == gap.Reader:
			why, help = "it runs when `"+gap.Producer.Name+"` has failed to produce that", "let it read what `%s` reads"
		case gap.Cause == flow.NeverRuns:
			why, help = "`"+gap.Producer.Name+"`, which produces it, never runs", "add `%s` to the flow before it"
		case gap.Cause == flow.RunsBeside:
			why, help = "`"+gap.Producer.Name+"` produces it in another branch of the same parallel block", "run `%s` before the block"
		case gap.Cause == flow.RunsInstead:
			why = "`" + gap.Producer.Name + "` produces it on another routing branch"
		}
		p.reportGap(gap, why, outcome{"runs without it", "is skipped", "gets null"}).WithHelp(help, gap.Producer.Name)
	}
}}

var readMaybeMissing = rule{codes.ReadMaybeMissing, func(p *pass) {
	for i := range p.flow.Gaps {
		gap := &p.flow.Gaps[i]
		why := doubt(gap.Cause)
		if p.isFeedback(gap) {
			why = "has not produced it the first time round"
		}
		if why != "" {
			p.reportGap(gap, "`"+gap.Producer.Name+"` "+why, outcome{"may run without it", "may be skipped", "may get null"})
		}
	}
}}

// doubt returns the clause that says why some runs lack a producer's output, or "" for other causes.
func doubt(cause flow.Cause) string {
	switch cause {
	case flow.SomePaths:
		return "runs on some paths only"
	case flow.Skipped:
		return "is skipped when it fails"
	case flow.AsFallback:
		return "runs only as a fallback"
	case flow.EmptyLoop:
		return "runs only if its loop has items"
	}
	return ""
}

// isFeedback recognizes a flow such as Write -> Review -> Write, in which Write is meant to lack the
// review the first time.
func (p *pass) isFeedback(gap *flow.Gap) bool {
	return gap.Cause.Certain() && gap.MetLater && gap.Reader != nil && p.reads(gap.Producer, gap.Reader)
}

// An outcome says what a gap means for each kind of use.
type outcome struct{ node, loop, expr string }

// reportGap reports a use, why its output is missing, and what follows.
func (p *pass) reportGap(gap *flow.Gap, why string, so outcome) *diag.Diagnostic {
	var d *diag.Diagnostic
	switch {
	case gap.Loop != nil:
		source := gap.Loop.Decl.Name
		d = p.report(source.Span, "this loop iterates the output of `%s`, but %s, so the loop %s", source.Name, why, so.loop)
	case gap.Expr != nil:
		name := gap.Expr.Expr.Path[0]
		d = p.report(name.Span, "this expression uses the output of `%s`, but %s, so the expression %s", name.Name, why, so.expr)
	default:
		name := gap.Read.Decl.Name
		d = p.reportIn(gap.Reader, name.Span, "`%s` reads `%s`, but %s, so `%[1]s` %[4]s", gap.Reader.Name, name.Name, why, so.node)
	}
	if gap.Producer != gap.Reader {
		d.WithRelated(gap.Producer.Local, "the producer")
	}
	return d
}

var outputNotProduced = rule{codes.OutputNotProduced, func(p *pass) {
	for _, graph := range p.Graphs {
		if !p.flow.LacksOutput(graph) {
			continue
		}
		output, producer, so := graph.Decl.Output, graph.Output.Nodes[0], ""
		if p.flow.NullResult(graph) != nil {
			so = ", so its result can be null"
		}
		p.report(output.Span, "graph `%s` never produces its output `%s`%s", graph.Name, output.Name, so).
			WithRelated(producer.Local, "this node would produce it").
			WithHelp("add `%s` to the flow, or name an output that the flow produces", producer.Name)
	}
}}

var outputMaybeMissing = rule{codes.OutputMaybeMissing, func(p *pass) {
	for _, graph := range p.Graphs {
		gap, output := p.flow.NullResult(graph), graph.Decl.Output
		if gap == nil || p.flow.LacksOutput(graph) {
			continue
		}
		help := "let every path end in a node that produces `%s`, or an output with the same fields"
		if gap.Cause == flow.Skipped {
			help = "in place of `skip`, use a fallback that produces `%s`"
		}
		p.report(output.Span, "graph `%s` can end without its output `%s`, because `%s` %s; the result is then null", graph.Name, output.Name, gap.Producer.Name, doubt(gap.Cause)).
			WithRelated(gap.Producer.Local, "the producer").
			WithHelp(help, output.Name)
	}
}}

var runsTwice = rule{codes.RunsTwice, func(p *pass) {
	for _, repeat := range p.flow.Repeats {
		node, verb := repeat.Node, "runs"
		if repeat.Routed {
			verb = "can run"
		}
		d := p.report(repeat.Second, "`%s` %s twice on the same inputs, which wastes %s tokens", node.Name, verb, p.estimate.Call(node).Total())
		if repeat.First == repeat.Second {
			d.WithHelp("the flow comes here more than once")
			continue
		}
		d.WithRelated(p.At(repeat.First), "it also runs here").WithHelp("remove one of the two, or let it read what should make the difference")
		if repeat.Routed {
			d.WithHelp("routing runs its target, and then the flow goes on with the next step; remove one of the two, or let it read what should make the difference")
		}
	}
}}

var loopOutputLost = rule{codes.LoopOutputLost, func(p *pass) {
	for i := range p.flow.Gaps {
		gap := &p.flow.Gaps[i]
		if gap.Cause != flow.LastPass {
			continue
		}
		p.reportGap(gap, "`"+gap.Producer.Name+"` produces it in an earlier loop", outcome{expr: "sees only the last pass"}).
			WithRelated(p.At(gap.After.Decl.Loop.Header), "the loop").
			WithHelp("a node that reads `%s` after the loop gets every pass's result; let one sum them up, and use its output here", gap.Producer.OutputName())
	}
}}

var resultUnused = rule{codes.ResultUnused, func(p *pass) {
	for _, node := range p.Nodes {
		// An edge with transforms has a rule of its own.
		if p.isWasted(node) && !p.used(node.Symbols[0], isTransformed) && !p.flow.MayBeResult(node) {
			p.report(node.Local.Span, "nothing uses the output of `%s`, so each call wastes %s tokens", node.Name, p.estimate.Call(node).Total()).
				WithHelp("add `%s` to the reads of a later node, or take `%s` out of the flow", node.OutputName(), node.Name)
		}
	}
}}

// isWasted reports whether a node runs, with no side effect and no use for its output.
func (p *pass) isWasted(node *check.Node) bool {
	for attempt := range flow.Attempts(node) {
		if len(attempt.Decl.Tools)+len(attempt.Writes) > 0 || p.outputUsed(attempt) || !p.spend(1) {
			return false
		}
	}
	return p.flow.Starts(node)
}
