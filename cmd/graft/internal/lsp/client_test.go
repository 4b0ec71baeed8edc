package lsp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/lint/git"
)

type object = map[string]any

var background = context.Background()

// A client is an editor, which talks to a server through pipes. It has its own idea of positions, so
// that the server's is checked against something.
type client struct {
	t       gfttest.TB
	root    string
	conn    *jsonrpc2.Conn
	raw     io.WriteCloser
	ended   chan error
	log     bytes.Buffer
	buffers map[string]string // by name
	version int

	mu          sync.Mutex
	diagnostics map[string][]diagnostic // by URI
	messages    []string
	published   chan string
	refreshed   chan struct{} // the server has asked for hints to be fetched again
}

type diagnostic struct {
	Range              protocol.Range
	Severity           int
	Code, Message      string
	RelatedInformation []protocol.DiagnosticRelatedInformation
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

// folder returns a temporary folder, outside git, that holds some files.
func folder(t testing.TB, files map[string]string) string {
	root := git.RealPath(t.TempDir())
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(root))
	write(t, root, files)
	return root
}

func write(t gfttest.TB, root string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatalf("%v", err)
		}
	}
}

func start(t testing.TB, root string) *client {
	c := connect(t, root, object{"rootUri": uriOf(root)})
	t.Cleanup(c.close)
	return c
}

func connect(t gfttest.TB, root string, initialize object) *client {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	c := &client{
		t: t, root: root, raw: clientOut, ended: make(chan error, 1), published: make(chan string, 1), refreshed: make(chan struct{}, 9),
		buffers: map[string]string{}, diagnostics: map[string][]diagnostic{},
	}
	go func() {
		err := Serve(context.Background(), serverIn, serverOut, &c.log, "test")
		serverOut.Close()
		c.ended <- err
		close(c.ended)
	}()
	c.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(pipes{clientIn, clientOut}, jsonrpc2.VSCodeObjectCodec{}), c)
	c.must("initialize", initialize, nil)
	return c
}

func (c *client) close() {
	c.raw.Close()
	if <-c.ended; strings.Contains(c.log.String(), "panic") {
		c.t.Fatalf("%s", &c.log)
	}
}

func (c *client) Handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	var params struct {
		URI, Message string
		Diagnostics  []diagnostic
	}
	if req.Method == "workspace/inlayHint/refresh" {
		c.refreshed <- struct{}{}
	}
	if req.Params == nil || json.Unmarshal(*req.Params, &params) != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if params.Message != "" {
		c.messages = append(c.messages, params.Message)
		return
	}
	c.diagnostics[params.URI] = params.Diagnostics
	select {
	case c.published <- params.URI:
	default:
	}
}

func (c *client) call(method string, params, result any) error {
	return c.conn.Call(context.Background(), method, params, result)
}

func (c *client) must(method string, params, result any) {
	c.t.Helper()
	if err := c.call(method, params, result); err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
}

func (c *client) notify(method string, params any) {
	if err := c.conn.Notify(context.Background(), method, params); err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
}

// uri takes a file's name, or a URI.
func (c *client) uri(name string) string {
	if strings.Contains(name, ":") {
		return name
	}
	return uriOf(filepath.Join(c.root, name))
}

func (c *client) nameOf(uri string) string {
	if name, err := filepath.Rel(c.root, pathOf(uri)); err == nil {
		return filepath.ToSlash(name)
	}
	return uri
}

func (c *client) text(name string) string {
	if text, open := c.buffers[name]; open {
		return text
	}
	data, _ := os.ReadFile(filepath.Join(c.root, name))
	return string(data)
}

func (c *client) open(names ...string) {
	for _, name := range names {
		c.set(name, c.text(name))
	}
}

// set opens a document or replaces its text.
func (c *client) set(name, text string) {
	c.version++
	if _, open := c.buffers[name]; open {
		c.notify("textDocument/didChange", object{"textDocument": object{"uri": c.uri(name), "version": c.version}, "contentChanges": []object{{"text": text}}})
	} else {
		c.notify("textDocument/didOpen", object{"textDocument": object{"uri": c.uri(name), "version": c.version, "languageId": "graft", "text": text}})
	}
	c.buffers[name] = text
}

// replace sends an incremental change of the first old in an open document.
func (c *client) replace(name, old, text string) {
	before, after, found := strings.Cut(c.buffers[name], old)
	if !found {
		c.t.Fatalf("%s has no %q", name, old)
	}
	c.version++
	change := object{"range": protocol.Range{Start: endOf(before), End: endOf(before + old)}, "text": text}
	c.notify("textDocument/didChange", object{"textDocument": object{"uri": c.uri(name), "version": c.version}, "contentChanges": []object{change}})
	c.buffers[name] = before + text + after
}

var lineEnds = regexp.MustCompile(`\r\n|\r|\n`)

func endOf(text string) protocol.Position {
	lines := lineEnds.Split(text, -1)
	return protocol.Position{Line: uint32(len(lines) - 1), Character: uint32(len(utf16.Encode([]rune(lines[len(lines)-1]))))}
}

func offsetIn(text string, at protocol.Position) int {
	start := 0
	if at.Line > 0 {
		start = lineEnds.FindAllStringIndex(text, int(at.Line))[at.Line-1][1]
	}
	line, _, _ := strings.Cut(text[start:], "\n")
	return start + len(string(utf16.Decode(utf16.Encode([]rune(line))[:at.Character])))
}

// at returns the parameters for the position that ‸ marks in a piece of a file.
func (c *client) at(name, piece string) object {
	c.t.Helper()
	text := c.text(name)
	i := strings.Index(text, strings.Replace(piece, "‸", "", 1))
	if i < 0 {
		c.t.Fatalf("%s has no %q", name, piece)
	}
	return c.atOffset(name, i+max(strings.Index(piece, "‸"), 0))
}

func (c *client) atOffset(name string, offset int) object {
	at := endOf(c.text(name)[:offset])
	return object{"textDocument": object{"uri": c.uri(name)}, "position": at, "context": object{"includeDeclaration": true}}
}

func (c *client) whole(name string) object { return object{"textDocument": object{"uri": c.uri(name)}} }

func (c *client) slice(name string, r protocol.Range) string {
	text := c.text(name)
	return text[offsetIn(text, r.Start):offsetIn(text, r.End)]
}

// findings returns a file's diagnostics once the server has dealt with all that was sent.
func (c *client) findings(name string) []diagnostic {
	_ = c.call("test/wait", nil, nil) // any answer will do
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.diagnostics[c.uri(name)]
}

// codes writes each finding as its code and the text that it marks.
func (c *client) codes(name string) string {
	var all []string
	for _, d := range c.findings(name) {
		all = append(all, d.Code+" "+c.slice(name, d.Range))
	}
	return strings.Join(all, "; ")
}

func (c *client) wantCodes(name, want string) {
	c.t.Helper()
	if got := c.codes(name); got != want {
		c.t.Fatalf("%s has findings %q, want %q\n%+v", name, got, want, c.findings(name))
	}
}

// eventually waits for findings that nothing was sent to cause.
func (c *client) eventually(name, want string) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); c.codes(name) != want && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	c.wantCodes(name, want)
}

func applied(text string, edits []protocol.TextEdit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b protocol.TextEdit) int {
		return cmp.Compare(offsetIn(text, a.Range.Start), offsetIn(text, b.Range.Start))
	})
	edited := text
	for _, edit := range slices.Backward(edits) {
		edited = edited[:offsetIn(text, edit.Range.Start)] + edit.NewText + edited[offsetIn(text, edit.Range.End):]
	}
	return edited
}

// edited returns the new text of each file that an edit changes.
func (c *client) edited(edit *protocol.WorkspaceEdit) map[string]string {
	texts := map[string]string{}
	for uri, edits := range edit.Changes {
		texts[c.nameOf(uri)] = applied(c.text(c.nameOf(uri)), edits)
	}
	return texts
}

func (c *client) rename(at object, to string) (map[string]string, error) {
	var edit protocol.WorkspaceEdit
	at["newName"] = to
	err := c.call("textDocument/rename", at, &edit)
	return c.edited(&edit), err
}

func (c *client) hover(name, piece string) string {
	var hover struct{ Contents protocol.MarkupContent }
	c.must("textDocument/hover", c.at(name, piece), &hover)
	return hover.Contents.Value
}

func wantAll(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

const library = `/// What the customer wrote.
context Ticket(max_tokens: 500) {
  /// The whole message.
  text: String
}

/// Sort the ticket. Never use ` + "```" + ` or *stars*.
node Sorter(model: haiku, budget: 9k/200) {
  reads: [Ticket]

  produces Triage {
    level: enum(low, high)
    tasks: List<Task {
      size: Int
    }>
  }
}
`

const pipeline = `import { Ticket, Sorter } from "./lib/shared.gft"

node Writer(model: sonnet, budget: 9k/1k) {
  reads: [Ticket.text, Triage]

  produces Reply {
    body: String
  }
}

edge Sorter -> Writer
  | filter(tasks, size > 2)

graph Support(input: Ticket, output: Reply, budget: 90k) {
  Sorter
  -> Writer
  -> done
}
`

func project() map[string]string {
	return map[string]string{"lib/shared.gft": library, "main.gft": pipeline}
}
