package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/lint/result"
)

// CompiledFiles writes what compiling a graph did to each file of its harness in dir.
func CompiledFiles(w io.Writer, dir, graph string, changes []harness.Change) error {
	t := newTerminal(w)
	t.Line(plain)
	done := [...]string{harness.Keep: "unchanged", harness.Create: "created  ", harness.Update: "updated  ", harness.Remove: "removed  "}
	for _, change := range changes {
		t.Print(faint, done[change.Action], " ")
		t.Line(plain, filepath.Join(dir, change.Name))
	}
	t.Gap()
	t.Line(plain, "In a new Claude Code session, ask it to run the ", graph, " pipeline.")
	return t.Flush()
}

// StaleFiles writes what is wrong with each stale file of the harness in dir.
func StaleFiles(w io.Writer, dir string, stale []harness.Change) error {
	t := newTerminal(w)
	if len(stale) == 0 {
		t.Line(plain, "The harness is up to date.")
	}
	why := [...]string{harness.Create: "is missing", harness.Update: "differs", harness.Remove: "is no longer generated", harness.Refuse: ""}
	for _, change := range stale {
		t.Print(red, "stale: ")
		t.Line(plain, filepath.Join(dir, change.Name), " ", cmp.Or(change.Why, why[change.Action]))
	}
	return t.Flush()
}

// HarnessesText writes a check of every harness: its findings and a closing count.
func HarnessesText(w io.Writer, harnesses *result.Harnesses) error {
	t := newTerminal(w)
	t.findings(harnesses.Findings)
	if harnesses.Checked == 0 {
		t.Line(plain, "No compiled pipelines to check.")
	} else {
		t.Line(plain, "Checked ", diag.Plural(harnesses.Checked, "compiled pipeline"), ": ", CountFindings(harnesses.Findings), ".")
	}
	return t.Flush()
}

// HarnessStatus tells the agent that drives a harness what to do next.
func HarnessStatus(w io.Writer, status *harness.Status) error {
	var text strings.Builder
	switch {
	case len(status.Due) > 0:
		text.WriteString("Launch these agents at once. When all have returned, run this command again.\n")
		for _, launch := range status.Due {
			fmt.Fprintf(&text, "- %s, with the prompt: %s\n", launch.Agent, launch.Prompt)
		}
	case status.Failure != "":
		fmt.Fprintf(&text, "The pipeline has failed: %s\n", status.Failure)
	default:
		for _, warning := range status.Warnings {
			fmt.Fprintf(&text, "warning: %s\n", warning)
		}
		fmt.Fprintf(&text, "The pipeline has finished. Its result:\n%s\n", run.JSON(status.Result))
	}
	_, err := io.WriteString(w, text.String())
	return err
}
