package check

import (
	"iter"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A need is a name in a node's reads, writes or fallback.
type need struct {
	node *Node
	name syntax.Ident
	verb string // "reads"
	open bool   // the node is imported, and its library left this name to the importer
}

func (n need) openName() OpenName { return OpenName{n.node.File.Name, n.name.Start} }

// met records that this file has, or may have, what a node needs.
func (c *checker) met(n need) {
	if n.open {
		c.Dependencies = append(c.Dependencies, Dependency{OpenName: n.openName()})
	}
}

// unmet reports a name that a node needs and this file lacks. The finding is on the name itself, or
// on the import of an imported node. A library only records the name as open, since an importer
// may declare it.
func (c *checker) unmet(n need, code diag.Code, wanted string, candidates iter.Seq[string]) {
	node, sym := n.node, c.lookup(n.name.Name)
	if !node.Imported() {
		d := diag.New(code, diag.Error, c.At(n.name.Span), "node `%s` %s `%s`, which %s", node.Name, n.verb, n.name.Name, sym.isNot(wanted))
		d.WithGuess(c.speller.Nearest(n.name.Name, candidates))
		switch {
		case len(c.Graphs) > 0 || sym.kind() != "":
			c.Diagnostics.Add(d)
		case c.unusable == "":
			d.Message += " here or in any file that imports the node"
			c.Open = append(c.Open, Open{n.openName(), d})
		}
		return
	}
	if node.inLibrary.broken {
		c.met(n)
		return
	}
	d := diag.New(code, diag.Error, node.Local, "imported node `%s` %s `%s`, which %s in this file", node.Name, n.verb, n.name.Name, sym.isNot(wanted)).
		WithRelated(node.File.At(n.name.Span), "`%s` %s it here", node.Name, n.verb).
		WithHelp("what an imported node needs must be declared or imported in the importing file")
	if n.open {
		c.Dependencies = append(c.Dependencies, Dependency{n.openName(), d, brokenDeclaration(node.Name, node.Origin)})
		return
	}
	c.Diagnostics.Add(d)
}
