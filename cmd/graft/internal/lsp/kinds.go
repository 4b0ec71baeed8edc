package lsp

import (
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/check"
)

// kinds says how an editor shows each kind of definition. The protocol has no kinds for Graft's
// declarations, so these are the nearest.
var kinds = [...]struct {
	label  string
	token  string // one of tokenTypes
	symbol protocol.SymbolKind
	item   protocol.CompletionItemKind
}{
	check.ContextDef: {"context", "interface", protocol.SymbolKindInterface, protocol.CompletionItemKindInterface},
	check.MemoryDef:  {"memory", "interface", protocol.SymbolKindObject, protocol.CompletionItemKindInterface},
	check.NodeDef:    {"node", "class", protocol.SymbolKindClass, protocol.CompletionItemKindClass},
	check.OutputDef:  {"output", "struct", protocol.SymbolKindStruct, protocol.CompletionItemKindStruct},
	check.GraphDef:   {"graph", "function", protocol.SymbolKindFunction, protocol.CompletionItemKindFunction},
	check.ParamDef:   {"parameter", "parameter", protocol.SymbolKindVariable, protocol.CompletionItemKindVariable},
	check.VarDef:     {"variable", "variable", protocol.SymbolKindVariable, protocol.CompletionItemKindVariable},
	check.FieldDef:   {"field", "property", protocol.SymbolKindField, protocol.CompletionItemKindField},
	check.StructDef:  {"struct", "struct", protocol.SymbolKindStruct, protocol.CompletionItemKindStruct},
	check.EnumDef:    {"enum value", "enumMember", protocol.SymbolKindEnumMember, protocol.CompletionItemKindEnumMember},
}
