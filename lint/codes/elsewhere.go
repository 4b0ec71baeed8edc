package codes

import "github.com/graft-lang/graft-action/compiler/diag"

// Codes that other packages report.
const (
	UnusedSuppression diag.Code = "UNUSED_SUPPRESSION"
	LimitExceeded     diag.Code = "LIMIT_EXCEEDED"
	DryRunFailed      diag.Code = "DRY_RUN_FAILED"
	HarnessStale      diag.Code = "HARNESS_STALE"
)

// reportedElsewhere documents the rules that need more than a resolved program.
var reportedElsewhere = []Entry{{
	Code: UnusedSuppression, Severity: diag.Warning,
	Summary: "An ignore comment has no finding to hide, or its code does not exist.",
	Why:     "It misleads readers, and would hide the next real finding in that place. `--fix` removes it, unless its code looks misspelt; then the right one is suggested. A comment is not reported if the rule that it names did not run.",
	Example: `
-// graft:ignore UNKNOWN_MODEL
node Writer(model: sonnet, budget: 2k/1k) {
  produces Draft { text: String }
}`,
}, {
	Code: diag.SyntaxNonportable, Severity: diag.Warning,
	Summary: "The file uses a spelling that the upstream compiler rejects.",
	Why:     "It works here, but not with upstream's tools; if you deploy with those, make this an error. Each kind of spelling is reported once per file, and `--fix` rewrites those that have a mechanical portable form.",
	Example: `
-context Task(max_tokens: 500) { title: String, text: String }
+context Task(max_tokens: 500) { title: String  text: String }`,
}, {
	Code: LimitExceeded, Severity: diag.Warning,
	Summary: "A graph or a node is outside the `limits` of `.graft.yml`.",
	Why:     "The limits bound each graph's budget and cost, and list the models and tools that nodes may use. Every breach gets this finding. The gate fails a change only for a breach that is new or larger, whatever level this rule has.",
	Config:  "limits: {models: [haiku, sonnet]}",
	Example: `
-node Writer(model: opus, budget: 2k/1k) {
+node Writer(model: sonnet, budget: 2k/1k) {
  produces Draft { text: String }
}`,
}, {
	Code: DryRunFailed, Severity: diag.Error, optional: true, Command: "test",
	Summary: "A graph fails when it is run with mock agents.",
	Why:     "A real run that takes the same branches fails in the same way, after paying for the calls before it. The Action makes dry runs too; `graft check` does not.",
	Example: task + writer + editor + `
edge Writer -> { else -> Editor }
-edge Editor -> { when text == "" -> Writer  else -> done }` + toArticle + `
  Writer -> done
}`,
}, {
	Code: HarnessStale, Severity: diag.Error, optional: true, Command: "compile --check",
	Summary: "The generated Claude Code files are not what the source compiles to.",
	Why:     "Claude Code loads the generated files, so the pipeline refuses to start until you run `graft compile` and commit the result. The Action reports this code for a harness that is committed.",
	Example: task + `
// The harness was compiled with sonnet.
-node Writer(model: opus, budget: 2k/1k) {
+node Writer(model: sonnet, budget: 2k/1k) {
  reads: [Task]
  produces Draft { text: String }
}` + toDraft + `
  Writer -> done
}`,
}}
