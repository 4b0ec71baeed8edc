package compare

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// intersect takes out of d, a merge against its first parent, all that does not also differ in
// other, the same merge against its second.
func intersect(d, other *result.Diff) {
	graphs, findings := map[result.GraphID]bool{}, map[result.Place]bool{}
	for _, g := range pointers(other.Graphs) {
		graphs[g.ID()] = true
	}
	for _, f := range pointers(other.NewFindings) {
		findings[f.Place] = true
	}
	before := len(d.Graphs)
	d.Graphs = slices.DeleteFunc(d.Graphs, func(g result.GraphChange) bool { return !graphs[g.ID()] })
	d.NewFindings = slices.DeleteFunc(d.NewFindings, func(f result.Finding) bool { return !findings[f.Place] })
	if len(other.Config) == 0 {
		d.Config = nil
	}
	if left := before - len(d.Graphs); left > 0 {
		d.Notices = append(d.Notices, "This is a merge. Left out: "+diag.Plural(left, "pipeline")+" that only the merged branch changed.")
	}
}
