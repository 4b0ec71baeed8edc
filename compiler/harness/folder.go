package harness

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// A Folder is the agents and plans that a project folder holds now.
type Folder struct {
	source load.Source
	dir    string               // of the project, in source
	files  map[string]*existing // by name relative to dir
}

type existing struct {
	text   string // with LF line ends; empty if it cannot be read
	marker marker // zero unless it is generated
	line   int    // of the marker
}

// ReadFolder reads the project at dir in source. names are its files for which Project gives dir.
func ReadFolder(source load.Source, dir string, names []string) (*Folder, error) {
	f := &Folder{source, dir, make(map[string]*existing, len(names))}
	for _, name := range names {
		name = strings.TrimPrefix(name, dir+"/")
		data, err := f.read(name)
		if err != nil && !load.NoFile(err) {
			return nil, err
		}
		file := new(existing)
		if text, err := load.Decode(data); err == nil {
			file.text = strings.ReplaceAll(text, "\r\n", "\n")
		}
		if marker, line, ok := findMarker(file.text); ok && strings.EqualFold(name, marker.file()) {
			file.marker, file.line = marker, line
		}
		f.files[name] = file
	}
	return f, nil
}

// OpenFolder reads the project at dir on the disk, which need not exist. dir must be absolute and
// free of links.
func OpenFolder(dir string) (*Folder, error) {
	var names []string
	for _, folder := range []string{agentDir, ruleDir} {
		entries, err := os.ReadDir(filepath.Join(dir, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if _, ok := Project(folder + "/" + entry.Name()); ok {
				names = append(names, folder+"/"+entry.Name())
			}
		}
	}
	return ReadFolder(load.Confined(load.DiskTree(dir), dir), ".", names)
}

func (f *Folder) read(name string) ([]byte, error) {
	canonical, err := f.source.Resolve(path.Join(f.dir, name))
	if err != nil {
		return nil, err
	}
	return f.source.Read(canonical)
}

// lists reports whether there is an entry with that name, such as a link that leads nowhere.
func (f *Folder) lists(name string) bool {
	folder, err := f.source.Resolve(path.Join(f.dir, path.Dir(name)))
	return errors.Is(err, load.ErrFolder) && slices.Contains(f.source.List(folder), path.Base(name))
}

// An Installed harness is the files of a Folder that record one source.
type Installed struct {
	Origin
	File string // where Origin was read: the plan, if it is there; relative to the project
	Line int
}

// Harnesses returns the harnesses that the folder holds.
func (f *Folder) Harnesses() []Installed {
	var found []Installed
	seen := map[string]bool{"": true}
	// Plans sort after agents.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(f.files))) {
		if file := f.files[name]; !seen[file.marker.Source] {
			seen[file.marker.Source] = true
			found = append(found, Installed{file.marker.Origin, name, file.line})
		}
	}
	slices.Reverse(found)
	return found
}

// Adopt gives source the files of graph's pipeline whose recorded source is gone: that file was
// renamed or moved, and this is it.
func (f *Folder) Adopt(source string, graph *check.Graph, gone func(source string) bool) {
	pipeline := pipelineOf(graph)
	for _, file := range f.files {
		if old := &file.marker; old.Pipeline == pipeline && old.Source != source && gone(old.Source) {
			old.Source = source
		}
	}
}

// OriginOf returns the origin that the harness of a source records, or else the default one.
func (f *Folder) OriginOf(source string) Origin {
	for _, installed := range f.Harnesses() {
		if installed.Source == source {
			return installed.Origin
		}
	}
	return Origin{Source: source}
}

// PlanOrigin returns the origin that a pipeline's plan records.
func (f *Folder) PlanOrigin(pipeline Pipeline) (Origin, bool) {
	if plan := f.files[pipeline.planFile()]; plan != nil {
		return plan.marker.Origin, plan.marker.Pipeline == pipeline
	}
	return Origin{}, false
}

// Holds reports whether the folder has h's plan and agents, exactly.
func (f *Folder) Holds(h *Harness) bool {
	return !slices.ContainsFunc(h.files, func(want file) bool {
		return f.files[want.name] == nil || f.files[want.name].text != want.text
	})
}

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
	Why    string // of Refuse; it continues a sentence that starts with Name
	data   []byte
}

// Stale returns the changes that do something, or cannot be made.
func Stale(changes []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Action == Keep })
}

// Changes returns what it takes for the folder to hold h, and nothing else from h's source.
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
