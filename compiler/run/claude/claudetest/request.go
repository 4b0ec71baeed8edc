package claudetest

import (
	"encoding/json"
	"slices"
	"strings"
)

// AnswerTool is the tool through which the client takes an answer when given --json-schema.
const AnswerTool = "StructuredOutput"

// A Request is what the client sent to the Messages API.
type Request struct {
	Model     string          `json:"model"`
	System    Content         `json:"system"`
	Messages  []Message       `json:"messages"`
	Tools     []Tool          `json:"tools"`
	MaxTokens int64           `json:"max_tokens"`
	Thinking  json.RawMessage `json:"thinking"`

	Body   string `json:"-"` // the whole request
	Tokens int64  `json:"-"` // a quarter of the bytes of System, Messages and Tools as sent
}

// A Message is one turn of a conversation.
type Message struct {
	Role    string  `json:"role"`
	Content Content `json:"content"`
}

// A Tool is offered to the model.
type Tool struct {
	Name   string         `json:"name"`
	Schema map[string]any `json:"input_schema"`
}

// A Block is a "text", a "tool_use" or a "tool_result".
type Block struct {
	Type string `json:"type"`
	Text string `json:"text"`

	ID    string         `json:"id"`
	Name  string         `json:"name"`
	Input map[string]any `json:"input"`

	UseID   string  `json:"tool_use_id"`
	Result  Content `json:"content"`
	IsError bool    `json:"is_error"`
}

// payload is what a model writes for a block.
func (b *Block) payload() string {
	if b.Type != "tool_use" {
		return b.Text
	}
	data, _ := json.Marshal(b.Input)
	return string(data)
}

// Content is a list of blocks.
type Content []Block

// UnmarshalJSON also accepts a string, which stands for one block of text.
func (c *Content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = Content{Say(text)}
		return nil
	}
	return json.Unmarshal(data, (*[]Block)(c))
}

// String returns all the text, that of tool results included.
func (c Content) String() string {
	texts := make([]string, len(c))
	for i, block := range c {
		texts[i] = block.Text + block.Result.String()
	}
	return strings.Join(texts, "\n")
}

func parseRequest(body []byte) (*Request, error) {
	var billed struct{ System, Messages, Tools json.RawMessage }
	if err := json.Unmarshal(body, &billed); err != nil {
		return nil, err
	}
	r := &Request{Body: string(body), Tokens: tokens(len(billed.System) + len(billed.Messages) + len(billed.Tools))}
	return r, json.Unmarshal(body, r)
}

// Prompt returns the text of the first message.
func (r *Request) Prompt() string { return r.Messages[0].Content.String() }

// Tool returns the offered tool of that name, or nil.
func (r *Request) Tool(name string) *Tool {
	if i := slices.IndexFunc(r.Tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return &r.Tools[i]
	}
	return nil
}

// Results returns the results of all the conversation's tool calls so far, oldest first.
func (r *Request) Results() []Block {
	var results []Block
	for _, message := range r.Messages {
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				results = append(results, block)
			}
		}
	}
	return results
}

// Fitting is the Model that answers every call at once, with a small value that fits its schema.
func Fitting(r *Request) Response {
	if tool := r.Tool(AnswerTool); tool != nil {
		return Answer(Sample(tool.Schema).(object))
	}
	return Reply(Say("Done."))
}

// Sample returns a small value that fits a JSON Schema of the kind that Graft writes.
func Sample(schema map[string]any) any {
	if choices, ok := schema["anyOf"].([]any); ok {
		return Sample(choices[0].(object))
	}
	if values, ok := schema["enum"].([]any); ok {
		return values[0]
	}
	switch schema["type"] {
	case "object":
		value := object{}
		properties, _ := schema["properties"].(object)
		for name, property := range properties {
			value[name] = Sample(property.(object))
		}
		return value
	case "array":
		items, _ := schema["items"].(object)
		return []any{Sample(items), Sample(items)}
	case "number", "integer":
		if most, ok := schema["maximum"]; ok {
			return most
		}
		return 1
	case "boolean":
		return true
	}
	return "ok"
}
