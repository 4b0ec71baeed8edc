package store

import (
	"iter"
	"maps"

	"github.com/graft-lang/graft-action/compiler/run"
)

// Seen holds a digest of each memory field that a run has read, by "Memory.field". A run that cannot
// hold a memory's lock from its read to its write uses this to notice another run's write in between.
type Seen map[string]string

// SeenIn returns the digests of some fields of a memory. A field that is missing counts as null.
func SeenIn(memory string, values run.Object, fields iter.Seq[string]) Seen {
	seen := Seen{}
	for field := range fields {
		seen[memory+"."+field] = run.Digest(values[field])
	}
	return seen
}

// Update takes in the run's own write, so that this does not pass for another run's.
func (s Seen) Update(written Seen) {
	for key, digest := range written {
		if s[key] != "" {
			s[key] = digest
		}
	}
}

// Changed returns those of some fields that no longer hold what was seen, with their digests now.
func (d *Dir) Changed(seen Seen, memory string, fields iter.Seq[string]) (Seen, error) {
	stored, err := d.ReadMemory(memory)
	changed := SeenIn(memory, stored, fields)
	maps.DeleteFunc(changed, func(key, now string) bool { return seen[key] == "" || seen[key] == now })
	return changed, err
}
