package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
)

// Renames holds the new name of each node, output, context or memory that has one, by its old name.
type Renames map[string]string

// Path renames the declaration that a name, or a path such as "Grouper.changes", begins with.
func (n Renames) Path(path string) string {
	first, _, _ := strings.Cut(path, ".")
	return cmp.Or(n[first], first) + path[len(first):]
}

func (n Renames) branch(name string) string {
	_, target := budget.SplitBranchName(name)
	return strings.TrimSuffix(name, target) + n.Path(target)
}

// Entry returns a copy of an entry in which the nodes, reads, routes and lists have their new names.
func (n Renames) Entry(entry *Pipeline) *Pipeline {
	renamed := *entry
	renamed.Nodes, renamed.Items = RenameKeys(entry.Nodes, n.Path), RenameKeys(entry.Items, n.Path)
	for name, node := range renamed.Nodes {
		node.Reads, node.Routes = RenameKeys(node.Reads, n.Path), RenameKeys(node.Routes, n.branch)
		renamed.Nodes[name] = node
	}
	return &renamed
}

// RenameKeys returns a copy of a map with other keys. A renamed key replaces one that has its new name already.
func RenameKeys[T any](all map[string]T, rename func(string) string) map[string]T {
	renamed := make(map[string]T, len(all))
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if _, taken := renamed[key]; rename(key) != key || !taken {
			renamed[rename(key)] = all[key]
		}
	}
	return renamed
}
