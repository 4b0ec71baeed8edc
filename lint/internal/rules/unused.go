package rules

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/codes"
)

var unusedImport = rule{codes.UnusedImport, func(p *pass) {
	// Imported contexts and nodes come first, in the order of the imports.
	contexts, nodes := p.Contexts, p.Nodes
	for i := range p.File.Imports {
		decl := &p.File.Imports[i]
		var unused []unusedName
		for j, name := range decl.Names {
			needed, entry := false, unusedName{index: j}
			if len(contexts) > 0 && contexts[0].Local.Span == name.Span {
				needed, contexts = p.contextUsed(contexts[0]), contexts[1:]
			}
			if len(nodes) > 0 && nodes[0].Local.Span == name.Span {
				needed, entry.node, nodes = needed || p.nodeUsed(nodes[0]), nodes[0], nodes[1:]
			}
			if !needed {
				unused = append(unused, entry)
			}
		}
		p.reportImports(decl, unused)
	}
}}

type unusedName struct {
	index int         // in the import's names
	node  *check.Node // nil for a context
}

func (p *pass) reportImports(decl *syntax.Import, unused []unusedName) {
	whole := len(unused) == len(decl.Names) && !slices.ContainsFunc(unused, p.completesLibrary)
	var removal diag.Edit
	if whole || len(unused) == 1 && len(decl.Names) == 1 {
		if removal = Removal(p.At(decl.Span)); len(p.commentsIn(decl.Span)) > 0 {
			removal = p.replacement(decl.Span, "")
		}
	}
	for _, entry := range unused {
		name := decl.Names[entry.index]
		d := p.report(name.Span, "`%s` is imported but never used", name.Name)
		switch {
		case removal.End > 0:
			d.WithFix("remove the import", removal)
		case entry.index+1 < len(decl.Names):
			d.WithFix("remove `"+name.Name+"`", p.replacement(diag.Span{Start: name.Start, End: decl.Names[entry.index+1].Start}, ""))
		default:
			d.WithFix("remove `"+name.Name+"`", p.replacement(diag.Span{Start: decl.Names[entry.index-1].End, End: name.End}, ""))
		}
		// Without the import, a stray `///` comment beside it could become a node's instructions.
		d.Fix.Safe = !slices.ContainsFunc(p.File.Diagnostics, func(d *diag.Diagnostic) bool { return d.Code == diag.SyntaxDocUnattached })
		if p.completesLibrary(entry) {
			d.Fix.Safe = false
			d.WithHelp("its library leaves a name in it to importers, and has an error if none declares that name")
		}
	}
}

// completesLibrary reports whether an imported node uses a name that its library leaves to importers.
// The library has an error unless some importer declares that name, and this may be the only one.
func (p *pass) completesLibrary(entry unusedName) bool {
	node := entry.node
	return node != nil && (!p.spend(len(p.Dependencies)) || slices.ContainsFunc(p.Dependencies, func(name check.Dependency) bool {
		return name.Library == node.File.Name && node.Decl.Contains(diag.Span{Start: name.Offset, End: name.Offset})
	}))
}

func (p *pass) contextUsed(context *check.Store) bool { return p.used(context.Symbol, isRead|isInput) }

// nodeUsed counts a node whose output is read though it never runs, since it sizes that read.
func (p *pass) nodeUsed(node *check.Node) bool {
	return p.used(node.Symbols[0], isNamed) || p.outputUsed(node)
}

var unusedDeclaration = rule{codes.UnusedDeclaration, func(p *pass) {
	if len(p.Graphs) == 0 {
		return
	}
	for _, context := range p.Contexts {
		if !context.Imported() && !p.contextUsed(context) {
			p.reportUnlessImported(context.Name, p.finding(context.Local.Span, "no node reads context `%s`, so no agent sees it", context.Name))
		}
	}
	for _, node := range p.Nodes {
		if !node.Imported() && !p.nodeUsed(node) {
			p.reportUnlessImported(node.Name, p.finding(node.Local.Span, "nothing uses node `%s`, so it never runs", node.Name))
		}
	}
	for _, memory := range p.Memories {
		if !p.used(memory.Symbol, isRead|isWritten) {
			p.report(memory.Local.Span, "no node reads or writes memory `%s`, so nothing is remembered in it", memory.Name)
		}
	}
	if len(p.lets) > 0 {
		p.checkLets()
	}
}}

func (p *pass) reportUnlessImported(name string, d *diag.Diagnostic) {
	p.found.Pending = append(p.found.Pending, Pending{name, d})
}

func (p *pass) checkLets() {
	used, tested := map[*check.Var]bool{}, map[string]bool{}
	for _, step := range p.exprs {
		for _, use := range step.Uses {
			used[use.Var] = true
		}
	}
	// A condition counts by name: where the variable is out of its reach, that is the finding.
	for i := range p.File.Edges {
		for _, branch := range p.File.Edges[i].Branches {
			if branch.When != nil {
				tested[branch.When.Name.Name] = true
			}
		}
	}
	for _, step := range p.lets {
		if name := step.Var.Name; !used[step.Var] && !tested[name.Name] {
			p.report(name.Span, "no expression or condition uses variable `%s`, so it has no effect", name.Name).
				WithHelp("nodes are given only what they read, never variables")
		}
	}
}
