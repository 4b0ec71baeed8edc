package lsp

import (
	"slices"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/lint/parallel"
)

// locations searches from the cursor, and returns the places of the wanted occurrences.
func (r *request) locations(everywhere bool, wanted func(occurrence) bool) ([]protocol.Location, error) {
	name := r.here.nameAt(r.cursor)
	if name == nil {
		return []protocol.Location{}, nil
	}
	s, err := r.search(name, query{everywhere: everywhere})
	if err != nil {
		return nil, err
	}
	return r.locationsOf(slices.DeleteFunc(s.found, func(o occurrence) bool { return !wanted(o) }))
}

// locationsOf works on every core, since each file's lines have to be counted.
func (v *view) locationsOf(occurrences []occurrence) ([]protocol.Location, error) {
	locations := make([]protocol.Location, len(occurrences))
	return locations, parallel.For(v.ctx, len(occurrences), func(i int) error {
		locations[i] = v.location(occurrences[i].Place)
		return nil
	})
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
