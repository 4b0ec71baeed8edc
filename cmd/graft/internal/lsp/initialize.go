package lsp

import (
	"context"
	"github.com/graft-lang/graft-action/lint/git"
	"slices"

	protocol "github.com/tliron/glsp/protocol_3_16"
)

// initializeParams holds only what the server uses, so that no newer capability can fail to decode.
type initializeParams struct {
	ProcessID        int
	RootURI          string
	WorkspaceFolders []protocol.WorkspaceFolder
	Capabilities     struct {
		TextDocument struct {
			DocumentSymbol struct{ HierarchicalDocumentSymbolSupport bool }
		}
		Workspace struct {
			InlayHint struct{ RefreshSupport bool }
		}
	}
}

func (s *server) initialize(_ context.Context, params *initializeParams) (any, error) {
	s.client = params
	if params.ProcessID > 0 && isRunning(params.ProcessID) { // from a container the editor cannot be seen
		s.editor = params.ProcessID
	}
	if len(params.WorkspaceFolders) == 0 {
		params.WorkspaceFolders = []protocol.WorkspaceFolder{{URI: params.RootURI}}
	}
	s.didChangeFolders(&protocol.DidChangeWorkspaceFoldersParams{Event: protocol.WorkspaceFoldersChangeEvent{Added: params.WorkspaceFolders}})

	type object = map[string]any
	return object{
		"serverInfo": object{"name": "graft", "version": s.version},
		"capabilities": object{
			"positionEncoding":           "utf-16",
			"textDocumentSync":           object{"openClose": true, "change": protocol.TextDocumentSyncKindIncremental, "save": true},
			"hoverProvider":              true,
			"inlayHintProvider":          true,
			"definitionProvider":         true,
			"referencesProvider":         true,
			"documentHighlightProvider":  true,
			"renameProvider":             object{"prepareProvider": true},
			"completionProvider":         object{"triggerCharacters": []string{".", "[", "(", `"`, "/"}},
			"codeActionProvider":         object{"codeActionKinds": []string{protocol.CodeActionKindQuickFix}},
			"documentSymbolProvider":     true,
			"workspaceSymbolProvider":    true,
			"documentFormattingProvider": true,
			"semanticTokensProvider":     object{"full": true, "legend": object{"tokenTypes": tokenTypes, "tokenModifiers": tokenModifiers}},
			"workspace":                  object{"workspaceFolders": object{"supported": true, "changeNotifications": true}},
		},
	}, nil
}

func (s *server) didChangeFolders(params *protocol.DidChangeWorkspaceFoldersParams) {
	for _, folder := range params.Event.Removed {
		gone := git.RealPath(pathOf(folder.URI))
		s.folders = slices.DeleteFunc(s.folders, func(path string) bool { return path == gone })
	}
	for _, folder := range params.Event.Added {
		if path := pathOf(folder.URI); path != "" {
			s.folders = append(s.folders, git.RealPath(path))
		}
	}
	s.relocate()
}
