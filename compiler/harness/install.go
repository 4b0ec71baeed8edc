package harness

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/graft-lang/graft-action/compiler/atomicfile"
	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// A Compilation is a harness compared with a project folder on the disk.
type Compilation struct {
	Changes []Change
	harness *Harness
	dir     string
}

// Compile generates the harness of an estimated program for the project at dir, and writes nothing.
// dir must be absolute and free of links. If origin has no Command, the harness keeps the one that it
// had. The compilation is nil if errors in the program prevent it.
func Compile(estimate *budget.Estimate, dir string, origin Origin) (*Compilation, diag.List, error) {
	folder, err := OpenFolder(dir)
	if err != nil {
		return nil, nil, err
	}
	folder.adopt(dir, origin.Source, pipelineOf(estimate.Program().Graphs[0]))
	if old := folder.bySource[origin.Source]; origin.Command == "" && old != nil {
		origin.Command = old[len(old)-1].marker.Command
	} else if origin.Command == DefaultCommand {
		origin.Command = ""
	}
	h, problems := Generate(estimate, origin)
	if h == nil {
		return nil, problems, nil
	}
	return &Compilation{folder.Changes(h), h, dir}, nil, nil
}

// Removal returns the changes that take the harness of a source out of the project at dir, or nil if it has
// none. The source need not exist. dir must be absolute and free of links.
func Removal(dir, source string) (*Compilation, error) {
	folder, err := OpenFolder(dir)
	if err != nil || folder.bySource[source] == nil {
		return nil, err
	}
	empty := &Harness{marker: folder.bySource[source][0].marker}
	return &Compilation{folder.Changes(empty), empty, dir}, nil
}

// Install makes the changes, or none if one is refused. Each file is replaced atomically.
func (c *Compilation) Install(ctx context.Context) error {
	if err := c.refusals(); err != nil {
		return err
	}
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return err
	}
	project, err := store.Open(c.dir)
	if err != nil {
		return err
	}
	defer project.Close()
	folders := make(map[string]bool)
	for _, change := range Stale(c.Changes) {
		folders[path.Dir(change.Name)] = true
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		if err := project.Probe(folder); err != nil {
			return fmt.Errorf("%w\nnothing was written", err)
		}
	}
	if err := project.Prepare(); err != nil || len(folders) == 0 {
		return err
	}
	return project.WithLock(ctx, "compile", func() error { return c.write(project) })
}

// write compares again, since another compile may have changed settings.json in the meantime.
func (c *Compilation) write(project *store.Dir) error {
	folder, err := OpenFolder(c.dir)
	if err != nil {
		return err
	}
	folder.adopt(c.dir, c.harness.Source, c.harness.Pipeline)
	c.Changes = folder.Changes(c.harness)
	if err := c.refusals(); err != nil {
		return err
	}
	for _, folder := range [...]string{claudeDir, agentDir, ruleDir} {
		atomicfile.RemoveTemporaries(project.Path(folder)) // of a compile that was killed
	}
	for _, change := range c.Changes {
		switch change.Action {
		case Create, Update:
			err = project.Write(change.Name, change.content())
		case Remove:
			err = project.Remove(change.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Compilation) refusals() error {
	var refusals []error
	for _, change := range c.Changes {
		if change.Action == Refuse {
			refusals = append(refusals, fmt.Errorf("%s %s", filepath.Join(c.dir, change.Name), change.Why))
		}
	}
	if refusals == nil {
		return nil
	}
	return fmt.Errorf("%w\nnothing was written", errors.Join(refusals...))
}
