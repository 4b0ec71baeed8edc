package lsp

import (
	"context"
	"sync"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
)

// documentParams holds the parameters of all the requests about one document.
type documentParams struct {
	protocol.TextDocumentPositionParams
	Range   *protocol.Range
	NewName string
	Context struct {
		IncludeDeclaration bool
		Only               []string
	}
}

// A request is a question about one file, which need not be open.
type request struct {
	*view
	*documentParams
	name   string
	here   *file
	cursor int32
	within diag.Span // the range asked about, or else the whole file

	figures func() *fileFigures // returns nil if the file has none
}

// answer opens a view for one request, and passes the request to its handler.
func (s *server) answer(ctx context.Context, params *documentParams, handler func(*request) (any, error)) (any, error) {
	var at location
	if doc := s.documents[documentKey(params.TextDocument.URI)]; doc != nil {
		at = doc.location
	} else {
		at = s.locate(params.TextDocument.URI)
	}
	v, err := s.view(ctx, at)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	here, err := v.file(at.name)
	if load.NoFile(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := &request{view: v, documentParams: params, name: at.name, here: here, cursor: here.offset(params.Position), within: here.whole()}
	r.figures = sync.OnceValue(r.compareFigures)
	if params.Range != nil {
		r.within = here.span(*params.Range)
	}
	return handler(r)
}
