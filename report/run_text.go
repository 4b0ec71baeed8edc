package report

import (
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/session"
)

// A Run is a run that has ended.
type Run struct {
	*session.Outcome
	DryRun bool
	Resume string // the command that goes on with it, if one can
}

func (r Run) total() budget.Tokens {
	return budget.Tokens(r.Spent.Input).Plus(budget.Tokens(r.Spent.Output))
}

// A Trace writes a run for people, line by line as it happens.
type Trace struct {
	Estimate *budget.Estimate
	Path     func(name string) string // from the current folder
	DryRun   bool
	Resumed  bool
	Verbose  bool // also show each call's inputs and output

	terminal  *terminal
	indent    string
	iteration string // the last one announced
}

// Begin starts the trace of a graph on w.
func (r *Trace) Begin(w io.Writer, graph string) {
	r.terminal = newTerminal(w)
	switch {
	case r.DryRun:
		r.terminal.Line(bold, "Dry run of ", graph, ": agents are mocked, tokens are estimates, and nothing is written.")
	case r.Resumed:
		r.terminal.Line(bold, "Resuming ", graph, ".")
	default:
		r.terminal.Line(bold, "Running ", graph, ".")
	}
	r.terminal.Gap()
}

// Observe writes an event.
func (r *Trace) Observe(event run.Event) {
	switch event := event.(type) {
	case *run.Record:
		r.call(event)
	case run.Routed:
		r.route(event)
	case run.Skipped:
		r.line(yellow, "  ", event.Node.Name, " is skipped, and has no output")
	case run.Remembered:
		r.line(faint, "  writes ", strings.Join(slices.Sorted(maps.Keys(event.Fields)), ", "), " to ", event.Memory.Name)
	case run.Assigned:
		r.line(plain, "let ", event.Name, " = ", run.Brief(event.Value))
	case run.GraphCalled:
		r.line(cyan, "graph ", event.Graph.Name)
	case run.LoopStarted:
		r.loop(event)
	}
	if !r.DryRun {
		_ = r.terminal.Flush() // an error stays, and End reports it
	}
}

func (r *Trace) line(style textStyle, texts ...string) {
	r.terminal.Print(plain, r.indent)
	r.terminal.Line(style, texts...)
}

// enter indents for some loops, and announces an iteration when it changes.
func (r *Trace) enter(loops run.Iterations) {
	iteration := loops.String()
	if iteration != r.iteration && len(loops) > 0 {
		r.indent = strings.Repeat("  ", len(loops))
		r.line(cyan, loops[len(loops)-1:].String(), ": ", run.Brief(loops[len(loops)-1].Item))
	}
	r.iteration, r.indent = iteration, strings.Repeat("  ", len(loops))
}

func (r *Trace) call(call *run.Record) {
	t, node := r.terminal, call.Node
	r.enter(call.Iterations)
	t.Print(bold, r.indent, node.Name)
	t.Print(plain, " (", node.Decl.Model.Name)
	if call.Replaces != nil {
		t.Print(plain, ", fallback for ", call.Replaces.Name)
	}
	if call.Attempt > 1 {
		t.Print(plain, ", attempt ", diag.Thousands(call.Attempt))
	}
	t.Print(plain, "): ", tokenCount(call.Spent.Input), " in + ", tokenCount(call.Spent.Output), " out tokens")
	if worst := r.Estimate.LargestTry(node); call.Replayed {
		t.Print(faint, ", from the earlier run")
	} else if !r.DryRun {
		t.Print(plain, ", ", money(budget.Dollars(call.Spent.Dollars)))
		t.Print(faint, " (worst case ", worst.In.String(), " + ", worst.Out.String(), "), ", call.Duration.Round(time.Millisecond).String())
	}
	t.Line(plain)
	for _, input := range call.Inputs {
		if input.Absent {
			r.line(yellow, "  ", input.Read.Name.Name, " is absent")
		} else if r.Verbose {
			r.line(faint, "  reads ", input.Read.Name.Name, " = ", run.JSON(input.Value))
		}
	}
	if call.Err != nil {
		r.line(red, "  failed: ", call.Err.Error())
	} else if r.Verbose {
		r.line(faint, "  produces ", node.OutputName(), " = ", run.JSON(call.Output))
	}
}

func tokenCount(n int64) string { return budget.Tokens(n).String() }

func (r *Trace) route(routed run.Routed) {
	way := "no branch matches"
	if branches := routed.Route.Branches; routed.Branch < len(branches) {
		branch := branches[routed.Branch].Decl
		if way = "else"; branch.When != nil {
			way = "when " + branch.When.String()
		}
		way += " -> " + branch.Target.Name
	}
	if reasons := routed.Reasons(); len(reasons) > 0 {
		way += " (" + strings.Join(reasons, ", ") + ")"
	}
	r.line(cyan, "  route: ", way)
}

func (r *Trace) loop(loop run.LoopStarted) {
	r.enter(loop.Iterations)
	what := diag.Plural(loop.Taken, "item")
	if loop.NoOutput {
		what = "skipped, since " + loop.Source.Name + " has no output"
	} else if loop.Left > 0 {
		what += "; max_iterations leaves " + diag.Thousands(int64(loop.Left))
	}
	r.line(cyan, "foreach ", loop.Source.Name, ".", loop.Step.Decl.Loop.Field.Name, ": ", what)
}

// End writes the run's result, or its error, and what it spent.
func (r *Trace) End(ran Run) error {
	t := r.terminal
	t.Gap()
	if ran.Err == nil {
		r.value("Result:", ran.Output)
		t.Print(green, ran.Graph.Name, " succeeded")
	} else {
		for _, call := range ran.Calls {
			if ran.Unsaved && call.Err == nil && !call.Replayed { // this may be the only copy
				r.value("Answer of "+call.Node.Name+":", call.Output)
			}
		}
		t.Line(red, runError(r.Path(ran.Err.Place.File.Name), ran.Err))
		t.Gap()
		verdict := " failed"
		if ran.OverBudget() != nil {
			verdict = " was stopped at its budget"
		} else if ran.Err.Cause == run.Stopped {
			verdict = " was stopped"
		}
		t.Print(red, ran.Graph.Name, verdict)
	}
	t.Print(plain, " after ", diag.Plural(len(ran.Calls), "call"), ": ", ran.total().String(), " tokens")
	if ran.Limit > 0 {
		t.Print(plain, " of a budget of ", tokenCount(ran.Limit))
	}
	if !ran.DryRun {
		t.Print(plain, ", ", money(budget.Dollars(ran.Spent.Dollars)))
	}
	t.Line(plain, ".")
	if ran.Resume != "" {
		t.Line(plain, "To go on from here: ", ran.Resume)
	}
	return t.Flush()
}

func (r *Trace) value(heading string, value any) {
	r.terminal.Line(bold, heading)
	for line := range strings.SplitSeq(run.IndentedJSON(value), "\n") {
		r.terminal.Line(plain, line)
	}
	r.terminal.Gap()
}

func runError(file string, err *run.Error) string {
	text := fileLine(file, err.Place.File.Line(err.Place.Start)) + ": "
	if err.Cause == run.OverLimit {
		text += string(diag.InputLimit) + ": "
	}
	return text + err.Error()
}

// CallStarted shows someone who is watching a real run what it is waiting for.
func CallStarted(w io.Writer, call *run.Call) {
	t := newTerminal(w)
	t.Print(faint, "… ", call.Node.Name, " is running")
	if len(call.Iterations) > 0 {
		t.Print(faint, ", in ", call.Iterations.String())
	}
	t.Line(plain)
	_ = t.Flush() // progress is no result
}
