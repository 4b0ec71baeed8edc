package main

import (
	"fmt"
	"slices"
	"strings"
)

// A table is filled a column at a time. The first cell of a row is its name.
type table struct {
	titles []string
	rows   [][]string
}

// add appends a cell to a row, which it starts if need be.
func (t *table) add(name, cell string) {
	i := slices.IndexFunc(t.rows, func(row []string) bool { return row[0] == name })
	if i < 0 {
		i, t.rows = len(t.rows), append(t.rows, []string{name})
	}
	t.rows[i] = append(t.rows[i], cell)
}

// print writes the table as Markdown.
func (t *table) print() {
	fmt.Printf("| %s |\n|%s\n", strings.Join(t.titles, " | "), strings.Repeat("---|", len(t.titles)))
	for _, row := range t.rows {
		fmt.Printf("| %s |\n", strings.Join(row, " | "))
	}
}
