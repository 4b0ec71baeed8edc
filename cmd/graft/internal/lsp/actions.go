package lsp

import (
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/result"
)

// maxFixedFindings bounds the work for a selection that covers many findings.
const maxFixedFindings = 100

// codeActions offers the fixes of the findings in a range, and imports for the undefined names there.
func (r *request) codeActions() (any, error) {
	actions := []protocol.CodeAction{}
	if only := r.Context.Only; len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions, nil
	}
	findings, err := r.findings(r.name)
	if err != nil {
		return nil, err
	}
	var declared map[string]*summary
	considered := 0
	for i := range findings {
		f := &findings[i]
		span := r.here.span(r.here.rangeAt(f.Place))
		if !touches(span, r.within) {
			continue
		}
		if considered++; considered > maxFixedFindings {
			break
		}
		if f.Fix != nil {
			edits := make([]diag.Edit, len(f.Fix.Edits))
			for i, edit := range f.Fix.Edits {
				edits[i] = diag.Edit{Span: edit.Bytes, Text: edit.Text}
			}
			actions = append(actions, r.quickFix(f, f.Fix.Title, f.Fix.Safe, edits...))
		}
		for _, name := range r.missingAt(f, span) {
			if declared == nil {
				if declared, err = r.symbols(); err != nil {
					return nil, err
				}
			}
			actions = append(actions, r.importsOf(name, declared, f)...)
		}
	}
	return actions, nil
}

func (r *request) quickFix(f *result.Finding, title string, preferred bool, edits ...diag.Edit) protocol.CodeAction {
	changes := make([]protocol.TextEdit, len(edits))
	for i, edit := range edits {
		changes[i] = protocol.TextEdit{Range: r.here.rangeOf(edit.Span), NewText: edit.Text}
	}
	kind := protocol.CodeActionKindQuickFix
	return protocol.CodeAction{
		Title: strings.ToUpper(title[:1]) + title[1:], Kind: &kind, IsPreferred: &preferred, Diagnostics: []protocol.Diagnostic{r.diagnostic(f)},
		Edit: &protocol.WorkspaceEdit{Changes: map[string][]protocol.TextEdit{r.uri(r.name): changes}},
	}
}

func (r *request) format() (any, error) {
	edits := []protocol.TextEdit{}
	if formatted := syntax.Format(r.here.program.File); formatted != r.here.Text {
		edits = append(edits, protocol.TextEdit{Range: r.here.rangeOf(r.here.whole()), NewText: formatted})
	}
	return edits, nil
}
