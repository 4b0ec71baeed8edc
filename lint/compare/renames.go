package compare

// Which declarations of a file were renamed?
//
// Causes and findings both ask, so that a new name is taken neither for an edit nor for a new mistake.
// The gate does not depend on the answer.

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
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
	in *File
	// One of these is set.
	store *check.Store
	node  *check.Node
	graph *check.Graph
}

// declarations returns those of a file, even if it has errors.
func (f *File) declarations() []*declaration {
	if f == nil {
		return nil
	}
	f.declareOnce.Do(func() { f.declared = declarationsOf(f) })
	return f.declared
}

func declarationsOf(f *File) []*declaration {
	p := f.Program
	all := make([]declaration, 0, len(p.Contexts)+len(p.Memories)+len(p.Nodes)+len(p.Graphs))
	for _, store := range slices.Concat(p.Contexts, p.Memories) {
		all = append(all, declaration{in: f, store: store})
	}
	for _, node := range p.Nodes {
		all = append(all, declaration{in: f, node: node})
	}
	for _, graph := range p.Graphs {
		all = append(all, declaration{in: f, graph: graph})
	}
	return pointers(all)
}

// about returns d's kind and name, and where it comes from. A graph has no origin.
func (d *declaration) about() (kind, name string, origin *check.Origin) {
	switch {
	case d.store != nil:
		return "store", d.store.Name, &d.store.Origin
	case d.node != nil:
		return "node", d.node.Name, &d.node.Origin
	}
	return "graph", d.graph.Name, nil
}

func (d *declaration) name() string { _, name, _ := d.about(); return name }

func (d *declaration) origin() *check.Origin { _, _, origin := d.about(); return origin }

func (d *declaration) imported() bool { return d.graph == nil && d.origin().Imported() }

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
	for _, v := range d.graph.Vars() {
		names = append(names, v.Name.Name)
	}
	return names
}

// A declarationKey is what two declarations can have in common.
type declarationKey struct{ kind, name, shape, output string }

// declarationKeys are the ways to know a declaration, the surest first.
var declarationKeys = [...]func(*declaration) declarationKey{
	func(d *declaration) declarationKey {
		kind, name, _ := d.about()
		return declarationKey{kind: kind, name: name}
	},
	func(d *declaration) declarationKey {
		return declarationKey{kind: "both", shape: d.shape(), output: d.output()}
	},
	func(d *declaration) declarationKey { return declarationKey{output: d.output()} },
	func(d *declaration) declarationKey { return declarationKey{shape: d.shape()} },
}

// candidates returns those of f's declarations that can be paired with some others. A large file that is split
// up is paired with each piece, so it is indexed once, and then each pair costs only the size of the piece.
func (f *File) candidates(others []*declaration) (few []*declaration) {
	all := f.declarations()
	if len(all) <= 16*len(others) || len(others) == 0 {
		return all
	}
	f.indexOnce.Do(func() {
		f.index = map[declarationKey][]int{}
		for i, d := range all {
			for _, keyOf := range declarationKeys {
				key := keyOf(d)
				f.index[key] = append(f.index[key], i)
			}
		}
	})
	found, seen := map[int]bool{}, map[declarationKey]bool{}
	for _, d := range others {
		for _, keyOf := range declarationKeys {
			key := keyOf(d)
			// Pairs are made in order, so those that come later are never reached.
			for n := 0; !seen[key] && n < min(len(f.index[key]), len(others)); n++ {
				found[f.index[key][n]] = true
			}
			seen[key] = true
		}
	}
	for _, i := range slices.Sorted(maps.Keys(found)) {
		few = append(few, all[i])
	}
	return few
}

// A renaming pairs the declarations of one file with their base versions.
type renaming struct {
	*pairing[declaration]
	files sides[File]
	words map[string]string // the new name of each renamed declaration, output and member; see apply
}

func newRenaming(base, head *File) *renaming {
	p := newPairing(base.candidates(head.declarations()), head.candidates(base.declarations()))
	for _, keyOf := range declarationKeys {
		pairBy(p, keyOf, keyOf)
	}
	return &renaming{pairing: p, files: sides[File]{base, head}}
}

// unpaired returns what only one side declares, or only one side imports.
func (r *renaming) unpaired() (went, came []*declaration) {
	paired := map[*declaration]bool{}
	for pair := range r.all() {
		if pair.both() && pair.base.imported() == pair.head.imported() {
			paired[pair.base], paired[pair.head] = true, true
		}
	}
	rest := func(f *File) []*declaration {
		return slices.DeleteFunc(slices.Clone(f.declarations()), func(d *declaration) bool { return paired[d] })
	}
	return rest(r.files.base), rest(r.files.head)
}

var word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+`) })

// apply renames the names in a text such as `Review.score` or `A -> B`.
func (r *renaming) apply(text string) string {
	if r.words == nil {
		r.words = map[string]string{}
		for pair := range r.all() {
			if was, is := pair.base, pair.head; pair.both() {
				r.addWords([]string{was.name()}, []string{is.name()})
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
	baseNodes    []*check.Node
	heads, bases []*check.Node                  // the other side's version of each node, by its Index
	stores       map[*check.Store]*check.Store  // the head's version of each of the base's
	libraries    map[*diag.File]map[string]bool // what each declares
	// imports holds, by name, what kept its name but now comes from another library.
	imports map[string]*check.Origin
}

// newRenames takes two files that have figures.
func newRenames(base, head *File) *renames {
	r := &renames{
		renaming: newRenaming(base, head), baseNodes: base.Program.Nodes,
		heads: make([]*check.Node, len(base.Program.Nodes)), bases: make([]*check.Node, len(head.Program.Nodes)),
		stores: map[*check.Store]*check.Store{}, libraries: map[*diag.File]map[string]bool{}, imports: map[string]*check.Origin{},
	}
	for pair := range r.all() {
		was, is := pair.base, pair.head
		if !pair.both() || was.graph != nil || was.name() != is.name() && r.swapped(was, is) {
			continue
		}
		if was.node != nil {
			r.heads[was.node.Index], r.bases[is.node.Index] = is.node, was.node
		} else {
			r.stores[was.store] = is.store
		}
		if was.name() == is.name() && is.imported() && was.origin().File.Name != is.origin().File.Name {
			r.imports[is.name()] = is.origin()
		}
	}
	return r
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
	from, to := was.origin().File, is.origin().File
	return from.Name != to.Name || declares(from, is.name()) || declares(to, was.name())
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

// versions returns both versions of a node of either side. The node may be nil.
func (r *renames) versions(node *check.Node) sides[check.Node] {
	switch {
	case node == nil:
		return sides[check.Node]{}
	case node.Index < len(r.baseNodes) && r.baseNodes[node.Index] == node:
		return sides[check.Node]{node, r.heads[node.Index]}
	}
	return sides[check.Node]{r.bases[node.Index], node}
}

// current returns the head's version of a node of either side or, if it has none, the node itself.
func (r *renames) current(node *check.Node) *check.Node { return r.versions(node).either() }

// nameOf returns the name of a node's current version. It is empty for no node.
func (r *renames) nameOf(node *check.Node) string {
	if node == nil {
		return ""
	}
	return r.current(node).Name
}

// storeName returns what the head calls a context or a memory of either side.
func (r *renames) storeName(store *check.Store) string { return cmp.Or(r.stores[store], store).Name }

// blameImport moves an edit to the import that caused it. When an import turns to a library that was
// there before, nobody edited that library's lines.
func (c *comparison) blameImport(e edit) edit {
	if origin := c.imports[e.subject]; origin != nil && e.at.File == origin.File && !c.newFiles[origin.File.Name] {
		e.at, e.message = origin.Local, fmt.Sprintf("now imported from `%s`: %s", origin.File.Name, e.message)
	}
	return e
}
