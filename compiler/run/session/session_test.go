package session_test

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/session"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// A client answers with a function. Each call spends 10 tokens.
type client func(*run.Call) (run.Object, error)

func (client) Needs(*run.Call) int64 { return 10 }

func (c client) Call(_ context.Context, call *run.Call, _ func(run.Spent)) (run.Reply, error) {
	output, err := c(call)
	return run.Reply{Output: output, Spent: run.Spent{Input: 7, Output: 3}}, err
}

var errDied = run.Fatal(errors.New("died"))

// A project is a working folder with one pipeline.
type project struct {
	t       *testing.T
	dir     *store.Dir
	options session.Options
}

func newProject(t *testing.T, source string) project {
	dir, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dir.Close() })
	return project{t: t, dir: dir}.with(source)
}

func (p project) with(source string) project {
	program := gfttest.Program(p.t, source)
	p.options.Run = run.Options{Program: program, Graph: program.Graphs[0], Parallel: run.Sequential}
	p.options.Estimate, p.options.Limit, p.options.Request.File = gfttest.Estimate(program, nil), 1e9, "p.gft"
	return p
}

func (p project) start(c client) *session.Outcome {
	p.options.Client = c
	s, err := session.New(p.dir, p.options)
	if err != nil {
		panic(err) // it may be called from any goroutine
	}
	return s.Execute(p.t.Context())
}

func (p project) tryResume(c client) (*session.Outcome, error) {
	p.options.Client = c
	last, err := session.Last(p.dir, p.options.Request)
	if last == nil {
		return nil, errors.Join(err, errors.New("nothing to resume"))
	}
	defer last.Close()
	s, err := last.Resume(p.t.Context(), p.dir, p.options)
	if err != nil {
		return nil, err
	}
	return s.Execute(p.t.Context()), nil
}

func (p project) resume(c client) *session.Outcome {
	p.t.Helper()
	ran, err := p.tryResume(c)
	if err != nil {
		p.t.Fatal(err)
	}
	return ran
}

func (p project) memory(name string) string {
	fields, err := p.dir.WithMemoryKey(p.options.Request.MemoryKey).ReadMemory(name)
	if err != nil {
		p.t.Fatal(err)
	}
	return run.JSON(fields)
}

func TestAResumedRunEndsLikeOneThatNeverStopped(t *testing.T) {
	gfttest.Property(t, func(rt *rapid.T) {
		source := gfttest.Draw(rt, gfttest.Shape{}).String()
		var paid []string
		answer := func(call *run.Call) (run.Object, error) {
			if len(paid) == 12 { // enough for a quick test
				return nil, errDied
			}
			paid = append(paid, call.Key+call.Node.Name+call.Message())
			n := float64(crc32.ChecksumIEEE([]byte(paid[len(paid)-1])) % 7)
			if n == 6 {
				return run.Object{"a": n}, nil // it does not fit
			}
			return run.Object{"a": "x", "n": n, "pick": float64(int(n) % 3), "items": []any{run.Object{"n": n}, run.Object{"n": 9.0}}}, nil
		}
		whole, broken := newProject(t, source), newProject(t, source)
		want := whole.start(answer)
		wantPaid := paid

		paid = nil
		deaths := rapid.SliceOfN(rapid.IntRange(0, len(wantPaid)), 1, 2).Draw(rt, "deaths")
		died, total := false, int64(0)
		mortal := func(call *run.Call) (run.Object, error) {
			total += 10
			i := slices.Index(deaths, len(paid))
			if died = i >= 0; died {
				deaths = slices.Delete(deaths, i, i+1)
				return nil, errDied
			}
			return answer(call)
		}
		got := broken.start(mortal)
		for died {
			died = false
			got = broken.resume(mortal)
		}
		if !slices.Equal(paid, wantPaid) || run.JSON(got.Output) != run.JSON(want.Output) || got.Spent.Total() != total {
			rt.Fatalf("%s\nspent %d of %d on\n%q\nfor %v; want\n%q\nfor %v", source, got.Spent.Total(), total, paid, got.Output, wantPaid, want.Output)
		}
		name := whole.options.Run.Program.Memories[0].Name
		if got, want := broken.memory(name), whole.memory(name); got != want {
			rt.Fatalf("%s\nmemory is %s, want %s", source, got, want)
		}
	})
}

func TestResumingRepeatsOnlyTheFailuresThatEndedTheRun(t *testing.T) {
	const source = `
node A(model: haiku, budget: 1k/100) { on_failure: skip  produces OA {} }
node B(model: haiku, budget: 1k/100) { on_failure: retry(1, fallback(C))  produces OB {} }
node C(model: haiku, budget: 1k/100) { produces OC {} }
graph G { A -> B }`
	var calls string
	failing := func(last error) client {
		calls = ""
		return func(call *run.Call) (run.Object, error) {
			if calls += call.Node.Name; call.Node.Name == "C" {
				return run.Object{}, last
			}
			return nil, errors.New("down")
		}
	}
	p := newProject(t, source)
	p.start(failing(errDied))
	if p.resume(failing(errors.New("down"))); calls != "C" {
		t.Errorf("after an interrupted fallback, it called %q", calls)
	}
	if ran := p.resume(failing(nil)); calls != "BBC" || ran.Err != nil {
		t.Errorf("after a failed fallback, it called %q: %v", calls, ran.Err)
	}
}

func TestResumingRefusesAnEditThatOutdatesAnAnswer(t *testing.T) {
	const source = `
node A(model: haiku, budget: 1k/100) { produces OA { x: Int  y: Int } }
node B(model: haiku, budget: 1k/100) { reads: [OA]  produces OB { z: Int } }
node C(model: haiku, budget: 1k/100) { reads: [OB]  produces OC { w: Int } }
node D(model: haiku, budget: 1k/100) { produces OD { v: Int } }
edge A -> B | select(x)
graph G { A -> parallel { D  B } -> C }`
	for _, c := range []struct{ old, new, refused string }{
		{"node B", "// a remark\nnode B", ""},
		{"node C(model: haiku", "/// Be brief.\nnode C(model: opus", ""},
		{"-> C }", "-> C -> A }", ""},
		{"node B", "/// Be brief.\nnode B", "`B` has already answered, and the node"},
		{"select(x)", "select(y)", "`B` has already answered, and the node"},
		{"z: Int", "z: Float", "`B` has already answered, and the node"},
		{"{ A ->", "{ D -> A ->", "`A` has already answered, and the steps"},
	} {
		p, broken := newProject(t, source), true
		answer := func(call *run.Call) (run.Object, error) {
			if broken && call.Node.Name == "C" {
				return nil, errDied
			}
			return run.Object{"x": 1.0, "y": 2.0, "z": 3.0, "w": 4.0, "v": 5.0}, nil
		}
		p.start(answer)
		broken = false
		_, err := p.with(strings.Replace(source, c.old, c.new, 1)).tryResume(answer)
		if (err == nil) != (c.refused == "") || err != nil && !strings.Contains(err.Error(), c.refused) {
			t.Errorf("with %q: %v", c.new, err)
		}
		if err != nil && p.resume(answer).Err != nil {
			t.Errorf("with %q undone, the run cannot be resumed", c.new)
		}
	}
}

// In these, Read adds a turn to those in First, and Save stores them there and in Second.
const chat = `
memory First(max_tokens: 1k) { turns: String }
memory Second(max_tokens: 1k) { turns: String }
node Read(model: haiku, budget: 3k/100) { reads: [First, Second]  produces Draft { turns: String } }
node Save(model: haiku, budget: 1k/100) { reads: [Draft]  writes: [First, Second]  produces Saved { turns: String } }
node Last(model: haiku, budget: 1k/100) { produces End {} }
graph G { Read -> Save -> Last }`

// speak returns a client for chat that adds turn, and dies at the node called fatal.
func speak(turn, fatal string) client {
	return func(call *run.Call) (run.Object, error) {
		switch call.Node.Name {
		case fatal:
			return nil, errDied
		case "Read":
			time.Sleep(5 * time.Millisecond) // time for other runs to read too, if they can
			earlier, _ := call.Inputs[0].Value.(run.Object)["turns"].(string)
			return run.Object{"turns": earlier + turn}, nil
		case "Save":
			return call.Inputs[0].Value.(run.Object), nil
		}
		return run.Object{}, nil
	}
}

func TestRunsAtOnceLoseNoTurn(t *testing.T) {
	p := newProject(t, chat)
	reversed := p.with(strings.ReplaceAll(chat, "[First, Second]", "[Second, First]"))
	other := p
	other.options.Request.MemoryKey = "../Other"
	var runs sync.WaitGroup
	for i := range 9 {
		runs.Go(func() {
			if ran := []project{p, reversed, other}[i%3].start(speak("x", "")); ran.Err != nil {
				t.Error(ran.Err)
			}
		})
	}
	runs.Wait()
	if got := p.memory("First") + p.memory("Second") + other.memory("First"); got != `{"turns":"xxxxxx"}{"turns":"xxxxxx"}{"turns":"xxx"}` {
		t.Errorf("got %s", got)
	}
}

func TestParallelBranchesShareAMemoryAndABudget(t *testing.T) {
	p := newProject(t, `
memory M(max_tokens: 1k) { turns: String }
node A(model: haiku, budget: 2k/100) { reads: [M]  writes: [M]  produces OA { turns: String } }
node B(model: haiku, budget: 2k/100) { reads: [M]  writes: [M]  produces OB { turns: String } }
node C(model: haiku, budget: 2k/100) { reads: [M]  writes: [M]  produces OC { turns: String } }
graph G { `+strings.Repeat("parallel { A  B  C } -> ", 10)+"A }")
	answer := func(call *run.Call) (run.Object, error) { return run.Object{"turns": call.Key}, nil }
	p.options.Run.Parallel, p.options.Limit = nil, 255
	if ran := p.start(answer); ran.OverBudget() == nil || ran.Spent.Total() != 250 {
		t.Fatalf("after %d tokens: %v", ran.Spent.Total(), ran.Err)
	}
	p.options.Limit = 310
	if ran := p.resume(answer); ran.Err != nil || ran.Spent.Total() != 310 {
		t.Errorf("after %d tokens: %v", ran.Spent.Total(), ran.Err)
	}
}

func TestAResumedRunUndoesNoOtherRunsTurn(t *testing.T) {
	for fatal, want := range map[string]string{"Read": "ba", "Save": "b", "Last": "ab"} {
		p := newProject(t, chat)
		p.start(speak("a", fatal))
		p.start(speak("b", ""))
		ran := p.resume(speak("a", ""))
		if got := p.memory("First"); got != `{"turns":"`+want+`"}` {
			t.Errorf("after dying at %s, memory is %s", fatal, got)
		}
		// Its saved draft lacks the other run's turn, so it must not pay for Save.
		if refused := ran.Err != nil && errors.Is(ran.Err, session.ErrMemoryChanged) && len(ran.Calls) == 1; refused != (fatal == "Save") {
			t.Errorf("after dying at %s: %v", fatal, ran.Err)
		}
	}
}

func TestARunResumesFromAJournalThatIsCutAnywhere(t *testing.T) {
	p := newProject(t, chat)
	p.start(speak("a", "Last"))
	journal := p.dir.Path(filepath.Join(store.SessionDir, "unfinished", p.dir.UnfinishedJournals()[0]))
	data, err := os.ReadFile(journal)
	if err != nil {
		t.Fatal(err)
	}
	// From here on the memories may or may not have been written when the run died.
	answered := strings.Index(string(data), `"node":"Save"`)
	answered += strings.Index(string(data[answered:]), "\n") + 1
	for length := answered; length < len(data); length += 97 {
		for _, written := range []bool{true, false} {
			if !written && length > answered {
				continue
			} else if !written {
				err = p.dir.Remove(".graft/memory")
			}
			if err := errors.Join(err, os.WriteFile(journal, data[:length], 0o666)); err != nil {
				t.Fatal(err)
			}
			p.resume(speak("b", "Last"))
			ran := p.resume(speak("b", ""))
			if got := fmt.Sprint(ran.Err, p.memory("First"), p.memory("Second")); got != `<nil>{"turns":"a"}{"turns":"a"}` {
				t.Fatalf("cut at %d of %d: %s", length, len(data), got)
			}
		}
	}
}

func TestAnAnswerThatCannotBeSavedStopsTheRun(t *testing.T) {
	p := newProject(t, chat)
	ran := p.start(func(call *run.Call) (run.Object, error) {
		if err := p.dir.Write(store.SessionDir+"/calls", nil); err != nil { // a file where a folder must go
			t.Fatal(err)
		}
		return speak("a", "")(call)
	})
	if ran.Err == nil || !strings.Contains(ran.Err.Error(), "cannot save the session: cannot create the folder") || !ran.Unsaved || len(ran.Calls) != 1 {
		t.Errorf("after %d calls: %v", len(ran.Calls), ran.Err)
	}
}
