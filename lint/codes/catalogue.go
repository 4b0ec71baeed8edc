// Package codes is the catalogue of every finding's code: its default level, its meaning and an example.
package codes

import (
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/config"
)

// An Entry documents one code. Its sentences are Markdown that also reads well as plain text.
type Entry struct {
	Code     diag.Code
	Severity diag.Severity // by default
	Summary  string        // what it means, in one sentence
	Why      string        // why it matters, and what to do
	Example  Example
	Library  Example // the file LibraryName, where the example imports one
	Cases    Example // the file CasesName, where the example has one
	Config   string  // one line of configuration, where the example needs it
	Command  string  // the subcommand that reports it, unless that is `check`

	optional  bool // an error by default, but the program's meaning does not depend on it
	alsoWarns bool // the compiler reports some cases of this error as warnings
}

// LibraryName is the name under which an example imports its Library.
const LibraryName = "lib.gft"

// An Example is a file with and without a mistake. A line that starts with "-" is only in the bad
// version, and one that starts with "+" only in the good one.
type Example string

// Bad returns the version that gives the code.
func (e Example) Bad() string { return e.version("-", "+") }

// Good returns the fixed version.
func (e Example) Good() string { return e.version("+", "-") }

func (e Example) version(keep, omit string) string {
	var text strings.Builder
	for line := range strings.SplitSeq(strings.TrimPrefix(string(e), "\n"), "\n") {
		if !strings.HasPrefix(line, omit) {
			text.WriteString(strings.TrimPrefix(line, keep) + "\n")
		}
	}
	return text.String()
}

// Listing returns a version of the example, Example.Bad or Example.Good, with its library.
func (e *Entry) Listing(version func(Example) string) string {
	if e.Config != "" {
		return "// " + config.FileName + " has " + e.Config + "\n" + version(e.Example)
	}
	if e.Cases != "" {
		return "// main.gft\n" + version(e.Example) + "\n# " + CasesName + "\n" + version(e.Cases)
	}
	if e.Library == "" {
		return version(e.Example)
	}
	return "// " + LibraryName + "\n" + version(e.Library) + "\n// main.gft\n" + version(e.Example)
}

// LevelRange says how far configuration and ignore comments may change the code's level.
func (e *Entry) LevelRange() config.LevelRange {
	switch {
	case e.alsoWarns:
		return config.WarningsOnly
	case e.Severity == diag.Error && !e.optional:
		return config.AlwaysError
	}
	return config.Adjustable
}

// Silenceable reports whether an ignore comment can silence any finding with the code.
func (e *Entry) Silenceable() bool {
	return e.LevelRange() != config.AlwaysError && !e.onlyConfigured()
}

// onlyConfigured reports whether the code is an error that only the configuration can lower.
func (e *Entry) onlyConfigured() bool { return e.Code == HarnessStale || e.Cases != "" }

// Handling says in a sentence or two where the code is reported and how its level can be changed.
func (e *Entry) Handling() string {
	text := "Level: " + e.Severity.String() + [...]string{
		config.AlwaysError:  ". It cannot be lowered or silenced.",
		config.WarningsOnly: ". Only the cases that are warnings can be given another level or silenced.",
		config.Adjustable:   ", unless `.graft.yml` or an ignore comment says otherwise.",
	}[e.LevelRange()]
	if e.onlyConfigured() {
		text = "Level: error, unless `.graft.yml` says otherwise."
	}
	if e.Command != "" {
		text += " Reported by `graft " + e.Command + "`."
	}
	return text
}

// Catalogue returns the entry of every code: the lint rules, and then the compiler's.
func Catalogue() []*Entry {
	var entries []*Entry
	for _, group := range [...][]Entry{flowRules, dataRules, reportedElsewhere, caseCodes, syntaxCodes, importCodes, scopeCodes, typeCodes, graphCodes} {
		for i := range group {
			entries = append(entries, &group[i])
		}
	}
	return entries
}

// Lookup returns the entry of a code, or nil.
func Lookup(code diag.Code) *Entry { return byCode()[code] }

var byCode = sync.OnceValue(func() map[diag.Code]*Entry {
	index := map[diag.Code]*Entry{}
	for _, entry := range Catalogue() {
		index[entry.Code] = entry
	}
	return index
})

// Names returns every code, in the order of the catalogue.
func Names() []string {
	var names []string
	for _, entry := range Catalogue() {
		names = append(names, string(entry.Code))
	}
	return names
}

// LevelRanges returns what a configuration may do with each code.
func LevelRanges() config.Codes {
	ranges := config.Codes{}
	for _, entry := range Catalogue() {
		ranges[entry.Code] = entry.LevelRange()
	}
	return ranges
}
