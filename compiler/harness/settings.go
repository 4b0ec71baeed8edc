package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/load"
)

// A hookGroup is an entry of an event's list, in settings.json and in an agent's front matter.
type hookGroup struct {
	Matcher string `json:"matcher" yaml:"matcher"`
	Hooks   []hook `json:"hooks" yaml:"hooks"`
}

type hook struct {
	Type    string `json:"type" yaml:"type"`
	Command string `json:"command" yaml:"command"`
}

func commandGroup(matcher, command string) hookGroup {
	return hookGroup{matcher, []hook{{"command", command}}}
}

// outputEvent is when Claude Code runs the hook that takes an agent's output.
const outputEvent = "PostToolUse"

// mergeSettings returns settings.json with want as the only hook of the given pipelines. All else
// keeps its text, and a file that needs no change is returned as it is.
func mergeSettings(old []byte, want hookGroup, pipelines []Pipeline) ([]byte, error) {
	text, err := load.Decode(old)
	if err != nil {
		return nil, err
	}
	crlf := strings.Contains(text, "\r\n")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	settings, err := jsonobject.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	events := new(jsonobject.Object)
	if raw := settings.Get("hooks"); raw != nil {
		if events, err = jsonobject.Parse(raw); err != nil {
			return nil, fmt.Errorf("`hooks`: %w", err)
		}
	}
	var groups []json.RawMessage
	if raw := events.Get(outputEvent); raw != nil && json.Unmarshal(raw, &groups) != nil {
		return nil, fmt.Errorf("`hooks.%s` is not a list", outputEvent)
	}

	top := jsonobject.Layout{Indent: indentOf(text)}
	list := top.Inner().Inner()
	merged, err := mergeGroups(groups, want, pipelines, list.Inner())
	if err != nil {
		return nil, err
	}
	if slices.EqualFunc(groups, merged, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
		return old, nil
	}
	events.Set(outputEvent, list.List(merged))
	settings.Set("hooks", top.Inner().Object(events))
	data := append(top.Object(settings), '\n')
	if crlf {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	return data, nil
}

// mergeGroups keeps want's hook where it already stands, or else appends want, and removes the
// pipelines' other hooks. The user's own hooks stay, even those added to one of our groups.
func mergeGroups(groups []json.RawMessage, want hookGroup, pipelines []Pipeline, layout jsonobject.Layout) ([]json.RawMessage, error) {
	var merged []json.RawMessage
	present := false
	for _, raw := range groups {
		var group struct {
			Matcher string
			Hooks   []json.RawMessage
		}
		object, err := jsonobject.Parse(raw)
		if err != nil || json.Unmarshal(raw, &group) != nil {
			merged = append(merged, raw) // not one of ours
			continue
		}
		kept := slices.DeleteFunc(slices.Clone(group.Hooks), func(raw json.RawMessage) bool {
			var found hook
			if json.Unmarshal(raw, &found) != nil {
				return false
			}
			if !present && group.Matcher == want.Matcher && found == want.Hooks[0] {
				present = true
				return false
			}
			return slices.ContainsFunc(pipelines, func(pipeline Pipeline) bool {
				return strings.HasSuffix(found.Command, pipeline.hookArguments("output"))
			})
		})
		if len(kept) == len(group.Hooks) {
			merged = append(merged, raw)
		} else if len(kept) > 0 {
			object.Set("hooks", layout.Inner().List(kept))
			merged = append(merged, layout.Object(object))
		}
	}
	if present {
		return merged, nil
	}
	raw, err := layout.Value(want)
	return append(merged, raw), err
}

// indentOf returns the indentation of the second line of text, or two spaces if it has none.
func indentOf(text string) string {
	_, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if indent := rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]; indent != "" {
		return indent
	}
	return "  "
}
