package store

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// TestMain lets the test binary stand in for a second run: with writerVariable set, it is a writer.
func TestMain(m *testing.M) {
	name := os.Getenv(writerVariable)
	if name == "" {
		os.Exit(m.Run())
	}
	dir, err := Open(".")
	for i := 0; err == nil && (name == "endless" || i < writes); i++ {
		fields := map[string]any{fmt.Sprint(name, i): i}
		if name == "endless" {
			fields = map[string]any{"round": i, "text": strings.Repeat("x", bulk)}
		}
		err = merge(dir, "Notes", fields)
		fmt.Println(err)
	}
	if err != nil {
		os.Exit(1)
	}
}

const (
	writerVariable = "GRAFT_TEST_WRITER"
	writes         = 15
	bulk           = 1 << 20
	notes          = memoryDir + "/notes.json"
)

func merge(dir *Dir, memory string, fields map[string]any) error {
	lock, err := dir.LockMemories(context.Background(), []string{memory}, nil)
	if err != nil {
		return err
	}
	return errors.Join(lock.Merge(memory, fields), lock.Unlock())
}

func open(t *testing.T, files map[string]string) *Dir {
	dir := gfttest.Must(Open(t.TempDir()))
	t.Cleanup(func() { dir.Close() })
	for name, text := range files {
		if err := dir.Create(name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func writer(dir *Dir, name string) *exec.Cmd {
	cmd := exec.Command(gfttest.Must(os.Executable()))
	cmd.Dir, cmd.Env = dir.Path("."), append(os.Environ(), writerVariable+"="+name)
	return cmd
}

func callOf(node string) *run.Record {
	return &run.Record{Call: run.Call{Node: &check.Node{Name: node, Decl: new(syntax.Node)}}}
}

func TestMergeKeepsWhatItDoesNotWrite(t *testing.T) {
	const stored = `{"z": 12345678901234567890123, "summary": "old", "a": [1.0, 1e3, "\u00e9"]}`
	const want = "{\n  \"z\": 12345678901234567890123,\n  \"summary\": \"<new>\",\n  \"a\": [1.0, 1e3, \"\\u00e9\"],\n  \"id\": 9007199254740993\n}\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(stored, ""), "\x00") + "\x00"
	for _, saved := range []string{stored, "\ufeff" + stored + "\r\n", utf16} {
		dir := open(t, map[string]string{notes: saved})
		if got := gfttest.Must(dir.ReadMemory("Notes"))["z"]; got != json.Number("12345678901234567890123") {
			t.Errorf("read z = %v", got)
		}
		if err := merge(dir, "Notes", map[string]any{"summary": "<new>", "id": json.Number("9007199254740993")}); err != nil {
			t.Fatal(err)
		}
		if got := string(gfttest.Must(dir.read(notes))); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestDamagedMemoryIsNamedAndKept(t *testing.T) {
	for _, damaged := range []string{"{\"caf\xe9\": 1}", "", `{"turns": [`, "[]", "null", `{} {}`, "\x00\x00"} {
		dir := open(t, map[string]string{notes: damaged})
		_, readErr := dir.ReadMemory("Notes")
		for _, err := range []error{readErr, merge(dir, "Notes", map[string]any{"a": 1})} {
			if err == nil || !strings.Contains(err.Error(), "notes.json is damaged") {
				t.Errorf("%q: error is %v", damaged, err)
			}
		}
		if got := string(gfttest.Must(dir.read(notes))); got != damaged {
			t.Errorf("%q became %q", damaged, got)
		}
	}
}

func TestReadingCreatesNothing(t *testing.T) {
	dir := open(t, nil)
	if fields, entries := gfttest.Must(dir.ReadMemory("Notes")), gfttest.Must(os.ReadDir(dir.Path("."))); len(fields)+len(entries) > 0 {
		t.Errorf("read %v, and left %v", fields, entries)
	}
}

func TestProcessesAndGoroutinesLoseNoWrite(t *testing.T) {
	dir := open(t, nil)
	var group sync.WaitGroup
	for _, name := range []string{"a", "b"} {
		group.Go(func() {
			if output, err := writer(dir, name).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	for i := range writes {
		group.Go(func() {
			if err := merge(dir, "NOTES", map[string]any{fmt.Sprint("here", i): i}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := len(gfttest.Must(dir.ReadMemory("Notes"))); got != 3*writes {
		t.Errorf("%d fields, want %d", got, 3*writes)
	}
}

func TestKillInTheMiddleOfAWrite(t *testing.T) {
	dir := open(t, map[string]string{notes: `{"kept": true}`})
	unfinished := func() int { return len(gfttest.Must(fs.Glob(dir.root.FS(), memoryDir+"/.graft-*"))) }
	for range 3 {
		cmd := writer(dir, "endless")
		rounds := bufio.NewScanner(gfttest.Must(cmd.StdoutPipe()))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if !rounds.Scan() || rounds.Text() != "<nil>" {
			t.Fatalf("the writer said %q", rounds.Text())
		}
		for before := unfinished(); unfinished() <= before; {
			before = min(before, unfinished())
		}
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if fields := gfttest.Must(dir.ReadMemory("Notes")); fields["kept"] != true || len(fields["text"].(string)) != bulk {
			t.Fatal("the memory lost data")
		}
	}
	if err := merge(dir, "Notes", map[string]any{"after": 1}); err != nil {
		t.Errorf("the dead writer's lock was not released: %v", err)
	}
}

func TestLinkedMemoryStaysLinked(t *testing.T) {
	dir := open(t, map[string]string{"shared.json": `{"a": 1}`, memoryDir + "/other.json": "{}"})
	if err := os.Symlink(filepath.FromSlash("../../shared.json"), dir.Path(notes)); err != nil {
		t.Skip(err)
	}
	if err := merge(dir, "Notes", map[string]any{"b": 2}); err != nil {
		t.Fatal(err)
	}
	if got := string(gfttest.Must(dir.read("shared.json"))); got != "{\n  \"a\": 1,\n  \"b\": 2\n}\n" {
		t.Errorf("the link's target is %s", got)
	}
}

func TestClearingFollowsNoLink(t *testing.T) {
	for link, target := range map[string]string{
		SessionDir + "/calls":  "../memory",
		".graft/token_log.txt": "memory/notes.json",
		SessionDir:             "memory",
	} {
		dir := open(t, map[string]string{notes: "{}", memoryDir + "/calls/mine": "{}"})
		_ = dir.root.MkdirAll(filepath.Dir(link), 0o777)
		if err := os.Symlink(filepath.FromSlash(target), dir.Path(link)); err != nil {
			t.Skip(err)
		}
		session, err := dir.NewCallLog()
		if (err != nil) != (link == SessionDir) {
			t.Errorf("%s: error is %v", link, err)
		} else if err == nil {
			_ = session.Record(callOf("A"), budget.Try{})
			session.Close()
		}
		for _, name := range []string{notes, memoryDir + "/calls/mine"} {
			if data, _ := dir.read(name); string(data) != "{}" {
				t.Errorf("%s: %s became %q", link, name, data)
			}
		}
	}
}

func TestSessionsAtOnceStayApart(t *testing.T) {
	dir := open(t, map[string]string{SessionDir + "/calls/0007-old.json": "{}"})
	for _, node := range []string{"First", "Second"} {
		session := gfttest.Must(dir.NewCallLog())
		defer session.Close()
		for _, name := range []string{node, strings.ToUpper(node)} {
			if err := session.Record(callOf(name), budget.Try{}); err != nil {
				t.Fatal(err)
			}
		}
	}
	got := fmt.Sprint(gfttest.Must(fs.Glob(dir.root.FS(), SessionDir+"/calls/*")), gfttest.Must(fs.Glob(dir.root.FS(), SessionDir+"/run-2/node_outputs/*")))
	want := "[.graft/session/calls/0001-first.json .graft/session/calls/0002-first-2.json] " +
		"[.graft/session/run-2/node_outputs/second-2.json .graft/session/run-2/node_outputs/second.json]"
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestProbeFindsAReadOnlyFolder(t *testing.T) {
	dir := open(t, nil)
	if err := dir.Probe("a/b"); err != nil {
		t.Fatal(err)
	}
	if left, err := os.ReadDir(dir.Path("a/b")); err != nil || len(left) > 0 {
		t.Errorf("it left %v, %v", left, err)
	}
	if os.Geteuid() <= 0 {
		t.Skip("no mode stops root, or anyone on Windows")
	}
	if err := os.Chmod(dir.Path("a/b"), 0o555); err != nil {
		t.Fatal(err)
	}
	if err := dir.Probe("a/b"); !errors.Is(err, os.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func TestEveryKeyHasAFolderOfItsOwn(t *testing.T) {
	dir := open(t, map[string]string{notes: `{"key": "none"}`})
	keys := []string{"ann", "Ann", "ann ", "a/b", "a-b", "..", "../..", "/", `C:\con`, "é", "e\u0301", "\x00", strings.Repeat("long", 999)}
	for _, key := range keys {
		if err := merge(dir.WithMemoryKey(key), "Notes", map[string]any{"key": key}); err != nil {
			t.Fatal(err)
		}
	}
	folded := map[string]bool{}
	for _, name := range gfttest.Must(fs.Glob(dir.root.FS(), memoryDir+"/key-*/notes.json")) {
		folded[strings.ToLower(name)] = true
	}
	if got := gfttest.Must(dir.ReadMemory("Notes"))["key"]; len(folded) != len(keys) || got != "none" {
		t.Errorf("the shared memory holds %q, beside %v", got, folded)
	}
	// Users' memories are stored under this name, so it must never change.
	if want := memoryDir + "/key-ann-49915e0d7d4b402e3017d010bc1c0e83/notes.json"; !folded[want] {
		t.Errorf("no %s in %v", want, folded)
	}
}

func TestOldJournalsAreRemoved(t *testing.T) {
	dir := open(t, nil)
	for i := range keptUnfinished + 5 {
		err := errors.Join(dir.Create(fmt.Sprintf("%s/%03d.jsonl", unfinishedDir, i), nil), dir.Create(fmt.Sprintf("%s/1%03d.jsonl", finishedDir, i), nil))
		if err != nil {
			t.Fatal(err)
		}
	}
	running := gfttest.Must(dir.OpenJournal("000.jsonl"))
	defer running.Close(false)
	if err := gfttest.Must(dir.NewJournal()).Close(true); err != nil {
		t.Fatal(err)
	}
	unfinished, finished := dir.UnfinishedJournals(), dir.journals(finishedDir)
	if got := fmt.Sprint(unfinished[99:], finished[20:]); got != "[005.jsonl 000.jsonl] [1085.jsonl]" {
		t.Errorf("the oldest that are left: %s", got)
	}
}

func TestARunStartsWhileAnotherClearsTheLog(t *testing.T) {
	dir := gfttest.Must(Open(t.TempDir()))
	defer dir.Close()
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			for range 50 {
				log, err := dir.NewCallLog()
				if err == nil {
					err = log.Close()
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	runs.Wait()
}
