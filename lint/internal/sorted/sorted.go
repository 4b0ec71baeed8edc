// Package sorted treats a sorted list of names as a set.
package sorted

import (
	"maps"
	"path"
	"slices"
)

// Set sorts names in place, and drops those that are empty or repeated.
func Set(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	slices.Sort(names)
	return slices.Compact(names)
}

// Has reports whether name is in set.
func Has(set []string, name string) bool {
	_, found := slices.BinarySearch(set, name)
	return found
}

// Without returns the names of set that others lacks.
func Without(set, others []string) []string {
	var rest []string
	for _, name := range set {
		for len(others) > 0 && others[0] < name {
			others = others[1:]
		}
		if len(others) == 0 || others[0] != name {
			rest = append(rest, name)
		}
	}
	return rest
}

// Folders returns the set of folders that hold some files, directly or not, up to the root.
func Folders(files []string) []string {
	folders := map[string]bool{}
	for _, file := range files {
		for folder := path.Dir(file); !folders[folder] && path.Base(folder) != ".."; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}
