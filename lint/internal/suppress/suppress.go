// Package suppress applies a file's `graft:ignore` and `graft:ignore-file` comments to its
// findings, and finds the comments that silence nothing.
package suppress

import (
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/codes"
)

// A Set holds the ignore comments of one file, and remembers which of them have silenced
// something. The nil Set silences nothing. A Set is not safe for concurrent use.
type Set struct {
	file         *diag.File
	comments     []comment
	declarations []diag.Span // sorted
	used         map[target]bool
}

// A target is a code within a line, a declaration or the whole file.
type target struct {
	code  diag.Code
	scope diag.Span
}

// Of returns the ignore comments of a file, or nil if it has none. The file need not parse.
func Of(file *syntax.File) *Set {
	var s *Set
	for _, span := range file.Comments {
		if c, ok := parseComment(file.Source, span); ok {
			if s == nil {
				s = &Set{file: file.Source, used: map[target]bool{}}
			}
			s.comments = append(s.comments, c)
		}
	}
	if s != nil {
		s.declarations = file.Declarations()
		s.findScopes(file.Comments)
	}
	return s
}

// silences reports whether a comment silences a finding about the file, and counts that comment
// as used. The finding must still have the severity that it was found with: a configuration that
// makes a warning an error does not make it one of the compiler's.
func (s *Set) silences(d *diag.Diagnostic) bool {
	if s == nil || d.Severity == diag.Error && d.Code != codes.DryRunFailed || d.Code == diag.InputLimit {
		return false
	}
	silenced := false
	for _, scope := range [...]diag.Span{s.lineAt(d.Start), s.declarationAt(d.Start), s.wholeFile()} {
		if _, ok := s.used[target{d.Code, scope}]; ok {
			s.used[target{d.Code, scope}], silenced = true, true
		}
	}
	return silenced
}

// Filter returns the findings that no comment silences. It leaves its argument as it is.
func (s *Set) Filter(findings diag.List) diag.List {
	if s == nil {
		return findings
	}
	return slices.DeleteFunc(slices.Clone(findings), s.silences)
}
