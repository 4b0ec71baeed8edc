// Package config reads .graft.yml, and the values that flags and Action inputs share with it.
package config

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/tools"
)

// FileName is the configuration file that is read at the root, if it is there.
const FileName = ".graft.yml"

// A Config is a repository's settings. It is safe for concurrent use. The files that its methods
// take are relative to the root, with forward slashes.
type Config struct {
	FailOn FailOn
	Prices budget.Prices
	Tools  tools.Commands
	// Approvers are the GitHub logins whose approval counts. If there are none, anyone's does.
	Approvers []string

	include, exclude globs
	everywhere       section
	overrides        []section // the last that applies wins
	codes            Codes
	written          []setting
}

// A section holds the settings that can differ from file to file.
type section struct {
	paths  globs
	rules  map[diag.Code]diag.Severity
	budget Budget
	limits Limits
}

// Default returns the settings of a repository with no configuration file.
func Default() *Config {
	return &Config{FailOn: FailOnError, Prices: budget.DefaultPrices()}
}

// Includes reports whether a file is checked. One that is not can still be imported.
func (c *Config) Includes(file string) bool {
	return (c.include == nil || c.include.match(file)) && !c.exclude.match(file)
}

// Severity returns the level of a finding in a file, given the level that it was found with.
func (c *Config) Severity(file string, code diag.Code, found diag.Severity) diag.Severity {
	if found == diag.Error && c.codes[code] != Adjustable {
		return found
	}
	for i := range slices.Backward(c.overrides) {
		if level, ok := c.overrides[i].rules[code]; ok && c.overrides[i].paths.match(file) {
			return level
		}
	}
	if level, ok := c.everywhere.rules[code]; ok {
		return level
	}
	return found
}

// A Policy is what the budget gates ask of the graphs in one file.
type Policy struct {
	Included bool
	Budget
	Limits Limits
}

// Policy returns the policy for a file.
func (c *Config) Policy(file string) Policy {
	p := Policy{c.Includes(file), c.everywhere.budget, c.everywhere.limits}
	for i := range c.overrides {
		if o := &c.overrides[i]; (o.budget != Budget{} || o.limits != Limits{}) && o.paths.match(file) {
			p.Budget, p.Limits = p.With(o.budget), p.Limits.with(o.limits)
		}
	}
	return p
}

// HasLimits reports whether any file has limits.
func (c *Config) HasLimits() bool {
	return c.everywhere.limits != Limits{} || slices.ContainsFunc(c.overrides, func(s section) bool { return s.limits != Limits{} })
}

// Codes holds every code that a configuration may name.
type Codes map[diag.Code]LevelRange

// LevelRange says how far a configuration may change the level of a code.
type LevelRange uint8

// The compiler's errors are never lowered.
const (
	AlwaysError  LevelRange = iota // the compiler reports it as an error only
	WarningsOnly                   // the compiler reports it as an error in some places, and a warning in others
	Adjustable
)
