package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/session"
	"github.com/graft-lang/graft-action/compiler/run/store"
	"github.com/graft-lang/graft-action/lint/git"
)

// request returns what the flags ask for, with the contents of input files in place of their names,
// and makes the flags say the same. With --resume, the earlier run supplies each that is left out.
func (c *runCommand) request(dir *store.Dir, file string) (r session.Request, err error) {
	r = session.Request{File: relativeTo(c.workDir, file), Graph: c.graph, MemoryKey: c.memoryKey}
	if c.resume {
		if c.unfinished, err = session.Last(dir, r); err != nil {
			return r, err
		} else if c.unfinished == nil {
			return r, c.nothingToResume(file)
		}
		r = c.unfinished.Request()
	}
	if c.input != "" {
		if r.Input, err = c.inline(c.input); err != nil {
			return r, fmt.Errorf("--input: %w", err)
		}
	}
	earlier := r.Contexts
	r.Contexts = map[string]string{}
	for i, arg := range c.contexts {
		if name, value, found := strings.Cut(arg, "="); found { // readInputs refuses any other
			if r.Contexts[name], err = c.inline(value); err != nil {
				return r, fmt.Errorf("--context %s: %w", name, err)
			}
			c.contexts[i] = name + "=" + r.Contexts[name]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(earlier)) {
		if r.Contexts[name] == "" {
			r.Contexts[name], c.contexts = earlier[name], append(c.contexts, name+"="+earlier[name])
		}
	}
	c.input, c.graph, c.memoryKey = r.Input, r.Graph, r.MemoryKey
	return r, nil
}

func (c *runCommand) inline(arg string) (string, error) {
	object, err := c.readObject(arg)
	return run.JSON(object), err
}

// relativeTo names a file in the same way wherever the command is started, and however it is spelt.
func relativeTo(dir, file string) string {
	file = git.RealPath(file)
	relative, _ := filepath.Rel(git.RealPath(dir), file)
	return filepath.ToSlash(cmp.Or(relative, file))
}

func (c *runCommand) nothingToResume(file string) error {
	if c.graph != "" {
		file += " with the graph `" + c.graph + "`"
	}
	if c.memoryKey != "" {
		file += " with that memory key"
	}
	return fmt.Errorf("nothing to resume: %s holds no run of %s that failed, was stopped or was killed", filepath.Join(c.workDir, ".graft"), file)
}

// resumeCommand returns the command line that goes on with a run, or "" if there is no point in one.
func (c *runCommand) resumeCommand(cmd *cobra.Command, file string, ran *session.Outcome) string {
	if c.dryRun || ran.Err == nil || ran.Err.Cause != run.CallFailed && ran.Err.Cause != run.Stopped || errors.Is(ran.Err, session.ErrMemoryChanged) {
		return ""
	}
	words := []string{"graft", "run", harness.ShellWord(file), "--resume"}
	for _, flag := range [][2]string{{"work-dir", c.workDir}, {"graph", c.graph}, {"memory-key", c.memoryKey}} {
		if cmd.Flags().Changed(flag[0]) {
			words = append(words, "--"+flag[0], harness.ShellWord(flag[1]))
		}
	}
	if c.recorder != nil && ran.Err.Cause == run.Stopped { // a run that failed has been recorded
		words = append(words, "--record", harness.ShellWord(c.recorder.Name))
	}
	budget := c.budget
	if over := ran.OverBudget(); over != nil {
		budget = 2 * (ran.Spent.Total() + over.Needed) // only a suggestion: an interrupted call starts again
		budget += 999 - (budget+999)%1000
	}
	if budget > 0 {
		words = append(words, "--budget", fmt.Sprint(budget))
	}
	return strings.Join(words, " ")
}
