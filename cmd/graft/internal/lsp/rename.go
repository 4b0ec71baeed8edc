package lsp

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

func (r *request) prepareRename() (any, error) {
	name := r.here.nameAt(r.cursor)
	if name == nil {
		return nil, nil
	}
	return protocol.RangeWithPlaceholder{Range: r.here.rangeOf(name.Span), Placeholder: r.here.Slice(name.Span)}, nil
}

// A renaming is the edit of every occurrence that a search found.
type renaming struct {
	*request
	*search
	old, new string
	changed  map[string]bool        // by file
	affected map[string]*fileRefs   // the programs that have a changed file in them, by name
	kinds    map[check.DefKind]bool // of the renamed definitions
}

func newRenaming(r *request, s *search, old string) *renaming {
	n := &renaming{
		request: r, search: s, old: old, new: r.NewName,
		changed: map[string]bool{}, affected: maps.Clone(s.searched), kinds: map[check.DefKind]bool{},
	}
	for _, o := range n.found {
		if n.changed[o.File.Name] = true; o.isDef {
			n.kinds[o.kind] = true
		}
	}
	maps.DeleteFunc(n.affected, func(_ string, refs *fileRefs) bool {
		return !slices.ContainsFunc(refs.sources, func(source *diag.File) bool { return n.changed[source.Name] })
	})
	return n
}

func (r *request) rename() (any, error) {
	name := r.here.nameAt(r.cursor)
	if name == nil {
		return nil, errors.New("there is no name here that can be renamed")
	}
	s, err := r.search(name, query{everywhere: true, ties: true})
	if err != nil {
		return nil, err
	}
	n, changes := newRenaming(r, s, r.here.Slice(name.Span)), map[string][]protocol.TextEdit{}
	if n.new == n.old {
		return protocol.WorkspaceEdit{Changes: changes}, nil
	}
	if err := n.verify(); err != nil {
		return nil, fmt.Errorf("cannot rename `%s` to `%s`: %w", n.old, n.new, err)
	}
	locations, err := r.locationsOf(n.found)
	if err != nil {
		return nil, err
	}
	for _, at := range locations {
		changes[at.URI] = append(changes[at.URI], protocol.TextEdit{Range: at.Range, NewText: n.new})
	}
	return protocol.WorkspaceEdit{Changes: changes}, n.warnOfLeftovers()
}

// checkAllFound returns an error if the search may have missed a use of the old name.
func (n *renaming) checkAllFound() error {
	for _, name := range slices.Sorted(maps.Keys(n.searched)) {
		refs := n.searched[name]
		// The syntax error may be in an import, so a file counts as an importer if its text names a changed file.
		named := func(o occurrence) bool {
			return o.shared && strings.Contains(refs.sources[0].Text, path.Base(o.File.Name))
		}
		if refs.broken && (n.affected[name] != nil || slices.ContainsFunc(n.found, named)) {
			return fmt.Errorf("%s has a syntax error, so not every use in it can be found", name)
		}
		for _, guess := range refs.guesses {
			if n.vertex(guess.value).found {
				return fmt.Errorf("the `%s` at %s:%d may stand for it too; change that one by hand first", n.old, name, guess.File.Line(guess.Start))
			}
		}
	}
	return nil
}

// verify makes the edits in memory, and returns why they would change what some program means.
func (n *renaming) verify() error {
	if len(n.kinds) == 0 {
		return errors.New("it is not declared")
	}
	for kind := range n.kinds {
		if !kind.Allows(n.new) {
			return errors.New("a name is made of ASCII letters, digits and `_`, does not start with a digit, and is no keyword")
		}
	}
	if err := n.checkAllFound(); err != nil {
		return err
	}
	texts, renamed := n.edited()
	after, atRisk := n.with(texts), n.atRisk()
	results, err := after.refsInAll(atRisk, query{spelling: n.new, ties: true})
	if err != nil {
		return err
	}
	for _, refs := range results {
		if other := clash(refs, renamed); other != nil {
			return fmt.Errorf("it would clash with the `%s` at %s:%d", n.new, other.File.Name, other.File.Line(other.Start))
		}
	}
	return sameFindings(n.view, after, atRisk)
}

// atRisk returns the sorted names of the programs that have to be checked again after the edits.
// Most need not be: a name cannot clash in a program whose text lacks it.
func (n *renaming) atRisk() (names []string) {
	mentions := func(source *diag.File) bool { return strings.Contains(source.Text, n.new) }
	changesShape := n.kinds[check.FieldDef] || n.kinds[check.EnumDef]
	ignoresCase := n.kinds[check.MemoryDef] // memories clash whatever their case
	for name, refs := range n.affected {
		if name == n.name || changesShape && refs.standsIn || ignoresCase || slices.ContainsFunc(refs.sources, mentions) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// edited returns the new text of each file that changes, and where the new names stand in it.
func (n *renaming) edited() (texts map[string]string, renamed map[occurrenceID]bool) {
	texts, renamed = map[string]string{}, map[occurrenceID]bool{}
	var edits []diag.Edit // of one file
	for i, o := range n.found {
		shift := int32(len(edits) * (len(n.new) - len(n.old)))
		renamed[occurrenceID{o.File.Name, o.Start + shift}] = true
		edits = append(edits, diag.Edit{Span: o.Span, Text: n.new})
		if i+1 == len(n.found) || n.found[i+1].File.Name != o.File.Name {
			texts[o.File.Name], edits = diag.Apply(o.File.Text, edits), edits[:0]
		}
	}
	return texts, renamed
}

// clash returns an occurrence that had the new name before, and is now taken for a renamed one.
func clash(refs *fileRefs, renamed map[occurrenceID]bool) *occurrence {
	mixed := map[occurrenceID]bool{}
	for _, link := range refs.links {
		if renamed[link[0]] != renamed[link[1]] {
			mixed[link[0]], mixed[link[1]] = true, true
		}
	}
	// The language lets a graph share a node's name, say, but nobody would want that of a rename.
	topLevel := func(o occurrence) bool { return o.isDef && o.kind.TopLevel() }
	renamesTopLevel := slices.ContainsFunc(refs.occurrences, func(o occurrence) bool { return renamed[idOf(o.Place)] && topLevel(o) })
	for i, o := range refs.occurrences {
		if at := idOf(o.Place); !renamed[at] && (mixed[at] || renamesTopLevel && topLevel(o)) {
			return &refs.occurrences[i]
		}
	}
	return nil
}

// sameFindings returns an error if some files gain or lose a finding. It compares them by code and
// line, which a rename does not change.
func sameFindings(before, after *view, names []string) error {
	type key struct {
		file string
		line int
		code diag.Code
	}
	surplus := map[key]int{} // the count after, less that before
	var all []result.Finding
	for i, v := range [...]*view{after, before} {
		findings, err := v.analyzer.Findings(v.ctx, workspace.Selection{Files: names})
		if err != nil {
			return err
		}
		for _, f := range findings {
			surplus[key{f.File, f.Line, f.Code}] += 1 - 2*i
		}
		all = append(all, findings...)
	}
	for _, f := range all {
		if count := surplus[key{f.File, f.Line, f.Code}]; count > 0 {
			return fmt.Errorf("it would cause %s at %s:%d: %s", f.Code, f.File, f.Line, f.Message)
		} else if count < 0 {
			return fmt.Errorf("it would change what %s:%d means, where there is now a %s", f.File, f.Line, f.Code)
		}
	}
	return nil
}
