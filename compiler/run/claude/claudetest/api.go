package claudetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Model scripts the API: it returns the response to a request. Calls to it never overlap.
type Model func(*Request) Response

// A Response is what the API sends back.
type Response struct {
	Blocks []Block
	// Usage replaces the counts that the API works out, which are a token for every four bytes.
	Usage *Usage
	// Stop replaces the stop reason, as with "max_tokens".
	Stop string
	// Status, if set, makes the response an HTTP error with the message Error. The client retries
	// most errors for minutes, unless Env has CLAUDE_CODE_MAX_RETRIES=0.
	Status int
	Error  string
	// Hold, if set, keeps the response open after its blocks, until Hold is closed or the client
	// hangs up. Other requests are served meanwhile.
	Hold <-chan struct{}
}

// Usage is the token counts of one request and its response.
type Usage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// An Exchange is a request that the API has answered.
type Exchange struct {
	*Request
	Usage Usage
}

// Reply returns a response made of blocks.
func Reply(blocks ...Block) Response { return Response{Blocks: blocks} }

// Say returns a block of text.
func Say(text string) Block { return Block{Type: "text", Text: text} }

var lastID atomic.Int64

// Use returns a block that calls a tool.
func Use(tool string, input map[string]any) Block {
	return Block{Type: "tool_use", ID: fmt.Sprint("toolu_", lastID.Add(1)), Name: tool, Input: input}
}

// Answer returns the response that ends a call made with --json-schema.
func Answer(output map[string]any) Response { return Reply(Use(AnswerTool, output)) }

// api is the part of the Messages API that the client needs.
type api struct {
	model Model

	mutex     sync.Mutex
	exchanges []Exchange
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request, err := parseRequest(body)
	switch {
	case !strings.HasPrefix(r.URL.Path, "/v1/messages"):
		http.NotFound(w, r)
	case err != nil:
		writeError(w, http.StatusBadRequest, err.Error())
	case strings.HasSuffix(r.URL.Path, "/count_tokens"):
		_ = json.NewEncoder(w).Encode(Usage{Input: request.Tokens})
	default:
		response := a.respond(request)
		if response.Status != 0 {
			writeError(w, response.Status, response.Error)
		} else {
			stream(w, r, request.Model, response)
		}
	}
}

func (a *api) respond(request *Request) Response {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	response := a.model(request)
	if response.Usage == nil {
		response.Usage = new(Usage)
		if response.Status == 0 {
			response.Usage.Input = request.Tokens
		}
		for _, block := range response.Blocks {
			response.Usage.Output += tokens(len(block.payload()))
		}
	}
	a.exchanges = append(a.exchanges, Exchange{request, *response.Usage})
	return response
}

func tokens(bytes int) int64 { return int64(bytes+3) / 4 }

type object = map[string]any

func writeError(w http.ResponseWriter, status int, message string) {
	kinds := map[int]string{http.StatusUnauthorized: "authentication_error", http.StatusTooManyRequests: "rate_limit_error"}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": cmp.Or(kinds[status], "invalid_request_error"), "message": message}})
}

// stream sends a response as server-sent events.
func stream(w http.ResponseWriter, r *http.Request, model string, response Response) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event string, fields object) {
		fields["type"] = event
		data, _ := json.Marshal(fields)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, data)
		_ = http.NewResponseController(w).Flush()
	}
	opening := *response.Usage
	opening.Output = min(opening.Output, 1)
	send("message_start", object{"message": object{
		"id": fmt.Sprint("msg_", lastID.Add(1)), "type": "message", "role": "assistant", "model": model, "content": []Block{}, "usage": opening,
	}})
	stop := "end_turn"
	for i, block := range response.Blocks {
		start, delta, key := object{"type": "text", "text": ""}, "text_delta", "text"
		if block.Type == "tool_use" {
			start, delta, key = object{"type": block.Type, "id": block.ID, "name": block.Name, "input": object{}}, "input_json_delta", "partial_json"
			stop = "tool_use"
		}
		send("content_block_start", object{"index": i, "content_block": start})
		for piece := range slices.Chunk([]rune(block.payload()), 2000) {
			send("content_block_delta", object{"index": i, "delta": object{"type": delta, key: string(piece)}})
		}
		send("content_block_stop", object{"index": i})
	}
	if response.Hold != nil {
		select {
		case <-response.Hold:
		case <-r.Context().Done():
		}
	}
	send("message_delta", object{"delta": object{"stop_reason": cmp.Or(response.Stop, stop)}, "usage": object{"output_tokens": response.Usage.Output}})
	send("message_stop", object{})
}
