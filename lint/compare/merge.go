package compare

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// intersect takes out of c, a merge against its first parent, all that does not also differ in
// merged, the same merge against its second.
func (c *run) intersect(merged *run) {
	d, other := c.diff, merged.diff
	graphs, findings := map[result.GraphID]bool{}, map[result.Place]bool{}
	for _, g := range merged.changes {
		graphs[g.ID()] = true
	}
	for _, f := range pointers(other.NewFindings) {
		findings[f.Place] = true
	}
	breaks := map[result.Place]bool{}
	for _, b := range other.Breaks {
		breaks[b.Place] = true
	}
	d.Breaks = slices.DeleteFunc(d.Breaks, func(b result.Break) bool { return !breaks[b.Place] })
	edited := map[string]bool{}
	for _, file := range merged.trees.edited {
		if file.either() != nil {
			edited[file.either().File] = true
		}
	}
	c.trees.edited = slices.DeleteFunc(c.trees.edited, func(file sides[summary]) bool { return file.either() == nil || !edited[file.either().File] })
	before := len(c.changes)
	c.changes = slices.DeleteFunc(c.changes, func(g *change) bool { return !graphs[g.ID()] })
	d.NewFindings = slices.DeleteFunc(d.NewFindings, func(f result.Finding) bool { return !findings[f.Place] })
	if len(other.Config) == 0 {
		d.Config = nil
	}
	if left := before - len(c.changes); left > 0 {
		d.Notices = append(d.Notices, "This is a merge. Left out: "+diag.Plural(left, "pipeline")+" that only the merged branch changed.")
	}
}
