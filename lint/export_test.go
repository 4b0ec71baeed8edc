package lint

import "github.com/graft-lang/graft-action/lint/workspace"

// OnPhase is called for each phase of each file's analysis.
var OnPhase *func(w *workspace.Workspace, phase, name string) = &onPhase

var MaxKept = &maxKept

var BatchSize = &batchSize
