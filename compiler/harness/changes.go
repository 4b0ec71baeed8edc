package harness

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/load"
)

// An Action is what installing a harness does to one file.
type Action uint8

// The actions.
const (
	Keep Action = iota
	Create
	Update
	Remove
	Refuse // the file is in the way, or cannot be merged into
)

// A Change is an Action on a file, which is named relative to the project.
type Change struct {
	Name    string
	Action  Action
	Why     string        // the reason for Refuse, printed after Name
	content func() []byte // for Create and Update; a check of many harnesses never needs it
}

// Stale returns the changes other than Keep.
func Stale(changes []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Action == Keep })
}

// Changes lists the edits that install h and remove the outdated files of its source.
func (f *Folder) Changes(h *Harness) []Change {
	var changes []Change
	for _, folder := range []string{agentDir, ruleDir} {
		if _, err := f.source.Resolve(path.Join(f.dir, folder)); !errors.Is(err, load.ErrFolder) && !errors.Is(err, load.ErrMissing) {
			changes = append(changes, Change{Name: folder, Action: Refuse, Why: "is not a folder inside the project"})
		}
	}
	wanted := make(map[*existing]bool, len(h.files))
	for _, file := range h.files {
		old := f.byName[file.name]
		wanted[old] = true
		changes = append(changes, h.change(file, old))
	}
	for _, node := range h.Nodes {
		agent := h.Pipeline.Agent(node.Name)
		for _, old := range f.byAgent[agent] {
			if !wanted[old] && old.marker.Source != h.Source {
				changes = append(changes, Change{Name: old.name, Action: Refuse, Why: fmt.Sprintf("already defines the agent `%s`: %s", agent, old.owner())})
			}
		}
	}
	pipelines := []Pipeline{h.Pipeline} // and the names that the graph had before
	var removals []Change
	for _, old := range f.bySource[h.Source] {
		if !wanted[old] {
			removals = append(removals, Change{Name: old.name, Action: Remove})
		}
		if !slices.Contains(pipelines, old.marker.Pipeline) {
			pipelines = append(pipelines, old.marker.Pipeline)
		}
	}
	// The order keeps an interrupted install safe: hooks are added before their agents, and are removed before
	// the file that says whose they are.
	return slices.Concat([]Change{f.settingsChange(h, pipelines)}, changes, removals)
}

func (h *Harness) change(want file, old *existing) Change {
	change := Change{Name: want.name, Action: Update, content: func() []byte { return []byte(want.text) }}
	switch {
	case old == nil:
		change.Action = Create
	case old.blank: // there is nothing to lose, and a crash can leave one
	case old.marker.Source != h.Source:
		return Change{Name: old.name, Action: Refuse, Why: "is in the way: " + old.owner()}
	case equivalent(old.text, want.text):
		change.Action = Keep
	}
	return change
}

// equivalent reports whether two generated files differ only as a formatter makes them differ: in
// the style of their YAML, and in white space.
func equivalent(a, b string) bool {
	if a == b {
		return true
	}
	frontA, bodyA := splitFrontMatter(a)
	frontB, bodyB := splitFrontMatter(b)
	var valueA, valueB any
	return slices.Equal(strings.Fields(bodyA), strings.Fields(bodyB)) &&
		yaml.Unmarshal([]byte(frontA), &valueA) == nil && yaml.Unmarshal([]byte(frontB), &valueB) == nil && reflect.DeepEqual(valueA, valueB)
}

func (e *existing) owner() string {
	if e.marker.Source == "" {
		return "graft did not generate it"
	}
	return fmt.Sprintf("it was generated from %q; rename one of the two graphs", e.marker.Source)
}

func (f *Folder) settingsChange(h *Harness, pipelines []Pipeline) Change {
	change := Change{Name: settingsFile, Action: Update, content: func() []byte { return f.settings.with(h.hooks, pipelines) }}
	switch {
	case f.settings == nil:
		change.Action, change.Why = Refuse, f.settingsErr
	case !f.hasSettings && len(h.hooks) > 0:
		change.Action = Create
	case f.settings.holds(h.hooks, pipelines):
		change.Action = Keep
	}
	return change
}
