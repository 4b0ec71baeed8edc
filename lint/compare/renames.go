package compare

// Which declarations of a file were renamed?
//
// Causes and findings both ask, so that a new name is taken neither for an edit nor for a new mistake.
// The gate does not depend on the answer.

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// A declaration is a context, a memory, a node or a graph that a file declares or imports.
type declaration struct {
	in         *File
	kind, name string
	origin     *check.Origin // nil for a graph
	// One of these is set.
	store *check.Store
	node  *check.Node
	graph *check.Graph
}

// declarations returns those of a file, even if it has errors.
func (f *File) declarations() (all []*declaration) {
	if f == nil {
		return nil
	}
	for _, store := range slices.Concat(f.Program.Contexts, f.Program.Memories) {
		all = append(all, &declaration{in: f, kind: "store", name: store.Name, origin: &store.Origin, store: store})
	}
	for _, node := range f.Program.Nodes {
		all = append(all, &declaration{in: f, kind: "node", name: node.Name, origin: &node.Origin, node: node})
	}
	for _, graph := range f.Program.Graphs {
		all = append(all, &declaration{in: f, kind: "graph", name: graph.Name, graph: graph})
	}
	return all
}

func (d *declaration) imported() bool { return d.origin != nil && d.origin.Imported() }

// shape is all that stays the same if d, and what it refers to, are renamed.
func (d *declaration) shape() string {
	switch {
	case d.store != nil:
		return fmt.Sprintln(d.output(), d.store.Decl.MaxTokens.Value)
	case d.node != nil:
		return nodeShape(d.node)
	}
	steps := sha256.New()
	for step := range check.Walk(d.graph.Steps) {
		if fmt.Fprint(steps, step.Decl.Kind); step.Ref.Node != nil {
			fmt.Fprint(steps, nodeShape(step.Ref.Node))
		}
	}
	return fmt.Sprintf("graph %d %x\n", d.graph.Decl.Budget.Value, steps.Sum(nil))
}

func nodeShape(node *check.Node) string {
	decl := node.Decl
	return fmt.Sprintln("node", decl.In.Value, decl.Out.Value, len(decl.Reads), len(decl.Tools), slices.Collect(decl.Fields.Names()))
}

// output is what others get from d: a store's fields, a node's output, or a graph's input and output.
func (d *declaration) output() string {
	switch {
	case d.store != nil:
		return fmt.Sprint(d.store.Memory, d.members())
	case d.node != nil:
		return d.node.Decl.Output.Name
	case d.graph.Decl.HasHeader:
		return d.graph.Decl.Input.Name + " " + d.graph.Decl.Output.Name
	}
	return ""
}

// members returns d's fields, or its parameters and variables.
func (d *declaration) members() (names []string) {
	switch {
	case d.store != nil:
		return slices.Collect(d.store.Decl.Fields.Names())
	case d.node != nil:
		return slices.Collect(d.node.Decl.Fields.Names())
	}
	for _, param := range d.graph.Params {
		names = append(names, param.Name.Name)
	}
	for step := range check.Walk(d.graph.Steps) {
		if step.Var != nil {
			names = append(names, step.Var.Name.Name)
		}
	}
	return names
}

// A renaming pairs the declarations of one file with their base versions.
type renaming struct {
	*pairing[declaration]
	words map[string]string // the new name of each renamed declaration, output and member; see apply
}

func newRenaming(base, head *File) *renaming {
	p := newPairing(base.declarations(), head.declarations())
	name := func(d *declaration) [2]string { return [2]string{d.kind, d.name} }
	both := func(d *declaration) string { return d.shape() + d.output() }
	pairBy(p, name, name)
	pairBy(p, both, both)
	pairBy(p, (*declaration).output, (*declaration).output)
	pairBy(p, (*declaration).shape, (*declaration).shape)
	return &renaming{pairing: p}
}

// unpaired returns what only one side declares, or only one side imports.
func (r *renaming) unpaired() (went, came []*declaration) {
	for pair := range r.all() {
		if pair.both() && pair.base.imported() == pair.head.imported() {
			continue
		}
		if pair.base != nil {
			went = append(went, pair.base)
		}
		if pair.head != nil {
			came = append(came, pair.head)
		}
	}
	return went, came
}

var word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+`) })

// apply renames the names in a text such as `Review.score` or `A -> B`.
func (r *renaming) apply(text string) string {
	if r.words == nil {
		r.words = map[string]string{}
		for pair := range r.all() {
			if was, is := pair.base, pair.head; pair.both() {
				r.addWords([]string{was.name}, []string{is.name})
				r.addWords(was.members(), is.members())
				if was.node != nil {
					r.addWords([]string{was.output()}, []string{is.output()})
				}
			}
		}
	}
	return word().ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(r.words[name], name) })
}

// addWords records a rename wherever the new list has, at the same position, a name that the old list
// lacks.
func (r *renaming) addWords(was, is []string) {
	if len(was) != len(is) {
		return
	}
	before := sorted.Set(slices.Clone(was))
	for i := range was {
		if !sorted.Has(before, is[i]) {
			r.words[was[i]] = is[i]
		}
	}
}

// renames is a renaming, indexed for the walk of two cost trees.
type renames struct {
	*renaming
	newNames  map[*check.Origin]string       // by the declaration at the base
	oldNodes  map[string]*check.Node         // by their new names
	libraries map[*diag.File]map[string]bool // what each declares
	// imports holds, by name, what kept its name but now comes from another library.
	imports map[string]*check.Origin
}

func (r *renaming) indexed() *renames {
	index := &renames{r, map[*check.Origin]string{}, map[string]*check.Node{}, map[*diag.File]map[string]bool{}, map[string]*check.Origin{}}
	for pair := range r.all() {
		switch was, is := pair.base, pair.head; {
		case !pair.both() || was.origin == nil:
		case was.name != is.name && !index.swapped(was, is):
			if index.newNames[was.origin] = is.name; was.node != nil {
				index.oldNodes[is.name] = was.node
			}
		case was.name == is.name && is.imported() && was.origin.File.Name != is.origin.File.Name:
			index.imports[is.name] = is.origin
		}
	}
	return index
}

// swapped reports whether a file only imports another declaration, and none was renamed.
func (r *renames) swapped(was, is *declaration) bool {
	if !was.imported() && !is.imported() {
		return false
	}
	declares := func(library *diag.File, name string) bool {
		if r.libraries[library] == nil {
			r.libraries[library] = declaredIn(syntax.Parse(library))
		}
		return r.libraries[library][name]
	}
	from, to := was.origin.File, is.origin.File
	return from.Name != to.Name || declares(from, is.name) || declares(to, was.name)
}

func declaredIn(tree *syntax.File) map[string]bool {
	names := map[string]bool{}
	for _, store := range append(pointers(tree.Contexts), pointers(tree.Memories)...) {
		names[store.Name.Name] = true
	}
	for _, node := range pointers(tree.Nodes) {
		names[node.Name.Name] = true
	}
	return names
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
