package lsp

import (
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/report"
)

// maxHovered is how many definitions of one name a hover shows.
const maxHovered = 5

func (r *request) hover() (any, error) {
	name := r.here.nameAt(r.cursor)
	if name == nil || len(name.Defs) == 0 {
		return r.hoverSetting(), nil
	}
	var sections []string
	var shown *check.Node
	for _, def := range name.Defs[:min(len(name.Defs), maxHovered)] {
		if def.Node != nil && def.Node == shown { // an output with its node's name
			continue
		}
		shown = def.Node
		parts := []string{report.CodeBlock("graft", signature(def))}
		if doc := docOf(def); doc != "" {
			parts = append(parts, report.CodeBlock("text", doc))
		}
		if def.Node != nil || def.Graph != nil {
			parts = append(parts, r.describeFigures(def))
		}
		if def.File.Name != r.name {
			parts = append(parts, report.CodeBlock("text", "from "+def.File.Name))
		}
		sections = append(sections, strings.Join(parts, "\n\n"))
	}
	return r.hoverAt(name.Span, strings.Join(sections, "\n\n---\n\n")), nil
}

func (r *request) hoverAt(span diag.Span, markdown string) *protocol.Hover {
	at := r.here.rangeOf(span)
	return &protocol.Hover{Contents: protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: markdown}, Range: &at}
}

// hoverSetting describes the model or the tool at the cursor. It returns nil if there is neither.
func (r *request) hoverSetting() *protocol.Hover {
	isHere := func(name syntax.Ident) bool { return name.Name != "" && name.Start <= r.cursor && r.cursor <= name.End }
	for _, node := range r.here.program.File.Nodes {
		if isHere(node.Model) {
			return r.hoverAt(node.Model.Span, report.ModelMarkdown(node.Model.Name, r.Config.Prices))
		}
		if i := slices.IndexFunc(node.Tools, isHere); i >= 0 {
			return r.hoverAt(node.Tools[i].Span, report.ToolMarkdown(&node, node.Tools[i], r.Config.Tools))
		}
	}
	return nil
}

func docOf(def *check.Def) string {
	switch def.Kind {
	case check.ContextDef, check.MemoryDef:
		return def.Store.Decl.Doc
	case check.NodeDef:
		return def.Node.Decl.Doc
	case check.FieldDef:
		return def.Field.Doc
	}
	return ""
}

// kindOf says in a few words what a definition is.
func kindOf(def *check.Def) string {
	switch def.Kind {
	case check.OutputDef:
		return "output of " + def.Node.Name
	case check.ParamDef:
		return def.Var.Param.Type.String()
	case check.FieldDef:
		return shortType(def.Field.Type)
	}
	return kinds[def.Kind].label
}

// signature writes a definition as source text, without its comments.
func signature(def *check.Def) string {
	switch def.Kind {
	case check.ContextDef, check.MemoryDef:
		decl := def.Store.Decl
		return kindOf(def) + " " + def.Name + "(max_tokens: " + syntax.FormatCount(decl.MaxTokens.Value) + ") " + fieldLines(&decl.Fields)
	case check.NodeDef, check.OutputDef:
		decl := def.Node.Decl
		return "node " + decl.Name.Name + "(model: " + decl.Model.Name + ", budget: " + syntax.FormatCount(decl.In.Value) + "/" + syntax.FormatCount(decl.Out.Value) + ") {\n" +
			"  produces " + def.Node.OutputName() + " " + strings.ReplaceAll(fieldLines(&decl.Fields), "\n", "\n  ") + "\n}"
	case check.GraphDef:
		decl := def.Graph.Decl
		if !decl.HasHeader {
			return "graph " + def.Name
		}
		header := "graph " + def.Name + "(input: " + decl.Input.Name + ", output: " + decl.Output.Name + ", budget: " + syntax.FormatCount(decl.Budget.Value)
		for i := range decl.Params {
			header += ", " + decl.Params[i].String()
		}
		return header + ")"
	case check.ParamDef:
		return def.Var.Param.String()
	case check.VarDef:
		step := def.Var.Step.Decl
		if step.Kind == syntax.LetStep {
			return "let " + def.Name + " = " + step.Value.String() + typeNote(def, " // ")
		}
		return def.Name + typeNote(def, ": ") + " // an item of " + step.Name.Name + "." + step.Loop.Field.Name
	}
	return def.Field.Name.Name + ": " + def.Field.Type.String()
}

// typeNote writes the type of a variable after a separator, if the type is known.
func typeNote(def *check.Def, separator string) string {
	if def.Field == nil {
		if known := def.Var.TypeName(); known != "" {
			return separator + known
		}
		return ""
	}
	t := def.Field.Type
	if elem := t.Base().Elem; def.Var.Step.Decl.Kind == syntax.ForeachStep && elem != nil {
		t = elem
	}
	return separator + t.String()
}

func fieldLines(fields *syntax.Fields) string {
	lines := []string{"{"}
	for _, field := range fields.List {
		lines = append(lines, "  "+field.Name.Name+": "+field.Type.String())
	}
	return strings.Join(append(lines, "}"), "\n")
}
