package report

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/lint/result"
)

// ChangedFiles writes what compiling did to some files in dir.
func ChangedFiles(w io.Writer, dir string, changes []harness.Change) error {
	t := newTerminal(w)
	t.changedFiles(dir, changes)
	return t.Flush()
}

func (t *terminal) changedFiles(dir string, changes []harness.Change) {
	done := [...]string{harness.Keep: "unchanged", harness.Create: "created  ", harness.Update: "updated  ", harness.Remove: "removed  "}
	for _, change := range changes {
		t.Print(faint, done[change.Action], " ")
		t.Line(plain, filepath.Join(dir, change.Name))
	}
	t.Gap()
}

// CompiledFiles writes what compiling a graph did to each file of its harness in dir. runDir is the folder
// in which `graft run` keeps the graph's memories, or empty if there are none or the harness shares them.
func CompiledFiles(w io.Writer, dir, graph string, changes []harness.Change, runDir string) error {
	t := newTerminal(w)
	t.Line(plain)
	t.changedFiles(dir, changes)
	if runDir != "" {
		t.Line(plain, "The harness keeps memory in ", filepath.Join(dir, ".graft"), ", and `graft run` in ", filepath.Join(runDir, ".graft"),
			". To share it, give `graft run` the flag `--work-dir ", harness.ShellWord(dir), "`.")
	}
	t.Line(plain, "In a new Claude Code session, ask it to run the ", graph, " pipeline.")
	t.Line(plain, "The main conversation adds 13,000 tokens or more (mostly cached) for each of its turns: three, and one for each round")
	t.Line(plain, "of agents. Neither the figures above nor the budget count them. `graft run` has no such conversation.")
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
