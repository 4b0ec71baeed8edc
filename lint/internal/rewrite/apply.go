package rewrite

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// Apply makes as many of some fixes to text as it can, and says how many. A fix is made whole or
// not at all: one that overlaps or touches an earlier one waits until the text is checked again.
func Apply(text string, fixes [][]diag.Edit) (fixed string, made int) {
	var edits []diag.Edit
	taken := make([]bool, len(text)+1) // per offset
	isTaken := func(edit diag.Edit) bool { return slices.Contains(taken[edit.Start:edit.End+1], true) }
	for _, fix := range fixes {
		if len(fix) == 0 || slices.ContainsFunc(fix, isTaken) {
			continue
		}
		for _, edit := range fix {
			for offset := edit.Start; offset <= edit.End; offset++ {
				taken[offset] = true
			}
		}
		edits = append(edits, fix...)
		made++
	}
	slices.SortStableFunc(edits, func(a, b diag.Edit) int { return cmp.Compare(a.Start, b.Start) })
	return diag.Apply(text, edits), made
}
