package report

// widestColumn keeps one very long name from pushing every other row aside.
const widestColumn = 64

// A Column heads part of a Table.
type Column struct {
	Title string
	Right bool // figures line up on the right
}

// A Table is rows of text, for a terminal.
type Table struct {
	Columns []Column
	cells   []string // row after row
	styles  []Style  // of each row
}

// Add appends a row, which must have a cell for each column.
func (table *Table) Add(style Style, cells ...string) {
	table.styles = append(table.styles, style)
	for _, cell := range cells {
		table.cells = append(table.cells, Inert(cell))
	}
}

// Table prints table with its columns lined up.
func (t *Terminal) Table(table *Table) {
	count := len(table.Columns)
	titles, widths := make([]string, count), make([]int, count)
	for i, column := range table.Columns {
		titles[i], widths[i] = column.Title, width(column.Title)
	}
	for row := range table.styles {
		for i, cell := range table.cells[row*count:][:count] {
			widths[i] = max(widths[i], min(width(cell), widestColumn))
		}
	}
	t.row(Bold, table.Columns, widths, titles)
	for row, style := range table.styles {
		t.row(style, table.Columns, widths, table.cells[row*count:][:count])
	}
}

func (t *Terminal) row(style Style, columns []Column, widths []int, cells []string) {
	owed := 0 // spaces are written only before text, so that no line ends in them
	for i, cell := range cells {
		spare := max(widths[i]-width(cell), 0)
		if columns[i].Right {
			owed, spare = owed+spare, 0
		}
		if cell != "" {
			t.pad(owed)
			t.write(style, cell)
			owed = 0
		}
		owed += spare + 2
	}
	t.Line(Plain)
}
