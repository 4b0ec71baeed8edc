package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// renames follow the nodes, contexts and memories that changed their names, so that neither
// they nor their uses are taken for edits.
type renames struct {
	newNames  map[*check.Origin]string       // by the declaration at the base
	oldNodes  map[string]*check.Node         // by their new names
	libraries map[*diag.File]map[string]bool // what each declares
	// imports holds, by name, what kept its name but now comes from another library.
	imports map[string]*check.Origin
}

// A declaration is a node, a context or a memory.
type declaration struct {
	*check.Origin
	name   string
	output string        // of a node that names it
	shape  func() string // what a new name leaves as it was
}

func findRenames(base, head *check.Program) *renames {
	r := &renames{map[*check.Origin]string{}, map[string]*check.Node{}, map[*diag.File]map[string]bool{}, map[string]*check.Origin{}}
	r.pair(storesOf(base), storesOf(head))
	r.pair(nodesOf(base), nodesOf(head))
	for _, node := range base.Nodes {
		if name := r.newNames[&node.Origin]; name != "" {
			r.oldNodes[name] = node
		}
	}
	return r
}

func (r *renames) pair(base, head []*declaration) {
	p := newPairing(base, head)
	for _, key := range []func(*declaration) string{
		func(d *declaration) string { return d.name },
		func(d *declaration) string { return d.output },
		func(d *declaration) string { return d.shape() },
	} {
		pairBy(p, key, key)
	}
	for pair := range p.all() {
		switch was, is := pair.base, pair.head; {
		case was == nil || is == nil:
		case was.name != is.name && !r.swapped(was, is):
			r.newNames[was.Origin] = is.name
		case was.name == is.name && is.Imported() && was.File.Name != is.File.Name:
			r.imports[is.name] = is.Origin
		}
	}
}

// swapped reports whether a file only imports another declaration, and none was renamed.
func (r *renames) swapped(was, is *declaration) bool {
	if !was.Imported() && !is.Imported() {
		return false
	}
	declares := func(library *diag.File, name string) bool {
		if r.libraries[library] == nil {
			r.libraries[library] = declaredIn(syntax.Parse(library))
		}
		return r.libraries[library][name]
	}
	return was.File.Name != is.File.Name || declares(was.File, is.name) || declares(is.File, was.name)
}

func storesOf(p *check.Program) (all []*declaration) {
	for _, store := range slices.Concat(p.Contexts, p.Memories) {
		shape := func() string { return fmt.Sprint(store.Memory, slices.Collect(store.Decl.Fields.Names())) }
		all = append(all, &declaration{Origin: &store.Origin, name: store.Name, shape: shape})
	}
	return all
}

func nodesOf(p *check.Program) (all []*declaration) {
	for _, node := range p.Nodes {
		all = append(all, &declaration{&node.Origin, node.Name, node.Decl.Output.Name, func() string { return shapeOf(node.Decl) }})
	}
	return all
}

func shapeOf(node *syntax.Node) string {
	shape := []any{node.Model.Name, node.In.Value, node.Out.Value, slices.Collect(node.Fields.Names())}
	for i := range node.Reads {
		shape = append(shape, node.Reads[i].Name.Name)
	}
	return fmt.Sprintln(shape...)
}

// nameOf returns what the head calls a node of either side. It is empty for no node.
func (r *renames) nameOf(node *check.Node) string {
	if node == nil {
		return ""
	}
	return cmp.Or(r.newNames[&node.Origin], node.Name)
}

// storeName returns what the head calls a context or a memory of either side.
func (r *renames) storeName(store *check.Store) string {
	return cmp.Or(r.newNames[&store.Origin], store.Name)
}

// blameImport moves an edit to the import that caused it. When an import turns to a library that was
// there before, nobody edited that library's lines.
func (c *comparison) blameImport(e edit) edit {
	if origin := c.imports[e.subject]; origin != nil && e.at.File == origin.File && !c.newFiles[origin.File.Name] {
		e.at, e.message = origin.Local, fmt.Sprintf("now imported from `%s`: %s", origin.File.Name, e.message)
	}
	return e
}

// oldNode returns the base's node that the head calls name, if there is one.
func (c *comparison) oldNode(name string) *check.Node {
	return cmp.Or(c.oldNodes[name], c.base.Program.Node(name))
}
