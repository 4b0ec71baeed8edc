package codes

import "github.com/graft-lang/graft-action/compiler/diag"

const polish = `
graph Polish(input: Task, output: Draft, budget: 10k, rounds: Int) {
  Writer -> done
}`

var scopeCodes = []Entry{{
	Code: diag.ScopeDuplicateName, Severity: diag.Error,
	Summary: "Two declarations, fields, enum values, parameters or edges have a name that must be unique.",
	Why:     "One would silently replace the other. A memory's name must differ from that of every context, node and output. Two nodes with the same output name are fine.",
	Example: task + `
-context Task(max_tokens: 200) { tone: String }
+context Style(max_tokens: 200) { tone: String }`,
}, {
	Code: diag.ScopeUndefinedRef, Severity: diag.Error,
	Summary: "A read, an edge, a step or a graph's header names something that is not declared.",
	Why:     "The pipeline cannot run. Whoever imports a node must also declare or import what it reads.",
	Example: task + writer + toDraft + `
-  Writter -> done
+  Writer -> done
}`,
}, {
	Code: diag.ScopeFieldNotFound, Severity: diag.Error,
	Summary: "A read, a write or a loop names a field that does not exist.",
	Why:     "No data would pass through it.",
	Example: task + `
node Writer(model: sonnet, budget: 2k/1k) {
-  reads: [Task.body]
+  reads: [Task.text]
  produces Draft { text: String }
}`,
}, {
	Code: diag.ScopeInvalidWrites, Severity: diag.Error,
	Summary: "`writes` names something that is not a memory.",
	Why:     "Only memories keep data; contexts are read-only.",
	Example: `
-context Notes(max_tokens: 1k) { text: String }
+memory Notes(max_tokens: 1k) { text: String }
node Writer(model: sonnet, budget: 2k/1k) {
  writes: [Notes]
  produces Draft { text: String }
}`,
}, {
	Code: diag.ScopeMaxTokensInvalid, Severity: diag.Error,
	Summary: "`max_tokens`, or a node's output budget, is 0.",
	Why:     "The answer and every read of it would count as free, so the worst case would be no ceiling.",
	Example: `
-context Task(max_tokens: 0) { text: String }
+context Task(max_tokens: 500) { text: String }`,
}, {
	Code: diag.ScopeInvalidFallback, Severity: diag.Error,
	Summary: "A fallback is not a node.",
	Why:     "There would be nothing to run when the node fails.",
	Example: `
node Writer(model: sonnet, budget: 2k/1k) {
  on_failure: fallback(Backup)
  produces Draft { text: String }
}
+node Backup(model: haiku, budget: 2k/1k) {
+  produces Draft { text: String }
+}`,
}, {
	Code: diag.ScopeFallbackCycle, Severity: diag.Error,
	Summary: "Fallbacks lead back to a node that has already failed.",
	Why:     "If the nodes kept failing, the run would never end. Use `retry(n)` to try again.",
	Example: `
node Writer(model: sonnet, budget: 2k/1k) {
-  on_failure: fallback(Writer)
+  on_failure: retry(1)
  produces Draft { text: String }
}`,
}, {
	Code: diag.ScopeParallelWrites, Severity: diag.Warning,
	Summary: "Two branches of a parallel block write the same memory.",
	Why:     "Whichever finishes last overwrites the fields that they share, so what is saved varies from run to run.",
	Example: task + notes + `
node Writer(model: sonnet, budget: 2k/1k) {
  writes: [Notes]
  produces Draft { text: String }
}
node Critic(model: haiku, budget: 2k/1k) {
  writes: [Notes]
  produces Critique { text: String }
}` + toDraft + `
-  parallel { Writer  Critic } -> done
+  Writer -> Critic -> done
}`,
}, {
	Code: diag.ScopeBindingCollision, Severity: diag.Warning,
	Summary: "A loop's item is named like a node, an output, a context or a memory.",
	Why:     "The name then has two meanings in the loop's body: an expression gets the item, but a node's `reads` gets the declaration.",
	Example: task + planner + worker + toWork + `
  Planner
-  -> foreach(Planner.output.steps as Task, max_iterations: 5) { Worker }
+  -> foreach(Planner.output.steps as step, max_iterations: 5) { Worker }
  -> done
}`,
}, {
	Code: diag.ScopeVarCollision, Severity: diag.Error,
	Summary: "A `let` takes a name that a declaration or a visible variable has.",
	Why:     "An expression that starts with the name could mean either. The only name that a `let` may reuse is a parameter's.",
	Example: task + writer + toDraft + `
-  let Writer = 2 -> Polish(rounds: Writer) -> done
+  let tries = 2 -> Polish(rounds: tries) -> done
}` + polish,
}, {
	Code: diag.ScopeVarOrder, Severity: diag.Error,
	Summary: "A name in an expression is neither a variable in scope nor a node that can have run by then.",
	Why:     "It has no value at that point. A variable of a loop's body is not visible after the loop. In a called graph, the nodes that the caller has already run can be used too.",
	Example: task + writer + toDraft + `
-  Polish(rounds: tries) -> let tries = 2 -> done
+  let tries = 2 -> Polish(rounds: tries) -> done
}` + polish,
}, {
	Code: diag.ScopeUnknownFunction, Severity: diag.Error,
	Summary: "An expression calls a function that does not exist.",
	Why:     "The functions are `abs`, `keys`, `len`, `max`, `min`, `round` and `str`.",
	Example: task + writer + toDraft + `
-  Polish(rounds: ceil(5 / 2)) -> done
+  Polish(rounds: round(5 / 2)) -> done
}` + polish,
}, {
	Code: diag.ScopeGraphRecursion, Severity: diag.Error,
	Summary: "A graph calls itself, directly or through others.",
	Why:     "Calls are unconditional, so the run would never end. Repeat work with `foreach`.",
	Example: task + writer + toDraft + `
-  Writer -> Main() -> done
+  Writer -> done
}`,
}, {
	Code: diag.ScopeGraphParamMissing, Severity: diag.Error,
	Summary: "A call gives no argument for a parameter that has no default.",
	Why:     "The called graph would have no value for it.",
	Example: task + writer + toDraft + `
-  Polish() -> done
+  Polish(rounds: 2) -> done
}` + polish,
}, {
	Code: diag.ScopeGraphParamType, Severity: diag.Error,
	Summary: "An argument matches no parameter, or has the wrong type for it.",
	Why:     "Values are never converted, so `1.5` is no `Int`. A `Node` parameter takes the name of a node, not an expression.",
	Example: task + writer + toDraft + `
-  Polish(rounds: "two") -> done
+  Polish(rounds: 2) -> done
}` + polish,
}}

var typeCodes = []Entry{{
	Code: diag.TypeFuncArity, Severity: diag.Error,
	Summary: "A function is given the wrong number of arguments.",
	Why:     "`min` and `max` take two, and all others one.",
	Example: task + writer + toDraft + `
-  Polish(rounds: max(2)) -> done
+  Polish(rounds: max(2, 1)) -> done
}` + polish,
}, {
	Code: diag.TypeFieldNotFound, Severity: diag.Error,
	Summary: "A transform refers to a field that is not in the output of the edge's source.",
	Why:     "The transform would lower the best case and not do what it says.",
	Example: task + writer + editor + `
-edge Writer -> Editor | select(body)
+edge Writer -> Editor | select(text)`,
}, {
	Code: diag.TypeConditionMismatch, Severity: diag.Error,
	Summary: "A `when` asks whether a non-numeric field is greater or less.",
	Why:     "`<`, `<=`, `>` and `>=` have no meaning for it. Compare it with `==` or `!=`.",
	Example: task + writer + editor + `
-edge Writer -> { when text < 0.5 -> Editor  else -> done }
+edge Writer -> { when score < 0.5 -> Editor  else -> done }`,
}, {
	Code: diag.TypeVarCondition, Severity: diag.Error,
	Summary: "A `when` asks whether a non-numeric variable is greater or less.",
	Why:     "`<`, `<=`, `>` and `>=` have no meaning for it. If a variable and a field have the same name, the `when` tests the variable.",
	Example: task + writer + `
node Reviser(model: sonnet, budget: 2k/1k) {
  reads: [Draft]
  produces Draft { text: String }
}
edge Writer -> { when effort > 1 -> Reviser  else -> done }` + toDraft + `
-  let effort = "high" -> Writer -> done
+  let effort = 2 -> Writer -> done
}`,
}, {
	Code: diag.TypeExprMismatch, Severity: diag.Error, alsoWarns: true,
	Summary: "An operator is given operands of the wrong types.",
	Why:     "Both sides of `+` must have the same type, and `!` takes a Bool. Other arithmetic, and comparisons such as `<`, need numbers. With `&&` and `||` it is only a warning, since any value counts as true or false there.",
	Example: task + writer + toDraft + `
-  Polish(rounds: 1 + "1") -> done
+  Polish(rounds: 1 + 1) -> done
}` + polish,
}, {
	Code: diag.TypeConditionalMismatch, Severity: diag.Warning,
	Summary: "`then` and `else` give values of different types.",
	Why:     "Whatever uses the value can be right for only one of them.",
	Example: task + writer + `
graph Main(input: Task, output: Draft, budget: 20k, quick: Bool = false) {
-  Polish(rounds: if quick then 1 else "3") -> done
+  Polish(rounds: if quick then 1 else 3) -> done
}` + polish,
}, {
	Code: diag.TypeSchemaMismatch, Severity: diag.Warning,
	Summary: "A node's output has no field in common with a memory that it writes.",
	Why:     "A write saves the output's fields that the memory has under the same name, so this one saves nothing.",
	Example: notes + `
node Writer(model: sonnet, budget: 2k/1k) {
  writes: [Notes]
-  produces Draft { body: String }
+  produces Draft { text: String }
}`,
}}
