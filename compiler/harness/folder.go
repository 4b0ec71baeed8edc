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

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/load"
)

// A Folder is the agents, plans and settings that a project holds now. It is indexed, so that
// comparing one harness with it does not depend on how many others it has.
type Folder struct {
	source load.Source
	dir    string // of the project, in source

	byName   map[string]*existing   // in lower case: macOS and Windows ignore case
	bySource map[string][]*existing // generated files, in order of name
	byAgent  map[string][]*existing

	settings    *settings // nil if settingsErr says why not
	settingsErr string
	hasSettings bool
}

// An existing file is an agent or a plan.
type existing struct {
	name   string // relative to the project
	text   string // with LF line ends
	blank  bool   // a file with nothing in it
	marker marker // zero unless it is generated
	line   int    // of the marker
}

// Files returns the names of the agents and plans of the project at dir, through any links.
func Files(source load.Source, dir string) []string {
	var names []string
	for _, folder := range [...]string{agentDir, ruleDir} {
		folder = path.Join(dir, folder)
		if canonical, err := source.Resolve(folder); errors.Is(err, load.ErrFolder) {
			for _, base := range source.List(canonical) {
				names = append(names, folder+"/"+base)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		_, ok := Project(name)
		return !ok
	})
}

// ReadFolder reads the project at dir in source, given the sorted names of its agents and plans.
func ReadFolder(source load.Source, dir string, names []string) (*Folder, error) {
	f := &Folder{source: source, dir: dir, byName: map[string]*existing{}, bySource: map[string][]*existing{}, byAgent: map[string][]*existing{}}
	for _, name := range names {
		if !strings.HasSuffix(name, ".md") {
			continue
		}
		name = strings.TrimPrefix(name, dir+"/")
		data, err := f.read(name)
		if err != nil && !load.NoFile(err) {
			return nil, err
		} else if !f.absent(name, err) {
			f.add(&existing{name: name, blank: err == nil && len(data) == 0}, data)
		}
	}
	return f, f.readSettings()
}

// OpenFolder reads the project at dir on the disk, which need not exist. dir must be absolute and
// free of links.
func OpenFolder(dir string) (*Folder, error) {
	source := load.Confined(load.DiskTree(dir), dir)
	return ReadFolder(source, ".", Files(source, "."))
}

func (f *Folder) add(file *existing, data []byte) {
	if text, err := load.Decode(data); err == nil {
		file.text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	f.byName[strings.ToLower(file.name)] = file
	var front struct{ Name string }
	if marker, line, ok := findMarker(file.text); ok && strings.EqualFold(file.name, marker.file()) {
		file.marker, file.line = marker, line
		f.bySource[marker.Source] = append(f.bySource[marker.Source], file)
		if marker.Node != "" {
			front.Name = marker.Pipeline.Agent(marker.Node)
		}
	} else {
		text, _ := splitFrontMatter(file.text)
		_ = yaml.Unmarshal([]byte(text), &front) // Claude Code skips an agent that does not parse
	}
	f.byAgent[front.Name] = append(f.byAgent[front.Name], file)
}

func (f *Folder) readSettings() error {
	data, err := f.read(settingsFile)
	f.hasSettings = !f.absent(settingsFile, err)
	switch {
	case !f.hasSettings:
		data = []byte("{}")
	case load.NoFile(err):
		f.settingsErr = "cannot be read: " + err.Error()
		return nil
	case err != nil:
		return err
	case len(data) == 0:
		data = []byte("{}")
	}
	if f.settings, err = parseSettings(data); err != nil {
		f.settingsErr = "does not parse: " + err.Error()
	}
	return nil
}

func (f *Folder) read(name string) ([]byte, error) {
	canonical, err := f.source.Resolve(path.Join(f.dir, name))
	if err != nil {
		return nil, err
	}
	return f.source.Read(canonical)
}

// absent reports whether reading a file failed because nothing is there, not even a dangling link.
func (f *Folder) absent(name string, err error) bool {
	name = path.Join(f.dir, name)
	return errors.Is(err, load.ErrMissing) && len(f.source.Trail(name)) <= len(f.source.Trail(path.Dir(name)))
}

// An Installed harness is the files of a Folder that record one source.
type Installed struct {
	Origin
	Files []string // relative to the project
	File  string   // where Origin was read: the plan, if it is there
	Line  int
}

// Harnesses returns the harnesses that the folder holds.
func (f *Folder) Harnesses() []Installed {
	var found []Installed
	for files := range maps.Values(f.bySource) {
		last := files[len(files)-1] // plans sort after agents
		installed := Installed{Origin: last.marker.Origin, File: last.name, Line: last.line}
		for _, file := range files {
			installed.Files = append(installed.Files, file.name)
		}
		found = append(found, installed)
	}
	slices.SortFunc(found, func(a, b Installed) int { return strings.Compare(a.File, b.File) })
	return found
}

// adopt handles a renamed source. If a file of the pipeline names a source that is no longer on the
// disk, it is taken to be from this source. dir is the project's folder.
func (f *Folder) adopt(dir, source string, pipeline Pipeline) {
	for _, name := range slices.Sorted(maps.Keys(f.byName)) {
		file := f.byName[name]
		if old := &file.marker; old.Pipeline == pipeline && old.Source != source {
			if _, err := os.Lstat(filepath.Join(dir, old.Source)); errors.Is(err, fs.ErrNotExist) {
				old.Source, f.bySource[source] = source, append(f.bySource[source], file)
			}
		}
	}
}

// PlanOrigin returns the origin that a pipeline's plan records.
func (f *Folder) PlanOrigin(pipeline Pipeline) (Origin, bool) {
	if plan := f.byName[pipeline.planFile()]; plan != nil {
		return plan.marker.Origin, plan.marker.Pipeline == pipeline
	}
	return Origin{}, false
}

// Owns reports whether an agent was generated for the pipeline.
func (f *Folder) Owns(pipeline Pipeline, agent string) bool {
	files := f.byAgent[agent]
	if files == nil {
		files = f.byAgent[normalize(agent)]
	}
	return slices.ContainsFunc(files, func(file *existing) bool { return file.marker.Pipeline == pipeline })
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
	return filepath.EvalSymlinks(dir)
}
