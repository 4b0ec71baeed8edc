package session

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/graft-lang/graft-action/compiler/run/meter"
)

// readTranscript adds up the usage of an agent's requests. Claude Code tells hooks only of the last
// request, and of none for a background agent. It writes a transcript with a short delay, so
// complete reports whether the agent's final response is there yet.
func readTranscript(name string) (total meter.Usage, complete bool) {
	file, err := os.Open(name)
	if err != nil {
		return total, false
	}
	defer file.Close()
	responses := make(map[string]meter.Usage) // a response has an entry for each of its blocks
	for decoder := json.NewDecoder(file); ; {
		var entry struct {
			Type    string
			Message struct {
				ID    string
				Stop  string `json:"stop_reason"`
				Usage meter.Usage
			}
		}
		var otherShape *json.UnmarshalTypeError
		if err := decoder.Decode(&entry); err != nil && !errors.As(err, &otherShape) {
			break // the end, or a line that is still being written
		}
		if message := entry.Message; entry.Type == "assistant" {
			responses[message.ID] = responses[message.ID].Max(message.Usage)
			complete = message.Stop != "" && message.Stop != "tool_use"
		}
	}
	for _, usage := range responses {
		total = total.Plus(usage)
	}
	return total, complete
}

// measure raises an agent's usage to what its transcript shows.
func (a *agent) measure() {
	usage, _ := readTranscript(a.Transcript)
	a.Usage = a.Usage.Max(usage)
}
