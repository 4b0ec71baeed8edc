package github

import (
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/report"
)

// A Candidate is an inline comment that is posted if its lines are in the pull request's diff. It
// has a reason for growth, or else a suggested fix in its body.
type Candidate struct {
	inline
	reason *report.Reason
}

// A LineMap turns a line of the files that were analyzed into the same line at the pull request's
// head, or zero if the head lacks it. They differ where the base has edited the same file.
type LineMap func(file string, line int) int

// Place returns a range as the head has it, without lines if the head lacks its start.
func (m LineMap) Place(at result.Place) result.Place {
	line, endLine := m(at.File, at.Line), m(at.File, at.EndLine)
	switch {
	case line == 0:
		return result.Place{File: at.File}
	case endLine < line:
		return result.Place{File: at.File, Line: line, Column: at.Column, EndLine: line}
	}
	at.Line, at.EndLine = line, endLine
	return at
}

// Candidates returns what a review says about a diff, given the files that were analyzed.
func Candidates(d *result.Diff, source load.Source, lines LineMap) []Candidate {
	var candidates []Candidate
	for _, reason := range report.Growth(d) {
		if at := lines.Place(reason.Place); at.Line != 0 {
			candidates = append(candidates, Candidate{inline{file: at.File, line: at.Line, endLine: at.EndLine}, &reason})
		}
	}
	var file *diag.File
	for i := range d.NewFindings {
		finding := &d.NewFindings[i]
		if finding.Fix == nil || len(finding.Fix.Edits) == 0 {
			continue
		}
		if file == nil || file.Name != finding.File {
			var err error
			if file, err = load.ReadText(source, finding.File); err != nil {
				continue
			}
		}
		if comment, ok := suggest(file, finding, lines); ok {
			candidates = append(candidates, Candidate{inline: comment})
		}
	}
	return candidates
}

// suggest returns the comment that offers a finding's fix, if the head has the very lines that it edits.
func suggest(file *diag.File, finding *result.Finding, lines LineMap) (inline, bool) {
	edits := finding.Fix.Edits
	first, last := edits[0].Line, edits[len(edits)-1].EndLine
	if file.WholeLine(last).End-file.WholeLine(first).Start > maxInlineSize {
		return inline{}, false
	}
	var fixed strings.Builder
	done := file.WholeLine(first).Start
	for _, edit := range edits {
		fixed.WriteString(file.Text[done:edit.Bytes.Start] + edit.Text)
		done = edit.Bytes.End
	}
	if whole := fixed.Len() == 0 || strings.HasSuffix(fixed.String(), "\n"); whole && last > first && done == file.WholeLine(last).Start {
		last-- // the edits end with a line, and leave the next alone
	}
	fixed.WriteString(file.Text[done:file.WholeLine(last).End])

	start := lines(file.Name, first)
	for line := first; line <= last; line++ {
		if start == 0 || lines(file.Name, line) != start+line-first {
			return inline{}, false
		}
	}
	suggestion := []string{}
	for line := range strings.Lines(fixed.String()) {
		suggestion = append(suggestion, strings.TrimRight(line, "\r\n"))
	}
	return inline{file.Name, start, start + last - first, report.FindingComment(finding, suggestion)}, true
}
