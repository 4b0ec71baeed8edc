package lsp

// This file offers to import a name that is undefined.

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/result"
)

// missingAt returns the undefined names that a finding is about. That of an imported node stands at
// its import, and points to the name in the library.
func (r *request) missingAt(f *result.Finding, span diag.Span) (names []*check.Name) {
	if f.Code != diag.ScopeUndefinedRef && f.Code != diag.ScopeInvalidFallback && f.Code != diag.ScopeVarOrder {
		return nil
	}
	for i := range r.here.info.Names {
		name := &r.here.info.Names[i]
		if len(name.Defs) == 0 && (name.File.Name == r.name && name.Span == span || len(f.Related) > 0 && f.Related[0].Place == result.PlaceOf(name.Place)) {
			names = append(names, name)
		}
	}
	return names
}

// maxImportOffers keeps a name that many files declare from flooding the menu.
const maxImportOffers = 8

// importsOf offers to import a name from each file that has it: files already imported first, then
// libraries, then the nearest.
func (r *request) importsOf(name *check.Name, declared map[string]*summary, f *result.Finding) (actions []protocol.CodeAction) {
	type offer struct {
		path, name string
		rank       int
	}
	var offers []offer
	spelt := name.File.Slice(name.Span)
	for _, file := range slices.Sorted(maps.Keys(declared)) {
		symbols := declared[file].symbols
		i := slices.IndexFunc(symbols, func(s symbol) bool { return s.name == spelt && s.importing != "" && name.Accepts(s.kind) })
		if i < 0 || file == r.name || slices.Contains(declared[file].targets, r.name) {
			continue
		}
		written, _ := filepath.Rel(filepath.FromSlash(path.Dir(r.name)), filepath.FromSlash(file))
		if written = filepath.ToSlash(written); !strings.HasPrefix(written, "../") {
			written = "./" + written
		}
		rank := strings.Count(written, "/")
		if slices.ContainsFunc(symbols, func(s symbol) bool { return s.kind == check.GraphDef }) {
			rank += 1000
		}
		if r.importOf(written) != nil {
			rank = 0
		}
		if !strings.ContainsAny(written, "\"\\\r\n") { // no string can hold these
			offers = append(offers, offer{written, symbols[i].importing, rank})
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(a.rank, b.rank) })
	for _, o := range offers[:min(len(offers), maxImportOffers)] {
		actions = append(actions, r.quickFix(f, "import `"+o.name+"` from \""+o.path+"\"", len(offers) == 1, r.importEdit(o.name, o.path)))
	}
	return actions
}

func (r *request) importOf(written string) *syntax.Import {
	imports := r.here.program.File.Imports
	if i := slices.IndexFunc(imports, func(decl syntax.Import) bool { return path.Clean(decl.Path) == path.Clean(written) }); i >= 0 {
		return &imports[i]
	}
	return nil
}

// importEdit adds a name to the import of a path, or else a new import below the others.
func (r *request) importEdit(name, written string) diag.Edit {
	insert := func(at int32, text string) diag.Edit {
		return diag.Edit{Span: diag.Span{Start: at, End: at}, Text: text}
	}
	if decl := r.importOf(written); decl != nil {
		return insert(decl.Names[len(decl.Names)-1].End, ", "+name)
	}
	tree, lineEnd := r.here.program.File, syntax.LineEnd(r.here.Text)
	line := "import { " + name + " } from " + (&syntax.Value{Kind: syntax.StringValue, Text: written}).String() + lineEnd
	if declarations := tree.Declarations(); len(declarations) > len(tree.Imports) {
		return insert(r.aboveComments(declarations[len(tree.Imports)].Start), line+lineEnd)
	}
	return insert(int32(len(r.here.Text)), lineEnd+line)
}

// aboveComments returns where the comments start that stand directly above a declaration.
func (r *request) aboveComments(at int32) int32 {
	for _, comment := range slices.Backward(r.here.program.File.Comments) {
		if comment.End > at {
			continue
		}
		between := diag.Span{Start: comment.End, End: at}
		lineStart := r.here.LineSpan(r.here.Line(comment.Start)).Start
		if strings.TrimSpace(r.here.Slice(between)+r.here.Text[lineStart:comment.Start]) != "" || r.here.LinesIn(between) > 1 {
			break
		}
		at = comment.Start
	}
	return at
}
