package config

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// FailOn says which findings fail a command. The empty value is "not given", so cmp.Or picks
// between a flag and the configuration. A *FailOn is a flag value.
type FailOn string

// The values of fail-on.
const (
	FailOnError   FailOn = "error"
	FailOnWarning FailOn = "warning"
	FailNever     FailOn = "never"
)

// FailOnLevels returns the values of fail-on, as users write them.
func FailOnLevels() []string {
	return []string{string(FailOnError), string(FailOnWarning), string(FailNever)}
}

// Fails reports whether a finding of that severity is a failure.
func (f FailOn) Fails(severity diag.Severity) bool {
	return severity == diag.Error && f != FailNever || severity == diag.Warning && f == FailOnWarning
}

// Set parses text, which may be empty.
func (f *FailOn) Set(text string) error {
	choices := FailOnLevels()
	if text != "" && !slices.Contains(choices, text) {
		return yamlfile.Unknown("level", text, choices)
	}
	*f = FailOn(text)
	return nil
}

func (f FailOn) String() string { return string(f) }

// Type names the value in a command's help.
func (FailOn) Type() string { return "level" }
