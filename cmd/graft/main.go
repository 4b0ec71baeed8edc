// Command graft checks, estimates, compares, compiles and runs Graft pipelines.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/report"
)

// Exit statuses.
const (
	exitClean    = 0
	exitFindings = 1 // findings, a failed gate or a failed run
	exitTrouble  = 2 // the tool could not do its job
)

// errFindings ends a command that did its job and has already reported what it found wrong.
var errFindings = errors.New("findings")

func main() {
	reserveHeadroom()
	os.Exit(exitStatus(newRootCommand().ExecuteContext(context.Background())))
}

func exitStatus(err error) int {
	switch {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	}
	// An error may name a user's file, and may have several lines, some of them indented.
	for line := range strings.SplitSeq("graft: "+strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(os.Stderr, report.LogLine(strings.ReplaceAll(line, "\t", "  ")))
	}
	return exitTrouble
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "graft",
		Short:         "Check, estimate, compare, compile and run Graft pipelines",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		newCheckCommand(),
		newFmtCommand(),
		newCompileCommand(),
		newHookCommand(),
		newRunCommand(),
		newTestCommand(),
		newVisualizeCommand(),
		newDiffCommand(),
		newExplainCommand(),
		newActionCommand(),
	)
	return root
}
