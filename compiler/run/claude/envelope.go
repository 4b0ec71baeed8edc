package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/run"
)

// An envelope is what `claude -p --output-format json` prints.
type envelope struct {
	Type             string          `json:"type"`
	Subtype          string          `json:"subtype"`
	IsError          bool            `json:"is_error"`
	Errors           []string        `json:"errors"`
	Result           string          `json:"result"`
	StructuredOutput json.RawMessage `json:"structured_output"`
	Usage            struct {
		Input         int64 `json:"input_tokens"`
		CacheCreation int64 `json:"cache_creation_input_tokens"`
		CacheRead     int64 `json:"cache_read_input_tokens"`
		Output        int64 `json:"output_tokens"`
	} `json:"usage"`
}

func (e *envelope) parse(stdout []byte) error {
	// With `verbose` in the user's settings, the envelope is the last of a list of messages.
	var messages []json.RawMessage
	if json.Unmarshal(stdout, &messages) == nil && len(messages) > 0 {
		stdout = messages[len(messages)-1]
	}
	if json.Unmarshal(stdout, e) != nil || e.Type != "result" {
		return fmt.Errorf("claude printed no result, but %q", brief(string(stdout)))
	}
	return nil
}

func (e *envelope) inputTokens() int64 {
	return e.Usage.Input + e.Usage.CacheCreation + e.Usage.CacheRead
}

// failure returns the error that the envelope reports, if any.
func (e *envelope) failure() error {
	kind := "an error"
	if strings.HasPrefix(e.Subtype, "error") {
		kind = e.Subtype
	} else if !e.IsError {
		return nil
	}
	return fmt.Errorf("claude reported %s: %s", kind, brief(cmp.Or(strings.Join(e.Errors, "; "), e.Result, "no reason given")))
}

// output returns the answer, unvalidated. A call can succeed without structured output; its text
// is then the answer if it is JSON, in a Markdown fence or not.
func (e *envelope) output() (run.Object, error) {
	text := string(e.StructuredOutput)
	if text == "" || text == "null" {
		text = strings.TrimSpace(e.Result)
		if fenced, ok := strings.CutPrefix(text, "```"); ok {
			text = strings.TrimSuffix(strings.TrimPrefix(fenced, "json"), "```")
		}
	}
	var output run.Object
	if jsonobject.Unmarshal([]byte(text), &output) != nil {
		return nil, fmt.Errorf("claude's answer is not a JSON object: %q", brief(text))
	}
	return output, nil
}

// brief returns the start of text, on one line.
func brief(text string) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}

// maxPrinted bounds what is kept of a process's output. No model's answer comes near it.
const maxPrinted = 32 << 20

// A capture is a buffer whose writes fail past maxPrinted.
type capture struct{ data []byte }

func (c *capture) Write(data []byte) (int, error) {
	if len(c.data)+len(data) > maxPrinted {
		return 0, errors.New("it printed more than 32 MiB")
	}
	c.data = append(c.data, data...)
	return len(data), nil
}
