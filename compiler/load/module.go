package load

import (
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Module is a parsed file whose imports are linked. Following Imports never loops: an import
// that is part of a cycle is left nil.
type Module struct {
	Syntax *syntax.File
	// Imports holds the target of each of Syntax.Imports, or nil where Diagnostics says why not.
	// One loader gives all importers of a file the same Module.
	Imports []*Module
	Targets []string // as the function Targets gives them
	// Diagnostics holds the findings about import paths and cycles.
	Diagnostics diag.List
}

// Name returns the canonical name of the module's file.
func (m *Module) Name() string { return m.Syntax.Source.Name }
