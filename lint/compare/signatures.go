package compare

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// A signature is what a context, a memory, a node or a graph is recognized by in another revision.
type signature struct {
	file, kind, name string
	imported         bool
	shape            string   // all that stays the same if it, and what it refers to, are renamed
	output           string   // what a node produces, or a graph takes and gives
	members          []string // its fields, or its parameters and variables
}

// signatures returns those of all that a file declares or imports, even if the file has errors.
func (f *File) signatures() (all []*signature) {
	if f == nil {
		return nil
	}
	shapes := map[string]string{}
	add := func(s signature, shape ...any) {
		s.file, s.shape = f.name(), fmt.Sprintln(s.kind, shape)
		all, shapes[s.name] = append(all, &s), s.shape
	}
	for _, store := range slices.Concat(f.Program.Contexts, f.Program.Memories) {
		fields := slices.Collect(store.Decl.Fields.Names())
		add(signature{kind: "store", name: store.Name, imported: store.Imported(), members: fields}, store.Memory, store.Decl.MaxTokens.Value, fields)
	}
	for _, node := range f.Program.Nodes {
		decl, fields := node.Decl, slices.Collect(node.Decl.Fields.Names())
		add(signature{kind: "node", name: node.Name, imported: node.Imported(), output: decl.Output.Name, members: fields},
			decl.In.Value, decl.Out.Value, len(decl.Reads), len(decl.Tools), fields)
	}
	for _, graph := range f.Program.Graphs {
		s, steps := signature{kind: "graph", name: graph.Name}, sha256.New()
		if graph.Decl.HasHeader {
			s.output = graph.Decl.Input.Name + " " + graph.Decl.Output.Name
		}
		for _, param := range graph.Decl.Params {
			s.members = append(s.members, param.Name.Name)
		}
		for step := range check.Walk(graph.Steps) {
			switch fmt.Fprint(steps, step.Decl.Kind); step.Decl.Kind {
			case syntax.RunStep:
				fmt.Fprint(steps, shapes[step.Decl.Name.Name])
			case syntax.LetStep:
				s.members = append(s.members, step.Decl.Name.Name)
			case syntax.ForeachStep:
				s.members = append(s.members, step.Decl.Loop.Binding.Name)
			}
		}
		add(s, graph.Decl.Budget.Value, steps.Sum(nil))
	}
	return all
}

// A renaming says what became of the names in one file.
type renaming struct {
	newNames   map[string]string // by old name
	went, came []*signature      // what only one side declares, or only one side imports
}

func newRenaming(base, head *File) *renaming {
	p := newPairing(base.signatures(), head.signatures())
	for _, key := range []func(*signature) string{
		func(s *signature) string { return s.shape + s.name },
		func(s *signature) string { return s.shape + s.output },
		func(s *signature) string { return s.kind + " " + s.name },
		func(s *signature) string { return s.output },
		func(s *signature) string { return s.shape },
	} {
		pairBy(p, key, key)
	}
	r := &renaming{newNames: map[string]string{}}
	for pair := range p.all() {
		was, is := pair.base, pair.head
		if was != nil && (is == nil || is.imported != was.imported) {
			r.went = append(r.went, was)
		}
		if is != nil && (was == nil || is.imported != was.imported) {
			r.came = append(r.came, is)
		}
		if was != nil && is != nil {
			r.add([]string{was.name}, []string{is.name})
			r.add(was.members, is.members)
			if was.kind == "node" {
				r.add([]string{was.output}, []string{is.output})
			}
		}
	}
	return r
}

// add takes a name as renamed if a name that the list did not have stands in its place.
func (r *renaming) add(was, is []string) {
	if len(was) != len(is) {
		return
	}
	before := sorted.Set(slices.Clone(was))
	for i := range was {
		if !sorted.Has(before, is[i]) {
			r.newNames[was[i]] = is[i]
		}
	}
}

var word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+`) })

// apply renames the names in an argument such as `Review.score` or `A -> B`.
func (r *renaming) apply(arg string) string {
	return word().ReplaceAllStringFunc(arg, func(name string) string { return cmp.Or(r.newNames[name], name) })
}

func declaredIn(tree *syntax.File) map[string]bool {
	names := map[string]bool{}
	for _, store := range append(pointers(tree.Contexts), pointers(tree.Memories)...) {
		names[store.Name.Name] = true
	}
	for _, node := range pointers(tree.Nodes) {
		names[node.Name.Name], names[node.Output.Name] = true, true
	}
	for _, graph := range pointers(tree.Graphs) {
		names[graph.Name.Name] = true
	}
	return names
}
