package suppress

import (
	"cmp"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// findScopes gives each ignore comment its scopes: the file, its own line if code shares that, or else
// the next line of code and the declaration that starts there.
func (s *Set) findScopes(comments []diag.Span) {
	gaps := s.gaps(comments)
	for i := range s.comments {
		c := &s.comments[i]
		for gaps[0].End < c.End {
			gaps = gaps[1:]
		}
		gap, line := gaps[0], s.lineAt(c.Start)
		switch {
		case c.forFile:
			c.scopes = []diag.Span{s.wholeFile()}
		case gap.Start > line.Start || gap.End < line.End:
			c.scopes = []diag.Span{line}
		default:
			c.scopes = []diag.Span{line, s.lineAt(gap.End)}
			if next := s.declarationAt(gap.End); next.Start == gap.End {
				c.scopes = append(c.scopes, next)
			}
		}
		for _, code := range c.codes {
			for _, scope := range c.scopes {
				s.used[target{s.code(code), scope}] = false
			}
		}
	}
}

// gaps returns the stretches between tokens that hold comments.
func (s *Set) gaps(comments []diag.Span) []diag.Span {
	const space = blanks + "\r\n"
	var gaps []diag.Span
	text := s.file.Text
	for _, c := range comments {
		end := int32(len(text) - len(strings.TrimLeft(text[c.End:], space)))
		if last := len(gaps) - 1; last >= 0 && gaps[last].End == c.Start {
			gaps[last].End = end
		} else {
			gaps = append(gaps, diag.Span{Start: int32(len(strings.TrimRight(text[:c.Start], space))), End: end})
		}
	}
	return gaps
}

func (s *Set) code(span diag.Span) diag.Code { return diag.Code(s.file.Slice(span)) }

func (s *Set) lineAt(offset int32) diag.Span { return s.file.LineSpan(s.file.Line(offset)) }

// wholeFile differs from the span of any line or declaration.
func (s *Set) wholeFile() diag.Span { return diag.Span{Start: -1, End: int32(len(s.file.Text))} }

// declarationAt returns the declaration that holds offset, or else a span that is no scope.
func (s *Set) declarationAt(offset int32) diag.Span {
	i, _ := slices.BinarySearchFunc(s.declarations, offset+1, func(d diag.Span, end int32) int { return cmp.Compare(d.End, end) })
	if i < len(s.declarations) && s.declarations[i].Start <= offset {
		return s.declarations[i]
	}
	return diag.Span{Start: -1, End: -1}
}
