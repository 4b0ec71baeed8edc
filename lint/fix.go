package lint

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/parallel"
	"github.com/graft-lang/graft-action/lint/internal/rewrite"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// maxFixRounds stops fixes that undo one another. Real ones settle in two or three rounds.
const maxFixRounds = 20

// Fix makes the safe fixes of the selected files' findings, again and again until none is left, and
// saves the files. It returns the check of the fixed text.
func Fix(ctx context.Context, w *workspace.Workspace, selection workspace.Selection) (*result.Check, error) {
	f := fixer{Workspace: w, originals: map[string]*rewrite.File{}, texts: map[string]string{}}
	for round := 0; ; round++ {
		checked, err := Analyze(ctx, w.WithSource(load.Overlay(w.Source, f.texts)), selection, nil)
		if err != nil {
			return nil, err
		}
		progress := false
		if round < maxFixRounds {
			if progress, err = f.fix(checked.Findings); err != nil {
				return nil, err
			}
		}
		if !progress {
			checked.Fixed = f.made
			return checked, f.save(ctx)
		}
	}
}

// A fixer holds the files that are being fixed, in memory until all are done.
type fixer struct {
	*workspace.Workspace
	originals map[string]*rewrite.File
	texts     map[string]string
	made      int
}

// fix runs one round, and reports whether another is needed.
func (f *fixer) fix(findings []result.Finding) (progress bool, err error) {
	for name, fixes := range safeFixes(findings) {
		text, held := f.texts[name]
		if !held {
			// Offsets are trusted only for text that is held here: the disk may have changed meanwhile.
			if f.originals[name], err = rewrite.Read(f.Source, name); err != nil {
				return false, err
			}
			f.texts[name], progress = f.originals[name].Text, true
			continue
		}
		if fixed, made := rewrite.Apply(text, fixes); fixed != text && parses(fixed) {
			f.texts[name], progress = fixed, true
			f.made += made
		}
	}
	return progress, nil
}

func parses(text string) bool { return !syntax.Parse(&diag.File{Text: text}).Diagnostics.HasErrors() }

// safeFixes returns the edits of the fixes that keep the meaning, by file.
func safeFixes(findings []result.Finding) map[string][][]diag.Edit {
	fixes := map[string][][]diag.Edit{}
	for i := range findings {
		if fix := findings[i].Fix; fix != nil && fix.Safe {
			edits := make([]diag.Edit, len(fix.Edits))
			for j, edit := range fix.Edits {
				edits[j] = diag.Edit{Span: edit.Bytes, Text: edit.Text}
			}
			fixes[findings[i].File] = append(fixes[findings[i].File], edits)
		}
	}
	return fixes
}

// save writes every changed file that it can.
func (f *fixer) save(ctx context.Context) error {
	names := slices.Sorted(maps.Keys(f.texts))
	failures := make([]error, len(names))
	err := parallel.For(ctx, len(names), func(i int) error {
		if file, text := f.originals[names[i]], f.texts[names[i]]; text != file.Text {
			failures[i] = file.Save(f.Root, text)
		}
		return nil
	})
	return errors.Join(append(failures, err)...)
}
