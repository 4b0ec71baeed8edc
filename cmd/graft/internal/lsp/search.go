package lsp

// This file finds every occurrence of a name. They can lie in many programs, because each importer
// binds a library's node anew: its `reads: [Ticket]` may mean another Ticket in each.
//
// Each program contributes links between occurrences, such as from a use to its definition. A search
// follows the links from where it starts. When it reaches a declaration that can be imported, it adds
// the programs of that file's importers, and goes on until it finds no more.

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/parallel"
)

// An occurrenceID is the same in every program that has the occurrence.
type occurrenceID struct {
	file  string
	start int32
}

func idOf(at diag.Place) occurrenceID { return occurrenceID{at.File.Name, at.Start} }

// An occurrence is a check.Name that can outlive its program.
type occurrence struct {
	diag.Place
	isDef  bool
	kind   check.DefKind // of a definition
	shared bool          // it stands in a context or a node, so importers can see it
	memory string        // the memory that it stands in, if any
}

// A fileRefs holds the occurrences of one spelling in one file's program, and the links between them.
type fileRefs struct {
	name        string
	occurrences []occurrence
	links       [][2]occurrenceID
	guesses     []guess
	sources     []*diag.File // the file, and those that it imports
	broken      bool         // the file's text has the spelling, and a syntax error may hide an occurrence
	standsIn    bool         // see standsIn
}

// A guess is a string or a word that may stand for an enum's value.
type guess struct {
	diag.Place
	value occurrenceID
}

// A query says what to search for.
type query struct {
	spelling   string
	everywhere bool // look beyond the program where the search starts
	ties       bool // also link the definitions that must share a name, as a rename needs
	topLevel   bool // the name is a declaration's, so fields do not matter
}

// refsIn links each use of a spelling to its definitions.
func refsIn(module *load.Module, p *check.Program, q query) *fileRefs {
	refs := &fileRefs{name: module.Name(), sources: []*diag.File{p.File.Source}}
	refs.broken = p.File.Diagnostics.HasErrors() && strings.Contains(p.File.Source.Text, q.spelling)
	for _, library := range module.Imports {
		if library != nil {
			refs.sources = append(refs.sources, library.Syntax.Source)
		}
	}
	var info *check.Info
	if q.topLevel {
		info = check.NewInfoAbout(p, q.spelling)
	} else {
		info = check.NewInfo(p)
	}
	linked := map[**check.Def]bool{} // by the address of a list, since many uses share one
	link := func(defs []*check.Def) {
		if len(defs) > 1 && !linked[&defs[0]] {
			linked[&defs[0]] = true
			for _, def := range defs[1:] {
				refs.links = append(refs.links, [2]occurrenceID{idOf(defs[0].Place), idOf(def.Place)})
			}
		}
	}
	for i := range info.Names {
		name := &info.Names[i]
		if name.File.Slice(name.Span) != q.spelling {
			continue
		}
		found := occurrence{Place: name.Place, isDef: name.IsDef()}
		if found.isDef {
			found.kind = name.Defs[0].Kind
		} else if len(name.Defs) > 0 {
			refs.links = append(refs.links, [2]occurrenceID{idOf(name.Place), idOf(name.Defs[0].Place)})
			link(name.Defs)
		}
		found.shared = name.File != p.File.Source || declarationAt(p.File.Contexts, name.Start) != nil || declarationAt(p.File.Nodes, name.Start) != nil
		if memory := declarationAt(p.File.Memories, name.Start); memory != nil && !found.shared {
			found.memory = memory.Name.Name
		}
		refs.occurrences = append(refs.occurrences, found)
	}
	if q.ties {
		refs.standsIn = !q.topLevel && standsIn(p)
		for _, tie := range info.Ties {
			if tie[0].Name == q.spelling {
				link(tie)
			}
		}
		for _, name := range info.Guesses {
			if name.Defs[0].Name == q.spelling {
				for _, def := range name.Defs {
					refs.guesses = append(refs.guesses, guess{name.Place, idOf(def.Place)})
				}
			}
		}
	}
	return refs
}

// declarationAt returns the one of some declarations in source order that holds an offset, or nil.
func declarationAt[T interface{ Extent() diag.Span }](decls []T, offset int32) *T {
	i := sort.Search(len(decls), func(i int) bool { return decls[i].Extent().End > offset })
	if i < len(decls) && decls[i].Extent().Start <= offset {
		return &decls[i]
	}
	return nil
}

// A search is the set of occurrences that are linked to one.
type search struct {
	found    []occurrence         // once the search has ended, by file and position
	searched map[string]*fileRefs // by name
	graph    map[occurrenceID]*vertex
}

type vertex struct {
	occurrence
	linked []*vertex
	found  bool
}

// search finds what is linked to a name, which sets the query's spelling.
func (r *request) search(start *check.Name, q query) (*search, error) {
	q.spelling, q.topLevel = start.File.Slice(start.Span), len(start.Defs) > 0 && start.Defs[0].Kind.TopLevel()
	s := &search{searched: map[string]*fileRefs{}, graph: map[occurrenceID]*vertex{}}
	s.add(refsIn(r.here.module, r.here.program, q))
	s.reach(s.vertex(idOf(start.Place)))
	if q.everywhere && slices.ContainsFunc(s.found, func(o occurrence) bool { return o.shared }) {
		if err := r.searchImporters(s, q); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(s.found, func(a, b occurrence) int {
		return cmp.Or(strings.Compare(a.File.Name, b.File.Name), cmp.Compare(a.Start, b.Start))
	})
	return s, nil
}

// searchImporters adds the importers of each file in which s finds a shared occurrence.
func (v *view) searchImporters(s *search, q query) error {
	disk, err := v.index.refresh(v.ctx)
	if err != nil {
		return err
	}
	next := slices.Clone(disk.broken) // there is no telling what they import
	expanded := map[string]bool{}
	for done := 0; done < len(s.found); next = nil {
		for ; done < len(s.found); done++ {
			if o := s.found[done]; o.shared && !expanded[o.File.Name] {
				expanded[o.File.Name] = true
				next = append(append(next, o.File.Name), v.importers(disk, o.File.Name)...)
			}
		}
		slices.Sort(next)
		added, err := v.refsInAll(slices.DeleteFunc(slices.Compact(next), func(name string) bool { return s.searched[name] != nil }), q)
		if err != nil {
			return err
		}
		for _, refs := range added {
			s.add(refs)
		}
	}
	return nil
}

// add takes in a program's occurrences, and follows its links from those that are found already.
func (s *search) add(refs *fileRefs) {
	s.searched[refs.name] = refs
	for _, o := range refs.occurrences {
		s.vertex(idOf(o.Place)).occurrence = o
	}
	for _, link := range refs.links {
		a, b := s.vertex(link[0]), s.vertex(link[1])
		if a.found || b.found {
			s.reach(a)
			s.reach(b)
		} else {
			a.linked, b.linked = append(a.linked, b), append(b.linked, a)
		}
	}
}

func (s *search) vertex(id occurrenceID) *vertex {
	if s.graph[id] == nil {
		s.graph[id] = new(vertex)
	}
	return s.graph[id]
}

// reach marks a vertex as found, with all that is linked to it.
func (s *search) reach(v *vertex) {
	if !v.found {
		v.found, s.found = true, append(s.found, v.occurrence)
		for _, next := range v.linked {
			s.reach(next)
		}
	}
}

// refsInAll is refsIn for some files, less those that are gone. It only parses them and binds their
// names, in batches as `check` does.
func (v *view) refsInAll(names []string, q query) ([]*fileRefs, error) {
	batches := slices.Collect(slices.Chunk(names, check.BatchSize(len(names))))
	results := make([][]*fileRefs, len(batches))
	err := parallel.For(v.ctx, len(batches), func(i int) error {
		return v.checker.Borrow(v.loader, v.existing(batches[i]), func(loans []check.Loan) {
			for _, loan := range loans {
				results[i] = append(results[i], refsIn(loan.Module, loan.Program, q))
			}
		})
	})
	return slices.Concat(results...), err
}

// standsIn reports whether some output can be a graph's result only because it has the right fields.
// Renaming a field could end that.
func standsIn(p *check.Program) bool {
	for _, graph := range p.Graphs {
		for _, node := range p.Nodes {
			if graph.Output != nil && !slices.Contains(node.Symbols[:], graph.Output) && flow.StandsIn(node, graph) {
				return true
			}
		}
	}
	return false
}
