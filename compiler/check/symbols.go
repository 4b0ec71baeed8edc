package check

// A symbol is everything that one name declares in a program.
type symbol struct {
	node  *Node
	graph *Graph
}

var undeclared = new(symbol)

func (p *Program) lookup(name string) *symbol {
	if sym := p.symbols[name]; sym != nil {
		return sym
	}
	return undeclared
}
