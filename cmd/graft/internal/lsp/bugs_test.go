package lsp

// These are the bugs that language servers keep having. The tenth, stray output, is tested on the
// real binary in cmd/graft.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/lint/git/gittest"
)

func TestColumnsCountUTF16(t *testing.T) {
	c := start(t, folder(t, project()))
	for _, mark := range []string{"", "\ufeff"} {
		c.set("main.gft", mark+"/* 😀é */ "+strings.Replace(pipeline, "  -> Writer", "  -> /* 𝒳😀 */ Writr", 1))
		c.wantCodes("main.gft", "SCOPE_UNDEFINED_REF Writr")
		c.replace("main.gft", "Writr", "Writer")
		c.replace("main.gft", "Sorter }", "Sortr }")
		c.wantCodes("main.gft", "IMPORT_NAME_NOT_FOUND Sortr")
		c.replace("main.gft", "Sortr", "Sorter")
		wantAll(t, c.hover("main.gft", "*/ ‸Writer"), "node Writer")
		if texts, err := c.rename(c.at("main.gft", "Ticket, ‸Sorter"), "S"); err != nil || texts["main.gft"] != strings.ReplaceAll(c.text("main.gft"), "Sorter", "S") {
			t.Errorf("got %v:\n%s", err, texts["main.gft"])
		}
	}
}

func TestPositionsPastTheEnd(t *testing.T) {
	c := start(t, folder(t, nil))
	c.set("a.gft", "context A(max_tokens: 1)\r\n")
	insert := func(line, character uint32, text string) object {
		at := protocol.Position{Line: line, Character: character}
		return object{"range": protocol.Range{Start: at, End: at}, "text": text}
	}
	c.notify("textDocument/didChange", object{"textDocument": object{"uri": c.uri("a.gft"), "version": 9}, "contentChanges": []object{insert(0, 999, " { // c"), insert(1<<31-1, 1<<31-1, "}")}})
	c.wantCodes("a.gft", "")
}

func TestFormattingKeepsCRLF(t *testing.T) {
	c := start(t, folder(t, project()))
	want := strings.ReplaceAll(pipeline, "\n", "\r\n")
	c.set("main.gft", strings.ReplaceAll(strings.ReplaceAll(want, "\r\n  -> ", "->"), "  ", "\t"))
	var edits []protocol.TextEdit
	if c.must("textDocument/formatting", c.whole("main.gft"), &edits); applied(c.text("main.gft"), edits) != want {
		t.Errorf("got %q", applied(c.text("main.gft"), edits))
	}
	c.replace("main.gft", "node", "nod")
	if c.must("textDocument/formatting", c.whole("main.gft"), &edits); len(edits) > 0 {
		t.Errorf("a broken file is edited: %v", edits)
	}
}

func TestSpellingsOfOneURI(t *testing.T) {
	if a, b := documentKey("file:///c%3A/x%20y/a.gft"), documentKey("file:///C:/x y/a.gft"); a != b {
		t.Errorf("%s differs from %s", a, b)
	}
	c := start(t, folder(t, map[string]string{"é #1/lib/shared.gft": library, "é #1/main.gft": pipeline}))
	lower := uriOf(c.root) + "/%c3%a9%20%231/lib/%73hared.gft"
	c.set(lower, library+"@")
	c.open("é #1/main.gft")
	c.wantCodes(lower, "PARSE_INVALID_TOKEN @")
	c.wantCodes("é #1/main.gft", `IMPORT_PARSE_ERROR "./lib/shared.gft"`)
	var found []protocol.Location
	if c.must("textDocument/definition", c.at("é #1/main.gft", "‸Ticket.text"), &found); len(found) != 1 || found[0].URI != lower {
		t.Errorf("got %v, want the editor's own spelling", found)
	}
}

func TestAFolderBehindALink(t *testing.T) {
	link := filepath.Join(folder(t, nil), "link")
	if err := os.Symlink(folder(t, project()), link); err != nil {
		t.Skip(err)
	}
	c := start(t, link)
	c.open("main.gft")
	if texts, err := c.rename(c.at("main.gft", "‸Sorter"), "S"); err != nil || texts["lib/shared.gft"] == "" {
		t.Errorf("got %v, %v", texts, err)
	}
}

func TestNothingGoesStale(t *testing.T) {
	c := start(t, folder(t, project()))
	c.open("main.gft", "lib/shared.gft")
	c.wantCodes("main.gft", "")
	c.replace("lib/shared.gft", "text:", "words:")
	c.wantCodes("main.gft", "SCOPE_FIELD_NOT_FOUND text")
	c.notify("textDocument/didClose", c.whole("lib/shared.gft"))
	c.wantCodes("main.gft", "")

	write(t, c.root, map[string]string{"lib/shared.gft": strings.Replace(library, "500", "500k", 1), ".graft.yml": "rules:\n  BUDGET_NODE_EXCEEDED: off\n"})
	c.eventually("main.gft", "BUDGET_EXCEEDED 90k")

	write(t, c.root, map[string]string{".graft.yml": "\nrules:\n  NO_SUCH_CODE: off\nfail-on: all\n"})
	c.replace("main.gft", "90k", "9000k")
	if found := c.findings(".graft.yml"); len(found) != 2 || found[0].Range.Start.Line != 2 || found[1].Range.Start.Line != 3 || !strings.Contains(c.codes("main.gft"), "BUDGET_NODE_EXCEEDED") {
		t.Errorf("a mistake in the configuration gives %+v, and %s", found, c.codes("main.gft"))
	}
	write(t, c.root, map[string]string{".graft.yml": "exclude: [main.gft]\n"})
	c.notify("textDocument/didSave", c.whole("main.gft"))
	c.wantCodes(".graft.yml", "")
	c.wantCodes("main.gft", "")
}

func TestAnAnsweredIDCanBeUsedAgain(t *testing.T) {
	c := start(t, folder(t, project()))
	for range 50 {
		id := jsonrpc2.PickID(jsonrpc2.ID{Str: "same", IsString: true})
		if err := c.conn.Call(context.Background(), "textDocument/documentSymbol", c.whole("main.gft"), nil, id); err != nil {
			t.Fatal(err)
		}
	}
}

func TestHintsFollowTheDisk(t *testing.T) {
	root := folder(t, project())
	c := connect(t, root, object{"rootUri": uriOf(root), "capabilities": object{"workspace": object{"inlayHint": object{"refreshSupport": true}}}})
	defer c.close()
	c.open("main.gft")
	c.hints("main.gft")
	write(t, root, map[string]string{"lib/shared.gft": strings.Replace(library, "9k/200", "9k/300", 1)})
	select {
	case <-c.refreshed:
	case <-time.After(time.Minute):
		t.Error("the editor is left with the old figures")
	}
}

func TestANewImporterOnDiskIsSeen(t *testing.T) {
	c := start(t, folder(t, map[string]string{"lib.gft": "node A(model: haiku, budget: 9k/9) { reads: [Job] produces O { n: Int } }"}))
	c.open("lib.gft")
	c.wantCodes("lib.gft", "SCOPE_UNDEFINED_REF Job")
	write(t, c.root, map[string]string{"user.gft": "import { A } from \"./lib.gft\"\ncontext Job(max_tokens: 1) { a: Int }"})
	c.replace("lib.gft", "9k", "8k")
	c.eventually("lib.gft", "")
}

func TestFindingsEndWithTheirFile(t *testing.T) {
	c := start(t, folder(t, project()))
	c.set("main.gft", pipeline)
	c.set("b.gft", "@")
	c.wantCodes("b.gft", "PARSE_INVALID_TOKEN @")
	c.notify("textDocument/didClose", c.whole("b.gft"))
	if err := os.RemoveAll(filepath.Join(c.root, "lib")); err != nil {
		t.Fatal(err)
	}
	c.notify("workspace/didChangeWatchedFiles", object{"changes": []object{}})
	c.wantCodes("b.gft", "")
	c.wantCodes("main.gft", `IMPORT_NOT_FOUND "./lib/shared.gft"`)
	var found []protocol.SymbolInformation
	if c.must("workspace/symbol", object{"query": "Sorter"}, &found); len(found) > 0 {
		t.Errorf("a deleted file still has %v", found)
	}
}

func TestBuffersThatAreNoFiles(t *testing.T) {
	c := start(t, folder(t, project()))
	c.set("untitled:Untitled-1", strings.Replace(pipeline, "-> done", "-> Nope -> done", 1))
	c.set("untitled:Untitled-2", "@")
	c.set("not/saved/yet.gft", library)
	c.set("main.gft", strings.Replace(pipeline, "lib/shared", "not/saved/yet", 1))
	c.wantCodes("untitled:Untitled-1", "SCOPE_UNDEFINED_REF Nope")
	c.wantCodes("untitled:Untitled-2", "PARSE_INVALID_TOKEN @")
	c.wantCodes("main.gft", "")
	texts, err := c.rename(c.at("untitled:Untitled-1", "node ‸Writer"), "W")
	if err != nil || len(texts) != 1 || strings.Contains(texts["untitled:Untitled-1"], "Writer") {
		t.Errorf("got %v, %v", texts, err)
	}
}

func TestEachFileGetsItsOwnConfiguration(t *testing.T) {
	const level = "rules:\n  BUDGET_EXCEEDED: %s\n"
	const over = "context C(max_tokens: 1k) { a: Int }\nnode A(model: haiku, budget: 9k/1k) { reads: [C] produces O { n: Int } }\ngraph G(input: C, output: O, budget: 7) { A -> done }"
	repo := gittest.New(t)
	repo.Write(map[string]string{".graft.yml": fmt.Sprintf(level, "note"), "deep/er/a.gft": over})
	root := folder(t, map[string]string{"one/.graft.yml": fmt.Sprintf(level, "error"), "two/.graft.yml": fmt.Sprintf(level, "off")})
	c := connect(t, root, object{"rootUri": nil, "workspaceFolders": []object{{"uri": uriOf(root + "/one")}}})
	defer c.close()
	c.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": []object{{"uri": uriOf(root + "/two")}}}})
	for name, want := range map[string]string{"one/sub/a.gft": "[1]", "two/sub/a.gft": "[]", "outside/a.gft": "[2]", uriOf(repo.Root + "/deep/er/a.gft"): "[3]"} {
		c.set(name, over)
		levels := []int{}
		for _, d := range c.findings(name) {
			levels = append(levels, d.Severity)
		}
		if fmt.Sprint(levels) != want {
			t.Errorf("%s has findings of severities %v, want %s", name, levels, want)
		}
	}
}

func TestEditsAndRequestsKeepTheirOrder(t *testing.T) {
	c := start(t, folder(t, nil))
	c.set("a.gft", "context C(max_tokens: 1) { f0: Int }")
	var waiters []jsonrpc2.Waiter
	for i := range 300 {
		c.replace("a.gft", fmt.Sprint("f", i), fmt.Sprint("f", i+1))
		waiter, err := c.conn.DispatchCall(t.Context(), "textDocument/hover", c.at("a.gft", "{ ‸f"))
		if err != nil {
			t.Fatal(err)
		}
		waiters = append(waiters, waiter)
	}
	for i, waiter := range waiters {
		var hover struct{ Contents protocol.MarkupContent }
		if err := waiter.Wait(t.Context(), &hover); err != nil || !strings.Contains(hover.Contents.Value, fmt.Sprintf("f%d:", i+1)) {
			t.Fatalf("answer %d is %q, %v", i, hover.Contents.Value, err)
		}
	}
}

func TestTheServerEndsWithItsEditor(t *testing.T) {
	c := start(t, folder(t, nil))
	c.must("shutdown", nil, nil)
	c.notify("exit", nil)
	if err := <-c.ended; err != nil {
		t.Errorf("after shutdown and exit: %v", err)
	}

	c = start(t, c.root)
	c.raw.Close()
	if err := <-c.ended; !errors.Is(err, ErrAbandoned) {
		t.Errorf("after the end of the input: %v", err)
	}

	// The pipes stay open, as they do when the editor's other children have inherited them.
	editor := exec.CommandContext(context.Background(), "git", "stripspace")
	input, err := editor.StdinPipe()
	if err = errors.Join(err, editor.Start()); err != nil {
		t.Fatal(err)
	}
	c = connect(t, c.root, object{"processId": editor.Process.Pid})
	defer c.close()
	if err := errors.Join(input.Close(), editor.Wait()); err != nil {
		t.Fatal(err)
	}
	if err := <-c.ended; !errors.Is(err, ErrAbandoned) {
		t.Errorf("after the editor's end: %v", err)
	}
}
