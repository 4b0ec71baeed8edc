package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/run"
)

// execute makes a real run.
func (c *runCommand) execute(*cobra.Command, run.Options, *budget.Estimate) (*run.Result, error) {
	return nil, errors.New("this build has no back end for real runs; use --dry-run")
}
