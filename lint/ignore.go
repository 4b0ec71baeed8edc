package lint

import (
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/suppress"
)

// IgnoreTakesCode reports whether a word that starts at offset would be a code of an ignore comment.
func IgnoreTakesCode(file *syntax.File, offset int32) bool { return suppress.TakesCode(file, offset) }
