package lint

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/rewrite"
	"github.com/graft-lang/graft-action/lint/parallel"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// maxFixRounds stops fixes that undo one another. Real ones settle in two or three rounds.
const maxFixRounds = 20

// Fix makes the safe fixes of the selected files' findings, again and again until none is left, and
// saves the files. It leaves alone those that a sparse checkout keeps off the disk.
// It returns the check of the fixed text.
func Fix(ctx context.Context, w *workspace.Workspace, selection workspace.Selection) (*result.Check, error) {
	rewrite.ClearUp(w.Root, selection.Files)
	originals, texts, made := map[string]string{}, map[string]string{}, 0
	for round := 0; ; round++ {
		checked, err := Analyze(ctx, w.WithOverlay(texts), selection)
		if err != nil {
			return nil, err
		}
		checked.Fixed = made
		if round == maxFixRounds {
			return checked, save(ctx, w, originals, texts)
		}
		for name, fixes := range safeFixes(checked.Findings) {
			if fixed, count := rewrite.Apply(fixes.text, fixes.edits); fixed != fixes.text && !w.LeftOut(name) && parses(fixed) {
				originals[name], texts[name] = cmp.Or(originals[name], fixes.text), fixed
				made += count
			}
		}
		if made == checked.Fixed {
			return checked, save(ctx, w, originals, texts)
		}
	}
}

func parses(text string) bool { return !syntax.Parse(&diag.File{Text: text}).Diagnostics.HasErrors() }

type fileFixes struct {
	text  string
	edits [][]diag.Edit // of each fix
}

// safeFixes returns the edits of the fixes that keep the meaning, by file.
func safeFixes(findings []result.Finding) map[string]fileFixes {
	fixes := map[string]fileFixes{}
	for i := range findings {
		if fix := findings[i].Fix; fix != nil && fix.Safe {
			edits := make([]diag.Edit, len(fix.Edits))
			for j, edit := range fix.Edits {
				edits[j] = diag.Edit{Span: edit.Bytes, Text: edit.Text}
			}
			fixes[findings[i].File] = fileFixes{fix.Source, append(fixes[findings[i].File].edits, edits)}
		}
	}
	return fixes
}

// save writes every fixed file that it can.
func save(ctx context.Context, w *workspace.Workspace, originals, texts map[string]string) error {
	names := slices.Sorted(maps.Keys(texts))
	failures := make([]error, len(names))
	err := parallel.For(ctx, len(names), func(i int) error {
		failures[i] = rewrite.Save(w.Root, names[i], originals[names[i]], texts[names[i]])
		return nil
	})
	return errors.Join(append(failures, err)...)
}
