package lsp

// Completion puts a placeholder in place of the word at the cursor, and asks the parser which
// keywords it expected there and the checker which names. Both recover from errors, so the rest of
// the file may be in any state.

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/compiler/tools"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/codes"
)

// placeholder is near no keyword, so the parser takes it for no typo.
const placeholder = "_cursor_"

// A completer collects the items for one request, each label once.
type completer struct {
	replaced protocol.Range
	items    map[string]protocol.CompletionItem
}

func (c *completer) add(label string, kind protocol.CompletionItemKind, detail, doc string) {
	if _, known := c.items[label]; known || label == placeholder {
		return
	}
	order := "0" + label // names come before keywords
	if kind == protocol.CompletionItemKindKeyword {
		order = "1" + label
	}
	item := protocol.CompletionItem{Label: label, Kind: &kind, SortText: &order, TextEdit: protocol.TextEdit{Range: c.replaced, NewText: label}}
	if detail != "" {
		item.Detail = &detail
	}
	if doc != "" {
		item.Documentation = doc
	}
	c.items[label] = item
}

func (r *request) completion() (any, error) {
	c := &completer{items: map[string]protocol.CompletionItem{}}
	if !r.completePath(c) {
		if err := r.completeWord(c); err != nil {
			return nil, err
		}
	}
	list := protocol.CompletionList{Items: []protocol.CompletionItem{}}
	for _, label := range slices.Sorted(maps.Keys(c.items)) {
		list.Items = append(list.Items, c.items[label])
	}
	return list, nil
}

// completePath offers files and folders if the cursor is in an import's path, and reports whether it is.
// The path may lack its closing quote.
func (r *request) completePath(c *completer) bool {
	line := r.here.Text[r.here.LineSpan(r.here.Line(r.cursor)).Start:r.cursor]
	quote := strings.LastIndexByte(line, '"')
	if quote < 0 {
		return false
	}
	before, isPath := strings.CutSuffix(strings.TrimSpace(line[:quote]), "from")
	if before = strings.TrimSpace(before); !isPath || before != "" && !strings.HasSuffix(before, "}") || strings.Contains(before, "//") {
		return false
	}
	typedFolder, typedBase := path.Split(line[quote+1:])
	c.replaced = r.here.rangeOf(diag.Span{Start: r.cursor - int32(len(typedBase)), End: r.cursor})
	folder, err := r.Source.Resolve(path.Join(path.Dir(r.name), typedFolder))
	if !errors.Is(err, load.ErrFolder) {
		return true
	}
	for _, entry := range r.Source.List(folder) {
		switch name, err := r.Source.Resolve(path.Join(folder, entry)); {
		case errors.Is(err, load.ErrFolder) && !strings.HasPrefix(entry, "."):
			c.add(entry+"/", protocol.CompletionItemKindFolder, "", "")
		case err == nil && strings.HasSuffix(entry, load.Extension) && name != r.name:
			c.add(entry, protocol.CompletionItemKindFile, "", "")
		}
	}
	return true
}

func (r *request) completeWord(c *completer) error {
	before, after := strings.TrimRightFunc(r.here.Text[:r.cursor], syntax.InName), strings.TrimLeftFunc(r.here.Text[r.cursor:], syntax.InName)
	start := int32(len(before))
	if start < r.cursor && r.here.Text[start] <= '9' {
		return nil // a number
	}
	c.replaced = r.here.rangeOf(diag.Span{Start: start, End: r.cursor})
	if r.completeCode(c, start) {
		return nil
	}
	f, err := r.with(map[string]string{r.name: before + placeholder + after}).file(r.name)
	if err != nil {
		return err
	}
	keywords := syntax.KeywordsAt(f.program.File.Source, start)
	if slices.Equal(keywords, []string{"output"}) && strings.HasSuffix(before, ".") { // a loop's source
		c.add("output", protocol.CompletionItemKindKeyword, "", "")
		return nil
	}
	if name := f.nameAt(start); name != nil {
		for def := range name.Candidates() {
			c.add(def.Name, kinds[def.Kind].item, kindOf(def), docOf(def))
		}
	}
	switch {
	case isNodeArgument(f.program, start):
		keywords = nil
	case slices.Contains(keywords, "if"): // an expression
		for function := range check.Functions() {
			c.add(function, protocol.CompletionItemKindFunction, "function", "")
		}
	case slices.Contains(keywords, "parallel"): // a step
		for _, graph := range f.program.Graphs {
			if graph.Decl.Start > start || graph.Decl.End < start {
				c.add(graph.Name, protocol.CompletionItemKindFunction, "graph", "")
			}
		}
	case slices.Contains(keywords, "true") && len(c.items) > 0: // compared with an enum
		keywords = nil
	}
	for _, keyword := range keywords {
		c.add(keyword, protocol.CompletionItemKindKeyword, "", "")
	}
	r.completeOutsideNames(c, f, start)
	return nil
}

// completeCode offers the codes that can be silenced if an ignore comment takes one at start, and reports whether it does.
func (r *request) completeCode(c *completer, start int32) bool {
	if !lint.IgnoreTakesCode(r.here.program.File, start) {
		return false
	}
	for _, entry := range codes.Catalogue() {
		if entry.Silenceable() {
			c.add(string(entry.Code), protocol.CompletionItemKindConstant, "", entry.Summary)
		}
	}
	return true
}

func isNodeArgument(p *check.Program, offset int32) bool {
	for _, graph := range p.Graphs {
		for _, call := range graph.Calls {
			if slices.ContainsFunc(call.Args, func(arg check.Arg) bool { return arg.Param.IsNode() && arg.Decl.Value.Start == offset }) {
				return true
			}
		}
	}
	return false
}

// completeOutsideNames offers the names that the program itself does not declare: what can be
// imported from a library, models and tools.
func (r *request) completeOutsideNames(c *completer, f *file, start int32) {
	isHere := func(name syntax.Ident) bool { return name.Name != "" && name.Start == start }
	for i, decl := range f.program.File.Imports {
		if library := f.module.Imports[i]; library != nil && slices.ContainsFunc(decl.Names, isHere) {
			offer := func(name syntax.Ident, kind check.DefKind, doc string) {
				if name.Name != "" && !slices.ContainsFunc(decl.Names, func(taken syntax.Ident) bool { return taken.Name == name.Name }) {
					c.add(name.Name, kinds[kind].item, kinds[kind].label, doc)
				}
			}
			for _, context := range library.Syntax.Contexts {
				offer(context.Name, check.ContextDef, context.Doc)
			}
			for _, node := range library.Syntax.Nodes {
				offer(node.Name, check.NodeDef, node.Doc)
			}
		}
	}
	for _, node := range f.program.File.Nodes {
		if isHere(node.Model) {
			for model := range r.Config.Prices {
				c.add(model, protocol.CompletionItemKindValue, "model", "")
			}
		}
		if slices.ContainsFunc(node.Tools, isHere) {
			for tool := range tools.Known {
				c.add(tool, protocol.CompletionItemKindValue, "tool", "")
			}
		}
	}
}
