package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/config"
)

// optionalArg allows one argument at most. Unlike cobra's message, this one shows what the command takes.
func optionalArg(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("unexpected argument %q; the form is `%s`", args[1], cmd.UseLine())
	}
	return nil
}

// oneArg requires exactly one argument.
func oneArg(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("an argument is missing; the form is `%s`", cmd.UseLine())
	}
	return optionalArg(cmd, args)
}

// explainFlag adds to cobra's message for an unknown flag what was probably meant.
func explainFlag(cmd *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	near := diag.Nearest(unknown.GetSpecifiedName(), names)
	if format := cmd.Flag("format"); format != nil && slices.Contains(format.Value.(*choice).words, unknown.GetSpecifiedName()) {
		near = "format " + unknown.GetSpecifiedName()
	}
	if near == "" {
		return fmt.Errorf("%w; `%s --help` lists the flags", err, cmd.CommandPath())
	}
	return fmt.Errorf("%w; did you mean `--%s`?", err, near)
}

// addFormatFlag adds --format to a command. The first of formats is the default.
func addFormatFlag(cmd *cobra.Command, formats ...string) *choice {
	format := &choice{formats[0], formats}
	cmd.Flags().Var(format, "format", "output format: "+strings.Join(formats, ", "))
	completeFlag(cmd, "format", formats...)
	return format
}

func addFailOnFlag(cmd *cobra.Command, level *config.FailOn, usage string) {
	cmd.Flags().Var(level, "fail-on", usage)
	completeFlag(cmd, "fail-on", config.FailOnLevels()...)
}

func addConfigFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVar(file, "config", "", "configuration `file` to read in place of "+config.FileName)
}

// completeFlag has the shell offer some words for a flag.
func completeFlag(cmd *cobra.Command, flag string, words ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

// completeSources has the shell offer source files and folders as arguments.
func completeSources(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"gft"}, cobra.ShellCompDirectiveFilterFileExt
}

// A choice is a flag that takes one of a few words.
type choice struct {
	value string
	words []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("want one of %s", strings.Join(c.words, ", "))
	}
	c.value = word
	return nil
}
