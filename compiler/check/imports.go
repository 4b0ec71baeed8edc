package check

import (
	"iter"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

func (c *checker) declareImport(decl *syntax.Import, module *load.Module) {
	if module != nil {
		library := c.shared.library(module)
		if library.unusable != "" {
			c.Blockers = append(c.Blockers, blocker(c.At(decl.PathSpan), module.Name(), "`%s` %s", module.Name(), library.unusable))
		}
		if library.unusable == "" || c.shared.Recover {
			for i := range decl.Names {
				c.importName(&decl.Names[i], decl, library)
			}
			return
		}
	}
	for _, name := range decl.Names {
		c.loseImport(name.Name)
	}
}

func blocker(at diag.Place, library, format string, args ...any) Blocker {
	d := diag.New(diag.ImportParseError, diag.Error, at, format, args...)
	return Blocker{library, d.WithHelp("check `%s` to see the cause", library)}
}

func (c *checker) loseImport(name string) {
	c.define(name).unsure = true
	c.lostImport = true
	c.failImports()
}

func (c *checker) failImports() { c.unusable = "has an import that fails" }

func (c *checker) importName(name *syntax.Ident, decl *syntax.Import, library *Program) {
	found := library.lookup(name.Name)
	context, node := found.Context, found.node
	if context != nil && context.Imported() {
		context = nil
	}
	if node != nil && node.Imported() {
		node = nil
	}
	if context == nil && node == nil {
		c.notExported(name, decl, library)
		return
	}
	sym := c.define(name.Name)
	if sym.imported != nil {
		c.errorf(diag.ImportDuplicateName, name.Span, "`%s` is imported twice", name.Name).
			WithRelated(c.At(sym.imported.Span), "first imported here")
		c.failImports()
		return
	}
	sym.imported = name
	origin := Origin{File: library.File.Source, Local: c.At(name.Span)}
	if context != nil {
		c.declareContext(box(c, Store{Origin: origin, Name: name.Name, Decl: context.Decl}))
	}
	if node != nil {
		c.declareNode(node.Decl, origin).inLibrary = node
	}
	if context != nil && context.broken || node != nil && node.broken {
		c.Blockers = append(c.Blockers, brokenDeclaration(name.Name, origin))
		sym.unsure = true
		c.failImports()
	}
}

func brokenDeclaration(name string, origin Origin) Blocker {
	return blocker(origin.Local, origin.File.Name, "`%s` has an error in `%s`", name, origin.File.Name)
}

func (c *checker) notExported(name *syntax.Ident, decl *syntax.Import, library *Program) {
	d := c.errorf(diag.ImportNameNotFound, name.Span, "`%s` declares no context or node `%s`", decl.Path, name.Name)
	c.loseImport(name.Name)
	switch found := library.lookup(name.Name); {
	case found.imported != nil:
		d.WithHelp("it only imports `%s` itself; import it from the file that declares it", name.Name)
	case len(found.Nodes) > 0:
		d.WithHelp("`%s` is %s, and comes along when you import that node", name.Name, found.kind())
		c.loseImport(found.Nodes[0].Name)
	case found.kind() != "":
		d.WithHelp("`%s` is %s, and only contexts and nodes can be imported", name.Name, found.kind())
	default:
		if guess := c.nearestExport(library, name.Name); guess != "" {
			d.WithGuess(guess)
			c.loseImport(guess)
			c.claimOpenNames(library, library.Node(guess))
		}
	}
}

// A missingExport is a name that a file imports and the library does not declare.
type missingExport struct {
	library *Program
	name    string
}

// nearestExport searches a library once for each name, since a rename there breaks all of its
// importers in the same way. The search counts against each importer's limit on guessing even when
// it is cached, so that findings do not depend on which file came first.
func (c *checker) nearestExport(library *Program, name string) string {
	if !c.speller.Spend(len(library.File.Contexts) + len(library.File.Nodes)) {
		return ""
	}
	return c.shared.guesses.Get(missingExport{library, name}, func() string {
		return c.shared.exports.Get(library, func() *diag.Dictionary { return diag.NewDictionary(library.exports()) }).Nearest(name)
	})
}

// claimOpenNames is for an import that misspells a node's name. It treats the names that the node leaves
// open as declared here, so that the typo causes no findings in the library.
func (c *checker) claimOpenNames(library *Program, node *Node) {
	if node == nil {
		return
	}
	for _, open := range library.Open {
		if node.Decl.Contains(open.Diagnostic.Span) {
			c.Dependencies = append(c.Dependencies, Dependency{OpenName: open.OpenName})
		}
	}
}

func (p *Program) exports() iter.Seq[string] {
	return either(
		namesOf(p.File.Contexts, func(s syntax.Store) string { return s.Name.Name }),
		namesOf(p.File.Nodes, func(n syntax.Node) string { return n.Name.Name }),
	)
}

// importClash reports an imported name that the file also declares.
func (c *checker) importClash(sym *entry, declared diag.Place) {
	c.errorf(diag.ImportDuplicateName, sym.imported.Span, "`%s` is imported, but this file declares it too", sym.imported.Name).
		WithRelated(declared, "declared here")
	sym.imported, sym.unsure = nil, true
	c.failImports()
}
