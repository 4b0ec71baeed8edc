package session

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/run/meter"
)

// Claude Code logs the main conversation and each agent in a transcript, with a short delay. Those tell
// what no hook is told: the usage of all an agent's requests, and that an agent is gone.

// A transcriptEntry is a line of a transcript.
type transcriptEntry struct {
	Type    string
	Content string // of a queue-operation
	Denial  string `json:"toolDenialKind"` // why a tool use has no result of its own
	Message struct {
		ID      string
		Stop    string `json:"stop_reason"`
		Usage   meter.Usage
		Content []struct {
			ToolUse string `json:"tool_use_id"`
			IsError bool   `json:"is_error"`
		}
	}
}

// readTranscript visits the entries of a transcript, and reports whether there is one.
func readTranscript(name string, visit func(*transcriptEntry)) (found bool) {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); ; {
		var entry transcriptEntry
		if jsonobject.DecodeKnown(decoder, &entry) != nil {
			return true // the end, or a line that is still being written
		}
		visit(&entry)
	}
}

// readUsage adds up the usage of an agent's requests. complete reports whether its final response is
// in the transcript yet.
func readUsage(transcript string) (total meter.Usage, complete bool) {
	responses := make(map[string]meter.Usage) // a response has an entry for each of its blocks
	readTranscript(transcript, func(entry *transcriptEntry) {
		if message := entry.Message; entry.Type == "assistant" {
			responses[message.ID] = responses[message.ID].Max(message.Usage)
			complete = message.Stop != "" && message.Stop != "tool_use"
		}
	})
	for _, usage := range responses {
		total = total.Plus(usage)
	}
	return total, complete
}

// measure raises an agent's usage to what its transcript shows.
func (a *agent) measure() {
	usage, _ := readUsage(a.Transcript)
	a.Usage = a.Usage.Max(usage)
}

// dropLostCalls removes the working calls whose agents are gone, which makes them due again. It reports
// whether no call is left working.
func (j *journal) dropLostCalls() (all bool) {
	drop := func(isLost func(*call) bool) {
		for key, c := range j.Calls {
			if c.State == working && isLost(c) {
				if a := j.Agents[c.Agent]; a != nil {
					a.Replaced = true // Claude Code can resume an agent that was stopped
				}
				delete(j.Calls, key)
			}
		}
	}
	if !readTranscript(j.Transcript, func(entry *transcriptEntry) { drop(entry.showsLost) }) {
		// With no transcript, a launch counts as lost only while no agent is known to be at work.
		atWork := anyValue(j.Agents, func(a *agent) bool { return !a.Ended })
		drop(func(*call) bool { return !atWork })
	}
	return !anyValue(j.Calls, func(c *call) bool { return c.State == working })
}

// showsLost reports whether an entry of the main conversation shows that a call's agent is gone.
func (entry *transcriptEntry) showsLost(c *call) bool {
	inBackground := c.Agent != ""
	for _, result := range entry.Message.Content {
		// A background agent can outlive a launch that the user interrupts, but not the end of its session.
		if result.ToolUse == c.Launch && result.IsError && (!inBackground || entry.Denial == "interrupted") {
			return true
		}
	}
	return inBackground && strings.HasPrefix(entry.Content, "<task-notification>\n<task-id>"+c.Agent+"</task-id>")
}
