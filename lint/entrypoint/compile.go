package entrypoint

import (
	"fmt"
	"path/filepath"

	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/result"
)

// Compile generates the harness of the file's first graph, for the project folder outDir, or returns
// the errors that prevent it. It writes nothing. If command is empty, an existing harness keeps its own.
func (e *Entry) Compile(outDir, command string) (*harness.Compilation, []result.Finding, error) {
	w, program := e.analyzer.Workspace, e.Program
	dir := w.RealPath(outDir)
	source, err := filepath.Rel(dir, filepath.Join(w.Root, program.File.Source.Name))
	if err != nil {
		return nil, nil, fmt.Errorf("a harness must reach its source by a relative path: %w", err)
	}
	compiled, problems, err := harness.Compile(e.Estimate, dir, harness.Origin{Source: filepath.ToSlash(source), Command: filepath.ToSlash(command)})
	return compiled, lint.Findings(w, program.File, problems), err
}
