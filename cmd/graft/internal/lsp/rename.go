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
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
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
	old, new    string
	occurrences []occurrence
	changed     map[string]bool // by file
	kinds       map[check.DefKind]bool
}

func (r *request) rename() (any, error) {
	name := r.here.nameAt(r.cursor)
	if name == nil {
		return nil, errors.New("there is no name here that can be renamed")
	}
	s, err := r.search(name, true, true)
	if err != nil {
		return nil, err
	}
	n := &renaming{r, s, r.here.Slice(name.Span), r.NewName, s.sorted(), map[string]bool{}, map[check.DefKind]bool{}}
	for _, o := range n.occurrences {
		if n.changed[o.File.Name] = true; o.isDef {
			n.kinds[o.kind] = true
		}
	}
	changes := map[string][]protocol.TextEdit{}
	if n.new == n.old {
		return protocol.WorkspaceEdit{Changes: changes}, nil
	}
	if err := n.verify(); err != nil {
		return nil, fmt.Errorf("cannot rename `%s` to `%s`: %w", n.old, n.new, err)
	}
	for _, o := range n.occurrences {
		at := r.location(o.Place)
		changes[at.URI] = append(changes[at.URI], protocol.TextEdit{Range: at.Range, NewText: n.new})
	}
	return protocol.WorkspaceEdit{Changes: changes}, n.warnOfLeftovers()
}

// affects reports whether the program of a survey changes.
func (n *renaming) affects(s *survey) bool {
	return slices.ContainsFunc(s.sources, func(source *diag.File) bool { return n.changed[source.Name] })
}

// complete returns why some use of the old name may not have been found.
func (n *renaming) complete() error {
	for _, name := range slices.Sorted(maps.Keys(n.surveys)) {
		s := n.surveys[name]
		// The error may be in the very import, so naming a file that changes counts as importing it.
		named := func(o occurrence) bool {
			return o.shared && strings.Contains(s.sources[0].Text, path.Base(o.File.Name))
		}
		if s.broken && (n.affects(s) || slices.ContainsFunc(n.occurrences, named)) {
			return fmt.Errorf("%s has a syntax error, so not every use in it can be found", name)
		}
		for _, guess := range s.guesses {
			if _, renamed := n.found[guess.value]; renamed {
				return fmt.Errorf("the `%s` at %s:%d may stand for it too; change that one by hand first", n.old, name, guess.File.Line(guess.Start))
			}
		}
	}
	return nil
}

// verify makes the edits in memory, and returns why they would change what some program means.
func (n *renaming) verify() error {
	kinds := n.kinds
	if len(kinds) == 0 {
		return errors.New("it is not declared")
	}
	for kind := range kinds {
		if !syntax.IsName(n.new, kind > check.GraphDef && kind != check.StructDef) {
			return errors.New("a name is made of ASCII letters, digits and `_`, does not start with a digit, and is no keyword")
		}
	}
	if err := n.complete(); err != nil {
		return err
	}
	var doubtful []string
	for name, survey := range n.surveys {
		if !n.affects(survey) {
			continue
		}
		// A name that stands nowhere in a program cannot clash there. Memories clash whatever their case.
		mentions := func(source *diag.File) bool { return strings.Contains(source.Text, n.new) }
		if name == n.name || survey.standsIn && (kinds[check.FieldDef] || kinds[check.EnumDef]) || kinds[check.MemoryDef] || slices.ContainsFunc(survey.sources, mentions) {
			doubtful = append(doubtful, name)
		}
	}
	slices.Sort(doubtful)
	texts, renamed := n.edited()
	after := n.with(texts)
	surveys, err := after.surveyAll(doubtful, query{spelling: n.new, ties: true})
	if err != nil {
		return err
	}
	for _, survey := range surveys {
		if other := clash(survey, renamed); other != nil {
			return fmt.Errorf("it would clash with the `%s` at %s:%d", n.new, other.File.Name, other.File.Line(other.Start))
		}
	}
	return sameFindings(n.view, after, doubtful)
}

// edited returns the new text of each file that changes, and where the new names stand in it.
func (n *renaming) edited() (texts map[string]string, renamed map[spot]bool) {
	texts, renamed = map[string]string{}, map[spot]bool{}
	var text strings.Builder
	var copied int32
	for i, o := range n.occurrences {
		if copied == 0 {
			text.Grow(len(o.File.Text) + 4*len(n.new))
		}
		text.WriteString(o.File.Text[copied:o.Start])
		renamed[spot{o.File.Name, int32(text.Len())}] = true
		text.WriteString(n.new)
		if copied = o.End; i+1 == len(n.occurrences) || n.occurrences[i+1].File.Name != o.File.Name {
			text.WriteString(o.File.Text[copied:])
			texts[o.File.Name], copied = text.String(), 0
			text.Reset()
		}
	}
	return texts, renamed
}

// clash returns an occurrence that had the new name before, and is now taken for a renamed one.
func clash(s *survey, renamed map[spot]bool) *occurrence {
	mixed := map[spot]bool{}
	for _, link := range s.links {
		if renamed[link[0]] != renamed[link[1]] {
			mixed[link[0]], mixed[link[1]] = true, true
		}
	}
	// The language lets a graph share a node's name, say, but nobody would want that of a rename.
	topLevel := func(o occurrence) bool { return o.isDef && o.kind <= check.GraphDef }
	renamesTopLevel := slices.ContainsFunc(s.occurrences, func(o occurrence) bool { return renamed[spotOf(o.Place)] && topLevel(o) })
	for i, o := range s.occurrences {
		if at := spotOf(o.Place); !renamed[at] && (mixed[at] || renamesTopLevel && topLevel(o)) {
			return &s.occurrences[i]
		}
	}
	return nil
}

// sameFindings compares findings by code and line, which a rename does not move.
func sameFindings(before, after *view, names []string) error {
	type key struct {
		file string
		line int
		code diag.Code
	}
	surplus := map[key]int{}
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

// standsIn reports whether some other output has the shape of a graph's, and so can be its result.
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
