package claude

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/run"
)

const (
	started  = `{"type":"stream_event","event":{"type":"message_start","message":{"id":"m","usage":{"input_tokens":100,"output_tokens":1}}}}` + "\n"
	piece    = `{"type":"stream_event","event":{"type":"content_block_delta","delta":{"partial_json":"0123456789012345678901234567890123456789"}}}` + "\n"
	proposed = `{"type":"assistant","message":{"id":"m","usage":{"input_tokens":100,"output_tokens":1},"content":[{"type":"tool_use","id":"u","name":"StructuredOutput","input":{"n":1}}]}}` + "\n"
	accepted = `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"u"}]}}` + "\n"
	rejected = `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"u","is_error":true}]}}` + "\n"
	cutOff   = `{"type":"stream_event","event":{"type":"message_delta","delta":{"stop_reason":"max_tokens"},"usage":{"output_tokens":8}}}` + "\n"
	broken   = `{"type":"stream_event","event":{"type":"message_delta","delta":{"stop_reason":null},"usage":{"input_tokens":100,"output_tokens":1}}}` + "\n"
	success  = `{"type":"result","subtype":"success","structured_output":{"n":2},"usage":{"input_tokens":100,"output_tokens":3}}` + "\n"
	totals   = `{"type":"control_response","response":{"response":{"session":{"model_usage":{"a":{"inputTokens":800,"outputTokens":50}}}}}}` + "\n"
	noTurns  = `{"type":"result","subtype":"error_max_turns","is_error":true,"usage":{},"modelUsage":{"a":{"inputTokens":90,"outputTokens":4},"b":{"cacheCreationInputTokens":10}}}` + "\n"
)

func said(text string) string {
	return `{"type":"assistant","message":{"id":"m","content":[{"type":"text","text":` + run.JSON(text) + "}]}}\n"
}

func textResult(isError bool, text string) string {
	return fmt.Sprintf(`{"type":"result","subtype":"success","is_error":%v,"result":%q}`, isError, text)
}

func TestTranscript(t *testing.T) {
	timeout, exit := errors.New("timed out"), errors.New("exit status 1")
	for name, c := range map[string]struct {
		stream        string
		stopped, exit error
		want          string // the tokens in and out, and then the answer or the start of the error
	}{
		"the result has the last word":       {stream: started + piece + proposed + accepted + success, want: `100 3 {"n":2}`},
		"a wrapper prints and then fails":    {stream: "using {proxy}\n\x1b[0m" + success + "bye", exit: exit, want: `100 3 {"n":2}`},
		"it hangs after its result":          {stream: success, stopped: timeout, want: `100 3 {"n":2}`},
		"it dies after accepting an answer":  {stream: started + proposed + accepted, stopped: timeout, want: `100 2 {"n":1}`},
		"output is metered by its bytes":     {stream: started + piece + piece, stopped: timeout, want: `100 20 timed out`},
		"an interruption keeps that count":   {stream: started + piece + piece + broken, stopped: timeout, want: `100 20 timed out`},
		"a result lacks the last request":    {stream: started + piece + `{"type":"result","subtype":"error_during_execution"}`, want: `100 10 claude reported error_during_execution`},
		"a rejected answer is ours to judge": {stream: started + proposed + rejected + noTurns, exit: exit, want: `100 4 {"n":1}`},
		"a part of an answer is none":        {stream: started + proposed + accepted + cutOff, want: `100 8 misfit: the answer was cut off`},
		"an answer as text":                  {stream: said("Here:\n```json\n{\"n\": \"```\"}\n```") + noTurns, want: "100 4 {\"n\":\"```\"}"},
		"an answer after prose":              {stream: textResult(false, "I read {a} and b.\n\n{\n \"n\": 3\n}\n"), want: `0 0 {"n":3}`},
		"a list of answers":                  {stream: textResult(false, "[\n{\"n\": 3}\n]"), want: `0 0 misfit`},
		"prose":                              {stream: textResult(false, "The site says that I am not logged in."), want: `0 0 misfit: the answer is not a JSON object`},
		"a subagent's answer is not ours":    {stream: started + strings.Replace(proposed, "{", `{"parent_tool_use_id":"x",`, 1) + accepted, exit: exit, want: `100 2 claude failed`},
		"cache reads count a tenth":          {stream: `{"type":"assistant","message":{"usage":{"cache_read_input_tokens":991,"cache_creation_input_tokens":5}}}`, exit: exit, want: `105 0 claude failed`},
		"responses that share an id":         {stream: proposed + strings.Replace(proposed, "100", "150", 1), exit: exit, want: `250 4 claude failed`},
		"requests outside the stream":        {stream: started + totals + totals + strings.Replace(started, `"m"`, `"next"`, 1), exit: exit, want: `900 51 claude failed`},
		"an overloaded API":                  {stream: textResult(true, "API Error: 529 Overloaded"), want: `0 0 claude reported an error: API Error: 529`},
		"a limit as an error":                {stream: textResult(true, "Error: You've hit your session limit"), want: `0 0 fatal: the Claude account`},
		"a limit as an answer":               {stream: textResult(false, "Claude AI usage limit reached|1762952400"), want: `0 0 fatal: the Claude account`},
		"a spending limit":                   {stream: textResult(true, "API Error: 400 You have reached your specified API usage limits."), want: `0 0 fatal: the Claude account`},
		"a limit as plain text":              {stream: "You’ve hit your limit · resets 4pm\n", exit: exit, want: `0 0 fatal: the Claude account`},
		"a billing error in new words":       {stream: strings.Replace(said("Pay up."), "{", `{"error":"billing_error",`, 1) + textResult(true, "Pay up."), want: `0 0 fatal: the Claude account cannot make calls: Pay up.`},
	} {
		var tr transcript
		stdout := &lines{each: func(line []byte) { tr.read(line) }}
		for _, b := range []byte(c.stream) { // a pipe may split a line anywhere
			_, _ = stdout.Write([]byte{b})
		}
		stdout.flush()
		output, err := tr.answer(c.stopped, c.exit, "")
		got := run.JSON(output)
		switch {
		case errors.Is(err, run.ErrFatal):
			got = "fatal: " + err.Error()
		case errors.As(err, new(run.Misfit)):
			got = "misfit: " + err.Error()
		case err != nil:
			got = err.Error()
		}
		spent := tr.usage().Spent()
		if got = fmt.Sprint(spent.Input, spent.Output, " ", got); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s\nwant %s", name, got, c.want)
		}
	}
}
