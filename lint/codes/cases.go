package codes

import "github.com/graft-lang/graft-action/compiler/diag"

// The codes of files of cases.
const (
	CaseFailed  diag.Code = "CASE_FAILED"
	CaseInvalid diag.Code = "CASE_INVALID"
)

// CasesName is the name of the file that holds an example's Cases.
const CasesName = "main.test.yml"

var caseCodes = []Entry{{
	Code: CaseFailed, Severity: diag.Error, optional: true, Command: "test",
	Summary: "A run does not go as its case in `NAME.test.yml` says.",
	Why:     "It takes another path, ends with another result, memory or error, or leaves one of the case's answers unused. Fix the pipeline or, if the change is intended, the case.",
	Cases: `
cases:
  - name: an empty draft is not edited
    answers: {Writer: {text: ""}}
    expect: {path: [Writer]}`,
	Example: task + writer + `
node Editor(model: sonnet, budget: 2k/1k) {
  reads: [Writer]
  produces Draft { text: String  score: Float(0..1) }
}
-edge Writer -> { when text == "" -> Editor  else -> done }
+edge Writer -> { when text != "" -> Editor  else -> done }` + toDraft + `
  Writer -> done
}`,
}, {
	Code: CaseInvalid, Severity: diag.Error, optional: true, Command: "test",
	Summary: "A file of cases has a mistake, or its pipeline is gone.",
	Why:     "Such a case cannot be run, so it has not passed. A name that the pipeline does not have, a value of the wrong type or size, and a case that expects nothing are all mistakes.",
	Cases: `
cases:
  - name: the draft is the result
    answers: {Writer: {text: Hello}}
    expect:
-      result: {txet: Hello}
+      result: {text: Hello}`,
	Example: task + writer + toDraft + `
  Writer -> done
}`,
}}
