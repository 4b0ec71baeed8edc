package lsp

import (
	"slices"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

var (
	tokenTypes = []string{
		"keyword", "type", "comment", "string", "number", "operator",
		"interface", "class", "struct", "function", "parameter", "variable", "property", "enumMember",
	}
	tokenModifiers = []string{"declaration", "documentation"}

	classTypes = [...]string{
		syntax.KeywordToken: "keyword", syntax.TypeToken: "type", syntax.CommentToken: "comment", syntax.StringToken: "string",
		syntax.NumberToken: "number", syntax.OperatorToken: "operator", syntax.NameToken: "variable",
	}
)

// The bits of tokenModifiers.
const (
	declarationBit = 1 << iota
	documentationBit
)

// semanticTokens covers keywords and literals too, so that an editor needs no grammar.
func (r *request) semanticTokens() (any, error) {
	f := r.here
	names := map[int32]*check.Name{}
	for i := range f.info.Names {
		if name := &f.info.Names[i]; name.File == f.program.File.Source {
			names[name.Start] = name
		}
	}
	data := []uint32{}
	var last protocol.Position
	for span, class := range syntax.Tokens(f.program.File) {
		kind, modifiers := classTypes[class], uint32(0)
		if name := names[span.Start]; name != nil && len(name.Defs) > 0 {
			if kind = kinds[name.Defs[0].Kind].token; name.IsDef() {
				modifiers = declarationBit
			}
		} else if class == syntax.CommentToken && syntax.IsDoc(f.Slice(span)) {
			modifiers = documentationBit
		}
		for line := f.Line(span.Start); line <= f.Line(span.End); line++ { // a token may not span lines
			text := f.LineSpan(line)
			at := f.rangeOf(diag.Span{Start: max(span.Start, text.Start), End: min(span.End, text.End)})
			if at.End.Character <= at.Start.Character {
				continue
			}
			if at.Start.Line > last.Line {
				last.Character = 0
			}
			data = append(data, at.Start.Line-last.Line, at.Start.Character-last.Character, at.End.Character-at.Start.Character, uint32(slices.Index(tokenTypes, kind)), modifiers)
			last = at.Start
		}
	}
	return protocol.SemanticTokens{Data: data}, nil
}
