package syntax

import (
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// Reading a file stops after this many errors, since the rest would be mostly noise.
const (
	maxErrors  = 50
	maxDropped = 10_000 // errors that follow from others, and so are not reported
)

// A log collects what scanning and parsing find beside the tree. A nil log drops errors.
type log struct {
	file      *diag.File
	errors    diag.List
	comments  listStack[diag.Span]
	docs      []diag.Span // the doc comments that no declaration has taken
	dropped   int
	muted     bool // the parser is skipping text that an earlier error accounts for
	stopped   bool // the file is not worth reading further
	separated bool // a line separator has been reported
	garbled   bool // the file is not text, and the only error says so
}

// errorf records an error unless it would be noise. Either way the result can be added to.
func (l *log) errorf(code diag.Code, at diag.Span, format string, args ...any) *diag.Diagnostic {
	if l == nil || l.muted || l.stopped {
		return l.drop()
	}
	d := l.errors.Errorf(code, l.file.At(at), format, args...)
	if len(l.errors) == maxErrors {
		l.stopped = true
		d.WithRelated(d.Place, "reading stopped here, after %d errors", maxErrors)
	}
	return d
}

// drop counts an error that is not reported, and returns a diagnostic that goes nowhere.
func (l *log) drop() *diag.Diagnostic {
	if l != nil {
		l.dropped++
		l.stopped = l.stopped || l.dropped > maxDropped
	}
	return new(diag.Diagnostic)
}

// notText replaces all errors with one, since in a file that is not text the others mean nothing.
func (l *log) notText(at diag.Span, message string) {
	if l == nil || l.garbled {
		return
	}
	l.errors, l.stopped, l.garbled = nil, true, true
	l.errors.Errorf(diag.ParseInvalidToken, l.file.At(at), "%s", message).
		WithHelp("save it as UTF-8, or as UTF-16 with a byte order mark")
}

// longestQuote bounds the source text that a message repeats.
const longestQuote = 40

// quoted returns a token in backticks, cut short if it is long.
func quoted(text string) string {
	if len(text) > longestQuote {
		text = strings.ToValidUTF8(text[:longestQuote], "") + "…"
	}
	return "`" + text + "`"
}
