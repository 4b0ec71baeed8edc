package lsp

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

func (r *request) documentSymbols() (any, error) {
	symbols := r.here.outline()
	if r.server.client.Capabilities.TextDocument.DocumentSymbol.HierarchicalDocumentSymbolSupport {
		return symbols, nil
	}
	flat := []protocol.SymbolInformation{}
	var flatten func([]protocol.DocumentSymbol, *string)
	flatten = func(symbols []protocol.DocumentSymbol, container *string) {
		for _, s := range symbols {
			flat = append(flat, protocol.SymbolInformation{Name: s.Name, Kind: s.Kind, ContainerName: container, Location: protocol.Location{URI: r.uri(r.name), Range: s.Range}})
			flatten(s.Children, &s.Name)
		}
	}
	flatten(symbols, nil)
	return flat, nil
}

// outline returns a file's declarations in source order.
func (f *file) outline() []protocol.DocumentSymbol {
	tree, all := f.program.File, []protocol.DocumentSymbol{}
	for _, store := range tree.Contexts {
		all = append(all, f.symbol(store.Name, store.Span, kinds[check.ContextDef].symbol, "context", f.fieldSymbols(&store.Fields))...)
	}
	for _, store := range tree.Memories {
		all = append(all, f.symbol(store.Name, store.Span, kinds[check.MemoryDef].symbol, "memory", f.fieldSymbols(&store.Fields))...)
	}
	for _, node := range tree.Nodes {
		children := f.fieldSymbols(&node.Fields)
		if node.Output.Name != "" {
			children = f.symbol(node.Output, node.Output.To(node.Fields.Span), kinds[check.OutputDef].symbol, "output", children)
		}
		all = append(all, f.symbol(node.Name, node.Span, kinds[check.NodeDef].symbol, "node, "+node.Model.Name, children)...)
	}
	for _, edge := range tree.Edges {
		name := syntax.Ident{Name: edge.From.Name + " -> " + cmp.Or(edge.To.Name, "{…}"), Span: edge.From.Span}
		all = append(all, f.symbol(name, edge.Span, protocol.SymbolKindOperator, "edge", nil)...)
	}
	for _, graph := range tree.Graphs {
		var params []protocol.DocumentSymbol
		for _, param := range graph.Params {
			params = append(params, f.symbol(param.Name, param.Span, kinds[check.ParamDef].symbol, param.Type.String(), nil)...)
		}
		all = append(all, f.symbol(graph.Name, graph.Span, kinds[check.GraphDef].symbol, "graph", params)...)
	}
	slices.SortFunc(all, func(a, b protocol.DocumentSymbol) int {
		return cmp.Or(cmp.Compare(a.Range.Start.Line, b.Range.Start.Line), cmp.Compare(a.Range.Start.Character, b.Range.Start.Character))
	})
	return all
}

// symbol returns one symbol, or none if the parser found no name.
func (f *file) symbol(name syntax.Ident, whole diag.Span, kind protocol.SymbolKind, detail string, children []protocol.DocumentSymbol) []protocol.DocumentSymbol {
	if name.End == 0 {
		return nil
	}
	whole.End = max(whole.End, name.End)
	return []protocol.DocumentSymbol{{Name: name.Name, Kind: kind, Detail: &detail, Range: f.rangeOf(whole), SelectionRange: f.rangeOf(name.Span), Children: children}}
}

func (f *file) fieldSymbols(fields *syntax.Fields) (symbols []protocol.DocumentSymbol) {
	for _, field := range fields.List {
		inner := field.Type
		for inner.Elem != nil {
			inner = inner.Elem
		}
		symbols = append(symbols, f.symbol(field.Name, field.Span, kinds[check.FieldDef].symbol, shortType(field.Type), f.fieldSymbols(&inner.Fields))...)
	}
	return symbols
}

// shortType writes a type without the fields of its struct.
func shortType(t *syntax.Type) string {
	text := t.String()
	if start := strings.Index(text, " {"); start >= 0 {
		return text[:start] + text[strings.LastIndexByte(text, '}')+1:]
	}
	return text
}

// maxSymbols is how many workspace symbols one answer holds. A longer query finds the others.
const maxSymbols = 1000

// workspaceSymbols returns the top-level names that hold the query, whatever its case, the shortest first.
func (s *server) workspaceSymbols(ctx context.Context, params *protocol.WorkspaceSymbolParams) (any, error) {
	roots := map[string]location{}
	for _, folder := range s.folders {
		roots[s.rootOf(folder)] = location{root: s.rootOf(folder)}
	}
	for _, doc := range s.documents {
		if !doc.scratch {
			roots[doc.root] = doc.location
		}
	}
	type match struct {
		*symbol
		view *view
		file string
	}
	var matches []match
	query := strings.ToLower(params.Query)
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		v, err := s.view(ctx, roots[root])
		if err != nil {
			return nil, err
		}
		defer v.Close()
		files, err := v.symbols()
		if err != nil {
			return nil, err
		}
		for name, summary := range files {
			for i := range summary.symbols {
				if strings.Contains(strings.ToLower(summary.symbols[i].name), query) {
					matches = append(matches, match{&summary.symbols[i], v, name})
				}
			}
		}
	}
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(len(a.name)-len(b.name), strings.Compare(a.name, b.name), strings.Compare(a.file, b.file), cmp.Compare(a.at.Start.Line, b.at.Start.Line))
	})
	found := make([]protocol.SymbolInformation, min(len(matches), maxSymbols))
	for i := range found {
		m := matches[i]
		found[i] = protocol.SymbolInformation{Name: m.name, Kind: kinds[m.kind].symbol, Location: protocol.Location{URI: m.view.uri(m.file), Range: m.at}}
	}
	return found, nil
}
