package harness

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/run/store"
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
	Name   string
	Action Action
	Why    string // the reason for Refuse, printed after Name
	data   []byte
}

// Stale returns the changes other than Keep.
func Stale(changes []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Action == Keep })
}

// Changes lists the edits that install h and remove the outdated files of its source.
func (f *Folder) Changes(h *Harness) ([]Change, error) {
	var changes []Change
	for _, folder := range []string{agentDir, ruleDir} {
		if _, err := f.source.Resolve(path.Join(f.dir, folder)); !errors.Is(err, load.ErrFolder) && !errors.Is(err, load.ErrMissing) {
			changes = append(changes, Change{Name: folder, Action: Refuse, Why: "is not a folder inside the project"})
		}
	}
	wanted := make(map[string]bool, len(h.files))
	onDisk := make(map[string]string, len(f.files))
	for name := range f.files {
		// Two names that differ by case are one file on macOS and Windows.
		if folded := strings.ToLower(name); onDisk[folded] == "" || name != folded {
			onDisk[folded] = name
		}
	}
	for _, file := range h.files {
		change := Change{Name: file.name, Action: Create, data: []byte(file.text)}
		if name := onDisk[file.name]; name != "" {
			switch old := f.files[name]; {
			case old.marker.Source != h.marker.Source:
				change = Change{Name: name, Action: Refuse, Why: "is in the way: " + old.owner()}
			case old.text == file.text:
				change.Action = Keep
			default:
				change.Action = Update
			}
			wanted[name] = true
		}
		changes = append(changes, change)
	}

	pipelines := []Pipeline{h.marker.Pipeline}
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		switch old := f.files[name]; {
		case wanted[name]:
		case old.marker.Source == h.marker.Source:
			changes = append(changes, Change{Name: name, Action: Remove})
			if !slices.Contains(pipelines, old.marker.Pipeline) {
				pipelines = append(pipelines, old.marker.Pipeline)
			}
		case h.agents[old.agentName()]:
			why := fmt.Sprintf("already defines the agent `%s`: %s", old.agentName(), old.owner())
			changes = append(changes, Change{Name: name, Action: Refuse, Why: why})
		}
	}
	settings, err := f.settingsChange(h, pipelines)
	return append(changes, settings), err
}

func (e *existing) owner() string {
	if e.marker.Source == "" {
		return "graft did not generate it"
	}
	return fmt.Sprintf("it was generated from %q; rename one of the two graphs", e.marker.Source)
}

// agentName returns the name in the file's front matter, if it has one.
func (e *existing) agentName() string {
	var fields struct{ Name string }
	front, _ := splitFrontMatter(e.text)
	_ = yaml.Unmarshal([]byte(front), &fields) // Claude Code skips an agent that does not parse
	return fields.Name
}

func (f *Folder) settingsChange(h *Harness, pipelines []Pipeline) (Change, error) {
	change := Change{Name: settingsFile, Action: Update}
	old, err := f.read(settingsFile)
	switch {
	case errors.Is(err, load.ErrMissing) && !f.lists(settingsFile):
		old, change.Action = []byte("{}"), Create
	case load.NoFile(err):
		return Change{Name: settingsFile, Action: Refuse, Why: "cannot be read: " + err.Error()}, nil
	case err != nil:
		return change, err
	}
	if change.data, err = mergeSettings(old, h.outputHook(), pipelines); err != nil {
		change.Action, change.Why = Refuse, "does not parse: "+err.Error()
	} else if bytes.Equal(old, change.data) {
		change.Action = Keep
	}
	return change, nil
}

// Apply makes the changes in the project folder dir, or none if one is refused.
func Apply(dir string, changes []Change) error {
	var refusals []error
	folders := make(map[string]bool)
	for _, change := range Stale(changes) {
		folders[path.Dir(change.Name)] = true
		if change.Action == Refuse {
			refusals = append(refusals, fmt.Errorf("%s %s", filepath.Join(dir, change.Name), change.Why))
		}
	}
	if refusals != nil {
		return fmt.Errorf("%w\nnothing was written", errors.Join(refusals...))
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	project, err := store.Open(dir)
	if err != nil {
		return err
	}
	defer project.Close()
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		if err := project.Probe(folder); err != nil {
			return fmt.Errorf("%w\nnothing was written", err)
		}
	}
	if err := project.Prepare(); err != nil {
		return err
	}
	for _, change := range changes {
		switch change.Action {
		case Create:
			err = project.Create(change.Name, change.data)
		case Update:
			err = project.Write(change.Name, change.data)
		case Remove:
			err = project.Remove(change.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
