package codes

import "github.com/graft-lang/graft-action/compiler/diag"

// The codes of the lint rules for steps, loops and routing.
const (
	ReadBeforeProduced diag.Code = "FLOW_READ_BEFORE_PRODUCED"
	ReadMaybeMissing   diag.Code = "FLOW_READ_MAYBE_MISSING"
	OutputNotProduced  diag.Code = "FLOW_OUTPUT_NOT_PRODUCED"
	OutputMaybeMissing diag.Code = "FLOW_OUTPUT_MAYBE_MISSING"
	RunsTwice          diag.Code = "FLOW_RUNS_TWICE"
	LoopOutputLost     diag.Code = "FLOW_LOOP_OUTPUT_LOST"
	ResultUnused       diag.Code = "FLOW_RESULT_UNUSED"
	ForeachNotList     diag.Code = "FOREACH_NOT_LIST"
	ForeachUnbounded   diag.Code = "FOREACH_UNBOUNDED"
	RouteUnknownField  diag.Code = "ROUTE_UNKNOWN_FIELD"
	RouteUnreachable   diag.Code = "ROUTE_UNREACHABLE"
	RouteNotExhaustive diag.Code = "ROUTE_NOT_EXHAUSTIVE"
)

var flowRules = []Entry{{
	Code: ReadBeforeProduced, Severity: diag.Warning,
	Summary: "A node, a loop or an expression needs an output that does not exist yet at that point of the flow.",
	Why:     "The node is paid for and works without that input, the loop is skipped, and the expression gets null. Move the producer ahead of it and out of any branch beside it, or add it to the flow. A called graph can use its caller's outputs, and a loop's pass those that the previous pass carried over.",
	Example: task + writer + editor + toArticle + `
-  parallel { Writer  Editor } -> done
+  Writer -> Editor -> done
}`,
}, {
	Code: ReadMaybeMissing, Severity: diag.Note,
	Summary: "A node, a loop or an expression needs an output that some runs lack.",
	Why:     "The producer is on a routing branch, is a fallback, or has `on_failure: skip`. In a loop, a pass that does not run the producer does not get what an earlier pass produced. That is fine if the reader can do without the output; otherwise let every path produce it.",
	Example: task + `
node Writer(model: sonnet, budget: 2k/1k) {
  reads: [Task]
-  on_failure: skip
+  on_failure: retry(1)
  produces Draft { text: String }
}` + editor + toArticle + `
  Writer -> Editor -> done
}`,
}, {
	Code: OutputNotProduced, Severity: diag.Warning,
	Summary: "A graph declares an `output` that none of its runs can deliver.",
	Why:     "The run's result is null, unless its last output has the same fields. Usually a step is missing: an edge alone does not make its target run.",
	Example: task + writer + editor + toArticle + `
-  Writer -> done
+  Writer -> Editor -> done
}`,
}, {
	Code: OutputMaybeMissing, Severity: diag.Warning,
	Summary: "Some runs of a graph end without its `output`.",
	Why:     "The result of such a run is null. Its last output stands in only if that has the same fields, so one way to mend it is to end the other paths in a node that gives such an answer.",
	Example: task + writer + editor + `
+node Refuser(model: haiku, budget: 2k/200) {
+  reads: [Task]
+  produces Article { text: String }
+}
-edge Writer -> { when score > 0.5 -> Editor  else -> done }
+edge Writer -> { when score > 0.5 -> Editor  else -> Refuser }` + toArticle + `
  Writer -> done
}`,
}, {
	Code: RunsTwice, Severity: diag.Warning,
	Summary: "A node is called again on the very same inputs.",
	Why:     "The second call only replaces the first one's output. The usual cause is a node that is both a routing target and the next step: routing already runs it.",
	Example: task + writer + editor + `
-edge Writer -> { when score < 0.5 -> Editor  else -> done }` + toArticle + `
  Writer -> Editor -> done
}`,
}, {
	Code: LoopOutputLost, Severity: diag.Warning,
	Summary: "An expression after a loop sees only the last pass of an output that the loop collects.",
	Why:     "A `let` or an argument, and so any condition on it, misses the other passes. A node that reads the output gets them all, as a list: let it sum them up, and use its answer.",
	Example: task + planner + `
node Worker(model: haiku, budget: 2k/200) {
  reads: [Plan.steps]
  produces Work { problems: Int }
}
+node Counter(model: haiku, budget: 2k/200) {
+  reads: [Work]
+  produces Total { problems: Int }
+}
node Editor(model: sonnet, budget: 2k/1k) {
  reads: [Work]
  produces Article { text: String }
}` + toArticle + `
  Planner
  -> foreach(Planner.output.steps as step, max_iterations: 3) { Worker }
-  -> Report(problems: Worker.problems)
+  -> Counter -> Report(problems: Counter.problems)
  -> done
}
graph Report(input: Task, output: Article, budget: 10k, problems: Int) {
  Editor -> done
}`,
}, {
	Code: ResultUnused, Severity: diag.Warning,
	Summary: "A node's work is thrown away: its output goes nowhere, and it has neither tools nor `writes`.",
	Why:     "Its tokens buy nothing. A node is given only what it reads, so an edge alone does not pass an output on.",
	Example: task + writer + `
node Editor(model: sonnet, budget: 2k/1k) {
-  reads: [Task]
+  reads: [Task, Draft]
  produces Article { text: String }
}` + toArticle + `
  Writer -> Editor -> done
}`,
}, {
	Code: ForeachNotList, Severity: diag.Warning,
	Summary: "A `foreach` goes over something other than a list.",
	Why:     "There are no items to give the body, which shows only at run time, after the source has been paid for.",
	Example: task + planner + worker + toWork + `
  Planner
-  -> foreach(Planner.output.title as step, max_iterations: 5) { Worker }
+  -> foreach(Planner.output.steps as step, max_iterations: 5) { Worker }
  -> done
}`,
}, {
	Code: ForeachUnbounded, Severity: diag.Warning,
	Summary: "A loop has no `max_iterations`.",
	Why:     "A model decides how long the list is, so the graph has no worst case, and a run may be stopped at its budget halfway through.",
	Example: task + planner + worker + toWork + `
  Planner
-  -> foreach(Planner.output.steps as step) { Worker }
+  -> foreach(Planner.output.steps as step, max_iterations: 5) { Worker }
  -> done
}`,
}, {
	Code: RouteUnknownField, Severity: diag.Warning,
	Summary: "A `when` tests a name that its node does not produce and that is no variable there.",
	Why:     "It tests a missing value, so the branch is taken always or never, whatever the node answers.",
	Example: task + writer + editor + `
-edge Writer -> { when rating < 0.5 -> Editor  else -> done }
+edge Writer -> { when score < 0.5 -> Editor  else -> done }`,
}, {
	Code: RouteUnreachable, Severity: diag.Warning,
	Summary: "No output leads down this routing branch.",
	Why:     "Its value is outside the field's enum or range or of another type, or earlier branches take all that it would: the first true `when` wins. The case that it was written for goes elsewhere.",
	Example: task + writer + editor + `
edge Writer -> {
+  when score > 0.7 -> done
  when score > 0.3 -> Editor
-  when score > 0.7 -> done
  else -> done
}`,
}, {
	Code: RouteNotExhaustive, Severity: diag.Warning,
	Summary: "A routing edge without an `else` leaves some outputs with nowhere to go.",
	Why:     "For such an output the chain ends silently, and no target runs. If that is meant, say so with `else -> done`.",
	Example: task + writer + editor + `
edge Writer -> {
  when score < 0.5 -> Editor
-  when score > 0.5 -> done
+  else -> done
}`,
}}
