package claude

import (
	"bytes"
	"encoding/json"

	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/run/meter"
)

// An event is one line of `claude -p --output-format stream-json`.
type event struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Parent  string `json:"parent_tool_use_id"` // set on the lines of a subagent

	Tools   []string `json:"tools"`        // system, init
	Attempt int      `json:"attempt"`      // system, api_retry
	Status  int      `json:"error_status"` // system, api_retry; 0 if the API was not reached

	Message message `json:"message"` // assistant, user
	Error   string  `json:"error"`   // assistant, api_retry

	Partial struct { // stream_event: a part of a response, as the API sent it
		Type    string      `json:"type"`
		Message message     `json:"message"`
		Usage   meter.Usage `json:"usage"`
		Delta   struct {
			Text       string `json:"text"`
			Thinking   string `json:"thinking"`
			JSON       string `json:"partial_json"`
			StopReason string `json:"stop_reason"`
		} `json:"delta"`
	} `json:"event"`

	RequestID string   `json:"request_id"` // control_request
	Question  question `json:"request"`

	Reply struct { // control_response, to askUsage
		Body struct {
			Session struct {
				Models models `json:"model_usage"`
			} `json:"session"`
		} `json:"response"`
	} `json:"response"`

	result
}

type message struct {
	ID      string      `json:"id"`
	Usage   meter.Usage `json:"usage"`
	Content []struct {
		Type     string          `json:"type"`
		Text     string          `json:"text"`
		Thinking string          `json:"thinking"`
		ID       string          `json:"id"`
		Name     string          `json:"name"`
		Input    json.RawMessage `json:"input"`
		UseID    string          `json:"tool_use_id"`
		IsError  bool            `json:"is_error"`
	} `json:"content"`
}

// A result is the last line of a call.
type result struct {
	IsError bool            `json:"is_error"`
	Errors  []string        `json:"errors"`
	Text    string          `json:"result"`
	Output  json.RawMessage `json:"structured_output"`
	Usage   meter.Usage     `json:"usage"`
	Dollars float64         `json:"total_cost_usd"`
	Models  models          `json:"modelUsage"`
	Denials []struct {
		Tool string `json:"tool_name"`
	} `json:"permission_denials"`
}

// models holds a call's totals, by model.
type models map[string]struct {
	Input      int64   `json:"inputTokens"`
	CacheWrite int64   `json:"cacheCreationInputTokens"`
	CacheRead  int64   `json:"cacheReadInputTokens"`
	Output     int64   `json:"outputTokens"`
	Dollars    float64 `json:"costUSD"`
}

func (all models) usage() (sum meter.Usage) {
	for _, m := range all {
		sum = sum.Plus(meter.Usage{Input: m.Input, CacheWrite: m.CacheWrite, CacheRead: m.CacheRead, Output: m.Output})
	}
	return sum
}

// uses reports whether a message calls a tool.
func (m *message) uses(tool string) bool {
	for _, block := range m.Content {
		if block.Name == tool {
			return true
		}
	}
	return false
}

// parseEvent returns nil for a line that is no event, such as one that a wrapper script prints.
func parseEvent(line []byte) *event {
	start := bytes.IndexByte(line, '{')
	if start < 0 {
		return nil
	}
	var e event
	if jsonobject.DecodeKnown(json.NewDecoder(bytes.NewReader(line[start:])), &e) != nil || e.Type == "" {
		return nil
	}
	return &e
}

// maxLine bounds the memory that a process's output can take. No model's answer comes near it.
const maxLine = 32 << 20

// lines is a writer that calls each for every line. It cuts a line short at maxLine.
type lines struct {
	each    func([]byte)
	pending []byte
}

func (l *lines) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		l.pending = append(l.pending, part[:min(len(part), maxLine-len(l.pending))]...)
		if part[len(part)-1] == '\n' {
			l.flush()
		}
	}
	return len(data), nil
}

func (l *lines) flush() {
	l.each(l.pending)
	l.pending = l.pending[:0]
}

// tail is a writer that keeps the end of its input, where a program says why it failed.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	const kept = 1000
	*t = append(*t, data...)
	*t = (*t)[max(len(*t)-kept, 0):]
	return len(data), nil
}
