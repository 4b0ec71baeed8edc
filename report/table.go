package report

// widestColumn keeps one very long name from pushing every other row aside.
const widestColumn = 64

// A tableColumn heads part of a textTable.
type tableColumn struct {
	Title string
	Right bool // figures line up on the right
}

// A textTable is rows of text, for a terminal.
type textTable struct {
	columns []tableColumn
	cells   []string    // row after row
	styles  []textStyle // of each row
}

// Add appends a row, which must have a cell for each column.
func (table *textTable) Add(style textStyle, cells ...string) {
	table.styles = append(table.styles, style)
	for _, cell := range cells {
		table.cells = append(table.cells, Inert(cell))
	}
}

// table prints a table with its columns lined up.
func (t *terminal) table(table *textTable) {
	count := len(table.columns)
	titles, widths := make([]string, count), make([]int, count)
	for i, column := range table.columns {
		titles[i], widths[i] = column.Title, width(column.Title)
	}
	for row := range table.styles {
		for i, cell := range table.cells[row*count:][:count] {
			if padded(table.columns, i) {
				widths[i] = max(widths[i], min(width(cell), widestColumn))
			}
		}
	}
	t.row(bold, table.columns, widths, titles)
	for row, style := range table.styles {
		t.row(style, table.columns, widths, table.cells[row*count:][:count])
	}
}

// padded reports whether a column needs measuring. The last does not, unless it lines up on the right.
func padded(columns []tableColumn, i int) bool { return i < len(columns)-1 || columns[i].Right }

func (t *terminal) row(style textStyle, columns []tableColumn, widths []int, cells []string) {
	padding := 0 // spaces are written only before text, so that no line ends in them
	for i, cell := range cells {
		spare := 0
		if padded(columns, i) {
			spare = max(widths[i]-width(cell), 0)
		}
		if columns[i].Right {
			padding, spare = padding+spare, 0
		}
		if cell != "" {
			t.pad(padding)
			t.write(style, cell)
			padding = 0
		}
		padding += spare + 2
	}
	t.Line(plain)
}
