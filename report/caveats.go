package report

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// caveats returns the warnings that stand below the headline, a sentence each.
func caveats(d *result.Diff) []string {
	var sentences []string
	if d.NoBase != "" {
		sentences = append(sentences, "No baseline: "+d.NoBase+".")
	}
	if len(d.Unmeasured) > 0 {
		sentences = append(sentences, "Errors from before this change hide what it does to "+someNames(d.Unmeasured)+"; `graft check` lists them.")
	}
	if len(d.Repriced) > 0 && len(d.Graphs) > 0 {
		sentences = append(sentences, "The change is judged at the base's prices; the new ones apply once it is merged.")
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
	var shown []*result.Figures
	for i := range d.Graphs {
		shown = append(shown, d.Graphs[i].Base, d.Graphs[i].Head)
	}
	notes = append(notes, markNotes(shown)...)
	if d.Base != "" {
		notes = append(notes, "Compared with "+shortBase(d)+".")
	}
	return notes
}

// figureNotes returns what a table of figures must explain. Some of the figures may be nil.
func figureNotes(shown []*result.Figures) []string { return append(markNotes(shown), figuresNote) }

const figuresNote = "Figures are tokens for one run. The worst case is a ceiling, at four bytes a token."

// markNotes explains the marks on those figures that have any.
func markNotes(shown []*result.Figures) (notes []string) {
	if slices.ContainsFunc(shown, func(f *result.Figures) bool { return f != nil && f.UpperBound }) {
		notes = append(notes, "≤ marks an upper bound: routing has too many cycles to try every path, and perhaps no run reaches it.")
	}
	if slices.ContainsFunc(shown, func(f *result.Figures) bool { return f != nil && f.Tools }) {
		notes = append(notes, "A pipeline marked `+ tools` may spend up to its budget, since the worst case leaves out tool calls.")
	}
	return notes
}

func shortBase(d *result.Diff) string { return "`" + d.Base[:min(len(d.Base), 7)] + "`" }
