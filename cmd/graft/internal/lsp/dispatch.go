package lsp

import (
	"context"
	"encoding/json"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"
)

func (s *server) dispatch(m message) (any, error) {
	switch {
	case m.ctx.Err() != nil:
		return nil, m.ctx.Err()
	case s.client == nil && m.Method != protocol.MethodInitialize:
		return nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "initialize comes first"}
	case s.shutDown:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server has shut down"}
	}
	switch m.Method {
	case protocol.MethodInitialize:
		return call(m, s.initialize)
	case protocol.MethodShutdown:
		s.shutDown = true
		return nil, nil
	case protocol.MethodTextDocumentDidOpen:
		return apply(s, m, s.didOpen)
	case protocol.MethodTextDocumentDidChange:
		return apply(s, m, s.didChange)
	case protocol.MethodTextDocumentDidClose:
		return apply(s, m, s.didClose)
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		return apply(s, m, s.didChangeFolders)
	case protocol.MethodTextDocumentDidSave, protocol.MethodWorkspaceDidChangeWatchedFiles, protocol.MethodWorkspaceDidChangeConfiguration:
		s.dirty = true
		return nil, nil
	case protocol.MethodWorkspaceSymbol:
		return call(m, s.workspaceSymbols)
	}
	if handler := documentHandler(m.Method); handler != nil {
		return call(m, func(ctx context.Context, params *documentParams) (any, error) { return s.answer(ctx, params, handler) })
	}
	if m.Notif {
		return nil, nil
	}
	return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "no such method: " + m.Method}
}

// documentHandler returns the handler of a request about one document, or nil.
func documentHandler(method string) func(*request) (any, error) {
	return map[string]func(*request) (any, error){
		protocol.MethodTextDocumentHover:              (*request).hover,
		"textDocument/inlayHint":                      (*request).inlayHints,
		protocol.MethodTextDocumentDefinition:         (*request).definition,
		protocol.MethodTextDocumentReferences:         (*request).references,
		protocol.MethodTextDocumentDocumentHighlight:  (*request).highlights,
		protocol.MethodTextDocumentPrepareRename:      (*request).prepareRename,
		protocol.MethodTextDocumentRename:             (*request).rename,
		protocol.MethodTextDocumentCompletion:         (*request).completion,
		protocol.MethodTextDocumentCodeAction:         (*request).codeActions,
		protocol.MethodTextDocumentDocumentSymbol:     (*request).documentSymbols,
		protocol.MethodTextDocumentFormatting:         (*request).format,
		protocol.MethodTextDocumentSemanticTokensFull: (*request).semanticTokens,
	}[method]
}

// call decodes a message's parameters for its handler.
func call[P any](m message, handler func(context.Context, *P) (any, error)) (any, error) {
	params := new(P)
	if m.Params != nil {
		if err := json.Unmarshal(*m.Params, params); err != nil {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
		}
	}
	return handler(m.ctx, params)
}

// apply is call for a notification that changes the server's state.
func apply[P any](s *server, m message, handler func(*P)) (any, error) {
	return call(m, func(_ context.Context, params *P) (any, error) {
		handler(params)
		s.dirty = true
		return nil, nil
	})
}
