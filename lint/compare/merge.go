package compare

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
)

// intersect takes out of c, a merge against its first parent, all that does not also differ in
// merged, the same merge against its second.
func (c *run) intersect(merged *run) {
	d, other, before := c.diff, merged.diff, len(c.changes)
	c.changes = alsoIn(c.changes, merged.changes, (*change).ID)
	c.replaced = newReplacement(c.changes)
	c.trees.edited = alsoIn(c.trees.edited, merged.trees.edited, func(file sides[summary]) string { return file.either().File })
	d.Breaks = alsoIn(d.Breaks, other.Breaks, func(b result.Break) result.Place { return b.Place })
	d.NewFindings = alsoIn(d.NewFindings, other.NewFindings, func(f result.Finding) result.Place { return f.Place })
	if len(other.Config) == 0 {
		d.Config = nil
	}
	if left := before - len(c.changes); left > 0 {
		d.Notices = append(d.Notices, "This is a merge. Left out: "+diag.Plural(left, "pipeline")+" that only the merged branch changed.")
	}
}

// alsoIn deletes from items those whose key none of others has.
func alsoIn[T any, Key comparable](items, others []T, key func(T) Key) []T {
	has := map[Key]bool{}
	for _, other := range others {
		has[key(other)] = true
	}
	return slices.DeleteFunc(items, func(item T) bool { return !has[key(item)] })
}
