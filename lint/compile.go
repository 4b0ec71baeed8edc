package lint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// A Compilation is a harness compared with a project folder on the disk.
type Compilation struct {
	Dir      string           // absolute and free of links
	Changes  []harness.Change // nil if there are Findings
	Findings []result.Finding // the errors that prevent it
}

// Compile generates the harness of a program that has a graph, for the project folder outDir, and
// writes nothing. With no command, the harness calls the one that it did before.
func Compile(w *workspace.Workspace, program *check.Program, outDir, command string) (*Compilation, error) {
	dir := w.RealPath(outDir)
	source, err := filepath.Rel(dir, filepath.Join(w.Root, program.File.Source.Name))
	if err != nil {
		return nil, fmt.Errorf("a harness must reach its source by a relative path: %w", err)
	}
	folder, err := harness.OpenFolder(dir)
	if err != nil {
		return nil, err
	}
	source = filepath.ToSlash(source)
	folder.Adopt(source, program.Graphs[0], func(recorded string) bool {
		_, err := os.Lstat(filepath.Join(dir, recorded))
		return errors.Is(err, fs.ErrNotExist)
	})
	origin := folder.OriginOf(source)
	if command == harness.DefaultCommand {
		origin.Command = ""
	} else if command != "" {
		origin.Command = filepath.ToSlash(command)
	}
	generated, problems := harness.Generate(program, origin)
	if generated == nil {
		return &Compilation{Findings: Findings(w, program.File, problems)}, nil
	}
	changes, err := folder.Changes(generated)
	return &Compilation{Dir: dir, Changes: changes}, err
}
