package codes

import "github.com/graft-lang/graft-action/compiler/diag"

const (
	open50  = "(((((((((((((((((((((((((((((((((((((((((((((((((("
	close50 = "))))))))))))))))))))))))))))))))))))))))))))))))))"
)

var syntaxCodes = []Entry{{
	Code: diag.ParseInvalidToken, Severity: diag.Error,
	Summary: "The text has a stray character, an unclosed string or comment, a malformed or huge number, a Markdown fence, or bytes that are not text.",
	Why:     "A file that does not parse gets no figures, and neither do its importers. Counts are whole numbers, with an optional lower-case `k`.",
	Example: `
-context Task(max_tokens: 1.5k) { text: String }
+context Task(max_tokens: 1500) { text: String }`,
}, {
	Code: diag.ParseUnexpectedToken, Severity: diag.Error,
	Summary: "The grammar does not allow this word or symbol here.",
	Why:     "A file that does not parse gets no figures. This also covers an import after a declaration, a clause given twice and `max_iterations: 0`.",
	Example: `
-context Task(max_tokens: 500) { text String }
+context Task(max_tokens: 500) { text: String }`,
}, {
	Code: diag.ParseMissingField, Severity: diag.Error,
	Summary: "A node has no `produces` clause.",
	Why:     "The clause is the contract that the agent's answer is checked against, so every node needs one.",
	Example: `
node Tester(model: haiku, budget: 2k/500) {
  tools: [test_run]
+  produces Verdict { passed: Bool }
}`,
}, {
	Code: diag.SyntaxDocUnattached, Severity: diag.Warning,
	Summary: "A `///` comment is not directly above a node, a context, a memory or a field.",
	Why:     "Only there does it reach a model. An empty line below it cuts it off, and so does code before it on its line. Start other comments with `//`.",
	Example: `
+/// Write two short paragraphs.
node Writer(model: sonnet, budget: 2k/1k) {
-  /// Write two short paragraphs.
  produces Draft { text: String }
}`,
}, {
	Code: diag.InputLimit, Severity: diag.Error,
	Summary: "A file is past a limit on its size, its nesting, or the work of analyzing or dry-running it.",
	Why:     "The limits, which `docs/performance.md` lists, keep any one file from stalling a check. Split the file, or flatten what is nested. Where only some lint rules could not finish, this is a note that names them, and the figures stand.",
	Example: task + writer + toDraft + `
-  let tries = ` + open50 + `
-    ` + open50 + `
-    ` + open50 + `
-    ` + open50 + `(3)
-    ` + close50 + `
-    ` + close50 + `
-    ` + close50 + `
-    ` + close50 + ` ->
  Writer -> done
}`,
}}

const readsTask = `
node Writer(model: sonnet, budget: 2k/1k) {
  reads: [Task]
  produces Draft { text: String }
}`

const importsTask = `
import { Task } from "./` + LibraryName + `"`

var importCodes = []Entry{{
	Code: diag.ImportInvalidPath, Severity: diag.Error,
	Summary: "An import's path does not end in `.gft`, or leads outside the repository.",
	Why:     "A path starts at the folder of the file that has the import, and must stay in the work tree, so that a check gives the same result everywhere and shows no other file's content.",
	Example: `
-import { Task } from "./lib"
+import { Task } from "./lib.gft"` + readsTask,
	Library: task,
}, {
	Code: diag.ImportNotFound, Severity: diag.Error,
	Summary: "An imported file does not exist, or cannot be read.",
	Why:     "Nothing that it should supply can be resolved. This is what importers get when a library is moved or deleted.",
	Example: `
-import { Task } from "./shared.gft"
+import { Task } from "./lib.gft"` + readsTask,
	Library: task,
}, {
	Code: diag.ImportNameNotFound, Severity: diag.Error,
	Summary: "An imported name is not a context or a node that the other file declares.",
	Why:     "Memories, graphs and what the library itself imports cannot be imported. An output comes along with its node.",
	Example: `
-import { Task, Style } from "./lib.gft"
+import { Task } from "./lib.gft"` + readsTask,
	Library: task,
}, {
	Code: diag.ImportCircular, Severity: diag.Error,
	Summary: "Files import one another in a cycle.",
	Why:     "None of them can be resolved first. Move what they share to a file that imports neither.",
	Example: importsTask + readsTask,
	Library: `
-import { Writer } from "./main.gft"` + task,
}, {
	Code: diag.ImportParseError, Severity: diag.Error,
	Summary: "An imported file, or a declaration imported from it, has an error.",
	Why:     "The importer has no figures until that is fixed. This is reported only when the library itself is not being checked; check the library to see its findings.",
	Example: importsTask + readsTask,
	Library: `
-context Task(max_tokens: 500) { text: String
+context Task(max_tokens: 500) { text: String }`,
}, {
	Code: diag.ImportDuplicateName, Severity: diag.Error,
	Summary: "An import brings in a name that one of the file's contexts or nodes has too.",
	Why:     "A use of the name could mean either. Drop the import, or rename the declaration.",
	Example: importsTask + `
-context Task(max_tokens: 2k) { text: String }` + readsTask,
	Library: task,
}}
