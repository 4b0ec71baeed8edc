//go:build unix

package claude

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/tools"
)

// callScript makes one call of a node with some clauses, and a shell script in place of claude.
func callScript(t *testing.T, clauses, script string) (run.Reply, error) {
	dir := t.TempDir()
	client := Client{Program: filepath.Join(dir, "claude"), Dir: dir, Timeout: time.Minute, Commands: tools.Commands{"lint": {"make lint"}}}
	if err := os.WriteFile(client.Program, []byte("#!/bin/sh\n"+script), 0o777); err != nil {
		t.Fatal(err)
	}
	node := gfttest.Program(t, "node A(model: haiku, budget: 1k/100) { "+clauses+" produces O { n: Int } }\ngraph G { A }").Nodes[0]
	return client.Call(t.Context(), &run.Call{Node: node, Attempt: 1}, func(run.Spent) {})
}

func printing(stream string) string { return "cat <<'END'\n" + strings.TrimSpace(stream) + "\nEND\n" }

func TestAWrapperThatReadsItsInputToTheEnd(t *testing.T) {
	defer func(was time.Duration) { inputWait = was }(inputWait)
	inputWait = 10 * time.Millisecond
	const readAll = "cat >/dev/null\n"
	for _, tool := range []string{"lint", "browser"} {
		if reply, err := callScript(t, "tools: ["+tool+"]", readAll+printing(success)); err != nil || run.JSON(reply.Output) != `{"n":2}` {
			t.Errorf("%s: %v, %v", tool, reply.Output, err)
		}
	}
	// Its command cannot be allowed, so its answer would be one made without the linter.
	wantsShell := printing(strings.Replace(proposed, answerTool, tools.Bash, 1))
	reply, err := callScript(t, "tools: [lint]", readAll+wantsShell+printing(success))
	if !errors.Is(err, run.ErrFatal) || !strings.Contains(err.Error(), "wrapper") || reply.Spent.Input != 200 {
		t.Errorf("after %+v: %v", reply.Spent, err)
	}
	slowOnce := "[ -e started ] || { : >started; " + readAll + wantsShell + "exit; }\n"
	if reply, err := callScript(t, "tools: [lint]", slowOnce+printing(success)); err != nil || reply.Spent.Input != 200 {
		t.Errorf("a slow start, after %+v: %v", reply.Spent, err)
	}
}

func TestAnUnavailableAPIIsRetriedButNeverSkipped(t *testing.T) {
	for _, message := range []string{"Request rejected (429) · try later", "Connection refused (ECONNREFUSED)"} {
		script := printing(textResult(true, "API Error: "+message))
		for policy, stops := range map[string]bool{"skip": true, "retry(1)": false} {
			if _, err := callScript(t, "on_failure: "+policy, script); err == nil || errors.Is(err, run.ErrFatal) != stops {
				t.Errorf("%s, with %s: %v", message, policy, err)
			}
		}
	}
}

func TestATimeOutWhileTheClientRetries(t *testing.T) {
	retry := func(status string) string {
		return `{"type":"system","subtype":"api_retry","attempt":1,"error_status":` + status + "}\n"
	}
	for stream, want := range map[string]string{
		retry("null"):           "true timed out while it retried a request (API Error: no connection)",
		retry("429"):            "true timed out while it retried a request (API Error: 429)",
		retry("529"):            "false timed out while it retried a request (API Error: 529)",
		retry("null") + started: "false timed out",
	} {
		tr := transcript{skipFollows: true}
		for line := range strings.Lines(stream) {
			tr.read([]byte(line))
		}
		_, err := tr.answer(errors.New("timed out"), nil, "")
		if got := fmt.Sprint(errors.Is(err, run.ErrFatal), err); got != want {
			t.Errorf("%s: got %q, want %q", stream, got, want)
		}
	}
}

func TestAnAnswerIsHeldOnlyByACountThatCouldBeItsOwn(t *testing.T) {
	for count, held := range map[string]bool{"3": false, "100": true, "101": false} {
		stream := strings.NewReplacer(`"n":2`, `"n":"`+strings.Repeat("word ", 120)+`"`, `"output_tokens":3`, `"output_tokens":`+count).Replace(success)
		if reply, err := callScript(t, "", printing(stream)); err != nil || reply.Held != held {
			t.Errorf("600 bytes in %s tokens: held is %v, %v", count, reply.Held, err)
		}
	}
}
