package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/lint/git/gittest"
)

// The session makes the server log a bad message, run git and meet a broken configuration.
func TestLSPWritesOnlyTheProtocolToStdout(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(map[string]string{".graft.yml": "rules: ["})
	t.Setenv("GIT_TRACE", "1")
	document := `"textDocument":{"uri":"file://` + repo.Root + `/a.gft"`
	var in, errs bytes.Buffer
	for _, body := range []string{
		`"id":1,"method":"initialize","params":{}`,
		`"method":"textDocument/didOpen","params":7`,
		`"method":"textDocument/didOpen","params":{` + document + `,"text":"node A(model: haiku, budget: 9k/1k) { produces O { } }"}}`,
		`"id":2,"method":"textDocument/inlayHint","params":{` + document + `}}`,
		`"id":3,"method":"shutdown"`,
		`"method":"exit"`,
	} {
		body = `{"jsonrpc":"2.0",` + body + `}`
		fmt.Fprintf(&in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	cmd := exec.CommandContext(t.Context(), "graft", "lsp", "--stdio")
	cmd.Stdin, cmd.Stderr = &in, &errs
	out, err := cmd.Output()
	if err != nil || !strings.Contains(errs.String(), "didOpen") || !bytes.Contains(out, []byte("(new)")) {
		t.Fatalf("%v\nstdout: %s\nstderr: %s", err, out, &errs)
	}
	for frames := bufio.NewReader(bytes.NewReader(out)); ; {
		if _, err := frames.Peek(1); err != nil {
			break
		}
		header, err := textproto.NewReader(frames).ReadMIMEHeader()
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body := make([]byte, length)
		if _, short := io.ReadFull(frames, body); err != nil || short != nil || len(header) != 1 || !json.Valid(body) {
			t.Fatalf("stdout is not only messages:\n%s", out)
		}
	}
}
