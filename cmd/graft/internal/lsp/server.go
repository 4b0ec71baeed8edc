// Package lsp is Graft's language server.
//
// One goroutine handles the client's messages in the order in which they came. It keeps nothing but
// the open documents' text: each message gets a fresh view of the disk (view.go), so nothing goes
// stale without file watching. Only what is too slow to redo is kept and checked for changes: what
// every file imports and declares (index.go), and the git base (base.go).
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"
)

// The protocol's own error codes.
const (
	codeNotInitialized = -32002
	codeCancelled      = -32800
	codeRequestFailed  = -32803
)

// ErrAbandoned says that the editor ended the session without asking the server to shut down.
var ErrAbandoned = errors.New("the editor left without a shutdown request")

type server struct {
	ctx     context.Context // ends with the session
	version string
	conn    *jsonrpc2.Conn
	stream  *stream
	log     *log.Logger

	queue   chan message
	cancels sync.Map      // the id of a request that is not yet answered → context.CancelFunc
	indexed chan struct{} // an index has changed

	client      *initializeParams // nil until initialize
	editor      int               // the editor's process, if it can be watched
	shutDown    bool
	folders     []string
	documents   map[string]*document // by documentKey
	roots       map[string]*root
	edits       int               // counts them, to tell which document was edited last
	dirty       bool              // the findings may be out of date
	polling     bool              // the findings are being redone on a timer, and not after an edit
	refreshing  atomic.Bool       // a request to refresh the hints is about to be sent
	configShown map[string]string // the error that the editor shows in each configuration file, by URI
}

// A message is a request or a notification. One with neither marks the end of the input.
type message struct {
	*jsonrpc2.Request
	ctx context.Context
}

// Serve speaks the protocol on in and out until the editor ends the session or is gone.
func Serve(ctx context.Context, in io.Reader, out, errs io.Writer, version string) error {
	ctx, cancel := context.WithCancel(ctx)
	s := &server{
		ctx: ctx, version: version, log: log.New(errs, "graft lsp: ", 0),
		queue: make(chan message, 1024), indexed: make(chan struct{}, 1),
		documents: map[string]*document{}, roots: map[string]*root{}, configShown: map[string]string{},
	}
	defer s.closeRoots()
	defer cancel()
	// The connection stays open after the end of the input, until the queue has been answered.
	ended := func() {
		s.enqueue(message{})
		<-ctx.Done()
	}
	s.stream = newStream(in, out, ended)
	s.conn = jsonrpc2.NewConn(ctx, s.stream, s, jsonrpc2.SetLogger(s.log))
	s.run()
	if !s.shutDown {
		return ErrAbandoned
	}
	return nil
}

// Handle runs on the connection's goroutine. It only queues, so that a cancellation can overtake.
func (s *server) Handle(ctx context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	if req.Method == protocol.MethodCancelRequest && req.Notif {
		var params struct{ ID jsonrpc2.ID }
		if req.Params != nil && json.Unmarshal(*req.Params, &params) == nil {
			s.cancel(params.ID)
		}
		return
	}
	if !req.Notif {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		s.cancels.Store(req.ID, cancel)
	}
	s.enqueue(message{req, ctx})
	// Let the handling goroutine run before this one blocks in a read. While a scan keeps the other cores
	// busy, it would otherwise wait up to 20 ms to be scheduled.
	runtime.Gosched()
}

func (s *server) enqueue(m message) {
	select {
	case s.queue <- m:
	case <-s.ctx.Done():
	}
}

func (s *server) cancel(id jsonrpc2.ID) {
	if cancel, ok := s.cancels.LoadAndDelete(id); ok {
		cancel.(context.CancelFunc)()
	}
}

// pollInterval is how often an idle server looks at the disk and at its editor.
const pollInterval = time.Second

func (s *server) run() {
	poll := time.NewTimer(pollInterval)
	defer poll.Stop()
	for {
		select {
		case m := <-s.queue:
			if m.Request == nil || m.Method == protocol.MethodExit {
				s.publishIfDirty()
				return
			}
			s.handle(m)
		case <-s.indexed:
			s.dirty = true
		case <-poll.C:
			if s.editor != 0 && !isRunning(s.editor) {
				return
			}
			start := time.Now()
			s.protect(s.poll)
			poll.Reset(max(pollInterval, 100*time.Since(start))) // an idle server takes 1% of a core at most
		case <-s.ctx.Done():
			return
		}
		if len(s.queue) == 0 { // otherwise more edits may follow
			s.publishIfDirty()
		}
	}
}

func isRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // it only frees a handle
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

func (s *server) handle(m message) {
	if !m.Notif {
		s.publishIfDirty() // a client can rely on having the findings before any later answer
	}
	var result any
	var err error = &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: "graft failed on this request; its log has the details"}
	s.protect(func() { result, err = s.dispatch(m) })
	if m.Notif {
		if err != nil {
			s.log.Printf("%s: %v", m.Method, err)
		}
		return
	}
	s.cancel(m.ID) // before the reply, after which the editor may use the id again
	reply := response{Version: "2.0", ID: m.ID}
	switch {
	case err == nil:
		reply.Result = &result
	case errors.Is(err, context.Canceled):
		reply.Error = &jsonrpc2.Error{Code: codeCancelled, Message: "cancelled"}
	case !errors.As(err, &reply.Error):
		reply.Error = &jsonrpc2.Error{Code: codeRequestFailed, Message: err.Error()}
	}
	s.logError(s.stream.WriteObject(reply))
}

// A response is encoded in one pass, where jsonrpc2's own takes four, which shows in a wide rename.
type response struct {
	Version string          `json:"jsonrpc"`
	ID      jsonrpc2.ID     `json:"id"`
	Result  *any            `json:"result,omitempty"`
	Error   *jsonrpc2.Error `json:"error,omitempty"`
}

// protect keeps a bug in one answer from ending the session.
func (s *server) protect(work func()) {
	defer func() {
		if r := recover(); r != nil {
			s.log.Printf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	work()
}

// logError logs an error, if there is one and the session is not ending.
func (s *server) logError(err error) {
	if err != nil && s.ctx.Err() == nil {
		s.log.Print(err)
	}
}

func (s *server) notify(method string, params any) { s.logError(s.conn.Notify(s.ctx, method, params)) }
