package main

import (
	stdcontext "context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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

func (e *editor) residentMiB() (kb float64) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprint("/proc/", e.server.Process.Pid, "/status")))), "VmRSS:")
	must(fmt.Sscan(rest, &kb))
	return kb / 1024
}

func (e *editor) close() {
	e.call("shutdown", nil)
	check(e.conn.Close())
	check(e.server.Wait())
}

// timed returns the median and the slowest of some runs.
func timed(runs int, do func()) (middle, slowest measurement) {
	all := make([]measurement, runs)
	for i := range all {
		start := time.Now()
		do()
		all[i].Time = time.Since(start)
	}
	return median(all), all[runs-1]
}

// withCommonLibrary makes every pipeline import one name, which is the hardest case for references.
func withCommonLibrary(files map[string]string) map[string]string {
	for name, text := range files {
		if strings.HasPrefix(name, "teams/") {
			text = strings.Replace(text, "import ", "import { Everyone } from \"../../"+commonLibrary+"\"\n\nimport ", 1)
			files[name] = strings.Replace(text, "reads: [", "reads: [Everyone, ", 1)
		}
	}
	files[commonLibrary] = "// What all pipelines share.\ncontext Everyone(max_tokens: 100) {\n  motto: String\n}\n"
	return files
}

const commonLibrary = "lib/common.gft"

// editor times the language server from a client, so the figures include decoding its replies.
func (b bench) editor() {
	t := table{titles: []string{"In an editor"}}
	for _, count := range []int{few, many} {
		files := withCommonLibrary(repository(*seed, count, false))
		dir := b.folder(fmt.Sprint("editing-", count), func() map[string]string { return files })
		time.Sleep(2 * time.Second) // the server trusts no file's time that is more recent
		t.titles = append(t.titles, filesTitle(count))
		t.add("`check` of the repository, to compare with", measure(*runs, b.in(dir, "check"))[0].ms())
		b.typing(&t, dir, "", files[pipelineName(0)])
		// A declaration that its own file does not use makes the server look for importers.
		b.typing(&t, dir, ", with an unused declaration", files[pipelineName(0)]+"\ncontext Spare(max_tokens: 1) { a: Int }\n")
		for _, request := range []struct{ title, method, file, word string }{
			{"hover", "textDocument/hover", pipelineName(0), "Main"},
			{"inlay hints", "textDocument/inlayHint", pipelineName(0), "Main"},
			{"completion", "textDocument/completion", pipelineName(0), "title, items"},
			{"workspace symbols", "workspace/symbol", libraryName(0), "Request0"},
			{"references, about 20 importers", "textDocument/references", libraryName(0), "Request0"},
			{"rename, about 20 importers", "textDocument/rename", libraryName(0), "Request0"},
			{"references, every pipeline an importer", "textDocument/references", commonLibrary, "Everyone"},
			{"rename, every pipeline an importer", "textDocument/rename", commonLibrary, "Everyone"},
		} {
			e := edit(b.graft, dir, request.file, files[request.file])
			ask := func() { e.call(request.method, e.at(request.word)) }
			first, _ := timed(1, ask)
			later, _ := timed(*runs, ask)
			t.add(request.title, fmt.Sprintf("%s; the first, %s", later.ms(), first.ms()))
			e.close()
		}
	}
	t.print()
}

func (b bench) typing(t *table, dir, variant, text string) {
	var opened []measurement
	for range *runs {
		var e *editor
		m, _ := timed(1, func() { e = edit(b.graft, dir, pipelineName(0), text) })
		opened = append(opened, m)
		e.close()
	}
	t.add("start to first findings"+variant, median(opened).ms())

	e := edit(b.graft, dir, pipelineName(0), text)
	defer e.close()
	middle, slowest := timed(1000, e.keystroke)
	t.add("keystroke to findings"+variant, fmt.Sprintf("%s; the slowest, %s", middle.ms(), slowest.ms()))
	early := e.residentMiB()
	timed(4000, e.keystroke)
	settled := e.residentMiB()
	timed(10_000, e.keystroke)
	t.add("memory after 1,000, 5,000 and 15,000 keystrokes"+variant, fmt.Sprintf("%.0f, %.0f and %.0f MiB", early, settled, e.residentMiB()))
}
