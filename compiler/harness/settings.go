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

// settings is a parsed settings.json.
type settings struct {
	top, events *jsonobject.Object
	groups      map[string][]group  // by event
	hooks       map[Pipeline][]hook // by owner
	indent      string
	crlf        bool
}

// A group is an entry in an event's list: a matcher and its commands.
type group struct {
	raw     json.RawMessage
	Matcher string            `json:"matcher,omitempty"`
	Hooks   []json.RawMessage `json:"hooks"`
}

type groupEntry struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	If      string `json:"if,omitempty"`
	Async   bool   `json:"async,omitempty"`
}

func parseSettings(data []byte) (*settings, error) {
	text, err := load.Decode(data)
	if err != nil {
		return nil, err
	}
	s := &settings{events: new(jsonobject.Object), groups: map[string][]group{}, hooks: map[Pipeline][]hook{}, crlf: strings.Contains(text, "\r\n")}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	s.indent = indentOf(text)
	if s.top, err = jsonobject.Parse([]byte(text)); err != nil {
		return nil, err
	}
	if raw := s.top.Get("hooks"); raw != nil {
		if s.events, err = jsonobject.Parse(raw); err != nil {
			return nil, fmt.Errorf("`hooks`: %w", err)
		}
	}
	for _, event := range hookEvents {
		var list []json.RawMessage
		if raw := s.events.Get(event); raw != nil && json.Unmarshal(raw, &list) != nil {
			return nil, fmt.Errorf("`hooks.%s` is not a list", event)
		}
		for _, raw := range list {
			s.addGroup(event, raw)
		}
	}
	return s, nil
}

func (s *settings) addGroup(event string, raw json.RawMessage) {
	g := group{raw: raw}
	if json.Unmarshal(raw, &g) != nil {
		g.Hooks = nil // not one of ours, so it is kept as it is
	}
	s.groups[event] = append(s.groups[event], g)
	for _, entry := range g.Hooks {
		if found, owner := g.hook(event, entry); owner != "" {
			s.hooks[owner] = append(s.hooks[owner], found)
		}
	}
}

// hook reads one of a group's entries. One that was edited so that it may not run, or may not
// block, keeps its owner but equals no hook that a harness wants.
func (g group) hook(event string, raw json.RawMessage) (found hook, owner Pipeline) {
	var entry groupEntry
	_ = json.Unmarshal(raw, &entry) // an entry of another shape has no command, and so no owner
	if entry == (groupEntry{Type: "command", Command: entry.Command}) {
		found = hook{event, g.Matcher, entry.Command}
	}
	return found, ownerOf(entry.Command)
}

// holds reports whether want is exactly what the pipelines have.
func (s *settings) holds(want []hook, pipelines []Pipeline) bool {
	var have []hook
	for _, pipeline := range pipelines {
		have = append(have, s.hooks[pipeline]...)
	}
	return slices.Equal(have, want) // both are in the order of hookEvents
}

// with returns the file in which want is all that the pipelines have. Everything else keeps its
// text and its order, even a hook that the user added to one of our groups.
func (s *settings) with(want []hook, pipelines []Pipeline) []byte {
	top := jsonobject.Layout{Indent: s.indent}
	list := top.Inner().Inner()
	if len(want) == 0 { // the harness is being removed
		for _, event := range hookEvents {
			want = append(want, hook{event: event})
		}
	}
	for _, wanted := range want {
		s.events.Set(wanted.event, list.List(s.merge(wanted, pipelines, list.Inner())))
	}
	s.top.Set("hooks", top.Inner().Object(s.events))
	data := append(top.Object(s.top), '\n')
	if s.crlf {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	return data
}

// merge returns the groups of want's event. It keeps want where it stands, or else appends it, and
// removes the pipelines' other hooks. A want with no command only removes.
func (s *settings) merge(want hook, pipelines []Pipeline, layout jsonobject.Layout) (merged []json.RawMessage) {
	present := false
	for _, g := range s.groups[want.event] {
		kept := slices.DeleteFunc(slices.Clone(g.Hooks), func(entry json.RawMessage) bool {
			found, owner := g.hook(want.event, entry)
			if found == want && !present {
				present = true
				return false
			}
			return slices.Contains(pipelines, owner)
		})
		if len(kept) == len(g.Hooks) {
			merged = append(merged, g.raw)
		} else if object, err := jsonobject.Parse(g.raw); err == nil && len(kept) > 0 {
			object.Set("hooks", layout.Inner().List(kept))
			merged = append(merged, layout.Object(object))
		}
	}
	if present || want.command == "" {
		return merged
	}
	entry, _ := layout.Value(groupEntry{Type: "command", Command: want.command}) // strings always encode
	added, _ := layout.Value(group{Matcher: want.matcher, Hooks: []json.RawMessage{entry}})
	return append(merged, added)
}

// indentOf returns the indentation of the second line of text, or two spaces if it has none.
func indentOf(text string) string {
	_, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if indent := rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]; indent != "" {
		return indent
	}
	return "  "
}
