package main

// The language server's targets, measured on the real binary and the 10,000-file repository:
//
//	go test ./.ci/bench -run - -bench LSP -benchtime 20x

import (
	stdcontext "context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

type object = map[string]any

// An editor has one file open in a server of its own.
type editor struct {
	server    *exec.Cmd
	conn      *jsonrpc2.Conn
	uri, text string
	version   int
	published chan int // the version of each set of findings
}

func edit(graft, dir, name, text string) *editor {
	e := &editor{server: exec.Command(graft, "lsp"), uri: "file://" + filepath.Join(dir, name), text: text, published: make(chan int, 100)}
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{must(e.server.StdoutPipe()), must(e.server.StdinPipe())}
	e.server.Stderr = os.Stderr
	check(e.server.Start())
	e.conn = jsonrpc2.NewConn(stdcontext.Background(), jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{}), e)
	e.call("initialize", object{"rootUri": "file://" + dir})
	e.send("textDocument/didOpen", object{"textDocument": object{"uri": e.uri, "text": text}})
	return e
}

func (e *editor) Handle(_ stdcontext.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	var params struct{ Version int }
	check(json.Unmarshal(*req.Params, &params))
	e.published <- params.Version
}

func (e *editor) call(method string, params object) {
	check(e.conn.Call(stdcontext.Background(), method, params, nil))
}

// send returns once the findings for what it sent have come.
func (e *editor) send(method string, params object) {
	check(e.conn.Notify(stdcontext.Background(), method, params))
	for version := range e.published {
		if version == e.version {
			return
		}
	}
}

// keystroke types a letter into the comment that starts the file, or takes it out again.
func (e *editor) keystroke() {
	e.version++
	change := object{"range": object{"start": object{"line": 0, "character": 3}, "end": object{"line": 0, "character": 4 - e.version%2}}, "text": "x"[:e.version%2]}
	e.send("textDocument/didChange", object{"textDocument": object{"uri": e.uri, "version": e.version}, "contentChanges": []object{change}})
}

// at returns the parameters of a request about the first occurrence of a word.
func (e *editor) at(word string) object {
	before, _, _ := strings.Cut(e.text, word)
	lines := strings.Split(before, "\n")
	position := object{"line": len(lines) - 1, "character": len(lines[len(lines)-1])}
	return object{"textDocument": object{"uri": e.uri}, "position": position, "newName": "Renamed", "query": word}
}

func (e *editor) residentMB() (kb float64) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprint("/proc/", e.server.Process.Pid, "/status")))), "VmRSS:")
	must(fmt.Sscan(rest, &kb))
	return kb / 1024
}

func (e *editor) close() {
	e.call("shutdown", nil)
	check(e.conn.Close())
	check(e.server.Wait())
}

func BenchmarkLSP(b *testing.B) {
	suite := bench{dir: *keep}
	if suite.dir == "" {
		suite.dir = b.TempDir()
	}
	graft := filepath.Join(suite.dir, "graft")
	output("../..", "env", "CGO_ENABLED=0", "go", "build", "-o", graft, "./cmd/graft")
	files := repository(*seed, 10_000, false)
	// Every pipeline also imports one library, which is the hardest case for references.
	files["lib/common.gft"] = "// What all pipelines share.\ncontext Everyone(max_tokens: 100) {\n  motto: String\n}\n"
	for name, text := range files {
		if strings.HasPrefix(name, "teams/") {
			text = strings.Replace(text, "import ", "import { Everyone } from \"../../lib/common.gft\"\n\nimport ", 1)
			files[name] = strings.Replace(text, "reads: [", "reads: [Everyone, ", 1)
		}
	}
	dir := suite.folder("editing", func() map[string]string { return files })
	time.Sleep(2 * time.Second) // the server trusts no file's time that is more recent
	pipeline, library := pipelineName(4321), libraryName(7)
	// A declaration that its own file does not use makes the server look for importers.
	unused := files[pipeline] + "\ncontext Spare(max_tokens: 1) { a: Int }\n"

	var oneCheck float64
	b.Run("check", func(b *testing.B) {
		for b.Loop() {
			output(dir, graft, "check")
		}
		oneCheck = b.Elapsed().Seconds() / float64(b.N)
	})
	for name, text := range map[string]string{"": files[pipeline], ",importers": unused} {
		b.Run("first-findings"+name, func(b *testing.B) {
			for b.Loop() {
				e := edit(graft, dir, pipeline, text)
				b.StopTimer()
				e.close()
				b.StartTimer()
			}
		})
		b.Run("keystroke"+name, func(b *testing.B) {
			e := edit(graft, dir, pipeline, text)
			defer e.close()
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				e.keystroke()
				times = append(times, time.Since(start))
			}
			b.ReportMetric(slices.Max(times).Seconds()*1000, "slowest-ms")
			for _, edits := range []int{2000, 12_000} { // by the first, the heap has its working size
				for e.version < edits {
					e.keystroke()
				}
				b.ReportMetric(e.residentMB(), fmt.Sprint("MB@", edits))
			}
		})
	}
	for _, request := range []struct{ method, file, word string }{
		{"textDocument/hover", pipeline, "Main"},
		{"textDocument/inlayHint", pipeline, "Main"},
		{"textDocument/completion", pipeline, "title, items"},
		{"workspace/symbol", library, "Request7"},
		{"textDocument/references", library, "Request7"},
		{"textDocument/rename", library, "Request7"},
		{"textDocument/references", "lib/common.gft", "Everyone"},
		{"textDocument/rename", "lib/common.gft", "Everyone"},
	} {
		b.Run(filepath.Base(request.method)+","+request.word[:4], func(b *testing.B) {
			e := edit(graft, dir, request.file, files[request.file])
			defer e.close()
			start := time.Now()
			e.call(request.method, e.at(request.word))
			first := time.Since(start)
			for b.Loop() {
				e.call(request.method, e.at(request.word))
			}
			b.ReportMetric(first.Seconds()*1000, "first-ms")
			if oneCheck > 0 {
				b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/oneCheck, "checks/op")
			}
		})
	}
}
