package codes

import "github.com/graft-lang/graft-action/compiler/diag"

// The codes of the lint rules for edges, schemas and declarations.
const (
	EdgeDropsReadField      diag.Code = "EDGE_DROPS_READ_FIELD"
	EdgeNoEffect            diag.Code = "EDGE_NO_EFFECT"
	EdgeRunsNothing         diag.Code = "EDGE_RUNS_NOTHING"
	EdgeChainedSelect       diag.Code = "EDGE_CHAINED_SELECT"
	EdgeInvalidFilter       diag.Code = "EDGE_INVALID_FILTER"
	FallbackSchemaMismatch  diag.Code = "FALLBACK_SCHEMA_MISMATCH"
	MemoryFieldNeverWritten diag.Code = "MEMORY_FIELD_NEVER_WRITTEN"
	MemoryTypeMismatch      diag.Code = "MEMORY_TYPE_MISMATCH"
	MemoryListOverwritten   diag.Code = "MEMORY_LIST_OVERWRITTEN"
	MemoryOutgrowsWriter    diag.Code = "MEMORY_OUTGROWS_WRITER"
	ExprUnknownField        diag.Code = "EXPR_UNKNOWN_FIELD"
	OutputTooSmall          diag.Code = "BUDGET_OUTPUT_TOO_SMALL"
	EmptyRange              diag.Code = "TYPE_EMPTY_RANGE"
	UnknownModel            diag.Code = "UNKNOWN_MODEL"
	UnknownTool             diag.Code = "UNKNOWN_TOOL"
	UnusedImport            diag.Code = "UNUSED_IMPORT"
	UnusedDeclaration       diag.Code = "UNUSED_DECLARATION"
)

var dataRules = []Entry{{
	Code: EdgeDropsReadField, Severity: diag.Warning,
	Summary: "An edge strips out a field that its target asks for.",
	Why:     "Transforms apply before the read, so the node runs without the field that it asks for.",
	Example: task + writer + `
node Editor(model: sonnet, budget: 2k/1k) {
  reads: [Draft.text]
  produces Article { text: String }
}
-edge Writer -> Editor | select(score)
+edge Writer -> Editor | select(text)`,
}, {
	Code: EdgeNoEffect, Severity: diag.Warning,
	Summary: "A transform changes nothing in what the edge's target is given.",
	Why:     "A node is given only what it reads, whatever edges lead to it. A `select` of every field, or a second `compact`, makes the best case look smaller while the same data is sent.",
	Example: task + writer + editor + `
-edge Writer -> Editor | select(text, score)
+edge Writer -> Editor | select(text)`,
}, {
	Code: EdgeRunsNothing, Severity: diag.Warning,
	Summary: "A direct edge leads to a node that never runs after the edge's source.",
	Why:     "A direct edge only trims what its target reads. It does not run the target, so an edge back to an earlier node makes no loop. Only the steps of a graph and routing edges run nodes. To run a node again, list it as a step again.",
	Example: task + writer + `
node Checker(model: haiku, budget: 2k/200) {
  reads: [Draft]
  tools: [file_read]
  produces Check { problems: List<String> }
}
node Fixer(model: sonnet, budget: 2k/1k) {
  reads: [Draft, Check]
  produces Draft { text: String  score: Float(0..1) }
}
edge Fixer -> Checker` + toDraft + `
-  Writer -> Checker -> Fixer -> done
+  Writer -> Checker -> Fixer -> Checker -> done
}`,
}, {
	Code: EdgeChainedSelect, Severity: diag.Warning,
	Summary: "An edge has two or more `select`s in a row.",
	Why:     "Here the target gets every field that any of them names. Upstream applies them one after another, so `select(a) | select(b)` leaves nothing. `--fix` joins them.",
	Example: `
node Writer(model: sonnet, budget: 2k/1k) {
  produces Draft { title: String  text: String  score: Float }
}` + editor + `
-edge Writer -> Editor | select(title) | select(text)
+edge Writer -> Editor | select(title, text)`,
}, {
	Code: EdgeInvalidFilter, Severity: diag.Warning,
	Summary: "A `filter` has no list to work on, or its condition is about a field that the items do not have.",
	Why:     "It cannot pick the items that you meant, but the best case still assumes that it halves the data.",
	Example: `
node Finder(model: sonnet, budget: 2k/1k) {
  produces Issues { found: List<Issue { text: String  severity: Int }> }
}
node Fixer(model: sonnet, budget: 2k/1k) {
  reads: [Issues]
  produces Patch { diff: FileDiff }
}
-edge Finder -> Fixer | filter(found, priority > 2)
+edge Finder -> Fixer | filter(found, severity > 2)`,
}, {
	Code: FallbackSchemaMismatch, Severity: diag.Warning,
	Summary: "A fallback's output does not fit what later steps expect of the node that failed.",
	Why:     "The fallback's output stands in for the failed node's, so readers, routes, loops and the result get the wrong shape on just the runs where something has already gone wrong.",
	Example: `
node Writer(model: sonnet, budget: 2k/1k) {
  on_failure: fallback(Backup)
  produces Draft { text: String }
}
node Backup(model: haiku, budget: 2k/1k) {
-  produces Sketch { outline: String }
+  produces Sketch { text: String }
}
node Editor(model: sonnet, budget: 2k/1k) {
  reads: [Draft.text]
  produces Article { text: String }
}`,
}, {
	Code: MemoryFieldNeverWritten, Severity: diag.Warning,
	Summary: "No node that writes a memory produces this field of it.",
	Why:     "A write saves only the output's fields that the memory has under the same name. This field stays empty, while every read of the memory is budgeted for it.",
	Example: `
memory Chat(max_tokens: 2k) { turns: List<String>  topic: String }
node Agent(model: sonnet, budget: 4k/2k) {
  reads: [Chat]
  writes: [Chat]
-  produces Reply { updated_turns: List<String>  topic: String }
+  produces Reply { turns: List<String>  topic: String }
}`,
}, {
	Code: MemoryTypeMismatch, Severity: diag.Warning,
	Summary: "A node saves a value of one type into a memory field of another.",
	Why:     "The write replaces the field as it is, so later runs read data of a shape that the memory does not declare.",
	Example: `
memory Chat(max_tokens: 2k) { turns: List<String> }
node Agent(model: sonnet, budget: 4k/2k) {
  writes: [Chat]
-  produces Reply { turns: String }
+  produces Reply { turns: List<String> }
}`,
}, {
	Code: MemoryListOverwritten, Severity: diag.Warning,
	Summary: "A node in a loop writes a list or a map into a memory, and nothing in the loop reads it.",
	Why:     "A write replaces a field and never appends, so only the last pass's items are left. No memory is needed for this: a node that reads the writer's output after the loop gets every pass's.",
	Example: task + planner + `
-memory Log(max_tokens: 1k) { notes: List<String> }
node Worker(model: haiku, budget: 2k/300) {
  reads: [Plan.steps]
-  writes: [Log]
  produces Work { notes: List<String> }
}
node Editor(model: sonnet, budget: 2k/1k) {
-  reads: [Log]
+  reads: [Work]
  produces Article { text: String }
}` + toArticle + `
  Planner
  -> foreach(Planner.output.steps as step, max_iterations: 5) { Worker }
  -> Editor -> done
}`,
}, {
	Code: MemoryOutgrowsWriter, Severity: diag.Warning,
	Summary: "A node reads and rewrites a list or a map in a memory that is larger than the node's output budget.",
	Why:     "A write replaces a field, so the node must repeat every old item in its answer. Once those no longer fit, each call fails or drops some. Raise the output budget, or lower `max_tokens` and tell the node in its instructions what to drop. A `TokenBounded` field that fits in the answer is not reported.",
	Example: `
-memory Chat(max_tokens: 4k) { turns: List<String> }
+memory Chat(max_tokens: 600) { turns: List<String> }
+/// Answer the user. Keep only the last six turns.
node Agent(model: sonnet, budget: 5k/800) {
  reads: [Chat]
  writes: [Chat]
  produces Reply { text: String  turns: List<String> }
}`,
}, {
	Code: ExprUnknownField, Severity: diag.Warning,
	Summary: "An expression refers to a field that is not in the node's output.",
	Why:     "The value is always null, and a condition on it quietly takes the wrong branch.",
	Example: task + writer + toDraft + `
-  Writer -> Report(quality: Writer.rating) -> done
+  Writer -> Report(quality: Writer.score) -> done
}` + editor + `
graph Report(input: Task, output: Article, budget: 10k, quality: Int) {
  Editor -> done
}`,
}, {
	Code: EmptyRange, Severity: diag.Warning,
	Summary: "A `Float` range starts above its end.",
	Why:     "No number fits, so every answer with that field is rejected, and every retry is paid for in vain.",
	Example: `
node Judge(model: haiku, budget: 2k/200) {
-  produces Verdict { score: Float(1..0) }
+  produces Verdict { score: Float(0..1) }
}`,
}, {
	Code: OutputTooSmall, Severity: diag.Warning,
	Summary: "A node's output budget is too small for even the emptiest answer.",
	Why:     "The names of the required fields, with empty values, already take more than the budget at four bytes a token. So calls fail, and every retry is paid for in vain. `graft test` fails such a graph.",
	Example: `
-node Judge(model: haiku, budget: 2k/5) {
+node Judge(model: haiku, budget: 2k/200) {
  produces Verdict { approved: Bool  reason: String }
}`,
}, {
	Code: UnknownModel, Severity: diag.Warning,
	Summary: "A node names a model that has no price.",
	Why:     "The cost of every graph that can run the node is unknown. If the name is right, give it a price under `models` in `.graft.yml`.",
	Example: `
-node Writer(model: sonet, budget: 2k/1k) {
+node Writer(model: sonnet, budget: 2k/1k) {
  produces Draft { text: String }
}`,
}, {
	Code: UnknownTool, Severity: diag.Warning,
	Summary: "A tool's name looks like a misspelling of one that Graft knows.",
	Why:     "`graft run` refuses to start with such a name, and in a harness the agent goes without the tool. The known tools are `file_read`, `file_write`, `terminal`, `ast_parse`, `test_run`, `lint` and `browser`. A name that resembles none of them is not reported.",
	Example: `
node Reviewer(model: sonnet, budget: 2k/1k) {
-  tools: [file_raed]
+  tools: [file_read]
  produces Review { text: String }
}`,
}, {
	Code: UnusedImport, Severity: diag.Warning,
	Summary: "The file does not use a name that it imports.",
	Why:     "The import needlessly ties the file to a library, where a mistake can take this file's figures away. A name that an imported node reads counts as used. `--fix` removes the name.",
	Example: `
-import { Task, Style } from "./lib.gft"
+import { Task } from "./lib.gft"` + readsTask,
	Library: task + `
context Style(max_tokens: 200) { tone: String }`,
}, {
	Code: UnusedDeclaration, Severity: diag.Warning,
	Summary: "A context, memory, node or `let` is never used.",
	Why:     "Either it is left over and can be deleted, or a read or a step is missing and the pipeline does less than it seems to. Libraries, which are files without a graph, are not checked for this.",
	Example: task + `
context Style(max_tokens: 200) { tone: String }
node Writer(model: sonnet, budget: 2k/1k) {
-  reads: [Task]
+  reads: [Task, Style]
  produces Draft { text: String }
}` + toDraft + `
  Writer -> done
}`,
}}
