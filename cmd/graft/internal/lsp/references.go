package lsp

// A name's occurrences can lie in many programs, since a library's node is bound anew in each
// importer. So a search links the occurrences that each program connects, and takes in the importers
// of every file that the linked set reaches, until it stops growing.

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sort"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
)

// A spot identifies an occurrence in any program.
type spot struct {
	file  string
	start int32
}

func spotOf(at diag.Place) spot { return spot{at.File.Name, at.Start} }

// An occurrence is a name without its pointers into a program.
type occurrence struct {
	diag.Place
	isDef  bool
	kind   check.DefKind // of a definition
	shared bool          // it stands in a context or a node, so importers can see it
	memory string        // the memory that it stands in, if any
}

// A survey is what one program says about one spelling.
type survey struct {
	name        string
	occurrences []occurrence
	links       [][2]spot
	guesses     []guess
	sources     []*diag.File // the file, and those that it imports
	broken      bool         // the file has a syntax error, and may hold the spelling where it cannot be seen
	standsIn    bool         // some output is a graph's result only by having the right fields
}

// A guess is a string or a word that may stand for an enum's value.
type guess struct {
	diag.Place
	value spot
}

// A query says what to survey.
type query struct {
	spelling string
	ties     bool // also link the definitions that must share a name
	topLevel bool // the name is a declaration's, so fields do not matter
}

// surveyOf links each use of a spelling to its definitions.
func surveyOf(module *load.Module, p *check.Program, q query) *survey {
	s := &survey{name: module.Name(), sources: []*diag.File{p.File.Source}}
	s.broken = p.File.Diagnostics.HasErrors() && strings.Contains(p.File.Source.Text, q.spelling)
	for _, library := range module.Imports {
		if library != nil {
			s.sources = append(s.sources, library.Syntax.Source)
		}
	}
	var info *check.Info
	if q.topLevel {
		info = check.NewInfoAbout(p, q.spelling)
	} else {
		info = check.NewInfo(p)
	}
	linked := map[**check.Def]bool{} // many uses share one list
	link := func(defs []*check.Def) {
		if len(defs) > 1 && !linked[&defs[0]] {
			linked[&defs[0]] = true
			for _, def := range defs[1:] {
				s.links = append(s.links, [2]spot{spotOf(defs[0].Place), spotOf(def.Place)})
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
			s.links = append(s.links, [2]spot{spotOf(name.Place), spotOf(name.Defs[0].Place)})
			link(name.Defs)
		}
		found.shared = name.File != p.File.Source || declarationAt(p.File.Contexts, name.Start) != nil || declarationAt(p.File.Nodes, name.Start) != nil
		if memory := declarationAt(p.File.Memories, name.Start); memory != nil && !found.shared {
			found.memory = memory.Name.Name
		}
		s.occurrences = append(s.occurrences, found)
	}
	if q.ties {
		s.standsIn = !q.topLevel && standsIn(p)
		for _, tie := range info.Ties {
			if tie[0].Name == q.spelling {
				link(tie)
			}
		}
		for _, name := range info.Guesses {
			if name.Defs[0].Name == q.spelling {
				for _, def := range name.Defs {
					s.guesses = append(s.guesses, guess{name.Place, spotOf(def.Place)})
				}
			}
		}
	}
	return s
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
	found   map[spot]occurrence
	surveys map[string]*survey // of the programs that could hold one
}

// search finds what is linked to a name: in its own program alone, unless everywhere is set.
func (r *request) search(start *check.Name, ties, everywhere bool) (*search, error) {
	q := query{spelling: start.File.Slice(start.Span), ties: ties, topLevel: len(start.Defs) > 0 && start.Defs[0].Kind <= check.GraphDef}
	s := &search{surveys: map[string]*survey{}}
	neighbours, all := map[spot][]spot{}, map[spot]occurrence{}
	var disk *scan
	expanded := map[string]bool{}
	for surveys := []*survey{surveyOf(r.here.module, r.here.program, q)}; len(surveys) > 0; {
		for _, survey := range surveys {
			s.surveys[survey.name] = survey
			for _, o := range survey.occurrences {
				all[spotOf(o.Place)] = o
			}
			for _, link := range survey.links {
				neighbours[link[0]], neighbours[link[1]] = append(neighbours[link[0]], link[1]), append(neighbours[link[1]], link[0])
			}
		}
		s.found = reachable(spotOf(start.Place), neighbours, all)
		if !everywhere {
			break
		}
		var next []string
		for at, o := range s.found {
			if expanded[at.file] || !o.shared {
				continue
			}
			if expanded[at.file] = true; disk == nil {
				var err error
				if disk, err = r.index.refresh(r.ctx); err != nil {
					return nil, err
				}
				next = slices.Clone(disk.broken) // there is no telling what they import
			}
			next = append(append(next, at.file), r.importers(disk, at.file)...)
		}
		slices.Sort(next)
		next = slices.DeleteFunc(slices.Compact(next), func(name string) bool { return s.surveys[name] != nil })
		var err error
		if surveys, err = r.surveyAll(next, q); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (v *view) surveyAll(names []string, q query) ([]*survey, error) {
	surveys := make([]*survey, len(names))
	return surveys, inParallel(v.ctx, runtime.GOMAXPROCS(0), len(names), func(i int) error {
		return v.checker.Borrow(v.loader, names[i:i+1], func(loans []check.Loan) {
			surveys[i] = surveyOf(loans[0].Module, loans[0].Program, q)
		})
	})
}

func reachable(start spot, neighbours map[spot][]spot, all map[spot]occurrence) map[spot]occurrence {
	found := map[spot]occurrence{start: all[start]}
	for queue := []spot{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range neighbours[queue[0]] {
			if _, seen := found[next]; !seen {
				found[next], queue = all[next], append(queue, next)
			}
		}
	}
	return found
}

// sorted returns the occurrences by file and position.
func (s *search) sorted() []occurrence {
	return slices.SortedFunc(maps.Values(s.found), func(a, b occurrence) int {
		return cmp.Or(strings.Compare(a.File.Name, b.File.Name), cmp.Compare(a.Start, b.Start))
	})
}

// locations searches from the cursor, and returns the places of the wanted occurrences.
func (r *request) locations(everywhere bool, wanted func(occurrence) bool) ([]protocol.Location, error) {
	locations := []protocol.Location{}
	name := r.here.nameAt(r.cursor)
	if name == nil {
		return locations, nil
	}
	s, err := r.search(name, false, everywhere)
	if err != nil {
		return nil, err
	}
	for _, o := range s.sorted() {
		if wanted(o) {
			locations = append(locations, r.location(o.Place))
		}
	}
	return locations, nil
}

func (r *request) references() (any, error) {
	return r.locations(true, func(o occurrence) bool { return !o.isDef || r.Context.IncludeDeclaration })
}

func (r *request) highlights() (any, error) {
	locations, err := r.locations(false, func(o occurrence) bool { return o.File.Name == r.name })
	highlights := make([]protocol.DocumentHighlight, len(locations))
	for i := range locations {
		highlights[i].Range = locations[i].Range
	}
	return highlights, err
}

func (r *request) definition() (any, error) {
	for i, decl := range r.here.program.File.Imports {
		if library := r.here.module.Imports[i]; library != nil && decl.PathSpan.Start <= r.cursor && r.cursor <= decl.PathSpan.End {
			return []protocol.Location{{URI: r.uri(library.Name())}}, nil
		}
	}
	name := r.here.nameAt(r.cursor)
	if name == nil || len(name.Defs) == 0 { // a library may leave a name to its importers
		return r.locations(len(r.here.program.Graphs) == 0, func(o occurrence) bool { return o.isDef })
	}
	locations := make([]protocol.Location, len(name.Defs))
	for i, def := range name.Defs {
		locations[i] = r.location(def.Place)
	}
	return locations, nil
}
