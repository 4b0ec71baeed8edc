package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

type fmtCommand struct {
	options                    workspace.Options
	write, check, skipExcluded bool
}

func newFmtCommand() *cobra.Command {
	var c fmtCommand
	cmd := &cobra.Command{
		Use:   "fmt [path...]",
		Short: "Put files into the standard layout",
		Long: `Put files into the standard layout, keeping every comment.

A path is a file, a folder or a glob; with none, every .gft file below the
current folder is formatted. The text is printed unless -w or --check is given.
A file that does not parse is left alone, and gives exit status 1.`,
		Example: `  graft fmt review.gft
  graft fmt -w
  graft fmt --check pipelines`,
		ValidArgsFunction: completeSources,
		RunE: func(cmd *cobra.Command, paths []string) error {
			c.options.Paths = paths
			return c.run(cmd)
		},
	}
	cmd.Flags().BoolVarP(&c.write, "write", "w", false, "rewrite the files, and list those that changed")
	cmd.Flags().BoolVar(&c.check, "check", false, "list the files that would change, with exit status 1 if there are any")
	cmd.Flags().BoolVar(&c.skipExcluded, "skip-excluded", false, "pass over files that the configuration excludes, even named ones")
	addConfigFlag(cmd, &c.options.Config)
	cmd.MarkFlagsMutuallyExclusive("write", "check")
	return cmd
}

func (c *fmtCommand) mode() lint.FormatMode {
	switch {
	case c.write:
		return lint.FormatSave
	case c.check:
		return lint.FormatCompare
	}
	return lint.FormatReturn
}

func (c *fmtCommand) run(cmd *cobra.Command) error {
	w, err := workspace.Open(cmd.Context(), c.options)
	if err != nil {
		return err
	}
	defer w.Close()
	selection, err := w.Select(cmd.Context(), c.options.Paths)
	if err != nil {
		return err
	}
	warnOfUnusedConfiguration(cmd, w, selection)
	if c.skipExcluded {
		selection = w.Included(selection)
	}
	files, findings, err := lint.Format(cmd.Context(), w, selection, c.mode())
	if err != nil {
		return err
	}
	if len(files)+len(findings) == 0 {
		cmd.PrintErrln("No .gft files to format.")
	}
	changed, err := c.print(cmd.OutOrStdout(), files, w.Path)
	return outcome(errors.Join(err, report.FindingsText(cmd.ErrOrStderr(), result.PathFunc(w.Path).Findings(findings))), len(findings) > 0 || c.check && changed)
}

// print writes the files' text, or the names of those that differ, and returns all their errors.
func (c *fmtCommand) print(out io.Writer, files []lint.Formatted, path result.PathFunc) (changed bool, err error) {
	var failures []error
	for _, file := range files {
		text := file.Text
		if file.Err != nil {
			failures = append(failures, file.Err)
		} else if file.Changed && c.mode() != lint.FormatReturn {
			text, changed = report.LogLine(path(file.File))+"\n", true
		}
		if text == "" {
			continue
		}
		if _, err := io.WriteString(out, text); err != nil {
			return changed, err
		}
	}
	return changed, errors.Join(failures...)
}
