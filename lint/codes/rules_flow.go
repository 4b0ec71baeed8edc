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
	Why:     "The run continues without it: the node is still called and paid for, a loop is skipped, and an expression gets null. Run the node that produces it in an earlier step, not in a parallel branch. An output is also available if the calling graph produced it, or the loop's previous pass carried it over.",
	Example: task + writer + editor + toArticle + `
-  parallel { Writer  Editor } -> done
+  Writer -> Editor -> done
}`,
}, {
	Code: ReadMaybeMissing, Severity: diag.Note,
	Summary: "A node, a loop or an expression needs an output that some runs lack.",
	Why:     "The node that produces it is on a routing branch, is a fallback, or has `on_failure: skip`. In a loop, a pass that skips that node does not get an earlier pass's value. This is fine if the reader can do without the output; otherwise let every path produce it.",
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
	Why:     "The result of such a run is null, unless its last output has the same fields. End every path in a node that produces the output.",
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
	Why:     "A `let` or an argument gets only the last pass's value, and misses the others. A node that reads the output gets all of them, as a list, so let a node combine them and use its answer.",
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
	Why:     "The run fails when it reaches the loop, after the calls before it have been paid for.",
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
	Summary: "A `when` tests a name that is neither a field of the node's output nor a variable.",
	Why:     "The value is always missing, so the branch is taken always or never, whatever the node answers.",
	Example: task + writer + editor + `
-edge Writer -> { when rating < 0.5 -> Editor  else -> done }
+edge Writer -> { when score < 0.5 -> Editor  else -> done }`,
}, {
	Code: RouteUnreachable, Severity: diag.Warning,
	Summary: "No answer can take this routing branch.",
	Why:     "Either the condition can never hold, given the field's type, enum values or range, or earlier branches already match everything that it would. The first true `when` wins, so put narrow conditions first.",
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
