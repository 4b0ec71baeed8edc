package harness

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/load"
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

// lists reports whether the name exists, even as a dangling link.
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

// Adopt handles a renamed source: files of the same graph whose source is gone now belong to it.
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

// FindProject returns the nearest folder at or above dir that has the pipeline's plan, or else dir.
// It is absolute and free of links.
func (p Pipeline) FindProject(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		if _, err := os.Stat(filepath.Join(above, p.planFile())); err == nil {
			return filepath.EvalSymlinks(above)
		}
	}
	return dir, nil
}
