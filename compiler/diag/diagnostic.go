package diag

import (
	"fmt"
	"slices"
	"strings"
)

// Severity says how much a diagnostic matters. Greater is more serious.
type Severity uint8

// The severities. Off is for configuration: no reported diagnostic has it.
const (
	Off Severity = iota
	Note
	Warning
	Error
)

func (s Severity) String() string { return [...]string{"off", "note", "warning", "error"}[s] }

// A Diagnostic is one finding about source text.
type Diagnostic struct {
	Code     Code
	Severity Severity
	Place
	Message string // lower case, one line, no closing stop; names stand in `backticks`
	Help    string // what to do about it; may be empty
	Related []Related
	Fix     *Fix
}

// Related is a second place that explains a diagnostic.
type Related struct {
	Place
	Message string
}

// A Fix is a set of edits to the diagnostic's own file, in order and not overlapping.
type Fix struct {
	Title string
	Safe  bool // it keeps the meaning, so it may be applied unasked; otherwise it is only offered
	Edits []Edit
}

// An Edit replaces a span with text.
type Edit struct {
	Span
	Text string
}

// New returns a diagnostic with the given severity.
func New(code Code, severity Severity, at Place, format string, args ...any) *Diagnostic {
	return &Diagnostic{Code: code, Severity: severity, Place: at, Message: fmt.Sprintf(format, args...)}
}

// WithHelp sets the help text.
func (d *Diagnostic) WithHelp(format string, args ...any) *Diagnostic {
	d.Help = fmt.Sprintf(format, args...)
	return d
}

// WithRelated adds a related place.
func (d *Diagnostic) WithRelated(at Place, format string, args ...any) *Diagnostic {
	d.Related = append(d.Related, Related{at, fmt.Sprintf(format, args...)})
	return d
}

// WithFix attaches edits that keep the program's meaning.
func (d *Diagnostic) WithFix(title string, edits ...Edit) *Diagnostic {
	d.Fix = &Fix{Title: title, Safe: true, Edits: edits}
	return d
}

// WithGuess offers name in place of the diagnostic's text. An empty name changes nothing.
func (d *Diagnostic) WithGuess(name string) *Diagnostic {
	if name != "" {
		d.Help = "did you mean `" + name + "`?"
		d.Fix = &Fix{Title: "replace with `" + name + "`", Edits: []Edit{{d.Span, name}}}
	}
	return d
}

// A List collects diagnostics.
type List []*Diagnostic

// Add appends d and returns it.
func (l *List) Add(d *Diagnostic) *Diagnostic {
	*l = append(*l, d)
	return d
}

// Errorf appends an error and returns it.
func (l *List) Errorf(code Code, at Place, format string, args ...any) *Diagnostic {
	return l.Add(New(code, Error, at, format, args...))
}

// Warnf appends a warning and returns it.
func (l *List) Warnf(code Code, at Place, format string, args ...any) *Diagnostic {
	return l.Add(New(code, Warning, at, format, args...))
}

// HasErrors reports whether l holds an error.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d *Diagnostic) bool { return d.Severity == Error })
}

// Apply returns text with some edits made. They must be in order, and must not overlap.
func Apply(text string, edits []Edit) string {
	parts := make([]string, 0, 2*len(edits)+1)
	var end int32
	for _, edit := range edits {
		parts, end = append(parts, text[end:edit.Start], edit.Text), edit.End
	}
	return strings.Join(append(parts, text[end:]), "")
}
