package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A choice is a flag that takes one of a few words.
type choice struct {
	value string
	words []string
}

// addFormatFlag adds --format to a command. The first of formats is the default.
func addFormatFlag(cmd *cobra.Command, formats ...string) *choice {
	format := &choice{formats[0], formats}
	cmd.Flags().Var(format, "format", "output format: "+strings.Join(formats, ", "))
	completeFlag(cmd, "format", formats...)
	return format
}

// completeFlag has the shell offer some words for a flag.
func completeFlag(cmd *cobra.Command, flag string, words ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

// completeSources has the shell offer source files and folders as arguments.
func completeSources(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"gft"}, cobra.ShellCompDirectiveFilterFileExt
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
