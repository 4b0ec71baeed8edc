package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/meter"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// A client sends a session the events that Claude Code was seen to send; contract_test.go has the real one.
type client struct {
	t        *testing.T
	dir      *store.Dir
	id       string
	pipeline *Pipeline
}

func newClient(t *testing.T, source string) *client {
	dir := gfttest.Must(store.Open(t.TempDir()))
	t.Cleanup(func() { dir.Close() })
	return (&client{t: t, dir: dir}).compile(source).start("one")
}

func (c *client) compile(source string) *client {
	generated, _ := harness.Generate(gfttest.Estimate(gfttest.Program(c.t, source), nil), harness.Origin{Source: "p.gft"})
	c.pipeline = &Pipeline{Harness: generated, Name: record.Name{Pipeline: "p.gft#P"}}
	return c
}

// start begins a run of the same project in a session of its own.
func (c *client) start(id string) *client {
	other := &client{c.t, c.dir, id, c.pipeline}
	gfttest.Must(other.session().Start(c.t.Context()))
	if input := c.pipeline.Graph.Input; input != nil {
		gfttest.Must(0, c.dir.WriteJSON(other.session().runDir()+"/contexts/"+input.Name+".json", run.Object{}))
	}
	return other
}

func (c *client) session() *Session {
	return New(c.dir, "p", c.id, func() (*Pipeline, error) { return c.pipeline, nil })
}

func (c *client) next() string { return gfttest.Must(c.session().Next(c.t.Context(), false)).Message() }

func (c *client) send(e Event) string {
	e.Transcript = c.dir.Path("main.jsonl")
	return run.JSON(gfttest.Must(c.session().Handle(c.t.Context(), &e)))
}

func launchEvent(name, node, id string) Event {
	e := Event{Name: name, Tool: harness.LaunchTool, ToolUse: "use-" + id}
	e.Input.Agent = "p-" + node
	return e
}

func (c *client) launch(node, id string) string {
	return c.send(launchEvent(harness.PreToolUse, node, id))
}

func (c *client) finish(node, id, answer string, tokens int64) string {
	c.send(Event{Name: harness.SubagentStop, Agent: "p-" + node, AgentID: id, LastMessage: answer})
	e := launchEvent(harness.PostToolUse, node, id)
	e.Response = launchResponse{Status: completed, AgentID: id, Usage: meter.Usage{Input: tokens}}
	return c.send(e)
}

func (c *client) expect(got string, parts ...string) {
	c.t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(strings.ReplaceAll(got, `\"`, `"`), unwanted) == negated {
			c.t.Errorf("want %q in %s", part, got)
		}
	}
}

const nodes = `context C(max_tokens: 10) { }
memory Log(max_tokens: 100) { n: Int }
node A(model: haiku, budget: 1k/100) { on_failure: skip  produces First { n: Int } }
node B(model: haiku, budget: 1k/100) { produces Second { n: Int } }
node Count(model: haiku, budget: 1k/100) { reads: [Log]  writes: [Log]  produces Counted { n: Int } }
node Peek(model: haiku, budget: 1k/100) { reads: [Log]  produces Seen { n: Int } }
node Save(model: haiku, budget: 1k/100) { reads: [Seen]  writes: [Log]  produces Saved { n: Int } }
`

func TestHooksAtOnce(t *testing.T) {
	c := newClient(t, nodes+"graph P { parallel { A A A A A A } -> B }")
	c.expect(c.next(), strings.Repeat("- p-a\n", 6))
	replies := make([]string, 8)
	var group sync.WaitGroup
	for i := range replies {
		group.Go(func() {
			if replies[i] = c.launch("a", fmt.Sprint(i)); strings.Contains(replies[i], "updatedInput") {
				replies[i] = c.finish("a", fmt.Sprint(i), `{"n": 1}`, 1)
			}
		})
	}
	group.Wait()
	all := strings.Join(replies, "\n")
	for text, want := range map[string]int{"is not due": 2, "the round goes on": 5, "- p-b": 1} {
		if got := strings.Count(all, text); got != want {
			t.Errorf("%q: %d times, want %d:\n%s", text, got, want, all)
		}
	}
}

func TestSessionsShareAMemory(t *testing.T) {
	one := newClient(t, nodes+"graph P { Count }")
	two := one.start("two")
	one.launch("count", "1")
	two.launch("count", "2")
	one.expect(one.finish("count", "1", `{"n": 1}`, 10), "has finished")
	two.expect(two.finish("count", "2", `{"n": 1}`, 10), "- p-count")
	two.expect(two.launch("count", "3"), `"Log":{"n":1}`)
	two.expect(two.finish("count", "3", `{"n": 2}`, 10), "has finished", "spent 20 tokens")
	one.expect(run.JSON(gfttest.Must(one.dir.ReadMemory("Log"))), `{"n":2}`)

	// A value that came through an earlier call cannot be made again.
	three := one.compile(nodes + "graph P { Peek -> Save }").start("three")
	three.launch("peek", "4")
	three.finish("peek", "4", `{"n": 2}`, 10)
	gfttest.Must(0, one.dir.WriteJSON(".graft/memory/log.json", run.Object{"n": 7}))
	three.launch("save", "5")
	three.expect(three.finish("save", "5", `{"n": 3}`, 10), "has failed", "another run changed the memory `Log`")
	one.expect(run.JSON(gfttest.Must(one.dir.ReadMemory("Log"))), `{"n":7}`)
}

func TestARunsOwnWriteIsNoConflict(t *testing.T) {
	c := newClient(t, nodes+"graph P { Count -> Count }")
	c.launch("count", "1")
	c.finish("count", "1", `{"n": 1}`, 10)
	c.launch("count", "2")
	c.expect(c.finish("count", "2", `{"n": 2}`, 10), "has finished")
}

func TestADamagedMemoryKeepsTheAnswer(t *testing.T) {
	c := newClient(t, nodes+"graph P { Count }")
	c.launch("count", "1")
	gfttest.Must(0, c.dir.Write(".graft/memory/log.json", []byte("{")))
	c.expect(c.finish("count", "1", `{"n": 5}`, 10), "log.json is damaged")
	gfttest.Must(0, c.dir.Remove(".graft/memory/log.json"))
	c.expect(c.next(), "has finished", `{"n":5}`)
}

func TestBudget(t *testing.T) {
	source := func(budget string) string {
		return nodes + "graph P(input: C, output: Second, budget: " + budget + ") { parallel { A B } -> done }"
	}
	c := newClient(t, source("1500")) // each call needs about 1,000
	c.expect(c.next(), "- p-a", "!- p-b")
	c.launch("a", "1")
	c.expect(c.launch("b", "2"), "deny")
	c.expect(c.finish("a", "1", `{"n": 1}`, 900), "has stopped: `B`: the call needs", "600 of the budget of 1,500 are left")
	c.expect(c.launch("b", "2"), "deny")
	c.expect(c.compile(source("3k")).next(), "- p-b", "!- p-a")
}

func TestUsageComesFromTheTranscript(t *testing.T) {
	c := newClient(t, nodes+"graph P { B }")
	c.launch("b", "1")
	entry := func(id, stop string, output int) string {
		return fmt.Sprintf(`{"type":"assistant","message":{"id":%q,"stop_reason":%q,"usage":{"input_tokens":1000,"output_tokens":%d}}}`+"\n", id, stop, output)
	}
	transcript := `{"type":"system","message":"text"}` + "\n" + entry("m1", "", 1) + entry("m1", "tool_use", 30) + entry("m2", "end_turn", 5) + `{"type":"assi`
	gfttest.Must(0, c.dir.Write("main/subagents/agent-1.jsonl", []byte(transcript)))
	c.expect(c.finish("b", "1", `{"n": 1}`, 1000), "spent 2,035 tokens")
}

func TestWhatIsNotTheNodesFaultSkipsNothing(t *testing.T) {
	for _, failure := range []Event{
		{Error: "Agent type 'p-a' not found."},
		{Error: "Agent terminated early due to an API error: You've hit your session limit"},
		{Error: "Agent terminated early due to an API error: API Error: Request rejected (429)"},
		{Interrupted: true},
	} {
		c := newClient(t, nodes+"graph P { A -> B }")
		c.launch("a", "1")
		e := launchEvent(harness.PostToolUseFailure, "a", "1")
		e.Error, e.Interrupted = failure.Error, failure.Interrupted
		c.expect(c.send(e), "has stopped: `A`")
		c.expect(c.launch("a", "2"), "deny")
		c.expect(c.next(), "- p-a")
	}
}

// use has an agent of the node B aim a tool at a file.
func (c *client) use(id, tool, file string) string {
	e := Event{Name: harness.PreToolUse, Agent: "p-b", AgentID: id, Tool: tool}
	e.Input.File = c.dir.Path(file)
	return c.send(e)
}

func TestFileToolsStayOutOfGraftsFiles(t *testing.T) {
	c := newClient(t, nodes+"graph P { B }")
	c.launch("b", "1")
	c.expect(c.use("1", "Edit", "app/.graft.yml"), "deny")
	c.expect(c.use("1", "Write", c.session().journalFile()), "deny")
	c.expect(c.use("1", "Read", ".graft/memory/log.json"), "deny")
	c.expect(c.use("1", "Read", ".graft.yml"), "null")
	c.expect(c.use("1", "Write", "notes.graft/a.txt"), "null")
}

func TestAStepCannotStartAgentsOfItsOwn(t *testing.T) {
	c := newClient(t, nodes+"graph P { B }").compile("node A(model: haiku, budget: 1k/100) { tools: [Agent]  produces O {} }\ngraph P { A }")
	_, err := c.session().Start(t.Context())
	c.expect(fmt.Sprint(err), "`A` has the tool `Agent`")
}

// launchInBackground returns once the hook has stopped waiting for the agent, as it does after Esc.
func (c *client) launchInBackground(node, id string) {
	c.launch(node, id)
	e := launchEvent(harness.PostToolUse, node, id)
	e.Response.AgentID = id
	waiting, cancel := context.WithTimeout(c.t.Context(), 100*time.Millisecond)
	defer cancel()
	gfttest.Must(c.session().Handle(waiting, &e))
}

// relaunch runs `next --relaunch` with some lines as the main conversation's transcript, if there are any.
func (c *client) relaunch(transcript string) string {
	if transcript != "" {
		gfttest.Must(0, c.dir.Write("main.jsonl", []byte(transcript)))
	}
	return gfttest.Must(c.session().Next(c.t.Context(), true)).Message()
}

func launchError(id, kind string) string {
	return `{"type":"user","message":{"content":[{"tool_use_id":"use-` + id + `","is_error":true}]},"toolDenialKind":"` + kind + `"}`
}

func stopNotice(id string) string {
	return `{"type":"queue-operation","content":"<task-notification>\n<task-id>` + id + `</task-id>\n<status>killed</status>"}`
}

func TestARelaunchReplacesOnlyAnAgentThatIsGone(t *testing.T) {
	const chat = `{"type":"user","message":{"content":"Try again."}}`
	for name, test := range map[string]struct {
		background bool
		transcript string
		gone       bool
	}{
		"working":                            {false, chat, false},
		"working in the background":          {true, chat + stopNotice("11") + launchError("11", "interrupted"), false},
		"working after Esc":                  {true, launchError("1", "user-rejected"), false},
		"working, with no transcript":        {true, "", false},
		"refused":                            {false, chat + launchError("1", "permission-rule"), true},
		"never started, with no transcript":  {false, "", true},
		"stopped":                            {true, stopNotice("1") + chat, true},
		"in a session that has since exited": {true, launchError("1", "interrupted"), true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newClient(t, nodes+"graph P { B }")
			if test.background {
				c.launchInBackground("b", "1")
			} else {
				c.launch("b", "1")
			}
			if told := c.relaunch(test.transcript); test.gone {
				c.expect(told+c.launch("b", "2"), "- p-b", "updatedInput")
			} else {
				c.expect(told+c.launch("b", "2"), "!- p-b", "not launched again", "is not due")
				c.expect(c.finish("b", "1", `{"n": 1}`, 10), "has finished")
			}
		})
	}
}

func TestARelaunchLeavesTheOtherAgentsOfARound(t *testing.T) {
	t.Parallel()
	c := newClient(t, nodes+"graph P { parallel { A B } }")
	c.launch("a", "1")
	c.launchInBackground("b", "2")
	c.expect(c.relaunch(stopNotice("2")), "- p-b", "!- p-a", "wait for p-a to")
	c.expect(c.use("2", "Write", "a.txt"), `"continue":false`) // if Claude Code resumes it
	c.launch("b", "3")
	c.expect(c.use("3", "Write", "a.txt"), "null")
}

func TestAHandedBackAnswerOutlastsTheLastMessage(t *testing.T) {
	c := newClient(t, nodes+"graph P { B }")
	c.launch("b", "1")
	e := Event{Name: harness.PreToolUse, Tool: harness.HandbackTool, Agent: "p-b", AgentID: "1"}
	e.Input.Message = `{"n": 4}`
	c.expect(c.send(e), "null")
	c.expect(c.finish("b", "1", "Report delivered.", 10), `Result: {"n":4}`)
}

func TestANewRunIgnoresTheAgentsOfTheLast(t *testing.T) {
	c := newClient(t, nodes+"graph P { B }")
	c.launch("b", "1")
	c = c.start(c.id)
	c.launch("b", "2")
	c.expect(c.finish("b", "1", `{"n": 1}`, 10), "!has finished")
	c.expect(c.finish("b", "2", `{"n": 2}`, 10), `Result: {"n":2}`, "spent 10 tokens")
}

func TestParametersComeFromTheInput(t *testing.T) {
	c := newClient(t, nodes+"edge A -> {\n when long == true -> B\n else -> done\n}\n"+
		"graph P(input: C, output: Second, budget: 9k, words: Int, most: Int = 300) { let long = words > most -> A -> done }")
	_, err := c.session().Next(t.Context(), false)
	c.expect(fmt.Sprint(err), "the parameters of `P`: `words` is missing")
	for input, want := range map[string]string{`{"words": 500}`: "- p-b", `{"words": 200}`: "has finished", `{"words": 200, "most": 100}`: "- p-b"} {
		c = c.start(c.id)
		gfttest.Must(0, c.dir.Write(c.session().runDir()+"/contexts/C.json", []byte(input)))
		c.expect(c.launch("a", "1"), "updatedInput")
		c.expect(c.finish("a", "1", `{"n": 1}`, 10), want)
	}
}

func TestAChangedFlowIsRefused(t *testing.T) {
	c := newClient(t, nodes+"graph P { A -> B }")
	c.launch("a", "1")
	c.finish("a", "1", `{"n": 1}`, 10)
	c.expect(c.compile(nodes+"graph P { B -> A }").next(), "has changed since the run began")
}

func TestRunsOfOtherSessions(t *testing.T) {
	old := newClient(t, nodes+"graph P { B }")
	recent := old.start("../../../memory")
	past := time.Now().Add(-keepRuns - time.Hour)
	gfttest.Must(0, os.Chtimes(old.dir.Path(old.session().runDir()), past, past))
	old.start("new")
	if _, err := old.session().Next(t.Context(), false); !errors.Is(err, errNoRun) {
		t.Errorf("the old run: %v", err)
	}
	recent.expect(recent.next(), "- p-b")
	if runs := gfttest.Must(filepath.Glob(old.dir.Path(old.session().runsDir()) + "/*")); len(runs) != 2 {
		t.Error(runs)
	}
	old.start("") // as from a terminal
	old.expect(old.launch("b", "1"), "updatedInput")
}

// A steady agent gives each node the same answer every time, and notes what it was asked.
type steady struct {
	fails map[string]bool
	asked []string
}

func (a *steady) Call(_ context.Context, call *run.Call) (run.Reply, error) {
	// The replay saves no memory here, so only other inputs are compared.
	var inputs []any
	for _, input := range call.Inputs {
		if input.Store == nil {
			inputs = append(inputs, input.Value)
		}
	}
	a.asked = append(a.asked, call.Key+call.Node.Name+call.Iterations.String()+run.JSON(inputs))
	if a.fails[call.Node.Name] {
		return run.Reply{}, errors.New("failed")
	}
	return run.Reply{Output: new(run.Mock).Output(call.Node)}, nil
}

// In whatever order the answers arrive, replaying the journal makes the calls of a direct run.
func TestReplayMakesTheCallsOfADirectRun(t *testing.T) {
	s := &Session{dir: gfttest.Must(store.Open(t.TempDir()))}
	defer s.dir.Close()
	gfttest.Property(t, func(t *rapid.T) {
		program := gfttest.Program(t, gfttest.Draw(t, gfttest.Shape{}).String())
		fails := make(map[string]bool)
		for _, node := range program.Nodes {
			recovers := node.Fallback != nil || node.Decl.Failure.Skip
			fails[node.Name] = recovers && rapid.Bool().Draw(t, "fails")
		}
		direct, replayed := &steady{fails: fails}, &steady{fails: fails}
		p := &Pipeline{Harness: &harness.Harness{Program: program, Graph: program.Graphs[0]}}
		want := run.Run(t.Context(), run.Options{
			Program: program, Graph: p.Graph, Agent: direct, Memory: new(run.Scratch), Parallel: run.Sequential, MaxSteps: 300,
		})
		if want.Err != nil {
			t.Skip("too long, or it fails")
		}
		j := newJournal()
		recorder := record.NewRecorder("", record.Name{}, &run.Options{Program: program})
		due, got := s.replay(t.Context(), p, j, recorder)
		for ; got == nil; due, got = s.replay(t.Context(), p, j, recorder) {
			asked := due[rapid.IntRange(0, len(due)-1).Draw(t, "first to answer")]
			reply, err := replayed.Call(t.Context(), asked)
			j.Calls[asked.Key] = newCall(asked.Node, working)
			j.Calls[asked.Key].end(reply.Output, err)
		}
		if got.Err != nil || !cmp.Equal(want.Output, got.Output) {
			t.Fatalf("got %v, %v; want %v", got.Output, got.Err, want.Output)
		}
		slices.Sort(direct.asked)
		slices.Sort(replayed.asked)
		if diff := cmp.Diff(direct.asked, replayed.asked); diff != "" {
			t.Fatalf("calls (-direct +replayed):\n%s", diff)
		}
	})
}
