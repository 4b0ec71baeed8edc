// Package sorted treats a sorted list of names as a set.
package sorted

import "slices"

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
