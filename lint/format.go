package lint

import (
	"context"
	"errors"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/rewrite"
	"github.com/graft-lang/graft-action/lint/parallel"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// FormatMode says what becomes of formatted text.
type FormatMode uint8

// The modes.
const (
	FormatReturn  FormatMode = iota // it is returned
	FormatCompare                   // it is only compared with the file
	FormatSave                      // it replaces the file, unless a sparse checkout keeps that off the disk
)

// Formatted is what formatting made of one file.
type Formatted struct {
	File    string
	Text    string // with FormatReturn
	Changed bool   // the file was not in the standard layout
	Err     error  // why it could not be read or saved
	broken  bool
}

// Format formats the selected files. Those that do not parse are left alone, and give errors instead.
func Format(ctx context.Context, w *workspace.Workspace, selection workspace.Selection, mode FormatMode) ([]Formatted, []result.Finding, error) {
	if mode == FormatSave {
		selection.Files = slices.DeleteFunc(slices.Clone(selection.Files), w.LeftOut)
		rewrite.ClearUp(w.Root, selection.Files)
	}
	files := make([]Formatted, len(selection.Files))
	var parser syntax.Parser
	err := parallel.For(ctx, len(files), func(i int) error {
		files[i] = format(w, &parser, selection.Files[i], mode)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	selection.Files = nil
	for _, file := range files {
		if file.broken {
			selection.Files = append(selection.Files, file.File)
		}
	}
	checked, err := NewAnalyzer(w).analyze(ctx, selection, func(int, *File, *fileResult) {})
	if err != nil {
		return nil, nil, err
	}
	return slices.DeleteFunc(files, func(f Formatted) bool { return f.broken }),
		slices.DeleteFunc(checked.Findings, func(f result.Finding) bool { return f.Severity != diag.Error }), nil
}

func format(w *workspace.Workspace, parser *syntax.Parser, name string, mode FormatMode) Formatted {
	file, err := load.ReadText(w.Source, name)
	if err != nil {
		return Formatted{File: name, Err: err, broken: errors.Is(err, load.ErrTooLarge)}
	}
	var text string
	formatted := Formatted{File: name}
	parser.Borrow(file, func(tree *syntax.File) {
		text = syntax.Format(tree)
		formatted.Changed, formatted.broken = text != file.Text, tree.Diagnostics.HasErrors()
	})
	switch {
	case mode == FormatReturn:
		formatted.Text = text
	case mode == FormatSave && formatted.Changed:
		formatted.Err = rewrite.Save(w.Root, name, file.Text, text)
	}
	return formatted
}
