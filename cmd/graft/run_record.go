package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/store"
	"github.com/graft-lang/graft-action/lint/entrypoint"
	"github.com/graft-lang/graft-action/report"
)

// A recorder writes a real run as a case.
type recorder struct {
	entrypoint.Recording
	file *entrypoint.CaseFile
}

func (c *runCommand) setRecord(name string) error {
	if name = strings.TrimSpace(name); name == "" {
		return errors.New("want a name for the case")
	}
	c.recorder = &recorder{Recording: entrypoint.Recording{Name: name}}
	return nil
}

// begin makes sure that the case can be added, and notes what the run starts from.
func (r *recorder) begin(entry *entrypoint.Entry, options run.Options, dir *store.Dir) (err error) {
	if r.file, err = entry.CaseFile(r.Name); err != nil {
		return fmt.Errorf("--record: %w", err)
	}
	r.Options, r.Estimate, r.Stored = options, entry.Estimate, map[string]run.Object{}
	used := map[*check.Store]bool{}
	for _, node := range flow.Nodes(entry.Program, entry.Graph) {
		for _, read := range node.Reads {
			used[read.Symbol.Memory] = true
		}
		for _, write := range node.Writes {
			used[write.Memory] = true
		}
	}
	for _, memory := range entry.Program.Memories {
		if used[memory] {
			if r.Stored[memory.Name], err = dir.ReadMemory(memory.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// end adds the case, or says why not, and reports whether it did.
func (r *recorder) end(cmd *cobra.Command, dir *store.Dir, ran *run.Result) bool {
	r.Result = ran
	var item string
	err := dir.WithLock(cmd.Context(), "cases", func() (err error) {
		item, err = r.file.Add(cmd.Context(), &r.Recording)
		return err
	})
	message := fmt.Sprintf("Recorded the case `%s` in %s. It holds the run's input, answers and memory, so read it before you commit it.", r.Name, r.file.Path)
	if err != nil {
		message = "graft: no case was recorded: " + err.Error()
		if item != "" { // the run was paid for, so its case is not thrown away
			message += "\nThe case is:\n" + item
		}
	}
	for line := range strings.Lines(message) {
		cmd.PrintErrln(report.LogLine(strings.TrimSuffix(line, "\n")))
	}
	return err == nil
}
