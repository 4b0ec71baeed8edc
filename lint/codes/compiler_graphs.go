package codes

import "github.com/graft-lang/graft-action/compiler/diag"

var graphCodes = []Entry{{
	Code: diag.GraphMultiple, Severity: diag.Warning,
	Summary: "A graph is not the file's first, and the first never calls it.",
	Why:     "Only the first graph runs by default. Call the other one, run it with `--graph`, or give it a file of its own.",
	Example: task + writer + toDraft + `
-  Writer -> done
+  Polish(rounds: 2) -> done
}` + polish,
}, {
	Code: diag.GraphMissing, Severity: diag.Error, Command: "compile",
	Summary: "A file that is compiled or run has no graph.",
	Why:     "Such a file is a library: it can be checked and imported, but has nothing to run.",
	Example: task + writer + `
+graph Main(input: Task, output: Draft, budget: 20k) {
+  Writer -> done
+}`,
}, {
	Code: diag.BudgetExceeded, Severity: diag.Warning,
	Summary: "A graph can spend more tokens than its `budget`.",
	Why:     "Its worst case is above its budget, so a run may be stopped before it ends. Lower retries, passes or output budgets, add `truncate` or `TokenBounded`, take a read away, or raise the budget.",
	Example: task + writer + editor + `
-graph Main(input: Task, output: Article, budget: 4k) {
+graph Main(input: Task, output: Article, budget: 6k) {
  Writer -> Editor -> done
}`,
}, {
	Code: diag.BudgetNodeExceeded, Severity: diag.Warning,
	Summary: "A node's reads and instructions are above its input budget, even in the best case.",
	Why:     "The node costs more than it declares. Read fewer fields, narrow the incoming edge, or raise the budget.",
	Example: task + `
-node Writer(model: sonnet, budget: 200/1k) {
+node Writer(model: sonnet, budget: 500/1k) {
  reads: [Task]
  produces Draft { text: String }
}` + toDraft + `
  Writer -> done
}`,
}, {
	Code: diag.BudgetChainCycle, Severity: diag.Warning,
	Summary: "Routing branches form a cycle, so one chain can reach the same node again.",
	Why:     "A run that takes that branch ends with an error. Repeat work with `retry` or `foreach`.",
	Example: task + writer + editor + `
-edge Writer -> { when score < 0.5 -> Writer  else -> Editor }
+edge Writer -> { else -> Editor }` + toArticle + `
  Writer -> done
}`,
}, {
	Code: diag.BudgetChainDepth, Severity: diag.Warning,
	Summary: "Routing can take more than 10 hops from one step.",
	Why:     "The 11th hop ends the run with an error. Make some of the chain's nodes steps of the graph.",
	Example: task + `
node N0(model: haiku, budget: 100/100) { produces Step { more: Bool } }
node N1(model: haiku, budget: 100/100) { produces Step { more: Bool } }
node N2(model: haiku, budget: 100/100) { produces Step { more: Bool } }
node N3(model: haiku, budget: 100/100) { produces Step { more: Bool } }
node N4(model: haiku, budget: 100/100) { produces Step { more: Bool } }
node N5(model: haiku, budget: 100/100) { produces Step { more: Bool } }
node N6(model: haiku, budget: 100/100) { produces Step { more: Bool } }
node N7(model: haiku, budget: 100/100) { produces Step { more: Bool } }
node N8(model: haiku, budget: 100/100) { produces Step { more: Bool } }
node N9(model: haiku, budget: 100/100) { produces Step { more: Bool } }
node N10(model: haiku, budget: 100/100) { produces Step { more: Bool } }
node N11(model: haiku, budget: 100/100) { produces Step { more: Bool } }
edge N0 -> { when more == true -> N1  else -> done }
edge N1 -> { when more == true -> N2  else -> done }
edge N2 -> { when more == true -> N3  else -> done }
edge N3 -> { when more == true -> N4  else -> done }
edge N4 -> { when more == true -> N5  else -> done }
edge N5 -> { when more == true -> N6  else -> done }
edge N6 -> { when more == true -> N7  else -> done }
edge N7 -> { when more == true -> N8  else -> done }
edge N8 -> { when more == true -> N9  else -> done }
edge N9 -> { when more == true -> N10  else -> done }
-edge N10 -> { when more == true -> N11  else -> done }
graph Main(input: Task, output: Step, budget: 20k) {
-  N0 -> done
+  N0 -> N11 -> done
}`,
}}
