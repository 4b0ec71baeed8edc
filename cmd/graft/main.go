// Command graft checks, estimates, compares, compiles and runs Graft pipelines.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/report"
)

// Exit statuses.
const (
	exitClean    = 0
	exitFindings = 1 // the input is at fault
	exitTrouble  = 2 // there is no result to go by
)

// errFindings ends a command that did its job and has already reported what it found wrong.
var errFindings = errors.New("findings")

// outcome ends a command that has reported its result. A failure to report comes first.
func outcome(err error, failed bool) error {
	if err == nil && failed {
		return errFindings
	}
	return err
}

func anyFails(level config.FailOn, findings []result.Finding) bool {
	return slices.ContainsFunc(findings, func(f result.Finding) bool { return level.Fails(f.Severity) })
}

func main() {
	reserveHeadroom()
	cmd, err := newRootCommand().ExecuteC()
	switch {
	case err == nil || cmd.HasParent() || len(os.Args) < 2:
	case strings.HasSuffix(os.Args[1], load.Extension):
		err = fmt.Errorf("%[1]s is no command; did you mean `graft check %[1]s`?", os.Args[1])
	case os.Args[1] == "version":
		err = errors.New("version is no command; did you mean `graft --version`?")
	}
	os.Exit(exitStatus(err))
}

func exitStatus(err error) int {
	switch {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	}
	printError(os.Stderr, err)
	return exitTrouble
}

// printError writes an error, which may name a user's file and may have several lines, some of them indented.
func printError(w io.Writer, err error) {
	for line := range strings.SplitSeq("graft: "+strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(w, report.LogLine(strings.ReplaceAll(line, "\t", "  ")))
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "graft",
		Short:         "Check, estimate, compare, compile and run Graft pipelines",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(explainFlag)
	root.AddCommand(
		newInitCommand(),
		newCheckCommand(),
		newFmtCommand(),
		newCompileCommand(),
		newHookCommand(),
		newRunCommand(),
		newTestCommand(),
		newUsageCommand(),
		newVisualizeCommand(),
		newDiffCommand(),
		newExplainCommand(),
		newLSPCommand(),
		newActionCommand(),
	)
	return root
}
