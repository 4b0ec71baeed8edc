package check

import (
	"iter"
	"strings"
)

// Lists of names for guesses and messages. They are iterators, so that a file with no mistake
// never builds one.

// quoteSome lists the first few names.
func quoteSome(names iter.Seq[string], separator string) string {
	const most = 12
	var quoted []string
	for name := range names {
		if len(quoted) == most {
			quoted = append(quoted, "…")
			break
		}
		quoted = append(quoted, "`"+name+"`")
	}
	if len(quoted) == 0 {
		return "none"
	}
	return strings.Join(quoted, separator)
}

// namesOf yields the name of each item.
func namesOf[T any](items []T, name func(T) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, item := range items {
			if !yield(name(item)) {
				return
			}
		}
	}
}

// either yields the names of each list in turn.
func either(lists ...iter.Seq[string]) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, list := range lists {
			for name := range list {
				if !yield(name) {
					return
				}
			}
		}
	}
}

func storeNames(stores []*Store) iter.Seq[string] {
	return namesOf(stores, func(s *Store) string { return s.Name })
}

func nodeNames(nodes []*Node) iter.Seq[string] {
	return namesOf(nodes, func(n *Node) string { return n.Name })
}

func graphNames(graphs []*Graph) iter.Seq[string] {
	return namesOf(graphs, func(g *Graph) string { return g.Name })
}

func varNames(vars []*Var) iter.Seq[string] {
	return namesOf(vars, func(v *Var) string { return v.Name.Name })
}

func outputNames(nodes []*Node) iter.Seq[string] {
	return either(namesOf(nodes, (*Node).OutputName), nodeNames(nodes))
}
