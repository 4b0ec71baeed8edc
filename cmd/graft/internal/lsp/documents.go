package lsp

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/git"
)

// A document is a file that is open in the editor.
type document struct {
	location
	text    string
	version int32
	edited  int // the server's count of edits when it last changed

	published        []byte // its findings as the editor has them
	publishedVersion int32
	hinted           string // the fingerprint of the figures in the editor's hints; empty if it will ask for new ones anyway
}

// A location says where the file at a URI lies.
type location struct {
	uri  string // as the editor spells it
	root string // the folder whose configuration applies; absolute and free of links
	name string // canonical, relative to root
	// scratch marks a buffer that is no file, such as an untitled one. It may import, but nothing imports it.
	scratch bool
}

// pathOf returns the path that a URI names, or "" if it names no file.
func pathOf(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || !strings.HasPrefix(u.Path, "/") {
		return ""
	}
	path := u.Path
	switch {
	case len(path) > 2 && path[2] == ':': // editors disagree on the case of a drive letter
		if path = strings.ToUpper(path[:2]) + path[2:]; filepath.VolumeName(path[1:]) != "" {
			path = path[1:]
		}
	case u.Host != "" && u.Host != "localhost":
		path = "//" + u.Host + path
	}
	return filepath.Clean(filepath.FromSlash(path))
}

func uriOf(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// documentKey is the same for all spellings of one URI.
func documentKey(uri string) string { return cmp.Or(pathOf(uri), uri) }

// rootOf returns where `graft check` would be run for the files in a folder: in their repository,
// else in the editor's innermost folder that holds them, else right there.
func (s *server) rootOf(dir string) string {
	if repo := git.Find(dir); repo != nil {
		return repo.Root
	}
	root := ""
	for _, folder := range s.folders {
		if git.Holds(folder, dir) && len(folder) > len(root) {
			root = folder
		}
	}
	root = cmp.Or(root, dir)
	for { // a new file's folder may not be there yet
		if _, err := os.Stat(root); err == nil || root == filepath.Dir(root) {
			return root
		}
		root = filepath.Dir(root)
	}
}

func (s *server) locate(uri string) location {
	path := pathOf(uri)
	if path == "" {
		dir, _ := filepath.Abs(".")
		if len(s.folders) > 0 {
			dir = s.folders[0]
		}
		return location{uri: uri, root: s.rootOf(git.RealPath(dir)), name: "(untitled).gft", scratch: true}
	}
	path = git.RealPath(path)
	root := s.rootOf(filepath.Dir(path))
	name, _ := filepath.Rel(root, path) // root holds path
	return location{uri: uri, root: root, name: filepath.ToSlash(name)}
}

func (s *server) relocate() {
	for _, doc := range s.documents {
		doc.location = s.locate(doc.uri)
	}
}

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) {
	item := params.TextDocument
	s.edits++
	s.documents[documentKey(item.URI)] = &document{location: s.locate(item.URI), text: item.Text, version: item.Version, edited: s.edits}
}

type didChangeParams struct {
	TextDocument   protocol.VersionedTextDocumentIdentifier
	ContentChanges []protocol.TextDocumentContentChangeEvent
}

func (s *server) didChange(params *didChangeParams) {
	doc := s.documents[documentKey(params.TextDocument.URI)]
	if doc == nil {
		return
	}
	for _, change := range params.ContentChanges {
		if change.Range == nil {
			doc.text = change.Text
			continue
		}
		span := (&mapper{File: &diag.File{Text: doc.text}}).span(*change.Range)
		doc.text = doc.text[:span.Start] + change.Text + doc.text[span.End:]
	}
	s.edits++
	doc.version, doc.edited, doc.hinted = params.TextDocument.Version, s.edits, ""
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	key := documentKey(params.TextDocument.URI)
	if doc := s.documents[key]; doc != nil {
		delete(s.documents, key)
		s.show(doc.uri)
	}
}
