package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/meter"
)

// answerTool is the tool through which a model gives an answer for --json-schema.
const answerTool = "StructuredOutput"

// A transcript is what has been read of one call's stream.
type transcript struct {
	skipFollows bool // see run.Call.SkipFollows

	responses []*response
	byID      map[string]*response
	streaming map[string]*response // the latest of the main agent and of each subagent
	unseen    meter.Usage          // of requests that are not in the stream; see askUsage
	result    *event

	proposed   json.RawMessage // the latest input to answerTool
	proposedID string
	accepted   bool   // the client found that it fits the schema
	text       string // the latest that the model wrote
	cutOff     bool   // the latest response ran into max_tokens
	account    string // a failure of the account, in the client's words
	retrying   string // the error of a request that the client has yet to repeat with success
	stray      tail   // lines that are no events
}

// A response is one answer of the API. Its output count is final only at its end, so until then
// the output is measured by its bytes. Those arrive twice: in pieces, and then in whole blocks.
type response struct {
	usage                  meter.Usage
	ended                  bool
	pieceBytes, blockBytes int
}

// read takes in a line, and returns its event if it is one.
func (t *transcript) read(line []byte) *event {
	e := parseEvent(line)
	if e == nil {
		_, _ = t.stray.Write(line)
		return nil
	}
	switch e.Type {
	case "stream_event":
		t.readPartial(e)
	case "assistant":
		t.readAssistant(e)
	case "user":
		for _, block := range e.Message.Content {
			if t.proposed != nil && block.UseID == t.proposedID {
				t.accepted = !block.IsError
			}
		}
	case "system":
		if e.Subtype == "api_retry" && e.Status != 0 {
			t.retrying = fmt.Sprint("API Error: ", e.Status)
		} else if e.Subtype == "api_retry" {
			t.retrying = "API Error: no connection"
		}
	case "control_response":
		t.unseen = t.unseen.Max(e.Reply.Body.Session.Models.usage().Minus(t.streamed()))
	case "result":
		t.result = e
	}
	return e
}

func (t *transcript) response(m *message) *response {
	if t.byID == nil {
		t.byID, t.streaming = map[string]*response{}, map[string]*response{}
	}
	r := t.byID[m.ID]
	// A gateway may give all its responses one id, but the input of a response never grows.
	if r == nil || m.ID == "" || r.usage.MeteredInput() > 0 && m.Usage.MeteredInput() > r.usage.MeteredInput() {
		r = new(response)
		t.byID[m.ID], t.responses = r, append(t.responses, r)
	}
	r.usage = r.usage.Max(m.Usage)
	return r
}

func (t *transcript) readPartial(e *event) {
	partial, r := &e.Partial, t.streaming[e.Parent]
	switch {
	case partial.Type == "message_start":
		r = t.response(&partial.Message)
		t.streaming[e.Parent], t.retrying = r, ""
	case r == nil:
	case partial.Type == "content_block_delta":
		r.pieceBytes += len(partial.Delta.Text) + len(partial.Delta.Thinking) + len(partial.Delta.JSON)
	case partial.Type == "message_delta":
		// The client closes an interrupted response itself, with no stop reason and no real count.
		r.usage, r.ended = r.usage.Max(partial.Usage), partial.Delta.StopReason != ""
		t.cutOff = partial.Delta.StopReason == "max_tokens"
	}
}

func (t *transcript) readAssistant(e *event) {
	if e.Error != "" { // the client wrote this message, and no model
		if len(e.Message.Content) > 0 && (e.Error == "authentication_failed" || e.Error == "billing_error" || isAccountFailure(e.Message.Content[0].Text)) {
			t.account = cmp.Or(e.Message.Content[0].Text, e.Error)
		}
		return
	}
	r := t.response(&e.Message)
	for _, block := range e.Message.Content {
		r.blockBytes += len(block.Text) + len(block.Thinking) + len(block.Input)
		switch {
		case e.Parent != "":
		case block.Name == answerTool && !t.accepted:
			t.proposed, t.proposedID = block.Input, block.ID
		case block.Type == "text":
			t.text = block.Text
		}
	}
}

// streamed returns what the responses in the stream have cost.
func (t *transcript) streamed() (streamed meter.Usage) {
	for _, r := range t.responses {
		streamed = streamed.Plus(r.usage)
		if !r.ended {
			streamed.Output += max(run.TokensOf(max(r.pieceBytes, r.blockBytes))-r.usage.Output, 0)
		}
	}
	return streamed
}

// usage returns what the call has spent so far.
func (t *transcript) usage() meter.Usage {
	streamed := t.streamed().Plus(t.unseen)
	if t.result == nil {
		return streamed
	}
	// After an error, the result's own usage can be 0 or lack a request. That of its models is whole.
	reported := t.result.Models.usage().Max(t.result.Usage)
	if reported.MeteredInput() < streamed.MeteredInput() { // a response was interrupted
		return reported.Max(streamed)
	}
	return reported
}

// dollars returns the cost that the client reported, or 0.
func (t *transcript) dollars() (sum float64) {
	if t.result == nil {
		return 0
	}
	for _, m := range t.result.Models {
		sum += m.Dollars
	}
	return max(sum, t.result.Dollars)
}

// answer returns the call's answer, not yet validated, or why there is none. stopped is why the
// process was told to end, if it was. An answer was paid for, so it counts however the process ended.
func (t *transcript) answer(stopped, exitErr error, stderr string) (run.Object, error) {
	result := cmp.Or(t.result, new(event))
	succeeded := t.result != nil && !result.IsError && !strings.HasPrefix(result.Subtype, "error")
	// The client would have asked the model again, had it been allowed to.
	outOfTries := result.Subtype == "error_max_turns" || result.Subtype == "error_max_structured_output_retries"
	complaint := cmp.Or(strings.Join(result.Errors, "; "), result.Text)
	switch {
	case errors.Is(stopped, run.ErrFatal):
		return nil, stopped
	case succeeded && len(result.Output) > 0 && string(result.Output) != "null":
		return ParseAnswer(string(result.Output))
	case t.accepted && !t.cutOff:
		return ParseAnswer(string(t.proposed))
	case t.account != "" || result.IsError && StopsRun(complaint, t.skipFollows) || isAccountNotice(complaint):
		return nil, accountFailure(cmp.Or(t.account, complaint))
	case stopped != nil && !succeeded && t.retrying != "":
		err := fmt.Errorf("%w while it retried a request (%s)", stopped, t.retrying)
		if StopsRun(t.retrying, t.skipFollows) {
			err = run.Fatal(err)
		}
		return nil, err
	case stopped != nil && !succeeded:
		return nil, stopped
	case t.cutOff:
		return nil, run.Misfit("the answer was cut off at its output budget, so it must be shorter")
	case outOfTries && t.proposed != nil: // our own check gives the reason, or finds only fields to drop
		return ParseAnswer(string(t.proposed))
	case succeeded || outOfTries && t.text != "":
		return ParseAnswer(cmp.Or(result.Text, t.text))
	case t.result != nil:
		kind := "an error"
		if strings.HasPrefix(result.Subtype, "error") {
			kind = result.Subtype
		}
		return nil, fmt.Errorf("claude reported %s: %s", kind, brief(cmp.Or(complaint, "no reason given")))
	}
	printed := cmp.Or(strings.TrimSpace(stderr), string(t.stray))
	switch {
	case StopsRun(printed, t.skipFollows):
		return nil, accountFailure(printed)
	case exitErr != nil:
		return nil, fmt.Errorf("claude failed (%w): %s", exitErr, brief(cmp.Or(printed, "no reason given")))
	}
	return nil, fmt.Errorf("claude printed no result, but %q", brief(printed))
}

func accountFailure(message string) error {
	return run.Fatal(fmt.Errorf("the Claude account cannot make calls: %s", brief(message)))
}

// ParseAnswer reads a JSON object, which may be in a Markdown fence or follow some lines of prose.
// Its error is a run.Misfit.
func ParseAnswer(text string) (output run.Object, _ error) {
	if _, fenced, found := strings.Cut(text, "```"); found && !json.Valid([]byte(text)) {
		if end := strings.LastIndex(fenced, "```"); end >= 0 {
			text = strings.TrimPrefix(fenced[:end], "json")
		}
	}
	if start := strings.Index(text, "\n{"); start >= 0 && json.Valid([]byte(text[start:])) {
		text = text[start:]
	}
	if jsonobject.Unmarshal([]byte(text), &output) != nil {
		return nil, run.Misfit(fmt.Sprintf("the answer is not a JSON object: %q", brief(text)))
	}
	return output, nil
}

// brief returns the start of text, on one line.
func brief(text string) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}
