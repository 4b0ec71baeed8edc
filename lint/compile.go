package lint

import (
	"fmt"
	"path/filepath"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// Compile generates the harness of a program that has a graph, for the project folder outDir, or
// returns the errors that prevent it. It writes nothing. With no command, the harness calls the one
// that it did before.
func Compile(w *workspace.Workspace, program *check.Program, outDir, command string) (*harness.Compilation, []result.Finding, error) {
	dir := w.RealPath(outDir)
	source, err := filepath.Rel(dir, filepath.Join(w.Root, program.File.Source.Name))
	if err != nil {
		return nil, nil, fmt.Errorf("a harness must reach its source by a relative path: %w", err)
	}
	compiled, problems, err := harness.Compile(program, dir, harness.Origin{Source: filepath.ToSlash(source), Command: filepath.ToSlash(command)})
	return compiled, Findings(w, program.File, problems), err
}
