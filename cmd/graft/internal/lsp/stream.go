package lsp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"reflect"
	"strconv"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
)

// A stream frames messages. Unlike jsonrpc2's own, it answers a malformed message and reads on.
type stream struct {
	in    *textproto.Reader
	ended func() // called at the end of the input, or where the framing is lost

	mu  sync.Mutex
	out io.Writer
}

func newStream(in io.Reader, out io.Writer, ended func()) *stream {
	return &stream{in: textproto.NewReader(bufio.NewReader(in)), out: out, ended: ended}
}

func (s *stream) ReadObject(message any) error {
	for {
		body, err := s.readBody()
		if err != nil {
			s.ended()
			return err
		}
		reflect.ValueOf(message).Elem().SetZero() // a failed attempt leaves parts behind
		problem := &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "not a request, a notification or a response"}
		if !json.Valid(body) {
			problem = &jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: "not JSON"}
		} else if json.Unmarshal(body, message) == nil {
			return nil
		}
		if err := s.WriteObject(map[string]any{"jsonrpc": "2.0", "id": nil, "error": problem}); err != nil {
			s.ended()
			return err
		}
	}
}

func (s *stream) readBody() ([]byte, error) {
	header, err := s.in.ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	length, err := strconv.ParseUint(header.Get("Content-Length"), 10, 31)
	if err != nil {
		return nil, fmt.Errorf("Content-Length: %w", err)
	}
	var body bytes.Buffer // it grows with what arrives, not with what is announced
	_, err = io.CopyN(&body, s.in.R, int64(length))
	return body.Bytes(), err
}

func (s *stream) WriteObject(message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err = fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	return err
}

func (s *stream) Close() error { return nil }
