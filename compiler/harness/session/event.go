package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/compiler/run/meter"
)

// An Event is what Claude Code gives a hook.
type Event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"` // of the main conversation

	// These are set inside a subagent.
	AgentID     string `json:"agent_id"`
	Agent       string `json:"agent_type"`
	LastMessage string `json:"last_assistant_message"`

	Tool    string `json:"tool_name"`
	ToolUse string `json:"tool_use_id"`
	Input   struct {
		Agent   string `json:"subagent_type"`
		Command string `json:"command"`
		File    string `json:"file_path"`
		Path    string `json:"path"`
		Message string `json:"message"`
	} `json:"tool_input"`
	Response    launchResponse `json:"tool_response"`
	Error       string         `json:"error"`
	Interrupted bool           `json:"is_interrupt"`
}

// A launchResponse is the result of a launch.
type launchResponse struct {
	Status   string      `json:"status"` // completed, unless the agent went to the background
	AgentID  string      `json:"agentId"`
	Content  []textBlock `json:"content"`
	ToolUses int         `json:"totalToolUseCount"`
	Duration int64       `json:"totalDurationMs"`
	Usage    meter.Usage `json:"usage"` // of the last request alone
}

const completed = "completed"

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// ReadEvent reads a hook's standard input.
func ReadEvent(r io.Reader) (*Event, error) {
	event := new(Event)
	// Another tool may have a field of the same name and another type, which is skipped.
	var otherType *json.UnmarshalTypeError
	if err := json.NewDecoder(r).Decode(event); err != nil && (!errors.As(err, &otherType) || event.Name == "") {
		return nil, fmt.Errorf("the hook's input is not an event: %w", err)
	}
	return event, nil
}

// Narrow forgets the agents that are not ours, and reports whether the event still names one.
func (e *Event) Narrow(ours func(agent string) bool) bool {
	if !ours(e.Agent) {
		e.Agent = ""
	}
	if e.Tool != harness.LaunchTool || !ours(e.Input.Agent) {
		e.Input.Agent = ""
	}
	return e.Agent != "" || e.Input.Agent != ""
}

// transcriptOf returns the file in which Claude Code logs an agent's requests.
func (e *Event) transcriptOf(agentID string) string {
	return filepath.Join(strings.TrimSuffix(e.Transcript, ".jsonl"), "subagents", "agent-"+agentID+".jsonl")
}

// A Reply is what a hook prints.
type Reply struct {
	Continue   *bool  `json:"continue,omitempty"` // false ends the subagent
	StopReason string `json:"stopReason,omitempty"`
	Specific   struct {
		Event    string `json:"hookEventName"`
		Decision string `json:"permissionDecision,omitempty"`
		Reason   string `json:"permissionDecisionReason,omitempty"`
		Input    any    `json:"updatedInput,omitempty"`
		Output   any    `json:"updatedToolOutput,omitempty"`
		Context  string `json:"additionalContext,omitempty"`
	} `json:"hookSpecificOutput"`
}

func (e *Event) reply() *Reply {
	reply := new(Reply)
	reply.Specific.Event = e.Name
	return reply
}

// deny refuses a tool use. No reply ever allows one: that is left to the user's permissions.
func (e *Event) deny(reason string) *Reply {
	reply := e.reply()
	reply.Specific.Decision, reply.Specific.Reason = "deny", reason
	return reply
}

// endAgent refuses a tool use, and ends the subagent that asked for it.
func (e *Event) endAgent(reason string) *Reply {
	reply := e.deny(reason)
	reply.Continue, reply.StopReason = new(bool), reason
	return reply
}

// tell adds a message to a launch's result.
func (e *Event) tell(message string) *Reply {
	reply := e.reply()
	reply.Specific.Context = message
	return reply
}

// report returns the result of a launch that has completed, with text in place of the agent's answer.
func (r launchResponse) report(text string, usage meter.Usage) any {
	return map[string]any{
		"status": completed, "agentId": r.AgentID, "prompt": "", "content": []textBlock{{"text", text}},
		"totalToolUseCount": r.ToolUses, "totalDurationMs": r.Duration, "totalTokens": usage.Spent().Total(),
		"usage": struct {
			meter.Usage
			// Claude Code ignores a result that lacks these.
			ServerToolUse any `json:"server_tool_use"`
			ServiceTier   any `json:"service_tier"`
			CacheCreation any `json:"cache_creation"`
		}{Usage: usage},
	}
}
