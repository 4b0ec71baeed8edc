package report

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// caveats returns what limits a comparison, a sentence each.
func caveats(d *result.Diff) []string {
	var sentences []string
	if d.NoBase != "" {
		sentences = append(sentences, "No baseline: "+d.NoBase+".")
	}
	if len(d.Unmeasured) > 0 {
		files := mapped(d.Unmeasured, func(file *string) string { return "`" + *file + "`" })
		sentences = append(sentences, "Errors from before this change hide what it does to "+someOf(files, 3)+"; `graft check` lists them.")
	}
	return append(sentences, d.Notices...)
}

// footnotes returns the small print of a diff, a sentence each.
func footnotes(d *result.Diff) []string {
	var notes []string
	if d.OldFindings > 0 {
		notes = append(notes, diag.Plural(d.OldFindings, "finding")+" from before this change did not count against it.")
	}
	if d.WorstDelta != 0 && countGraphs(d, uncounted) > 0 {
		notes = append(notes, "Totals leave out pipelines that are unbounded or broken on either side.")
	}
	if d.TestPartial {
		notes = append(notes, "Dry runs covered only the files that this change reaches.")
	}
	if slices.ContainsFunc(d.Graphs, func(g result.GraphChange) bool {
		return g.Base != nil && g.Base.UpperBound || g.Head != nil && g.Head.UpperBound
	}) {
		notes = append(notes, upperBoundNote)
	}
	notes = append(notes, estimatesNote)
	if d.Base != "" {
		notes = append(notes, "Compared with "+shortBase(d)+".")
	}
	return notes
}

func shortBase(d *result.Diff) string { return "`" + d.Base[:min(len(d.Base), 7)] + "`" }
