package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// An Event is what Claude Code tells a hook about the use of a tool.
type Event struct {
	Dir   string `json:"cwd"`
	Tool  string `json:"tool_name"`
	Input struct {
		File string `json:"file_path"`
	} `json:"tool_input"`
}

// ReadEvent reads a hook's standard input.
func ReadEvent(r io.Reader) (*Event, error) {
	event := new(Event)
	if err := json.NewDecoder(r).Decode(event); err != nil {
		return nil, fmt.Errorf("the hook's input is not an event: %w", err)
	}
	if !filepath.IsAbs(event.Input.File) && event.Dir != "" {
		event.Input.File = event.Dir + "/" + event.Input.File // uncleaned, for isPlain
	}
	return event, nil
}

// touches reports whether the event is about the named file of a project, however its path is spelt.
func (e *Event) touches(project, name string) bool {
	dir, ok := strings.CutSuffix(filepath.ToSlash(filepath.Clean(e.Input.File)), name)
	if !ok || dir != "" && !strings.HasSuffix(dir, "/") {
		return false
	}
	theirs, theirErr := os.Stat(dir + ".")
	ours, ourErr := os.Stat(project)
	return theirErr == nil && ourErr == nil && os.SameFile(theirs, ours)
}

// isPlain reports whether the event's path has no `..`, and no symbolic link below the project.
func (e *Event) isPlain(project, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if _, err := os.Readlink(filepath.Join(project, name)); err == nil {
			return false
		}
	}
	return !slices.Contains(strings.Split(filepath.ToSlash(e.Input.File), "/"), "..")
}

// OutputOf returns the node, in lower case, whose output file the event is about.
func (p Pipeline) OutputOf(event *Event, project string) (node string, ok bool) {
	node = strings.TrimSuffix(path.Base(filepath.ToSlash(event.Input.File)), ".json")
	return node, event.touches(project, p.outputFile(node))
}

// Approval is the answer to a PreToolUse event that lets the tool run without asking the user.
const Approval = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}`

// Guard judges an agent's use of Read or Write. It approves the agent's own two files, leaves
// the tools that the node declares to the user's permissions, and refuses the rest.
func (p Pipeline) Guard(event *Event, project, node string, declared []string) (approved bool, err error) {
	input, output := p.inputFile(node), p.outputFile(node)
	switch {
	case event.Tool != "Read" && event.Tool != "Write":
		return false, nil
	case event.touches(project, output):
		return event.isPlain(project, output), nil
	case event.Tool == "Read" && event.touches(project, input):
		return event.isPlain(project, input), nil
	case slices.Contains(declared, event.Tool):
		return false, nil
	}
	return false, fmt.Errorf("%s may not %s that file; its input is %s and its output is %s",
		node, strings.ToLower(event.Tool), filepath.Join(project, input), filepath.Join(project, output))
}
